"""`horizon run`, and the life of a script's run beside its agent's connection."""

import pytest

from tests.support.app import eventually
from tests.support.in_process import run_here

PAGE = "<input id=n aria-label=Name><button onclick='this.after(`Hello ${n.value}`)'>Greet</button>"
PAGE = f"<button onclick='confirm(`Sure?`)'>Ask</button>{PAGE}"
JOB = """\
goto(parameters["url"])
fill("Name", "Zoë")
click("Greet")
print(read().splitlines()[-1].endswith("Hello Zoë"))
"""


@pytest.mark.parametrize(
    ("more", "code", "said"),
    [
        ("", 0, ""),
        ("click('Great')", 1, "job.py stopped at line 5, no_such_element"),
        ("click('Ask')", 1, "dialog_open"),
    ],
)
def test_a_saved_script_prints_and_its_exit_code_says_how_it_ended(app, site, more, code, said):
    (app.project / "job.py").write_text(JOB + more, "utf-8-sig", newline="\r\n")
    done = run_here(app, "run", "job.py", "--set", f"url={site.page(PAGE)}", "--workspace", "run")
    assert (done.returncode, done.stdout) == (code, "True\n") and said in done.stderr
    assert app.client("run").call("browser_list")["panels"] == []


@pytest.mark.parametrize(("words", "said"), [(["none.py"], "none.py"), ([__file__, "--set", "url"], "name=value")])
def test_wrong_usage_ends_with_2(app, words, said):
    done = run_here(app, "run", *words)
    assert done.returncode == 2 and said in done.stderr


def test_a_run_ends_when_its_agent_leaves(app):
    leaving, other = app.client("left run"), app.client("left run")
    panel_id = leaving.call("browser_create")["panel_id"]
    assert leaving.call("browser_script", panel_id=panel_id, code="sleep(600)", timeout_millis=0)["state"] == "running"
    leaving.close()
    eventually(lambda: other.call("browser_script", panel_id=panel_id, code="pass").get("state") == "done")
    other.call("browser_close", panel_id=panel_id)

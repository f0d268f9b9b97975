"""Few open files, a long TMPDIR, a lost endpoint file, and a terminal that obeys what it is sent."""

import json
import resource
import shlex

import pytest

from tests.support import app as apps
from tests.support.app import RunningApp, eventually
from tests.support.doctor import doctor_with_no_browser
from tests.support.driver import Driver

FETCH_ALL = """(await Promise.allSettled(Array.from({length: 180}, (_, n) =>
  fetch(`http://host${n}.localhost:${location.port}/delay/500`, {mode: 'no-cors'}))
)).filter((one) => one.reason).length"""


def under_ulimit(flags):
    return ["/bin/sh", "-c", f'ulimit {flags} && exec {shlex.join(apps.HORIZON)} "$@"', "sh"]


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    """An app with a low soft limit on files, and a long TMPDIR."""
    with RunningApp(tmp_path_factory.mktemp("tight")) as app:
        app.environment["TMPDIR"] = str(tmp_path_factory.mktemp("t" * 70))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(apps, "HORIZON", under_ulimit("-Sn 256"))
            app.start()
        yield app


@pytest.fixture(scope="module")
def driver(tight, site):
    return Driver.create(tight.client(), url=site.page("Here"))


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 1024, reason="The hard limit is too low.")
def test_a_low_soft_limit_on_files_is_raised(driver):
    assert driver.must("evaluate", expression=FETCH_ALL, timeout_millis=60_000)["page"]["value"] == 0


def test_the_doctor_names_a_low_hard_limit_on_files_and_a_long_tmpdir(tight, monkeypatch):
    monkeypatch.setattr(apps, "HORIZON", under_ulimit("-n 256"))
    said = doctor_with_no_browser(tight).stdout
    assert "may open only 256 files" in said and "too long a path" in said


def test_a_long_tmpdir_and_a_lost_endpoint_file_stop_nothing(tight, driver):
    (tight.home / "endpoint.json").unlink()
    eventually((tight.home / "endpoint.json").exists)
    assert tight.client().call("browser_list")["panels"][0]["panel_id"] == driver.panel_id


def test_no_command_prints_a_pages_control_characters(app, site):
    text = "a\x1b[2Jb\x9bc\u202ed\x07"
    page = site.page(f"<pre id=p></pre><script>p.textContent = document.title = {json.dumps(text)}</script>")
    driver = Driver.create(app.client("terminal"))
    driver.go(page)
    for words in (["browser_read"], ["browser_snapshot"], ["browser_read", "--json"]):
        printed = app.run("call", *words, "--workspace", "terminal", f"panel_id={driver.panel_id}").stdout
        assert "\\u001b[2Jb" in printed and not set(printed) & set("\x1b\x9b\u202e\x07")
    assert json.loads(printed)["page"]["text"] == text
    driver.must("close")

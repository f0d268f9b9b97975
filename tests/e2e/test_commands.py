import itertools
import json
import shlex
import shutil
import stat
import subprocess
import sys
import tomllib

import psutil
import pytest
from mcp import Client, StdioServerParameters

import horizon
from horizon._cli.lifecycle import app_status, stop_app
from horizon._processes import lives
from horizon._wire.home import Home
from horizon._wire.protocol import ALREADY_RUNNING
from horizon.backends.engines import ENGINES
from tests.support.app import HORIZON, eventually
from tests.support.doctor import doctor_with_no_browser, findings
from tests.support.driver import Driver, refusal
from tests.support.in_process import run_here
from tests.support.mcp_client import head
from tests.support.processes import endpoint, processes
from tests.support.records import records, video_seconds


def call(app, *words, **options):
    return json.loads(app.run("call", *words, "--json", **options).stdout)


def call_here(app, *words, cwd=None):
    return json.loads(run_here(app, "call", *words, "--json", cwd=cwd).stdout)


@pytest.fixture(scope="module")
def display():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        yield f":{screen.stdout.readline().strip()}"
        screen.terminate()


def on_display(app, name):
    return {**app.environment, "DISPLAY": name, "QT_QPA_PLATFORM": "xcb"}


def test_version_and_help(app):
    assert app.run("--version").stdout == f"horizon {horizon.__version__}\n"
    helped = app.run("--help")
    assert helped.returncode == 0
    assert all(command in helped.stdout for command in ("serve", "stop", "demo", "mcp", "call", "connect", "doctor"))


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["connect", "emacs"], 2, "invalid choice: 'emacs'"),
        (["call"], 2, "required: TOOL"),
        (["call", "browser_lst"], 2, "Did you mean browser_list?"),
        (["call", "browser_create", "example.org"], 2, "neither a JSON object nor key=value"),
        (["call", "browser_create", "{url: 1}"], 2, "not valid JSON"),
        (["call", "browser_list", "--jsno"], 2, "--jsno"),
        (["call", "browser_list", "--project", "nowhere"], 2, "nowhere is no folder"),
        (["mcp", "--agent", "a" * 65], 2, "1 to 64 printable characters"),
        (["call", "browser_create", "visible=maybe"], 1, "visible: Input should be a valid boolean"),
        (["call", "browser_snapshot"], 1, "panel_id: required"),
        (["call", "browser_snapshot", "panel_id=p0"], 1, "panel_not_found"),
    ],
)
def test_a_mistaken_word_gets_its_exit_code_and_its_cause(app, words, code, said):
    done = run_here(app, *words)
    assert done.returncode == code
    assert said in done.stdout + done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["srve"], 2, "invalid choice: 'srve'"),
        ([], 1, "There is no display"),
        (["example.org"], 1, "horizon serve"),
        (["ftp://example.org"], 1, "no HTTP or HTTPS address"),
        (["serve"], ALREADY_RUNNING, "`horizon stop` ends it"),
    ],
)
def test_a_process_that_cannot_begin_gives_its_exit_code_and_its_cause(app, words, code, said):
    done = app.run(*words)
    assert done.returncode == code
    assert said in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_calls_of_one_name_are_one_agent(app, site):
    def shell(*words):
        return call_here(app, *words, "--workspace", "shell")

    panel = "panel_id=" + shell("browser_create")["panel_id"]
    url = site.page(
        "<p>Counting what is pressed</p><button onclick='this.after(`é=日本`)'>Add</button>" + "<hr><a href=#>x</a>" * 9
    )
    shell("browser_navigate", json.dumps({"url": url}), panel, "wait=load")
    assert 'button "Add"' in shell("browser_snapshot", panel)["page"]["snapshot"]
    assert shell("browser_snapshot", panel)["unchanged"]
    click = ["browser_act", panel, "action=click", "selector=button", "idempotency_key=once"]
    assert shell(*click) == call(app, *click, "--workspace", "shell") == shell(*click, "--agent", "other")
    assert refusal(shell(*click[:-1], "--agent", "other")) == "panel_owned"

    ascii_only = {**app.environment, "LC_ALL": "C", "PYTHONUTF8": "0", "HORIZON_WORKSPACE": "shell"}
    done = app.run("call", "browser_snapshot", panel, "full=true", env=ascii_only)
    assert done.returncode == 0 and done.stdout.count("é=日本") == 1
    assert done.stdout.splitlines()[1].startswith("<untrusted-page")
    assert shell("browser_close", panel) == {"closed": True}


def test_the_workspace_comes_from_the_project_folder(app, tmp_path, monkeypatch):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/src").mkdir()
    (tmp_path / "elsewhere/shop").mkdir(parents=True)
    panel_id = call_here(app, "browser_create", cwd=tmp_path / "shop/src")["panel_id"]

    def seen(*flags, **options):
        listed = call_here(app, "browser_list", *flags, **options)
        return listed["workspace"], [panel["panel_id"] for panel in listed["panels"]]

    assert seen("--project", str(tmp_path / "shop")) == ("shop", [panel_id])
    assert seen(cwd=tmp_path / "elsewhere/shop") == ("shop", [])
    with monkeypatch.context() as patch:
        patch.setitem(app.environment, "HOME", str(tmp_path))
        assert seen(cwd=tmp_path)[0] == "default"
    assert seen(cwd=tmp_path.anchor)[0] == "default"
    call_here(app, "browser_close", f"panel_id={panel_id}", cwd=tmp_path / "shop")


def server_of(client, text):
    if client == "codex":
        return tomllib.loads(text)["mcp_servers"]["horizon"]
    if client != "claude":
        return json.loads(text)["servers" if client == "vscode" else "mcpServers"]["horizon"]
    words = shlex.split(text)
    assert words[:4] == ["claude", "mcp", "add", "horizon"]
    flags, (command, *args) = words[: words.index("--")], words[words.index("--") + 1 :]
    variables = [value.split("=", 1) for flag, value in itertools.pairwise(flags) if flag == "--env"]
    return {"command": command, "args": args, "env": dict(variables)}


@pytest.mark.parametrize("client", ["claude", "codex", "cursor", "vscode"])
def test_connect_passes_on_the_desktop(app, client):
    desktop = {"DISPLAY": ":7", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/a b/'c\"\\é🙂,guid=$x"}
    done = app.run("connect", client, env={**desktop, "HORIZON_HOME": str(app.home)})
    server = server_of(client, done.stdout)
    assert done.returncode == 0 and done.stderr
    assert server["env"] == {**desktop, "HORIZON_HOME": str(app.home)}
    assert [server["command"], *server["args"]] == [sys.executable, "-P", "-m", "horizon", "mcp"]


def test_connect_installs_the_skill_only_when_asked(app, tmp_path):
    environment, skill = {**app.environment, "HOME": str(tmp_path)}, tmp_path / ".claude/skills/horizon/SKILL.md"
    assert "--skill" in app.run("connect", "claude", env=environment).stderr and not skill.exists()
    assert app.run("connect", "claude", "--skill", env=environment).returncode == 0
    assert "browser_script" in skill.read_text("utf-8")


async def test_what_connect_prints_works_in_a_project_with_packages_of_the_same_names(app, tmp_path):
    for name in ("assets", "horizon"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    server = server_of("cursor", app.run("connect", "cursor").stdout)
    async with Client(StdioServerParameters(**server, cwd=tmp_path)) as client:
        assert (await head(client, "browser_list"))["workspace"] == tmp_path.name


def test_call_starts_the_app_and_stop_leaves_no_process(own_app, app, site):
    assert own_app.run("stop").stdout == "Horizon was not running.\n"
    url = site.page("<p>Hello")
    for backend in ENGINES:
        assert "panel_id" in call(
            own_app, "browser_create", f"backend={backend}", f"url={url}", "allow_additional=true"
        )
    assert endpoint(own_app)["port"] != endpoint(app)["port"]
    for file in own_app.home.iterdir():
        assert file.is_dir() or not file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), file
    family = psutil.Process(endpoint(own_app)["pid"]).children(recursive=True)
    assert family

    done = own_app.run("stop")
    assert (done.returncode, done.stdout) == (0, "Horizon has stopped.\n")
    assert not processes(own_app)
    assert not any(map(lives, family))
    assert not (own_app.home / "endpoint.json").exists()
    assert "error" not in app.client().call("browser_list")


def test_serve_imports_no_qt_and_on_a_signal_finishes_its_files_and_ends(own_app):
    driver = Driver.create(own_app.start().client())
    assert refusal(driver.call("handoff", reason="Sign in")) == "no_window"
    log, video = (driver.must(tool, operation="start")["path"] for tool in ("network", "video"))
    assert not [one.path for one in psutil.Process(own_app.process.pid).memory_maps() if "PySide" in one.path]
    own_app.process.terminate()
    eventually(lambda: not (own_app.home / "endpoint.json").exists())
    # The app is on its way out, and `stop` still waits for its browser.
    assert not stop_app(Home.find(own_app.home))
    assert [process.pid for process in processes(own_app)] in ([], [own_app.process.pid])
    assert own_app.process.wait(30) == 0
    assert records(log)[-1]["kind"] == "capture_stopped"
    assert video_seconds(video) > 0


def test_on_a_dead_display_a_person_is_told_and_an_agent_gets_no_window(own_app):
    done = own_app.run(env=on_display(own_app, ":none"))
    assert done.returncode == 1 and ":none cannot be opened" in done.stderr and "Traceback" not in done.stderr
    assert call(own_app, "browser_list", env=on_display(own_app, ":none"))["panels"] == []
    assert not app_status(Home.find(own_app.home))["window"]


def test_a_second_call_reaches_the_window(own_app, display, site):
    with subprocess.Popen(HORIZON, env=on_display(own_app, display)) as window:
        try:
            assert eventually(lambda: app_status(Home.find(own_app.home)), 60)["window"]
            assert own_app.run(site.page("<p>Hello") + "?second-call").returncode == 0
            eventually(lambda: site.seen("?second-call"), 60)
            assert endpoint(own_app)["pid"] == window.pid
        finally:
            own_app.run("stop")
        assert window.wait(30) == 0


def test_a_missing_browser_is_named_and_the_app_goes_on(own_app):
    own_app.configure('[browser]\nchromium_path = "/no/such/chromium"')
    error = call(own_app, "browser_create")["error"]
    assert error["code"] == "browser_unavailable" and "chromium_path" in error["message"]
    doctor = doctor_with_no_browser(own_app)
    assert doctor.returncode == 1 and findings(doctor)["chromium"] == ("fault", error["message"])

    own_app.configure(f"[browser]\nchromium_path = '{shutil.which('false')}'")
    error = call_here(own_app, "browser_create")["error"]
    assert error["code"] == "browser_unavailable" and "horizon doctor" in error["message"]

    own_app.configure("[browser")
    assert "config.toml is not valid TOML" in call_here(own_app, "browser_create")["error"]["message"]
    own_app.configure("")
    assert "error" not in call_here(own_app, "browser_create")


def of_every_command(app):
    return [app.run("serve"), app.run("call", "browser_list"), doctor_with_no_browser(app)]


def test_a_mistyped_config_is_named_by_every_command(own_app):
    own_app.configure('[browser]\nbackend = "chrome"')
    for done in of_every_command(own_app):
        said = done.stdout + done.stderr
        assert done.returncode == 1 and "Traceback" not in said
        assert "config.toml: browser.backend: Input should be 'chromium' or 'firefox'" in said


def test_a_home_that_is_a_file_is_named(own_app):
    (file := own_app.project / "file").touch()
    own_app.environment["HORIZON_HOME"] = str(file)
    for done in of_every_command(own_app):
        assert done.returncode == 1 and str(file) in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_doctor_finds_a_sound_machine(app, display):
    done = app.run("doctor", env=on_display(app, display))
    found = findings(done)
    assert done.returncode == 0, done.stdout
    assert {found[topic][0] for topic in ("python", "chromium", "qt", "display", "config", "home", "app")} == {"ok"}
    assert str(app.process.pid) in found["app"][1]


def test_doctor_tells_a_dead_display_from_none(app):
    state, words = findings(doctor_with_no_browser(app, on_display(app, ":none")))["display"]
    assert state == "fault" and "DISPLAY=:none" in words and "horizon serve" in words
    done = doctor_with_no_browser(app)
    assert done.returncode == 0, done.stdout
    assert [findings(done)[topic][0] for topic in ("qt", "display")] == ["ok", "note"]

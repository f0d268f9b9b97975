"""The real window's process on an X display: the demo, and a person played by xdotool."""

import subprocess
from pathlib import Path

import pytest

from tests.support.app import eventually
from tests.support.display import Display
from tests.support.driver import Driver, refusal, shown
from tests.support.engines import on_one_engine
from tests.support.processes import processes

SIGN_IN = """<title>Sign in</title>
<form onsubmit="event.preventDefault(); said.textContent = `Hello ${user.value}, ${word.value}`">
<input id=user aria-label=Name style="position:fixed;inset:0;width:100%;height:100%">
<input id=word type=password aria-label=Password><button>Go</button></form><p id=said></p>
<script>onsubmit = () => fetch(`/status/200?done=${word.value === "Hu$h/" + "2024!"}`)</script>"""


@pytest.fixture
def display(own_app):
    with Display(1280, 720) as display:
        own_app.environment |= {**display.environment, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        yield display
        own_app.stop()


def test_the_demo_holds_prints_its_files_and_leaves_nothing_running(own_app, display):
    ran = own_app.run("demo", "--exit")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "does nothing" in ran.stdout
    files = [Path(line.partition(": ")[2]) for line in ran.stdout.splitlines() if f": {own_app.home}" in line]
    assert [file.suffix for file in files] == [".webm", ".ndjson", ".har", ".html", ".toml"]
    assert all(file.stat().st_size for file in files)
    assert not processes(own_app)


def test_a_display_that_cannot_be_opened_is_one_line(own_app):
    own_app.environment |= {"DISPLAY": "no such display", "QT_QPA_PLATFORM": "xcb"}
    ran = own_app.run()
    assert ran.returncode == 1
    [line] = ran.stderr.splitlines()
    assert "DISPLAY" in line
    assert "horizon serve" in line


@on_one_engine
def test_a_whole_handoff_with_a_real_keyboard_and_clipboard(own_app, display, site, backend):
    display.run("setxkbmap", "de")
    assert own_app.run("call", "browser_list").returncode == 0
    assert display.run("xdotool", "search", "--onlyvisible", "--name", "Horizon")
    driver = Driver.create(own_app.client(), backend=backend)
    driver.go(site.page(SIGN_IN))
    driver.snapshot()
    asked = driver.must("handoff", reason="Please sign in", wait=False)
    assert refusal(driver.act("reload")) == "handoff_pending"
    signed_in = len(site.seen("?done"))

    def click_the_middle():
        display.run("xdotool", "mousemove", 640, 400, "click", 1)
        return driver.must("panel")["user_active"]

    eventually(click_the_middle)
    # On a German keyboard the accents are dead keys, and @ and € need AltGr.
    display.run("xdotool", "key", "dead_acute", "e", "dead_circumflex", "o", "at", "EuroSign", "ssharp", "y", "Z")
    display.run("xclip", "-selection", "clipboard", input="+pasted😀", stdout=subprocess.DEVNULL)
    eventually(lambda: display.run("xclip", "-o", "-selection", "clipboard", check=False))
    display.run("xdotool", "key", "ctrl+v", "ctrl+a", "ctrl+c", "End", "Tab")
    eventually(lambda: display.run("xclip", "-o", "-selection", "clipboard", check=False) == "éô@€ßyZ+pasted😀")
    display.run("xdotool", "type", "Hu$h/2024!\n")
    eventually(lambda: len(site.seen("?done")) > signed_in)
    display.run("xdotool", "key", "ctrl+Return")

    answer = driver.must("handoff", resume_request_id=asked["request_id"])
    assert answer["state"] == "done"
    assert "Hello éô@€ßyZ+pasted😀, [password]" in shown(answer)
    assert site.seen("?done")[-1].query["done"] == "true"
    assert refusal(driver.call("evaluate", expression="[...word.value]")) == "action_not_allowed"
    assert "2024!" not in own_app.log + str(driver.must("audit", limit=1000))

"""`horizon` while the app runs with no window."""

from tests.support.app import eventually
from tests.support.display import Display
from tests.support.driver import Driver, refusal


def test_the_window_opens_around_the_panels_as_they_are(own_app, site):
    driver = Driver.create(own_app.start().client(), url=site.page("<input aria-label=Name>"))
    driver.fill("Name", "half done")
    driver.value("document.cookie = 'session=kept'")
    assert refusal(driver.call("handoff", reason="Sign in")) == "no_window"

    failed = own_app.run(env=own_app.environment | {"DISPLAY": ":4093", "QT_QPA_PLATFORM": "xcb"})
    assert (failed.returncode, "cannot be opened" in failed.stderr) == (1, True)

    with Display() as display:
        assert own_app.run(env=own_app.environment | display.environment).returncode == 0
        assert driver.value("[document.cookie, document.querySelector('input').value]") == ["session=kept", "half done"]
        asked = driver.must("handoff", reason="Sign in", wait=False)
        window = eventually(lambda: display.run("xdotool", "search", "--name", "Needs you", check=False).split())[0]
        display.run("xdotool", "windowfocus", "--sync", window, "key", "ctrl+Return")
        assert driver.must("handoff", resume_request_id=asked["request_id"])["state"] == "done"
        own_app.stop()

from pathlib import Path

import psutil

from horizon._processes import lives
from tests.support.app import eventually
from tests.support.driver import Driver, refusal


def firefox_of(app):
    below = psutil.Process(app.process.pid).children(recursive=True)
    [firefox] = [process for process in below if "keeper.py" in " ".join(process.parent().cmdline())]
    return firefox


def test_a_killed_firefox_is_replaced_and_none_outlives_a_killed_app(own_app, site):
    own_app.configure('[browser]\nbackend = "firefox"')
    client = own_app.start().client()
    page = Driver.create(client)
    firefox_of(own_app).kill()
    eventually(lambda: refusal(page.call("snapshot")) == "panel_crashed")

    page = Driver.create(client)
    page.go(site.page("<h1>Again</h1>"))
    assert "Again" in page.snapshot()
    firefox = firefox_of(own_app)
    started = psutil.Process(own_app.process.pid).children(recursive=True)
    profile = Path(firefox.cmdline()[firefox.cmdline().index("--profile") + 1])
    assert profile.is_dir()
    own_app.process.kill()
    eventually(lambda: not any(map(lives, started)))
    assert not profile.parent.exists()

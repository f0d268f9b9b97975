"""How Chromium's panels name themselves."""

import json
import shutil
from pathlib import Path

from horizon.backends.chromium.user_agent import NOTE
from tests.support.app import eventually
from tests.support.display import Display
from tests.support.driver import Driver

DETAILS = ["architecture", "bitness", "formFactors", "fullVersionList", "platformVersion", "uaFullVersion"]
ASKING = {"Accept-CH": "Sec-CH-UA-Arch, Sec-CH-UA-Bitness, Sec-CH-UA-Full-Version-List, Sec-CH-UA-Form-Factors"}
TELL = f"""navigator.userAgentData.getHighEntropyValues({DETAILS}).then(hints =>
  fetch('told?' + new URLSearchParams({{said: JSON.stringify([navigator.userAgent, hints])}})))"""
PAGE = f"""<h1>Shop</h1><iframe src={{other}}/inner.html></iframe><script>
new Worker('tell.js'); new SharedWorker('tell.js'); navigator.serviceWorker.register('tell.js');
open('inner.html', '', 'noopener'); {TELL}</script>"""
PLACES = 6


def naming(request):
    return {
        name.lower(): value for name, value in request.headers.items() if name.lower().startswith(("user-", "sec-ch"))
    }


def test_a_panel_names_itself_as_the_ordinary_window_does(app, own_app, site):
    def told(url):
        return [one.query["said"] for one in site.seen(f"{url.removeprefix(site.origin)}told")]

    def hello():
        return site.page(
            f"<h1>Hello</h1><script>{TELL}.then(() => navigator.webdriver || close())</script>", {}, ASKING
        )

    url = hello()
    with Display() as display:
        desktop = app.environment | display.environment
        assert app.run("sign-in", url, "--profile", "named", env=desktop).returncode == 0
    (ordinary,), headers = told(url), naming(site.seen("told")[-1])
    assert json.loads(ordinary)[1]["fullVersionList"] and headers["sec-ch-ua-full-version-list"]

    # The browser has been updated since its name was noted.
    eventually((app.home / NOTE).exists)
    note = Path(shutil.copy(app.home / NOTE, own_app.home))
    note.write_text(note.read_text().replace("Chrome/", "Chrome/9").replace('"version": "', '"version": "9'))
    driver = Driver.create(own_app.start().client(), url=hello())
    driver.go(url := site.page(PAGE, {"tell.js": TELL, "inner.html": f"<p>Inner<script>{TELL}</script>"}, ASKING))
    eventually(lambda: len(told(url)) == PLACES)
    assert set(told(url)) == {ordinary}
    requests = site.seen(url.removeprefix(site.origin))
    assert {one.headers["User-Agent"] for one in requests} == {headers["user-agent"]}
    assert [naming(one) for one in requests if str(one.url) == f"{url}inner.html"] == [headers]

    for settings, name in (({"user_agent": "Robot/1"}, "Robot/1"), ({"reset": True}, headers["user-agent"])):
        driver.must("emulate", **settings)
        driver.go(url := hello())
        (said,) = eventually(lambda: told(url))
        assert json.loads(said)[0] == site.seen("told")[-1].headers["User-Agent"] == name
    assert said == ordinary

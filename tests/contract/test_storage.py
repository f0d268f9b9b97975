"""Cookies and site storage, and Playwright's files of them."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from horizon.backends.chromium.locate import locate
from tests.support.driver import refusal

TOKEN = "k3J9x0Qm2LpZ77abQ9"
HELD = "[document.cookie, localStorage.theme]"


def through_playwright(path, url):
    """What its page holds after it has loaded the file. It then writes the file anew."""
    with sync_playwright() as playwright:
        rules = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        context = playwright.chromium.launch(executable_path=locate(None).path, args=rules).new_context(
            storage_state=path
        )
        (page := context.new_page()).goto(url)
        context.storage_state(path=path)
        return page.evaluate(HELD)


def test_storage_is_listed_masked_and_goes_to_playwright_and_back(new_panel, app, site):
    driver, url = new_panel(), site.page("<p>Hello")
    assert refusal(driver.call("storage", operation="set", kind="local", name="a", value="b")) == "invalid_input"
    driver.go(url)
    given = ("cookie", "sid", "abc"), ("local", "theme", "dark"), ("local", "me", TOKEN), ("session", "step", "2")
    for kind, name, value in given:
        driver.must("storage", operation="set", kind=kind, name=name, value=value)
    listed = {one["name"]: one["value"] for one in driver.must("storage", operation="list")["page"]["items"]}
    assert listed == {"sid": "*masked*", "theme": "dark", "me": "*masked*", "step": "2"}
    assert refusal(driver.call("storage", operation="set", kind="cookie", name="a", value="b" * 5000))

    driver.go(url.replace(site.origin, site.other))
    path = app.project / f"{driver.panel_id}-state.json"
    saved = driver.must("storage", operation="save", path=path.name)
    assert (saved["cookies"], saved["origins"], stat.S_IMODE(path.stat().st_mode)) == (1, 1, 0o600)
    assert refusal(driver.call("storage", operation="save", path="../state.json")) == "file_not_allowed"
    with ThreadPoolExecutor() as thread:
        assert thread.submit(through_playwright, path, url).result() == ["sid=abc", "dark"]

    fresh = new_panel()
    assert TOKEN not in json.dumps(fresh.must("storage", operation="load", path=path.name))
    fresh.go(url)
    assert fresh.value(HELD) == ["sid=abc", "dark"]
    assert fresh.must("storage", operation="clear")["cleared"] == 3 and fresh.value(HELD) == ["", None]
    assert driver.must("storage", operation="list", kind="cookie")["total"] == 1

"""Extensions in profiles."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from horizon.backends.contract import BrowserUnavailable, Extension, NavigationFailed, Size
from tests.support.display import Display
from tests.support.driver import refusal
from tests.support.engines import bare_engine
from tests.support.extension import OWN, ask, put_in_profile, until_extended, write_extension

ONLY_FOR_THE_OTHER = {
    "chromium": {"manifest_version": 2, "background": {"scripts": ["background.js"]}, "content_scripts": []},
    "firefox": {"background": {"service_worker": "background.js"}, "content_scripts": []},
}


def asking(job):
    """For a bare tab: a script that gives the extension's answer."""
    once = "await new Promise(done => setInterval(() => ({0}) && done({0}), 20))".format
    return f"{once(OWN)}; postMessage({{ask: '{job}'}}); {once('document.title')}"


def test_a_listed_extension_works_under_the_policy_and_out_of_reach(limited, browse_under, site, backend):
    url, app = site.page("<h1>Shop</h1>"), browse_under("", "Here").app
    write_extension(app.home / backend / "tiny")
    write_extension(app.home / backend / "other", browser_specific_settings={}, **ONLY_FOR_THE_OTHER[backend])
    config = f'browser.extensions = ["{backend}/other", "{backend}/tiny"]\npolicy.allowed_hosts = ["127.0.0.1"]'
    driver = limited(config, profile="extended", url=url)
    assert limited(config, url=url).value(OWN) == ""
    own = driver.value(OWN)
    assert ask(driver, "count") == "1"
    assert [ask(driver, "fetch", url=origin) for origin in (site.origin, site.other)] == ["reached", "failed"]

    assert refusal(driver.call("navigate", url=own)) == "invalid_url"
    ask(driver, "open")
    driver.go(site.page(f"<iframe src={own}></iframe><a href={own}>Inside</a>"))
    assert "Vault" not in driver.snapshot()
    for leave in (
        lambda: driver.click("Inside"),
        lambda: driver.call("navigate", url=f"{site.origin}/redirect?to={own}"),
    ):
        assert "Vault" not in str([leave(), driver.call("snapshot", full=True)])
    assert not [tab for tab in driver.must("tabs")["page"]["tabs"] if "extension" in tab["url"]]

    driver.must("close")
    assert ask(limited(config, profile="extended", url=url), "count") == "2"


async def test_a_profile_is_refused_once_the_ordinary_window_has_an_extension_for_the_proxy(site, backend, tmp_path):
    (profile := tmp_path / "profile").mkdir()
    put_in_profile(write_extension(tmp_path / "tiny", permissions=["proxy"]), backend, profile)
    async with bare_engine(backend) as bare, asyncio.timeout(60):
        bare.engine.check_policy = AsyncMock()  # It starts another Firefox, and has tests of its own.
        with Display() as display:
            url = site.page(until_extended("close()"))
            await bare.engine.run_ordinary(None, profile, bare.listener.port, url, display.environment)
        with pytest.raises(BrowserUnavailable, match=r"[Tt]iny' may change the browser's proxy"):
            await bare.open_context(profile)


async def test_chromium_reaches_nothing_under_an_extensions_proxy(site, tmp_path):
    """As in the ordinary window, where the person may have just installed one."""
    extension = write_extension(tmp_path / "tiny", permissions=["proxy"])
    (profile := tmp_path / "profile").mkdir()
    async with bare_engine("chromium") as bare:
        context = await bare.open_context(profile)
        await context.load_extensions([Extension(extension, None)])
        tab = await context.open_tab(Size(800, 600))
        await tab.navigate(site.page("<h1>Shop</h1>"))
        assert "direct: done" in await tab.evaluate(asking("direct"), "String", 20)
        with pytest.raises(NavigationFailed):
            for _ in range(100):  # The setting takes a moment to reach the network.
                await tab.navigate(site.page("<h1>Past the proxy</h1>"))

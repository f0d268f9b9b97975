"""`horizon sign-in`."""

import asyncio

from horizon._browsing import profiles
from horizon._wire.protocol import folder_name
from horizon.backends.chromium import session_cookies
from horizon.backends.contract import Size
from tests.support.display import Display
from tests.support.engines import bare_engine
from tests.support.extension import OWN, ask, put_in_profile, until_extended, write_extension
from tests.support.ordinary import SIGN_IN


def test_an_ordinary_windows_sign_in_and_extension_are_the_profiles(limited, browse_under, site, backend, tmp_path):
    config = 'policy.allowed_hosts = ["127.0.0.1"]'
    app, url = browse_under(config, "Here").app, site.page(SIGN_IN)
    folder = profiles.prepare(app.home / "profiles" / folder_name("name:limited") / backend / "ordinary")
    put_in_profile(write_extension(tmp_path / "tiny"), backend, folder)
    start = site.page(until_extended(f"location.replace('{url}')"))
    words = "sign-in", start, "--profile", "ordinary", "--backend", backend, "--workspace", "limited"
    assert "no display" in app.run(*words).stderr
    with Display() as display:
        desktop = app.environment | display.environment
        done = app.run(*words, env=desktop)
        assert done.returncode == 0 and f"blocked localhost:{site.port}" in done.stderr, done.stderr
        driver = limited(config, profile="ordinary", url=url)
        assert "Have session=yes and me" in driver.snapshot()
        assert "in use" in app.run(*words, env=desktop).stderr
    driver.until(OWN)
    assert ask(driver, "count") == "1"


async def test_session_cookies_last_where_only_chromium_may_write_its_preference(site, tmp_path, monkeypatch):
    """As on Windows and macOS. They would go with the last window: the ordinary one, or a panel's."""
    monkeypatch.setattr(session_cookies, "WRITABLE_PREFERENCES", {})
    async with bare_engine("chromium") as bare, asyncio.timeout(60):
        with Display() as display:
            await bare.engine.run_ordinary(None, tmp_path, bare.listener.port, site.page(SIGN_IN), display.environment)
        context = await bare.open_context(tmp_path)
        await (await context.open_tab(Size(800, 600))).close()
        await context.close()
        assert [one["name"] for one in await (await bare.open_context(tmp_path)).cookies()] == ["session"]

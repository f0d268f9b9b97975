"""`horizon sign-in`."""

import asyncio

from horizon.backends.chromium import session_cookies
from horizon.backends.contract import Size
from tests.support.display import Display
from tests.support.driver import Driver
from tests.support.engines import bare_engine
from tests.support.ordinary import SIGN_IN


def test_a_sign_in_from_an_ordinary_window_is_the_profiles(own_app, site, backend):
    own_app.configure('policy.allowed_hosts = ["127.0.0.1"]')
    url, flags = site.page(SIGN_IN), ("--profile", "work", "--backend", backend, "--workspace", "tests")
    assert "no display" in own_app.start().run("sign-in", url, *flags).stderr
    with Display() as display:
        desktop = own_app.environment | display.environment
        done = own_app.run("sign-in", url, *flags, env=desktop)
        assert done.returncode == 0 and f"blocked localhost:{site.port}" in done.stderr, done.stderr
        driver = Driver.create(own_app.client(), backend=backend, profile="work", url=url)
        assert "Have session=yes and me" in driver.snapshot()
        assert "in use" in own_app.run("sign-in", url, *flags, env=desktop).stderr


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

"""Starts Chromium: one shared process for clean contexts, and one for each profile."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shutil
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Playwright, ProxySettings, async_playwright

from horizon.backends import events, scratch
from horizon.backends.chromium import locate
from horizon.backends.chromium.challenges import Challenges
from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.profile import prepare
from horizon.backends.chromium.screencast import PictureBudget
from horizon.backends.chromium.session import translated
from horizon.backends.contract import (
    BackendError,
    BrowserUnavailable,
    Capabilities,
    Context,
    Engine,
    Installation,
    PageScripts,
)
from horizon.backends.tasks import Tasks

_LAUNCH_MILLIS = 30_000
_HEARTBEAT_SECONDS = 0.7
_DISCONNECT_SECONDS = 0.3
# This list takes the place of Playwright's, so it also has the features that would get in that one's way.
_UNWANTED_FEATURES = (
    # Each window would load its address bar's popups as pages, at twice the cost of the panel itself.
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI",
    # Background traffic.
    "AimEnabled", "AutofillServerCommunication", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying",
    "OptimizationHints", "PreconnectToSearch", "Translate", "msForceBrowserSignIn",
    # These change an address, hold back input, or hide events from a driver.
    "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "DestroyProfileOnBrowserClose",
    "AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect",
    # After each input, a page's timers would wait for its next frame, and the action's verdict with them.
    "DeferRendererTasksAfterInput",
)  # fmt: skip
_SWITCHES = [
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-smooth-scrolling",
    # A profile calls on these even with background networking off. Chromium never connects to port 1.
    *(f"--{service}=http://127.0.0.1:1" for service in ("gaia-url", "gcm-checkin-url", "component-updater=url-source")),
    # None of these would pass the proxy: QUIC, WebRTC over UDP, and names looked up ahead of need.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def _proxy(port: int) -> ProxySettings:
    return {"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"}


def _launch_options(configured: Path | None, pixel_ratio: float) -> dict[str, Any]:
    found = locate.locate(configured)
    if found.path is None:
        raise BrowserUnavailable(found.problem)
    return {
        "executable_path": found.path,
        # The live view follows the switch alone.
        "args": [*_SWITCHES, f"--force-device-scale-factor={pixel_ratio}"],
        "device_scale_factor": pixel_ratio,
        "ignore_default_args": ["--hide-scrollbars"],
        # Chromium refuses to start as root with its sandbox on.
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        "timeout": _LAUNCH_MILLIS,
        # The app closes its own browsers, after it has finished their files.
        "handle_sigint": False,
        "handle_sigterm": False,
        "handle_sighup": False,
    }


def _unavailable(error: Error, program: Path) -> BrowserUnavailable:
    if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
        return BrowserUnavailable(
            f"{program} cannot set up its sandbox. Allow unprivileged user namespaces, or use your system's own "
            "Chromium or Chrome package (on Debian, with chromium-sandbox)."
        )
    cause = error.message.partition("\n")[0]
    return BrowserUnavailable(f"{program} did not start ({cause}). Run `horizon doctor`.")


class ChromiumEngine(Engine):
    capabilities = Capabilities()

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._budget = PictureBudget()
        self._tasks = Tasks()
        self._challenges: dict[Browser | None, Challenges] = {}
        self._made_scratch: Path | None = None

    @property
    def _scratch(self) -> Path:
        self._made_scratch = self._made_scratch or scratch.make("chromium")
        return self._made_scratch

    @staticmethod
    def find(configured: Path | None) -> Installation:
        return locate.find(configured)

    async def start(self, configured: Path | None) -> None:
        await self._shared_browser(configured)

    async def _start_driver(self) -> Playwright:
        try:
            return await async_playwright().start()
        except Exception as error:  # Playwright raises nothing narrower.
            raise BrowserUnavailable("Playwright's driver did not start. Run `horizon doctor`.") from error

    async def _watch_driver(self, browser: Browser, challenges: Challenges) -> None:
        """Playwright has no event for the death of its driver, and goes on calling its browsers connected."""
        driver = self._playwright
        with contextlib.suppress(BackendError):
            while True:
                await asyncio.sleep(_HEARTBEAT_SECONDS)
                await challenges.session.send("Browser.getVersion")
        await asyncio.sleep(_DISCONNECT_SECONDS)
        self._challenges.pop(browser, None)
        if browser.is_connected():
            if self._playwright is driver:
                self._playwright = self._browser = None
            for context in list(challenges.contexts):
                context.alive = False
                for tab in list(context.tabs.values()):
                    tab.emit(events.Crashed())

    async def _launch(
        self, configured: Path | None, folder: Path, proxy: ProxySettings | None = None
    ) -> BrowserContext:
        options = _launch_options(configured, self.pixel_ratio)
        # Whatever a killed browser or driver leaves behind is then in one known place.
        options |= {"artifacts_dir": self._scratch / "downloads", "env": {**os.environ, "TMPDIR": str(self._scratch)}}
        await asyncio.to_thread(prepare, folder)
        self._playwright = self._playwright or await self._start_driver()
        try:
            context = await self._playwright.chromium.launch_persistent_context(folder, proxy=proxy, **options)
        except Error as error:
            raise _unavailable(error, options["executable_path"]) from None
        browser = context.browser
        assert browser
        self._challenges[browser] = await Challenges.of(browser)
        self._tasks.spawn(self._watch_driver(browser, self._challenges[browser]), "watch Playwright's driver")
        return context

    async def _shared_browser(self, configured: Path | None) -> Browser:
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                # Clean contexts are kept in memory, but take their preferences from this folder.
                self._browser = (await self._launch(configured, self._scratch)).browser
            assert self._browser
            return self._browser

    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        if profile is None:
            browser = await self._shared_browser(configured)
            with translated():
                context = await browser.new_context(device_scale_factor=self.pixel_ratio, proxy=_proxy(proxy_port))
        else:
            async with self._starting:
                context = await self._launch(configured, profile, _proxy(proxy_port))
        adopted = await ChromiumContext.adopt(context, self.scripts, self._budget)
        if context.browser in self._challenges:
            self._challenges[context.browser].contexts.add(adopted)
        return adopted

    async def close(self) -> None:
        await self._tasks.close()
        async with self._starting:
            browser, playwright, self._browser, self._playwright = self._browser, self._playwright, None, None
            try:
                with translated():
                    if browser:
                        await browser.close()
                    if playwright:
                        await playwright.stop()
            finally:
                folder, self._made_scratch = self._made_scratch, None
                if folder:
                    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

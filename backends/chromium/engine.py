"""Starts Chromium."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import os
import shutil
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from horizon.backends import dead_end_proxy
from horizon.backends.browser_folders import Folders
from horizon.backends.chromium import installation, key_check, organisation_policy, session_cookies, user_agent
from horizon.backends.chromium.browser import Browser
from horizon.backends.chromium.certificates import CertificateExceptions
from horizon.backends.chromium.extensions import proxy_setters
from horizon.backends.chromium.live_view import PictureBudget
from horizon.backends.chromium.process import Process
from horizon.backends.chromium.profile import prepare
from horizon.backends.chromium.switches import ordinary_switches, switches
from horizon.backends.chromium.user_agent import UserAgent
from horizon.backends.contract import BrowserUnavailable, Capabilities, Context, PageScripts
from horizon.backends.extensions import refuse_proxy_setters
from horizon.backends.local_engine import LocalEngine
from horizon.backends.ordinary_window import run_until_closed


class _Launch(NamedTuple):
    configured: Path | None
    kept: Path | None = None
    proxy_port: int = 0
    name: str = ""
    """Its user agent."""
    environment: Mapping[str, str] = os.environ
    files: key_check.Files = MappingProxyType({})
    """Put into its folder first."""
    keyring: bool = False
    """Even with no profile that uses it."""


class ChromiumEngine(LocalEngine[Browser]):
    capabilities = Capabilities()
    find = staticmethod(installation.find)

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self._shared_trust = self.trusted
        self._budget = PictureBudget()
        self._scratches: list[Path] = []
        self._user_agents: dict[Path, UserAgent] = {}

    def _prepare(self, configured: Path | None, kept: Path | None) -> tuple[Path, Folders]:
        program = installation.locate(configured).require()
        organisation_policy.check(program, clean=kept is None)
        # Whatever a killed browser leaves behind is then in one known place.
        folders = Folders.make("chromium", program, kept)
        self._scratches.append(folders.scratch)
        # Clean contexts are kept in memory, but take their preferences from a folder too.
        prepare(folders.profile, self.trusted)
        return program, folders

    def _spawn(self, launch: _Launch) -> tuple[Process, Folders]:
        try:
            program, folders = self._prepare(launch.configured, launch.kept)
            refuse_proxy_setters(proxy_setters(folders.profile))
            for name, content in launch.files.items():
                (folders.profile / name).parent.mkdir(exist_ok=True)
                (folders.profile / name).write_bytes(content)
            # A Snap has a temporary folder of its own, and ours in it would be too long a path for its sockets.
            environment = {**launch.environment, **({} if folders.confined else {"TMPDIR": str(folders.scratch)})}
            keyring, extensions = launch.keyring or key_check.uses_keyring(launch.kept), launch.kept is not None
            words = switches(folders.profile, self.pixel_ratio, launch.proxy_port, keyring, extensions, launch.name)
            return Process(program, words, environment), folders
        except OSError as error:
            raise BrowserUnavailable(f"Chromium did not start ({error}). Run `horizon doctor`.") from None

    async def _start(self, launch: _Launch) -> Browser:
        """Every headless browser starts here."""
        process, folders = await asyncio.to_thread(self._spawn, launch)
        browser = Browser(process, folders, self.scripts, self._budget, self.pixel_ratio)
        await browser.started()
        return browser

    async def _discard(self, browser: Browser) -> None:
        await browser.kill()
        await asyncio.to_thread(shutil.rmtree, browser.folders.scratch, ignore_errors=True)

    @contextlib.asynccontextmanager
    async def _throwaway(self, launch: _Launch) -> AsyncIterator[tuple[Browser, Context]]:
        """A browser with no way out, which is only asked something."""
        browser = await self._start(launch)
        try:
            yield browser, await browser.profile_context(CertificateExceptions((), dead_end_proxy.port()))
        finally:
            await self._discard(browser)

    async def _start_asking(self, launch: _Launch) -> tuple[Browser, UserAgent]:
        """Another browser tells its name first, and then its client hints while this one starts."""
        async with self._throwaway(_Launch(launch.configured)) as (asked, context):
            text = user_agent.in_a_window(asked.names_itself)
            hints, browser = asyncio.create_task(user_agent.hints_of(context)), None
            try:
                browser = await self._start(launch._replace(name=text))
                return browser, UserAgent(asked.version, text, await hints)
            except BaseException:
                hints.cancel()
                if browser:
                    await self._discard(browser)
                raise

    async def _new_browser(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Browser:
        if profile is None:
            self._shared_trust = self.trusted
        launch = _Launch(configured, profile, proxy_port)
        if self.notes is None:
            return await self._start(launch)
        note = self.notes / user_agent.NOTE
        program = (await asyncio.to_thread(installation.locate, configured)).require()
        known = self._user_agents.get(program) or await asyncio.to_thread(user_agent.recall, note, program)
        browser = await self._start(launch._replace(name=known.text)) if known else None
        if not (known and browser and browser.version == known.version):
            if browser:
                await self._discard(browser)
            browser, known = await self._start_asking(launch)
            if known.hints:
                await asyncio.to_thread(user_agent.remember, note, program, known)
        self._user_agents[program] = known
        browser.go_by(known)
        return browser

    @contextlib.asynccontextmanager
    async def _trial(
        self, configured: Path | None, environment: Mapping[str, str], files: key_check.Files
    ) -> AsyncIterator[key_check.Trial]:
        launch = _Launch(configured, environment=environment, files=files, keyring=True)
        async with self._throwaway(launch) as (browser, context):
            yield key_check.Trial(context, browser.folders.profile, browser.version)

    async def use_keyring(self, configured: Path | None, profile: Path) -> None:
        await key_check.make_sample(profile, functools.partial(self._trial, configured, os.environ))

    async def _require_key(self, configured: Path | None, profile: Path | None, environment: Mapping[str, str]) -> bool:
        """Says whether the profile uses the keyring. Raises BrowserUnavailable."""
        if profile is None or not await asyncio.to_thread(key_check.uses_keyring, profile):
            return False
        await key_check.require_key(profile, environment, functools.partial(self._trial, configured, environment))
        return True

    async def _shared(self, configured: Path | None) -> Browser:
        # Chromium reads what to trust only as it starts. Open panels stay with the process that they have.
        if self.shared_browser and self._shared_trust != self.trusted:
            outdated, self.shared_browser = self.shared_browser, None
            if outdated.is_idle:
                await outdated.close()
        return await super()._shared(configured)

    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        await self._require_key(configured, profile, os.environ)
        exceptions = CertificateExceptions(self.trusted, proxy_port)
        browser = await self._browser_for(configured, profile, proxy_port)
        if profile is None:
            return await browser.clean_context(exceptions, proxy_port)
        try:
            context = await browser.profile_context(exceptions)
            if not await asyncio.to_thread(session_cookies.are_kept, browser.folders.profile):
                await session_cookies.keep(context)
        except BaseException:
            await browser.close()
            raise
        return context

    async def check_policy(self, configured: Path | None) -> None:
        program = (await asyncio.to_thread(installation.locate, configured)).require()
        await asyncio.to_thread(organisation_policy.check, program, clean=False)

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        keyring = await self._require_key(configured, profile, {**os.environ, **desktop})
        program, folders = await asyncio.to_thread(self._prepare, configured, profile)
        if not await asyncio.to_thread(session_cookies.are_kept, folders.profile):
            # Where the profile cannot be opened so, the person may need this window to mend that.
            with contextlib.suppress(BrowserUnavailable):
                await (await self.open_context(configured, profile, proxy_port)).close()
            program, folders = await asyncio.to_thread(self._prepare, configured, profile)
        extensions = [one.folder for one in self.extensions if one.made_for != "firefox"]
        words = ordinary_switches(folders.profile, proxy_port, keyring, extensions)
        await run_until_closed([str(program), *words, "--", url], desktop)

    async def close(self) -> None:
        await super().close()
        scratches, self._scratches = self._scratches, []
        for folder in scratches:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

"""Starts Chromium."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import os
import shutil
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import NamedTuple

from horizon.backends import dead_end_proxy
from horizon.backends.browser_folders import Folders
from horizon.backends.chromium import installation, key_check
from horizon.backends.chromium.browser import Browser
from horizon.backends.chromium.certificates import CertificateExceptions
from horizon.backends.chromium.live_view import PictureBudget
from horizon.backends.chromium.process import Process
from horizon.backends.chromium.profile import prepare
from horizon.backends.chromium.switches import ordinary_switches, switches
from horizon.backends.contract import BrowserUnavailable, Capabilities, Context, PageScripts
from horizon.backends.local_engine import LocalEngine
from horizon.backends.ordinary_window import run_until_closed


class _TrialSetup(NamedTuple):
    """For a browser that only tries the keyring: see key_check.py."""

    environment: Mapping[str, str]
    files: key_check.Files


class ChromiumEngine(LocalEngine[Browser]):
    capabilities = Capabilities()
    find = staticmethod(installation.find)

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self._shared_trust = self.trusted
        self._budget = PictureBudget()
        self._scratches: list[Path] = []

    def _prepare(self, configured: Path | None, kept: Path | None) -> tuple[Path, Folders]:
        program = installation.locate(configured).require()
        # Whatever a killed browser leaves behind is then in one known place.
        folders = Folders.make("chromium", program, kept)
        self._scratches.append(folders.scratch)
        # Clean contexts are kept in memory, but take their preferences from a folder too.
        prepare(folders.profile, self.trusted)
        return program, folders

    def _spawn(
        self, configured: Path | None, kept: Path | None, proxy_port: int, trial: _TrialSetup | None
    ) -> tuple[Process, Folders]:
        try:
            program, folders = self._prepare(configured, kept)
            for name, content in trial.files.items() if trial else ():
                (folders.profile / name).parent.mkdir(exist_ok=True)
                (folders.profile / name).write_bytes(content)
            # A Snap has a temporary folder of its own, and ours in it would be too long a path for its sockets.
            temporary = {} if folders.confined else {"TMPDIR": str(folders.scratch)}
            environment = {**(trial.environment if trial else os.environ), **temporary}
            keyring = trial is not None or key_check.uses_keyring(kept)
            words = switches(folders.profile, self.pixel_ratio, proxy_port, keyring)
            return Process(program, words, environment), folders
        except OSError as error:
            raise BrowserUnavailable(f"Chromium did not start ({error}). Run `horizon doctor`.") from None

    async def _new_browser(
        self, configured: Path | None, profile: Path | None, proxy_port: int, trial: _TrialSetup | None = None
    ) -> Browser:
        if profile is None and trial is None:
            self._shared_trust = self.trusted
        process, folders = await asyncio.to_thread(self._spawn, configured, profile, proxy_port, trial)
        browser = Browser(process, folders, self.scripts, self._budget, self.pixel_ratio)
        await browser.started()
        return browser

    @contextlib.asynccontextmanager
    async def _trial(
        self, configured: Path | None, environment: Mapping[str, str], files: key_check.Files
    ) -> AsyncIterator[key_check.Trial]:
        port = dead_end_proxy.port()
        browser = await self._new_browser(configured, None, port, _TrialSetup(environment, files))
        try:
            context = await browser.profile_context(CertificateExceptions((), port))
            yield key_check.Trial(context, browser.folders.profile, browser.version)
        finally:
            await browser.kill()
            self._scratches.remove(browser.folders.scratch)
            await asyncio.to_thread(shutil.rmtree, browser.folders.scratch, ignore_errors=True)

    async def use_keyring(self, configured: Path | None, profile: Path) -> None:
        await key_check.make_sample(profile, functools.partial(self._trial, configured, os.environ))

    async def _require_key(self, configured: Path | None, profile: Path | None, environment: Mapping[str, str]) -> bool:
        """Says whether the profile uses the keyring. Raises BrowserUnavailable."""
        if not (profile and await asyncio.to_thread(key_check.uses_keyring, profile)):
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
        return await (browser.profile_context(exceptions) if profile else browser.clean_context(exceptions, proxy_port))

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        keyring = await self._require_key(configured, profile, {**os.environ, **desktop})
        program, folders = await asyncio.to_thread(self._prepare, configured, profile)
        words = ordinary_switches(folders.profile, proxy_port, keyring)
        await run_until_closed([str(program), *words, "--", url], desktop)

    async def close(self) -> None:
        await super().close()
        scratches, self._scratches = self._scratches, []
        for folder in scratches:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

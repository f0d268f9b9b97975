"""One running Chromium: its contexts, and which of them each new target and each download is for."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from horizon.backends import events
from horizon.backends.browser_folders import Folders
from horizon.backends.chromium.certificates import CertificateExceptions
from horizon.backends.chromium.connection import Connection, Session
from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.downloads import ChromiumDownload
from horizon.backends.chromium.extensions import is_of_extension
from horizon.backends.chromium.interception import Interception
from horizon.backends.chromium.live_view import PictureBudget
from horizon.backends.chromium.network import Network
from horizon.backends.chromium.process import Process
from horizon.backends.chromium.switches import LOOPBACK_TOO, proxy_at
from horizon.backends.chromium.tab_sessions import ContextResources, attach_to
from horizon.backends.chromium.user_agent import UserAgent
from horizon.backends.contract import BackendError, PageScripts
from horizon.backends.tasks import Tasks, in_time

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_LAUNCH_SECONDS = 30
_QUIT_SECONDS = 10


class Browser:
    def __init__(
        self, process: Process, folders: Folders, scripts: PageScripts, budget: PictureBudget, pixel_ratio: float
    ) -> None:
        self.alive = True
        self.version = self.names_itself = ""
        self.session = session = Connection(process.commands, process.messages, self._on_end).browser
        self.folders = folders
        self._process = process
        self._resources = functools.partial(ContextResources, session, scripts, budget, pixel_ratio, folders)
        self._contexts: dict[str | None, ChromiumContext] = {}
        self.interception = Interception(session, self._contexts.values())
        self._downloads: dict[str, ChromiumDownload] = {}
        self._quitting = False
        self._tasks = Tasks()
        session.on("Target.attachedToTarget", self._on_attached)
        session.on("Target.detachedFromTarget", self._on_detached)
        session.on("Browser.downloadWillBegin", self._on_download)
        session.on("Browser.downloadProgress", self._on_progress)
        attach_to(session, "page", "service_worker", "shared_worker")

    @property
    def is_idle(self) -> bool:
        return not self._contexts

    async def started(self) -> None:
        """Raises BrowserUnavailable."""
        try:
            said = await in_time(self.session.send("Browser.getVersion"), _LAUNCH_SECONDS)
        except BaseException as error:
            await asyncio.to_thread(self._process.end, 0)
            if isinstance(error, BackendError | TimeoutError):
                raise await asyncio.to_thread(self._process.why_not_started) from None
            raise
        self.version = said["product"].rpartition("/")[2]
        self.names_itself = said["userAgent"]

    def go_by(self, user_agent: UserAgent) -> None:
        """Before its first context opens."""
        self.interception.user_agent = user_agent

    async def _opened(
        self, exceptions: CertificateExceptions, context_id: str | None, dispose: Callable[[], Awaitable[None]]
    ) -> ChromiumContext:
        self._contexts[context_id] = context = ChromiumContext(
            self._resources(self.interception.user_agent, Network()), exceptions, context_id, dispose
        )
        saving = {"behavior": "allowAndName", "downloadPath": str(self.folders.downloads), "eventsEnabled": True}
        await self.session.send("Browser.setDownloadBehavior", **saving, **context.named)
        return context

    async def clean_context(self, exceptions: CertificateExceptions, proxy_port: int) -> ChromiumContext:
        async def dispose() -> None:
            with contextlib.suppress(BackendError):
                await self.session.send("Target.disposeBrowserContext", **made)
            del self._contexts[made["browserContextId"]]

        proxy = {"proxyServer": proxy_at(proxy_port), "proxyBypassList": LOOPBACK_TOO}
        made = await self.session.send("Target.createBrowserContext", **proxy)
        return await self._opened(exceptions, made["browserContextId"], dispose)

    async def profile_context(self, exceptions: CertificateExceptions) -> ChromiumContext:
        return await self._opened(exceptions, None, self.close)

    def _on_attached(self, event: cdp.AttachedToTarget) -> None:
        target, session = event["targetInfo"], self.session.child(event["sessionId"])
        context = self._contexts.get(target.get("browserContextId")) or self._contexts.get(None)
        # The requests of an extension's worker are not for an agent to capture or mock.
        if context and (target["type"] == "page" or not is_of_extension(target["url"])):
            context.adopt(session, target)
        else:
            self._tasks.spawn(self._let_go(session), "leave a target alone")

    async def _let_go(self, session: Session) -> None:
        """A worker that is left before it has been told to run waits for ever."""
        try:
            await session.send("Runtime.runIfWaitingForDebugger")
            await self.session.send("Target.detachFromTarget", sessionId=session.id)
        finally:
            session.end()

    def _on_detached(self, event: cdp.DetachedFromTarget) -> None:
        for context in list(self._contexts.values()):
            context.detach(event)

    def _on_download(self, event: cdp.DownloadWillBegin) -> None:
        if holder := self.interception.holder_of(event["frameId"]):
            context, tab = holder
            download = ChromiumDownload(self.session, context.named, self.folders.downloads, event)
            self._downloads[event["guid"]] = download
            tab.report(events.DownloadStarted(download))

    def _on_progress(self, event: cdp.DownloadProgress) -> None:
        if event["state"] != "inProgress" and (download := self._downloads.pop(event["guid"], None)):
            download.completed.set_result(event["state"] == "completed")

    def _on_end(self) -> None:
        self.alive = False
        for context in list(self._contexts.values()):
            context.end(events.Closed() if self._quitting else events.Crashed())
        for download in self._downloads.values():
            download.completed.set_result(False)
        if not self._quitting:
            self._tasks.spawn(asyncio.to_thread(self._process.end, 0), "clear up after Chromium")

    async def kill(self) -> None:
        self._quitting = True
        await asyncio.to_thread(self._process.end, 0)

    async def close(self) -> None:
        """A browser with a stored profile gets time to write it out. Any other is killed at once."""
        self._quitting = True
        has_profile = self.alive and None in self._contexts
        if has_profile:
            self.session.post("Browser.close")
        await asyncio.to_thread(self._process.end, _QUIT_SECONDS if has_profile else 0)

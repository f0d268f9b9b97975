"""A Chromium context: a clean one in the shared browser, or the default one of a profile's own browser."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from horizon._json import Json, only
from horizon.backends import events
from horizon.backends.chromium import emulation
from horizon.backends.chromium.certificates import CertificateExceptions
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.network import COVERAGE
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.chromium.tab_sessions import ContextResources
from horizon.backends.conditions import Cookie, Emulation
from horizon.backends.contract import BackendError, Context, Credentials, Extension, Size, Tab
from horizon.backends.extensions import load_all
from horizon.backends.network import Tap

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_WORST_FIRST = ("offline", "slow", "online")


def cookie_of(found: cdp.Cookie) -> Cookie:
    cookie = cast(Cookie, only(found, *Cookie.__annotations__))
    if partition := found.get("partitionKey"):
        cookie["partition"] = partition
    return cookie


class ChromiumContext(Context):
    coverage = COVERAGE

    def __init__(
        self,
        resources: ContextResources,
        exceptions: CertificateExceptions,
        context_id: str | None,
        dispose: Callable[[], Awaitable[None]],
    ) -> None:
        """A profile's context has no id."""
        self.resources = resources
        self.named: Json = {"browserContextId": context_id} if context_id else {}
        """The parameter that names this context in a command."""
        self.tabs: dict[str, ChromiumTab] = {}
        self.credentials: Mapping[str, Credentials] = {}
        self.workers: dict[str, Session] = {}
        """Service workers and shared workers, by their targets."""
        self._of_workers = Emulation()
        self._exceptions = exceptions
        self._send = resources.browser.send
        self._dispose = dispose
        self._opening = 0
        self._last_to_ask: ChromiumTab | None = None

    def adopt(self, session: Session, target: cdp.TargetInfo) -> None:
        if target["type"] != "page":
            self.workers[target["targetId"]] = session
            self.resources.network.follow(session, None)
            emulation.start(session, self._of_workers, self.resources.user_agent, has_documents=False)
            session.post("Runtime.runIfWaitingForDebugger")
            return
        # A link that is opened with a modifier has no opener, so it goes to the tab that last asked for a new one.
        opener = None if self._opening else self._last_to_ask
        if opener_id := target.get("openerId"):
            opener = self.tabs.get(opener_id)
        self.tabs[target["targetId"]] = tab = ChromiumTab(session, target["targetId"], self.resources, opener)
        tab.on_emulation = self._emulate_for_workers
        session.on("Page.frameRequestedNavigation", lambda event: self._note_request(tab, event))
        if self._exceptions.any:
            self._exceptions.decide_for(tab)

    def _emulate_for_workers(self) -> None:
        """Service workers and shared workers belong to no tab, so they get the worst network that any tab has."""
        networks = {tab.emulation.network for tab in self.tabs.values()} or {"online"}
        worst = min(networks, key=_WORST_FIRST.index)
        old, self._of_workers = self._of_workers, Emulation(network=worst)
        for session in self.workers.values():
            emulation.post_changes(session, old, self._of_workers, self.resources.user_agent, has_documents=False)

    def _note_request(self, tab: ChromiumTab, event: cdp.FrameRequestedNavigation) -> None:
        if event["disposition"] != "currentTab":
            self._last_to_ask = tab

    def detach(self, event: cdp.DetachedFromTarget) -> None:
        target_id = event.get("targetId") or ""
        if tab := self.tabs.pop(target_id, None):
            tab.end(events.Closed())
            self._emulate_for_workers()
        elif worker := self.workers.pop(target_id, None):
            self.resources.network.forget(worker)
            worker.end()

    def end(self, how: events.Closed | events.Crashed) -> None:
        self.alive = False
        while self.tabs:
            self.tabs.popitem()[1].end(how)

    async def open_tab(self, viewport: Size) -> Tab:
        self._opening += 1
        try:
            # Only the first tab of a window is drawn.
            made = await self._send("Target.createTarget", url="about:blank", newWindow=True, **self.named)
        finally:
            self._opening -= 1
        if (tab := self.tabs.get(made["targetId"])) is None:
            raise BackendError("The new tab closed at once.")
        await tab.blank_page_loaded()
        await tab.resize(viewport)
        return tab

    async def set_credentials(self, by_origin: Mapping[str, Credentials]) -> None:
        self.credentials = by_origin

    async def set_permission(self, origin: str, name: str, state: str) -> None:
        await self._send("Browser.setPermission", permission={"name": name}, setting=state, origin=origin, **self.named)

    async def load_extensions(self, extensions: Sequence[Extension]) -> None:
        await load_all(extensions, "chromium", lambda folder: self._send("Extensions.loadUnpacked", path=str(folder)))

    async def cookies(self) -> list[Cookie]:
        found = (await self._send("Storage.getCookies", **self.named))["cookies"]
        # An opaque partition ends with the frame that it was made for.
        return [cookie_of(one) for one in found if not one.get("partitionKeyOpaque")]

    async def set_cookies(self, cookies: Sequence[Cookie]) -> None:
        spelled = [
            {"partitionKey" if key == "partition" else key: fact for key, fact in one.items()} for one in cookies
        ]
        try:
            await self._send("Storage.setCookies", cookies=spelled, **self.named)
        except BackendError:
            # One bad cookie makes Chromium refuse them all.
            for one in spelled:
                with contextlib.suppress(BackendError):
                    await self._send("Storage.setCookies", cookies=[one], **self.named)

    async def accept_certificate(self, tab: Tab, origin: str) -> None:
        if not self._exceptions.any:
            for one in self.tabs.values():
                self._exceptions.decide_for(one)
        self._exceptions.accepted.add(origin)

    async def start_tap(self, tap: Tap) -> None:
        self.resources.network.start_tap(tap)

    async def stop_tap(self, tap: Tap) -> None:
        await self.resources.network.stop_tap(tap)

    async def close(self) -> None:
        if self.alive:
            self.alive = False
            await self._dispose()
            self.end(events.Closed())

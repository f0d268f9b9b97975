"""Navigates a tab, and reports its top frame's navigations and loads."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from horizon.backends import events
from horizon.backends.contract import BackendError, NavigationFailed
from horizon.backends.firefox.connection import CommandFailed, Connection

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

# Any other scheme is another program's, and Firefox never says that such a navigation is over.
_SCHEMES = ("http:", "https:", "about:blank", "data:", "blob:")
_ERROR_PAGES = ("about:neterror", "about:certerror", "about:blocked", "about:httpsonlyerror")
_ABORTS = ("ABORT", "interrupted", "Beforeunload", "NS_BINDING_CANCELLED")
_OWN_SCHEMES = ("about:", "chrome:", "resource:", "file:", "view-source:", "moz-")


def is_privileged(url: str) -> bool:
    """With system access, a script in such a page could have the rights of the browser."""
    return url.startswith(_OWN_SCHEMES) and not url.startswith(_SCHEMES + _ERROR_PAGES)


class Navigation:
    def __init__(self, connection: Connection, tab: str, emit: Callable[[events.Event], None]) -> None:
        self._connection = connection
        self._tab = tab
        self._emit = emit
        self._under_way: str | None = None
        self._moved_on = asyncio.Event()
        self._downloaded: str | None = None
        self._is_tab_gone = False
        self._url = "about:blank"
        self._committed = events.Committed(self._url)
        self.failed = False
        """The document is one of Firefox's error pages."""

    def _set(self, navigation: str | None) -> None:
        self._under_way = navigation
        self._moved_on.set()
        self._moved_on = asyncio.Event()

    def on_started(self, event: bidi.NavigationStarted) -> None:
        # There is no address yet while the page asks whether to leave.
        if (event.get("url") or "about:blank").startswith(_SCHEMES):
            self._url = event.get("url") or self._url
            self._set(event["navigation"])
            self._emit(events.NavigationStarted())

    def on_request(self, event: bidi.RequestEvent) -> None:
        if self._under_way and event["navigation"] == self._under_way:
            self._url = event["request"]["url"]

    def on_request_failed(self, event: bidi.FetchError) -> None:
        """An answer with no content ends this way. Any other failure commits an error page."""
        if "ABORT" in event["errorText"]:
            self._end(event["navigation"])

    def on_failed(self, event: bidi.NavigationInfo) -> None:
        self._end(event["navigation"])

    def _end(self, navigation: str | None) -> None:
        if self._under_way and navigation == self._under_way:
            self._set(None)
            self._emit(events.NavigationEnded())

    def on_tab_gone(self) -> None:
        """No event will end the navigation that is under way."""
        self._is_tab_gone = True
        self._set(None)

    def on_download(self, event: bidi.NavigationInfo) -> None:
        self._downloaded = event["navigation"]
        self._end(event["navigation"])

    def on_committed(self, event: bidi.NavigationInfo) -> None:
        self.failed = event["url"].startswith(_ERROR_PAGES)
        self._set(None)
        self._commit(events.Committed(self._url if self.failed else event["url"], failed=self.failed))

    def on_moved(self, event: bidi.HistoryUpdated) -> None:
        if not self.failed:
            self._commit(events.Committed(event["url"], same_document=True))

    async def catch_up(self) -> None:
        """After a move that BiDi may not have reported. An event that comes meanwhile is the newer word."""
        known = self._committed
        tree = await self._connection.send("browsingContext.getTree", root=self._tab, maxDepth=0)
        url = tree["contexts"][0]["url"]
        if known is self._committed and known.url.startswith(f"{url}#") and not self.failed:
            self._commit(events.Committed(url, same_document=True))

    def _commit(self, event: events.Committed) -> None:
        self._committed = event
        self._emit(event)

    def on_parsed(self, _: bidi.NavigationInfo) -> None:
        self._emit(events.Loaded("dom_content_loaded"))
        if self.failed:
            self._emit(events.Loaded("load"))  # Firefox reports none for its error pages.

    def on_loaded(self, _: bidi.NavigationInfo) -> None:
        self._emit(events.Loaded("load"))

    async def go(self, url: str) -> Literal["committed", "download", "aborted"]:
        if not url.lower().startswith(_SCHEMES):
            raise NavigationFailed("NS_ERROR_UNKNOWN_PROTOCOL")
        try:
            reply = await self._connection.send("browsingContext.navigate", context=self._tab, url=url, wait="none")
        except CommandFailed as error:
            if error.code not in ("unknown error", "invalid argument"):
                raise
            if any(words in str(error) for words in _ABORTS):
                return "aborted"
            raise NavigationFailed(str(error).removeprefix("Error: ")) from None
        if reply["navigation"] == self._under_way:
            await self._moved_on.wait()
        if self._is_tab_gone:
            raise BackendError("The tab is gone.")
        return "download" if reply["navigation"] == self._downloaded else "committed"

    async def traverse(self, delta: int) -> bool:
        try:
            await self._connection.send("browsingContext.traverseHistory", context=self._tab, delta=delta)
        except CommandFailed as error:
            if error.code == "no such history entry":
                return False
            if error.code != "unknown error":  # It gives up on a page that is slow, or asks whether to leave.
                raise
        return True

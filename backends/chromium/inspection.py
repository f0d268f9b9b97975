"""For layout captures and contained tasks: reads the fonts that were drawn, and locks a context down.

The browser must have no other tab to serve.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.engine import ChromiumEngine
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.contract import BackendError, Context, Engine, Tab

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp


class DrawnFont(NamedTuple):
    """The names are those inside the font's file. A `custom` font came from an @font-face rule."""

    family: str
    postscript_name: str
    custom: bool
    glyphs: int


class Sealed(NamedTuple):
    browser_version: str
    fresh: bool
    """It is kept in memory, and has no cookie, no worker and no other page."""


class Inspector:
    def __init__(self, engine: Engine, context: Context, tab: Tab) -> None:
        assert isinstance(engine, ChromiumEngine) and engine.shared_browser
        assert isinstance(context, ChromiumContext) and isinstance(tab, ChromiumTab)
        self._tab = tab
        self._browser = engine.shared_browser
        self._context_id = context.named["browserContextId"]

    async def hide_scrollbars(self) -> None:
        """They would take their width from the page."""
        await self._tab.session.send("Emulation.setScrollbarsHidden", hidden=True)

    async def drawn_fonts(self, request: str) -> list[list[DrawnFont]]:
        """For each text node in the array that `library(request)` returns, the fonts that drew it."""
        world, array = await self._tab.javascript.call(None, request)
        send = world.session.send
        await send("DOM.getDocument", depth=0)
        await send("CSS.enable")

        async def fonts_of(text_node: cdp.RemoteObject) -> list[DrawnFont]:
            fonts = []
            with contextlib.suppress(BackendError):  # The page may have removed the node meanwhile.
                node = await send("DOM.requestNode", objectId=text_node.get("objectId"))
                fonts = (await send("CSS.getPlatformFontsForNode", **node))["fonts"]
            return [
                DrawnFont(font["familyName"], font["postScriptName"], font["isCustomFont"], int(font["glyphCount"]))
                for font in fonts
            ]

        items = (await send("Runtime.getProperties", objectId=array.get("objectId"), ownProperties=True))["result"]
        nodes = [node for item in items if item["name"].isdigit() and (node := item.get("value"))]
        return await asyncio.gather(*map(fonts_of, nodes))

    async def seal(self, on_request: Callable[[str, bool], None]) -> Sealed:
        """Deny service workers, downloads and every permission, which covers the clipboard.

        `on_request` gets the address of each request of any page or worker, and whether it was a service worker's
        script.
        """
        browser, session, context_id = self._browser, self._browser.session, self._context_id

        def blocks(request: cdp.Request) -> bool:
            # A worker whose script cannot be fetched is never installed, and no page script can get round that.
            is_worker = "service-worker" in map(str.lower, request["headers"])
            on_request(request["url"], is_worker)
            return is_worker

        browser.interception.blocks = blocks
        await session.send("Browser.setDownloadBehavior", behavior="deny", browserContextId=context_id)
        await session.send("Browser.grantPermissions", permissions=[], browserContextId=context_id)
        in_memory = context_id in (await session.send("Target.getBrowserContexts"))["browserContextIds"]
        cookies = (await session.send("Storage.getCookies", browserContextId=context_id))["cookies"]
        targets = (await session.send("Target.getTargets"))["targetInfos"]
        kinds = [target["type"] for target in targets if target.get("browserContextId") == context_id]
        alone = kinds.count("page") == 1 and not any("worker" in kind for kind in kinds)
        return Sealed(browser.version, in_memory and alone and not cookies)

"""Gives a panel a working tab again, after a crash or a script that never ends. Only a navigation or reload asks."""

from __future__ import annotations

import asyncio
import contextlib

from horizon._core.panel import Panel
from horizon._page.page import Interrupted, Page
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError

_SECOND_CHANCE_SECONDS = 1
_CLOSE_SECONDS = 5


async def _is_lost(page: Page) -> bool:
    if page.unresponsive:
        with contextlib.suppress(BackendError, Interrupted, TimeoutError):
            await asyncio.wait_for(page.top.ask("identify"), _SECOND_CHANCE_SECONDS)
    return page.crashed or (page.unresponsive and not page.dialog)


async def _replace_tabs(panel: Panel) -> None:
    lost = [page for page in panel.pages if page.crashed or page is panel.page]
    panel.discard(lost)
    # A stuck tab goes first, or the next page of its site would join its process.
    await asyncio.wait(
        [panel.tasks.spawn(page.tab.close(), "close a lost tab") for page in lost], timeout=_CLOSE_SECONDS
    )
    try:
        if await panel.shared.reopen_if_dead():
            await panel.recording.stop_network()
        await panel.open_tab()
    except BackendError as error:
        raise Refusal("browser_unavailable", f"The browser opened no page. {error}") from None
    panel.record("system", "revived")


async def revive(panel: Panel) -> bool:
    """Says whether the current tab was replaced by a blank one. Raises Refusal."""
    if panel.reviving is None or panel.reviving.done():
        if not await _is_lost(panel.page):
            return False
        panel.reviving = panel.tasks.spawn(_replace_tabs(panel), "revive a panel")
    await asyncio.shield(panel.reviving)
    return True

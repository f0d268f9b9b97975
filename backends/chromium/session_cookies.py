"""Has a profile keep its session cookies, which is what most sign-ins are.

That takes the preference to restore the last session. The switch of that name holds only while Chromium starts, so the
cookies would still go with the last window. Windows and macOS reset the preference unless Chromium wrote it itself.
"""

from __future__ import annotations

import asyncio
import logging
import sys
from pathlib import Path
from typing import Any

from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.stored_preferences import stored_values
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.contract import BackendError, Size

log = logging.getLogger(__name__)

WRITABLE_PREFERENCES: dict[str, dict[str, Any]] = (
    {} if sys.platform in ("darwin", "win32") else {"session": {"restore_on_startup": 1}}
)
_SET = "await chrome.settingsPrivate.setPref('session.restore_on_startup', 1)"
_SET_SECONDS = 10


def are_kept(folder: Path) -> bool:
    """Blocks."""
    return 1 in stored_values(folder, "session", "restore_on_startup")


async def keep(context: ChromiumContext) -> None:
    """Sets the preference on the browser's own settings page, which a policy may forbid."""
    tab = await context.open_tab(Size(800, 600))
    assert isinstance(tab, ChromiumTab)
    tab.may_show_own_pages = True
    try:
        async with asyncio.timeout(_SET_SECONDS):
            await tab.navigate("chrome://settings/")
            await tab.evaluate(_SET, "String", _SET_SECONDS)
    except (BackendError, TimeoutError) as error:
        log.warning("This profile may lose its session cookies, as its settings cannot be changed: %r", error)
    await tab.close()

"""A download, which Chromium saves under its id."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from horizon._json import Json
from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError, Download

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp


class ChromiumDownload(Download):
    def __init__(self, browser: Session, context: Json, folder: Path, event: cdp.DownloadWillBegin) -> None:
        """`context` names its context, as CDP's commands take it."""
        self.url = event["url"]
        self.frame = event["frameId"]
        self.suggested_name = event["suggestedFilename"]
        self._browser, self._context, self._guid = browser, context, event["guid"]
        self._path = folder / event["guid"]
        self.completed = asyncio.Future[bool]()
        """Its result is set when the download ends: False if it failed."""

    async def finished(self) -> Path:
        if not await asyncio.shield(self.completed):
            raise BackendError("The download was cut off or cancelled.")
        return self._path

    async def cancel(self) -> None:
        await self._browser.send("Browser.cancelDownload", guid=self._guid, **self._context)

"""A download in Firefox's own list."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from horizon.backends.contract import Download
from horizon.backends.firefox.session import Container

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_COUNTER = re.compile(r"\(\d+\)(?=(\.\w+){0,2}\Z)")
_MOST_NAMES = 1_000


class FirefoxDownload(Download):
    def __init__(self, container: Container, event: bidi.DownloadWillBegin) -> None:
        self._privileged = container.session.privileged
        self.url, self.frame = event["url"], event["context"]
        # BiDi gives the name on disk, in which Firefox numbers a name that is taken.
        self._name = event["suggestedFilename"]
        plain = _COUNTER.sub("", self._name)
        self.suggested_name = plain if plain in container.download_names else self._name
        if len(container.download_names) < _MOST_NAMES:
            container.download_names.add(self._name)
        self._path = container.folder / self._name

    async def finished(self) -> Path:
        await self._privileged.call("finishDownload", path=str(self._path))
        return self._path

    async def cancel(self) -> None:
        await self._privileged.call("cancelDownload", path=str(self._path))

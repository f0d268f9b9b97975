"""A panel's latest picture. Readers are told of each, and a slow one misses frames rather than queueing them."""

from __future__ import annotations

from collections.abc import Callable

from backends.contract import Size
from backends.events import Picture
from horizon._page.page import Page

PictureReader = Callable[[Picture], None]


class FrameSlot:
    def __init__(self) -> None:
        self.latest: Picture | None = None
        self._readers: dict[PictureReader, Size] = {}
        self._page: Page | None = None
        self._largest: Size | None = None

    def watch(self, reader: PictureReader, largest: Size) -> None:
        """Start to call `reader`, or change the size in pixels that it can use. Nothing is streamed for nobody."""
        self._readers[reader] = largest
        self._resize()

    def unwatch(self, reader: PictureReader) -> None:
        self._readers.pop(reader, None)
        self._resize()

    def follow(self, page: Page) -> None:
        if self._page and self._largest and not self._page.closed:
            self._page.tasks.spawn(self._page.tab.stream(None), "stop a live view")
        self._page = page
        if self._largest:
            self.restart()

    def put(self, picture: Picture) -> None:
        self.latest = picture
        for reader in tuple(self._readers):
            reader(picture)

    def _resize(self) -> None:
        largest = Size(*map(max, zip(*self._readers.values(), strict=True))) if self._readers else None
        if largest != self._largest:
            self._largest = largest
            self.restart()

    def restart(self) -> None:
        if (page := self._page) and not (page.closed or page.crashed):
            page.tasks.spawn(page.tab.stream(self._largest), "set a live view")

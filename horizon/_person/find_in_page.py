"""Find in page, through its frames."""

from __future__ import annotations

import contextlib

from horizon._core.panel import Panel
from horizon._page.all_frames import ask_all
from horizon._page.connection import NO_RESULT
from horizon._page.frames import Frame
from horizon._page.search import in_viewport
from horizon.backends.contract import Box


class FindInPage:
    def __init__(self, panel: Panel) -> None:
        self.matches: list[tuple[Frame, int]] = []
        self.current = 0
        self._panel = panel

    async def search(self, text: str, by: int = 0) -> None:
        """With `by`, it moves on from the current match. The page may have changed, so it is searched again."""
        found, first = [], 0
        with contextlib.suppress(*NO_RESULT):
            top = await ask_all(self._panel.page, lambda frame: frame.script.find_text(text=text))
            found = [(one.frame, index) for one in top.flattened() for index in range(one.value["count"])]
            first = top.value["first"]
        self.matches = found
        self.current = (self.current + by if by else first) % max(1, len(found))
        if found:
            self._panel.control.person_acted()
            frame, index = found[self.current]
            with contextlib.suppress(*NO_RESULT):
                await frame.script.reveal_match(index=index)

    async def boxes(self) -> list[tuple[Box, bool]]:
        """The boxes of the matches in the viewport, each with whether it is the current one."""
        boxes = []
        current = self.matches[self.current] if self.matches else None
        for frame in {frame for frame, _ in self.matches if frame.page is self._panel.page}:
            with contextlib.suppress(*NO_RESULT):
                for index, box in await frame.script.match_boxes():
                    boxes.append((await in_viewport(frame, box), (frame, index) == current))
        return [one for one in boxes if -one[0].height < one[0].y < self._panel.tabs.viewport.height]

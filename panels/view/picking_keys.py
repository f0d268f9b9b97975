"""Picks an element by keyboard: Tab and the arrows move the outline, and Enter takes what it is on."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from horizon._person import PanelCommands, PanelState, Pointable
from horizon.backends.contract import Box
from horizon.backends.inputs import Wheel

_Key = Qt.Key
_IN_ORDER = {_Key.Key_Tab: 1, _Key.Key_Backtab: -1}
_TOWARDS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_PAGES = {_Key.Key_PageUp: -0.8, _Key.Key_PageDown: 0.8}
_TAKES = (_Key.Key_Return, _Key.Key_Enter)
_MOST_WAITING = 50
_SIDEWAYS_COST = 3


def _span(box: Box, across: bool) -> tuple[float, float]:
    return (box.x, box.x + box.width) if across else (box.y, box.y + box.height)


def _cost(start: Pointable, goal: Pointable, right: int, down: int) -> float | None:
    """None for what does not lie that way."""
    if (ahead := (goal.x - start.x) * right + (goal.y - start.y) * down) < 1:
        return None
    (first, last), (other_first, other_last) = _span(start.box, bool(down)), _span(goal.box, bool(down))
    aside = max(0, other_first - last, first - other_last)
    is_level = max(first, other_first) < min(last, other_last)
    # Left and right stay on their line, where a wide element's middle would otherwise draw them away.
    return ahead + _SIDEWAYS_COST * aside if down or is_level else None


def moved(key: Qt.Key, found: list[Pointable], outlined: Box | None) -> Pointable | None:
    """With nothing outlined, any key starts at what has the page's focus, or else at an end."""
    if not found:
        return None
    if outlined is None:
        return next((one for one in found if one.has_focus), found[-1 if key == _Key.Key_Backtab else 0])
    start = min(found, key=lambda one: sum(abs(a - b) for a, b in zip(one.box, outlined, strict=True)))
    if key in _TAKES:
        return start
    if key in _IN_ORDER:
        return found[(found.index(start) + _IN_ORDER[key]) % len(found)]
    costs = {one: cost for one in found if (cost := _cost(start, one, *_TOWARDS[key])) is not None}
    return min(costs, key=costs.__getitem__, default=start)


class PickingKeys:
    """The page is asked anew for each key, as it may have moved, so keys wait their turn."""

    def __init__(
        self,
        panel: PanelState,
        person: PanelCommands,
        outlined: Callable[[], Box | None],
        outline: Callable[[Box | None], None],
        take: Callable[[Box], None],
    ) -> None:
        self._panel, self._person = panel, person
        self._outlined, self._outline, self._take = outlined, outline, take
        self._waiting: deque[Qt.Key] = deque()
        self._working: asyncio.Task[None] | None = None
        self.typed_ahead = ""
        """What was typed after an Enter that still waits."""

    def reset(self) -> None:
        if self._working:
            self._working.cancel()
        self._waiting.clear()
        self._working, self.typed_ahead = None, ""

    def press(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if any(one in _TAKES for one in self._waiting):
            self.typed_ahead += event.text() * event.text().isprintable()
        elif key in (*_IN_ORDER, *_TOWARDS, *_PAGES, *_TAKES) and len(self._waiting) < _MOST_WAITING:
            is_shifted = key == _Key.Key_Tab and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._waiting.append(_Key.Key_Backtab if is_shifted else key)
            if self._working is None or self._working.done():
                self._working = self._panel.tasks.spawn(self._work(), "pick by keyboard")

    async def _work(self) -> None:
        while self._waiting:
            if (key := self._waiting[0]) in _PAGES:
                self._scroll(_PAGES[key])
            elif goal := moved(key, await self._person.commenting.pointables(), self._outlined()):
                self._outline(goal.box)
                if key in _TAKES:
                    self._waiting.clear()
                    return self._take(Box(goal.x, goal.y, 0, 0))
            self._waiting.popleft()
        return None

    def _scroll(self, pages: float) -> None:
        """With the wheel, over the outline, so that it reaches a box that scrolls on its own."""
        width, height = self._panel.tabs.viewport
        box = self._outlined() or Box(0, 0, width, height)
        x, y = min(max(box.x + box.width / 2, 0), width - 1), min(max(box.y + box.height / 2, 0), height - 1)
        self._outline(None)
        self._person.send(Wheel(x, y, 0, pages * height))

"""Turns the contract's inputs into BiDi's actions."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Sequence

from backends.contract import Size
from backends.firefox.connection import CommandFailed, Connection, Json
from backends.firefox.privileged import Privileged
from backends.inputs import MODIFIERS, Input, InsertText, Key, PointerButton, PointerMove, Wheel

_BUTTONS = {"left": 0, "middle": 1, "right": 2}
_KEY_VALUES = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Pause": "\ue00b",
    "Escape": "\ue00c",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
    "Insert": "\ue016",
    "Delete": "\ue017",
    "Meta": "\ue03d",
    **{f"F{number}": chr(0xE030 + number) for number in range(1, 13)},
}
# Firefox counts clicks itself: those within this time are a series, unless the pointer moved.
_SERIES_SECONDS = 0.7
_TREMOR_PIXELS = 3


def _key_action(key: str, down: bool) -> Json:
    return {"type": "keyDown" if down else "keyUp", "value": _KEY_VALUES.get(key, key)}


def _move(x: float, y: float) -> Json:
    return {"type": "pointerMove", "x": x, "y": y}


class Hands:
    """BiDi keeps the state of the keys for each frame apart, so this remembers where each went down."""

    def __init__(self, connection: Connection, privileged: Privileged, tab: str) -> None:
        self.viewport = Size(1, 1)
        self._connection = connection
        self._privileged = privileged
        self._tab = tab
        self._held: dict[str, set[str]] = {}
        self._last_click = (math.inf, math.inf)
        self._series_ends = 0.0

    async def send(self, inputs: Sequence[Input]) -> None:
        focused = ""
        if any(isinstance(given, InsertText) or (isinstance(given, Key) and given.down) for given in inputs):
            focused = await self._privileged.call("focus", tab=self._tab)
        for is_text, run in itertools.groupby(inputs, lambda given: isinstance(given, InsertText)):
            if is_text:
                await self._insert("".join(given.text for given in run if isinstance(given, InsertText)))
                continue
            steps = [step for given in run for step in self._steps(given, focused)]
            for (frame, source), group in itertools.groupby(steps, lambda step: step[:2]):
                await self._perform(frame, source, [action for _, _, action in group])

    async def _insert(self, text: str) -> None:
        frame = await self._privileged.call("insertText", tab=self._tab, text=text)
        await self._perform(frame, "none", [])  # Its answer comes after the frame has had the text.

    async def _perform(self, frame: str, source: str, actions: list[Json]) -> None:
        try:
            await self._connection.send(
                "input.performActions", context=frame, actions=[{"type": source, "id": source, "actions": actions}]
            )
        except CommandFailed as error:
            # The input itself may have closed its frame, or sent it elsewhere.
            if error.code != "no such frame" and "destroyed" not in str(error):
                raise

    def _steps(self, given: Input, focused: str) -> list[tuple[str, str, Json]]:
        """Each is a frame, a kind of source, and an action."""
        if isinstance(given, Key) and not given.down:
            return [(frame, "key", _key_action(given.key, False)) for frame in self._held.pop(given.key, ())]
        frame = focused if isinstance(given, Key) else self._tab
        steps = []
        for name in MODIFIERS:
            if name in self._held and frame not in self._held[name]:
                self._held[name].add(frame)
                steps.append((frame, "key", _key_action(name, True)))
        match given:
            case Key(key):
                self._held.setdefault(key, set()).add(frame)
                steps.append((frame, "key", _key_action(key, True)))
            case Wheel(x, y, delta_x, delta_y):
                x, y = map(int, self._inside(x, y))
                scroll = {"type": "scroll", "x": x, "y": y, "deltaX": round(delta_x), "deltaY": round(delta_y)}
                steps.append((frame, "wheel", scroll))
            case PointerMove() | PointerButton():
                steps += [(frame, "pointer", action) for action in self._pointer_actions(given)]
        return steps

    def _inside(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x, 0), self.viewport.width - 1), min(max(y, 0), self.viewport.height - 1)

    def _pointer_actions(self, given: PointerMove | PointerButton) -> list[Json]:
        x, y = point = self._inside(given.x, given.y)
        in_series = time.monotonic() < self._series_ends and math.dist(point, self._last_click) <= _TREMOR_PIXELS
        if isinstance(given, PointerMove):
            if in_series:
                return []
            self._series_ends = 0
            return [_move(x, y)]
        press = {"type": "pointerDown" if given.down else "pointerUp", "button": _BUTTONS[given.button]}
        if not given.down:
            self._last_click, self._series_ends = point, time.monotonic() + _SERIES_SECONDS
        if in_series and given.count > 1:
            return [press]
        if given.down and math.dist(point, self._last_click) <= _TREMOR_PIXELS:
            return [_move(x - 1 if x >= 1 else x + 1, y), _move(x, y), press]
        return [_move(x, y), press]

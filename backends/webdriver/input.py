"""Turns the contract's inputs into WebDriver's actions."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

from horizon._json import Json
from horizon.backends.inputs import (
    BUTTON_NUMBERS,
    Input,
    InsertText,
    Key,
    PointerButton,
    PointerMove,
    Wheel,
    clamped,
    scroll_action,
    stroke,
)
from horizon.backends.keys import is_reserved, key_action
from horizon.backends.webdriver.bridge import Bridge
from horizon.backends.webdriver.server import CommandFailed
from horizon.backends.webdriver.window import Window

_AT_ONCE = {"origin": "viewport", "duration": 0}


def _source_of(given: Input) -> str:
    if isinstance(given, Key):
        return "text" if is_reserved(given.key) else "key"
    if isinstance(given, InsertText):
        return "text"
    return "wheel" if isinstance(given, Wheel) else "pointer"


class InputSender:
    def __init__(self, window: Window, bridge: Bridge) -> None:
        self._window = window
        self._bridge = bridge
        self._point: Json = {}
        self._dialogs = 0

    async def send(self, inputs: Sequence[Input]) -> None:
        # A dialog cuts input short, which can leave keys and buttons down.
        if self._dialogs != self._window.dialogs:
            self._dialogs, self._point = self._window.dialogs, {}
            await self._window.command("clearActionState")
        # WebKit would type the nameless key as a character. The script that inserts text stands in for it.
        named = (one for one in inputs if not (isinstance(one, Key) and one.key == "Unidentified"))
        for source, group in itertools.groupby(named, _source_of):
            if source == "text":
                texts = (one.text if isinstance(one, InsertText) else _character(one) for one in group)
                delivered = await self._insert("".join(texts))
            else:
                delivered = await self._perform(source, group)
            if not delivered:
                return  # Some of it may have been done, so it is not repeated.

    def _actions(self, given: Input) -> Iterator[Json]:
        match given:
            case Key(key, down):
                yield key_action(key, down)
            case Wheel():
                yield {**scroll_action(given, self._bridge.viewport), **_AT_ONCE}
            case PointerMove(x, y) | PointerButton(x, y):
                x, y = clamped(x, y, self._bridge.viewport)
                was, self._point = self._point, {"x": int(x), "y": int(y)}
                # A finger has no place until it touches, so each touch starts with a move.
                if isinstance(given, PointerMove) or was != self._point or (given.down and self._touches):
                    yield {"type": "pointerMove", **_AT_ONCE, **self._point}
                if isinstance(given, PointerButton):
                    yield {"type": "pointerDown" if given.down else "pointerUp", "button": BUTTON_NUMBERS[given.button]}

    @property
    def _touches(self) -> bool:
        return self._window.session.is_mobile

    async def _perform(self, source: str, inputs: Iterable[Input]) -> bool:
        """False if a dialog came in between."""
        actions = [action for given in inputs for action in self._actions(given)]
        device: Json = {"type": source, "id": source, "actions": actions}
        if source == "pointer":
            device["parameters"] = {"pointerType": "touch" if self._touches else "mouse"}
        try:
            return await self._window.perform(device)
        except CommandFailed as error:
            # The input itself may have closed its window.
            if error.code != "no such window":
                raise
        return True

    async def _insert(self, text: str) -> bool:
        """WebDriver cannot insert text, so a script does. A real key goes first, to show where the focus is."""
        if not text:
            return True
        if not await self._perform("key", stroke("Shift")):
            return False
        await self._bridge.run("(tools, text) => tools.insert(text)", text)
        return True


def _character(given: Input) -> str:
    return given.key if isinstance(given, Key) and given.down else ""

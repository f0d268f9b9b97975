"""Turns the contract's inputs into BiDi's actions, and the pointer's into events of the tab's window."""

from __future__ import annotations

from collections.abc import Sequence

from horizon._json import Json
from horizon.backends.contract import Size
from horizon.backends.firefox.connection import CommandFailed, Connection
from horizon.backends.firefox.privileged import Privileged
from horizon.backends.inputs import (
    BUTTON_NUMBERS,
    MODIFIERS,
    Input,
    InsertText,
    Key,
    PointerButton,
    PointerMove,
    Wheel,
    button_bits,
    clamped,
    scroll_action,
)
from horizon.backends.keys import is_reserved, key_action


class InputSender:
    """The keys and buttons that are down. BiDi keeps each frame's keys apart, so this notes where each went down."""

    def __init__(self, connection: Connection, privileged: Privileged, tab: str) -> None:
        self.viewport = Size(1, 1)
        self.touch = False
        self._connection = connection
        self._privileged = privileged
        self._tab = tab
        self._keys: dict[str, set[str]] = {}
        self._buttons: set[str] = set()
        self._point = (-1.0, -1.0)

    async def send(self, inputs: Sequence[Input]) -> None:
        focused = ""
        if any(isinstance(given, InsertText) or (isinstance(given, Key) and given.down) for given in inputs):
            focused = await self._privileged.call("focus", tab=self._tab)
        for given in inputs:
            match given:
                case Key(key, True) if is_reserved(key):
                    await self._insert(key)
                case Key(key, True):
                    await self._hold(focused, *self._modifiers_missing_in(focused), key)
                case Key(key, False):
                    for frame in self._keys.pop(key, ()):
                        await self._perform(frame, "key", [key_action(key, down=False)])
                case InsertText(text):
                    await self._insert(text)
                case Wheel():
                    await self._scroll(given)
                case PointerMove() | PointerButton(button="left") if self.touch:
                    await self._finger(given)
                case PointerMove() | PointerButton():
                    await self._privileged.call("pointer", tab=self._tab, events=self._pointer_events(given))

    async def _perform(self, frame: str, source: str, actions: list[Json]) -> None:
        try:
            await self._connection.send(
                "input.performActions", context=frame, actions=[{"type": source, "id": source, "actions": actions}]
            )
        except CommandFailed as error:
            # The input itself may have closed its frame, or sent it elsewhere.
            if error.code != "no such frame" and "destroyed" not in str(error):
                raise

    def _modifiers_missing_in(self, frame: str) -> list[str]:
        return [name for name in MODIFIERS if name in self._keys and frame not in self._keys[name]]

    async def _hold(self, frame: str, *keys: str) -> None:
        for key in keys:
            self._keys.setdefault(key, set()).add(frame)
        await self._perform(frame, "key", [key_action(key, down=True) for key in keys])

    async def _insert(self, text: str) -> None:
        frame = await self._privileged.call("insertText", tab=self._tab, text=text)
        await self._perform(frame, "none", [])  # Its answer comes after the frame has had the text.

    async def _scroll(self, wheel: Wheel) -> None:
        if missing := self._modifiers_missing_in(self._tab):
            await self._hold(self._tab, *missing)
        await self._perform(self._tab, "wheel", [scroll_action(wheel, self.viewport)])

    async def _finger(self, given: PointerMove | PointerButton) -> None:
        kind = "touchmove"
        if isinstance(given, PointerButton):
            kind = "touchstart" if given.down else "touchend"
            self._buttons = {"left"} if given.down else set()
        elif not self._buttons:
            return
        await self._privileged.call("finger", tab=self._tab, type=kind, point=clamped(given.x, given.y, self.viewport))

    def _pointer_events(self, given: PointerMove | PointerButton) -> list[Json]:
        was, self._point = self._point, clamped(given.x, given.y, self.viewport)
        events = [self._pointer_event("mousemove")] if isinstance(given, PointerMove) or was != self._point else []
        if isinstance(given, PointerButton):
            if given.down:
                self._buttons.add(given.button)
            else:
                self._buttons.discard(given.button)
            press = {"button": BUTTON_NUMBERS[given.button], "clickCount": given.count}
            events.append(self._pointer_event("mousedown" if given.down else "mouseup") | press)
            if given.down and given.button == "right":
                events.append(self._pointer_event("contextmenu") | press)
        return events

    def _pointer_event(self, kind: str) -> Json:
        x, y = self._point
        buttons = button_bits(self._buttons)
        return {"type": kind, "x": x, "y": y, "buttons": buttons, "held": [*filter(self._keys.get, MODIFIERS)]}

"""Turns the contract's inputs into CDP's."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from horizon._json import Json
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.mac_shortcuts import editing_commands
from horizon.backends.inputs import Input, InsertText, Key, PointerButton, PointerMove, Wheel, button_bits
from horizon.backends.keys import place_of

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}


class InputSender:
    """The keys and buttons that are held down, and the drag that is under way."""

    def __init__(self, session: Session) -> None:
        self.zoom = 1.0
        self.touch = False
        self._session = session
        self._modifiers: set[str] = set()
        self._buttons: list[str] = []
        self._dragged: Json | None = None
        session.on("Input.dragIntercepted", self._on_drag)

    def _on_drag(self, event: cdp.DragIntercepted) -> None:
        self._dragged = event["data"]

    @property
    def dragging(self) -> bool:
        return self._dragged is not None

    @property
    def _modifier_bits(self) -> int:
        return sum(_MODIFIER_BITS[name] for name in self._modifiers)

    async def send(self, given: Input) -> None:
        match given:
            case PointerMove(x, y) if self.touch:
                if self._buttons:
                    await self._finger("touchMove", x, y)
            case PointerButton(x, y, down, "left") if self.touch:
                self._buttons = ["left"] if down else []
                await self._finger("touchStart" if down else "touchEnd", x, y)
            case PointerMove(x, y) if self._dragged:
                await self._drag(x, y, "dragEnter", "dragOver")
            case PointerMove(x, y):
                await self._mouse("mouseMoved", x, y, button=self._buttons[0] if self._buttons else "none")
            case PointerButton():
                await self._button(given)
            case Wheel(x, y, delta_x, delta_y):
                await self._mouse("mouseWheel", x, y, deltaX=delta_x, deltaY=delta_y)
            case Key():
                await self._key(given)
            case InsertText(text):
                await self._session.send("Input.insertText", text=text)

    def _point(self, x: float, y: float) -> Json:
        return {"x": x * self.zoom, "y": y * self.zoom}

    async def _mouse(self, kind: str, x: float, y: float, **more: object) -> None:
        held = {"buttons": button_bits(self._buttons), "modifiers": self._modifier_bits}
        await self._session.send("Input.dispatchMouseEvent", type=kind, **self._point(x, y), **held, **more)

    async def _finger(self, kind: str, x: float, y: float) -> None:
        points = [] if kind == "touchEnd" else [self._point(x, y)]
        await self._session.send(
            "Input.dispatchTouchEvent", type=kind, touchPoints=points, modifiers=self._modifier_bits
        )

    async def _drag(self, x: float, y: float, *kinds: str) -> None:
        point = self._point(x, y)
        for kind in kinds:
            await self._session.send("Input.dispatchDragEvent", type=kind, **point, data=self._dragged)

    async def _button(self, given: PointerButton) -> None:
        self._buttons = [button for button in self._buttons if button != given.button]
        if given.down:
            self._buttons.append(given.button)
            self._dragged = None
        if self._dragged:
            await self._drag(given.x, given.y, "dragEnter", "dragOver", "drop")
            self._dragged = None
        else:
            kind = "mousePressed" if given.down else "mouseReleased"
            await self._mouse(kind, given.x, given.y, button=given.button, clickCount=given.count)

    async def _key(self, given: Key) -> None:
        key = given.key
        if not given.down:
            self._modifiers.discard(key)
        elif key in _MODIFIER_BITS:
            self._modifiers.add(key)
        character = "\r" if key == "Enter" else key
        is_typed = given.down and len(character) == 1 and self._modifiers <= {"Shift"}
        text = character if is_typed else ""
        press = "keyDown" if is_typed else "rawKeyDown"
        code, number = place_of(key)
        await self._session.send(
            "Input.dispatchKeyEvent",
            type=press if given.down else "keyUp",
            key=key,
            code=code,
            windowsVirtualKeyCode=number,
            text=text,
            unmodifiedText=text,
            modifiers=self._modifier_bits,
            commands=editing_commands(sys.platform, self._modifiers, key) if given.down else [],
        )

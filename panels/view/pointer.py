"""Turns Qt's mouse events into the page's."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from horizon._person import Gesture
from horizon.backends.inputs import Button, PointerButton, Wheel
from horizon.panels.kit.timers import timer

_Shape = Qt.CursorShape
BUTTONS: dict[Qt.MouseButton, Button] = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.MiddleButton: "middle",
    Qt.MouseButton.RightButton: "right",
}
CURSORS = {
    name: shape
    for shape, names in {
        _Shape.PointingHandCursor: "pointer zoom-in zoom-out",
        _Shape.IBeamCursor: "text vertical-text",
        _Shape.CrossCursor: "crosshair cell",
        _Shape.WaitCursor: "wait",
        _Shape.BusyCursor: "progress",
        _Shape.WhatsThisCursor: "help",
        _Shape.ForbiddenCursor: "not-allowed no-drop",
        _Shape.SizeAllCursor: "move all-scroll",
        _Shape.OpenHandCursor: "grab",
        _Shape.ClosedHandCursor: "grabbing",
        _Shape.SplitHCursor: "col-resize",
        _Shape.SplitVCursor: "row-resize",
        _Shape.SizeHorCursor: "e-resize w-resize ew-resize",
        _Shape.SizeVerCursor: "n-resize s-resize ns-resize",
        _Shape.SizeBDiagCursor: "ne-resize sw-resize nesw-resize",
        _Shape.SizeFDiagCursor: "nw-resize se-resize nwse-resize",
        _Shape.DragCopyCursor: "copy",
        _Shape.DragLinkCursor: "alias",
        _Shape.BlankCursor: "none",
    }.items()
    for name in names.split()
}
_NOTCH, _NOTCH_PIXELS = 120, 100
_GLIDE_MILLIS, _GLIDE_SHARE = 16, 0.35
_SAME_SPOT = 4


class Pointer(QObject):
    def __init__(self, parent: QObject, send: Callable[[Gesture], None]) -> None:
        super().__init__(parent)
        self._send = send
        self.down: dict[Button, QPointF] = {}
        self._last_press: tuple[Qt.MouseButton, int, QPointF] | None = None
        self._count = 1
        self._wheel_at, self._to_scroll = QPointF(), QPointF()
        self._glide = timer(self, _GLIDE_MILLIS, self._glide_on, repeats=True)

    def press(self, event: QMouseEvent, at: QPointF) -> None:
        # Qt knows double clicks only, so the count is kept here.
        repeats = False
        if self._last_press:
            button, when, where = self._last_press
            soon = event.timestamp() - when <= QApplication.doubleClickInterval()
            repeats = button == event.button() and soon and (event.position() - where).manhattanLength() <= _SAME_SPOT
        self._count = self._count % 3 + 1 if repeats else 1
        self._last_press = event.button(), event.timestamp(), event.position()
        self.down[BUTTONS[event.button()]] = at
        self._send(PointerButton(at.x(), at.y(), True, BUTTONS[event.button()], self._count))

    def release(self, button: Button, at: QPointF) -> None:
        if self.down.pop(button, None) is not None:
            self._send(PointerButton(at.x(), at.y(), False, button, self._count))

    def let_go(self) -> None:
        """Releases every button, for when the view will not get the real release events."""
        for button, at in list(self.down.items()):
            self.release(button, at)

    def wheel(self, event: QWheelEvent, at: QPointF, scale: float) -> None:
        notches = QPointF(event.angleDelta()) / _NOTCH
        if not event.pixelDelta().isNull() and event.phase() != Qt.ScrollPhase.NoScrollPhase:
            moved = QPointF(event.pixelDelta()) / -scale  # A touchpad, under which the page moves with the fingers.
            return self._send(Wheel(at.x(), at.y(), moved.x(), moved.y()))
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not notches.x():
            notches = QPointF(notches.y(), 0)
        self._wheel_at, self._to_scroll = at, self._to_scroll - notches * _NOTCH_PIXELS
        self._glide.start()
        return self._glide_on()

    def _glide_on(self) -> None:
        """Smooth scrolling is off in the browsers, for the agents' sake. So a wheel's notch is sent in small parts."""
        step = QPointF((self._to_scroll * _GLIDE_SHARE).toPoint())
        if step.manhattanLength() < 2:
            step = self._to_scroll
            self._glide.stop()
        self._to_scroll = self._to_scroll - step
        if not step.isNull():
            self._send(Wheel(self._wheel_at.x(), self._wheel_at.y(), step.x(), step.y()))

"""Point and comment: the layer on which the person picks an element, and the pins that stay."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from horizon._person import Note, PanelCommands, PanelState, PickedSubject, Refusal
from horizon.backends.contract import Box
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.sheet import Sheet, popup
from horizon.panels.kit.toast import toast
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, column, field, row, tip
from horizon.panels.view.picking_keys import PickingKeys

if TYPE_CHECKING:
    from horizon.panels.view.view import View

_LEAST_DRAG = 6
_PIN, _ROOM_FOR_A_REPLY = 24, 420
_MARGINS = (12, 10, 12, 12)
_HINT = "Click, drag a box, or use Tab, arrows and Enter · Esc cancels"


def _highlight(painter: QPainter, place: QRectF) -> None:
    colour = theme.on_page("accent")
    paint.outline(painter, place.adjusted(-2, -2, 2, 2), 5, colour, 2)
    colour.setAlphaF(0.1)
    paint.fill(painter, place, 3, colour)


def _beside(view: View, place: QRectF, name: str, content: tuple[QWidget | int, ...], *buttons: Button) -> Sheet:
    """A popup beside a place in the view."""
    anchor = place.intersected(QRectF(view.rect())).toRect().adjusted(0, -4, 0, 4)
    return popup(view, name, column(*content, row(STRETCH, *buttons), spacing=8, margins=_MARGINS), 340, anchor)


class ElementPicker(QWidget):
    """Covers the view while the person picks an element, so that the page gets no mouse events."""

    def __init__(self, view: View, panel: PanelState, person: PanelCommands) -> None:
        super().__init__(view)
        self._view, self._panel, self._commenting = view, panel, person.commenting
        self._box: Box | None = None
        self._start: QPointF | None = None
        self._point: QPointF | None = None
        self._looking: asyncio.Task[None] | None = None
        self._writing = False
        self._use: Callable[[asyncio.Task[PickedSubject]], None] | None = None
        self._hint = _HINT
        self._keys = PickingKeys(panel, person, lambda: self._box, self._outline, self._take)
        self.setAccessibleName("Pick an element")
        self.setAccessibleDescription("Tab and the arrows move, Page Up and Page Down scroll, and Enter picks.")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.hide()

    def toggle(self) -> None:
        self._box, self._start, self._writing = None, None, False
        self._use, self._hint = None, _HINT
        self._keys.reset()
        if self.isVisible():
            self._view.setFocus()
            self.hide()
        else:
            self.show()
            self.raise_()
            self.setFocus()

    def pick_for(self, hint: str, use: Callable[[asyncio.Task[PickedSubject]], None]) -> None:
        """Picks an element for something else than a note. `use` ends that with `toggle`."""
        self.hide()
        self.toggle()
        self._use, self._hint = use, f"{hint} · Esc cancels"

    def _outline(self, box: Box | None) -> None:
        self._box = box
        self.update()

    def _place(self, to: QPointF) -> Box:
        """The dragged box in page pixels. That of a click has no size."""
        start = self._start if self._start and (to - self._start).manhattanLength() >= _LEAST_DRAG else to
        area = QRectF(self._view.within(start), self._view.within(to)).normalized()
        return Box(area.x(), area.y(), area.width(), area.height())

    async def _look(self) -> None:
        while point := self._point:
            self._point = None
            box = await self._commenting.box_at(point.x(), point.y())
            if self._start is None and not self._writing:
                self._box = box
                self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is None:
            self._point = self._view.within(event.position())
            if self._looking is None or self._looking.done():
                self._looking = self._panel.tasks.spawn(self._look(), "outline an element")
        elif (place := self._place(event.position())).width:
            self._box = place
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._view.page_rect().contains(event.position()):
            self._start = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._start is not None:
            self._take(self._place(event.position()))

    def _take(self, place: Box) -> None:
        self._start, self._writing = None, True
        self._ask(place, self._panel.tasks.spawn(self._pick(place), "pick an element"))

    async def _pick(self, place: Box) -> PickedSubject:
        picked = await self._commenting.pick(place)
        self._box = picked.box
        self.update()
        return picked

    def _ask(self, place: Box, picking: asyncio.Task[PickedSubject]) -> None:
        """Asks for the note's text at once, so that no key is lost while the element is looked up."""
        if self._use:
            self._use(picking)
            return

        async def sending(text: str) -> None:
            try:
                await self._commenting.send(await picking, text)
            except Refusal as refusal:
                toast(self, f"{refusal} Your note was: {text}", failed=True)

        def send() -> None:
            if text := words.text().strip():
                self._panel.tasks.spawn(sending(text), "send a note")
                sheet.cancel()

        words = field("Note", "What should change here?")
        words.setText(self._keys.typed_ahead)
        words.returnPressed.connect(send)
        near = self._box if self._box and QRectF(*self._box).contains(place.x, place.y) else place
        buttons = Button("Cancel", "", lambda: sheet.cancel(), "plain"), Button("Send", "", send, "primary")
        sheet = _beside(self._view, self._view.rect_of(near), "Comment", (words,), *buttons)
        sheet.on_cancel = self.toggle
        sheet.open(words)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.toggle()
        elif not self._writing:
            self._keys.press(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return False  # Tab moves the outline.

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_on(self) as painter:
            page = self._view.page_rect()
            paint.outline(painter, page, 2, theme.on_page("accent"), 2)
            if self._box:
                _highlight(painter, self._view.rect_of(self._box).intersected(page))
            if not self._writing:
                font = theme.font(12, 500)
                pill = QRectF(0, self.height() - 38, min(paint.width_of(self._hint, font) + 24, self.width()), 28)
                pill.moveLeft((self.width() - pill.width()) / 2)
                paint.fill(painter, pill, 14, "accent")
                paint.line(painter, pill.adjusted(12, 0, -8, 0), self._hint, font, "on_accent")


class Pin(QAbstractButton):
    """A note's marker. Once the note is resolved it shows the agent's reply, until the person dismisses it."""

    def __init__(self, view: View, note: Note, person: PanelCommands) -> None:
        super().__init__(view)
        self.note = note
        self.box: Box | None = None
        self._view, self._person = view, person
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(self.open)

    def place(self) -> None:
        """If its element is gone, a resolved note's pin moves to the page's corner."""
        note, page = self.note, self._view.page_rect()
        self.setAccessibleName(f"Note {note.number}{', resolved' * bool(note.resolved_by)}")
        self.setToolTip(tip(note.reply or note.text))
        shown = self._view.rect_of(self.box) if self.box else QRectF()
        self.setVisible(shown.intersects(page) or (self.box is None and bool(note.resolved_by)))
        corner = (
            shown.intersected(page).topRight() if self.box else page.topRight() + QPointF(0, 30 * (note.number % 8))
        )
        width = _PIN
        if note.reply and self._view.width() >= _ROOM_FOR_A_REPLY:
            width += min(round(paint.width_of(note.reply, theme.font(12, 500))), 220) + 10
        left = max(0, min(round(corner.x()) - 6, self._view.width() - width - 2))
        self.setGeometry(left, max(0, round(corner.y()) - _PIN + 6), width, _PIN)
        self.update()

    def open(self) -> None:
        def remove() -> None:
            sheet.dismiss()
            self._person.commenting.remove(note)

        note = self.note
        state = "Read" if note.read_by else "Not read yet"
        if note.resolved_by:
            state = f"{note.resolved_by} resolved it"
        content = [Label(note.text, weight=500), LineLabel(state, "muted", 12)]
        if note.reply:
            content.append(Label(note.reply))
        button = Button("Dismiss" if note.resolved_by else "Remove note", "", remove, "plain")
        sheet = _beside(self._view, QRectF(self.geometry()), f"Note {note.number}", (*content,), button)
        sheet.open(button)

    def paintEvent(self, event: QPaintEvent) -> None:
        place, white = QRectF(self.rect()), theme.on_page("on_accent")
        with paint.painter_on(self) as painter:
            paint.fill(painter, place, _PIN / 2, theme.on_page("good" if self.note.resolved_by else "accent"))
            paint.outline(painter, place, _PIN / 2, white, 1.5)
            if self.note.resolved_by:
                icons.draw(painter, "check", white, paint.square(5, _PIN / 2, 14))
                paint.line(painter, place.adjusted(_PIN - 1, 0, -8, 0), self.note.reply, theme.font(12, 500), white)
            else:
                centre = Qt.AlignmentFlag.AlignHCenter
                paint.line(painter, place, str(self.note.number), theme.font(12, 700), white, centre)

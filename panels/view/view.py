"""The live view: it shows a panel's current tab scaled to fit, and takes the person's input as a browser would."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QFont,
    QHelpEvent,
    QHideEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from horizon._person import Copied, Copy, FocusedField, Hover, Menu, News, PanelCommands, PanelState, Paste, Picker
from horizon.backends.contract import Box, Size
from horizon.backends.inputs import PointerMove
from horizon.panels.kit import paint, theme
from horizon.panels.kit.sheet import Sheet
from horizon.panels.kit.timers import timer
from horizon.panels.kit.toast import toast
from horizon.panels.kit.widgets import tip
from horizon.panels.view.agent_overlay import AgentOverlay
from horizon.panels.view.approval_outline import ApprovalOutline
from horizon.panels.view.context_menu import show_context_menu
from horizon.panels.view.decoder import Decoded, Decoder, fitted
from horizon.panels.view.keyboard import Keyboard, clipboard_verb
from horizon.panels.view.marks import Marks
from horizon.panels.view.notes import ElementPicker
from horizon.panels.view.pickers import show_picker
from horizon.panels.view.pointer import BUTTONS, CURSORS, Pointer

_SETTLE_MILLIS = 120
_LONGEST_PASTE = 1_000_000
_NO_HOVER = Hover("default", "", "")


class View(QWidget):
    settled = Signal()
    """Emitted once the view's size has stopped changing."""

    def __init__(self, panel: PanelState, person: PanelCommands) -> None:
        super().__init__()
        self.shown: Decoded | None = None
        self.overlay = AgentOverlay(self)
        self.approval_outline = ApprovalOutline(self.overlay, panel)
        self.preedit = ""
        self._panel, self._person = panel, person
        self.marks, self.element_picker = Marks(self, panel, person), ElementPicker(self, panel, person)
        self._decoder = Decoder(panel.tasks, self._pixels_for, self._show)
        self._keyboard, self._pointer = Keyboard(person.send), Pointer(self, person.send)
        self._hover, self._field = _NO_HOVER, Box(0, 0, 0, 0)
        self._pressed_at = QPointF()
        self._watching = False
        self._settling = timer(self, _SETTLE_MILLIS, self._settle)
        person.on_news = self._on_news
        self.setAccessibleName("Page")
        self.setAccessibleDescription("A live picture of the page. Keys go to the page; F6 leaves it.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(40, 24)

    # Pixels

    @property
    def _viewport(self) -> QSize:
        return self.shown.viewport if self.shown else QSize(*self._panel.tabs.viewport)

    def _pixels_for(self, viewport: QSize) -> QSize:
        return fitted(viewport * self._panel.tabs.zoom, self.size()) * self.devicePixelRatioF()

    def page_rect(self) -> QRectF:
        size = fitted(self._viewport * self._panel.tabs.zoom, self.size())
        return QRectF((self.width() - size.width()) // 2, (self.height() - size.height()) // 2, *size.toTuple())

    def from_page(self) -> QTransform:
        place, viewport = self.page_rect(), self._viewport
        return QTransform(
            place.width() / viewport.width(), 0, 0, place.height() / viewport.height(), place.x(), place.y()
        )

    def rect_of(self, box: Box) -> QRectF:
        """Where a box of the page lies in the view."""
        return self.from_page().mapRect(QRectF(*box))

    def _to_page(self, at: QPointF) -> QPointF:
        return self.from_page().inverted()[0].map(at)

    def watch(self) -> None:
        """Ask for pictures of the size that is shown now."""
        if self._watching:
            pixels = self._pixels_for(QSize(*self._panel.tabs.viewport))
            self._panel.live_view.watch(self._decoder.put, Size(max(pixels.width(), 16), max(pixels.height(), 16)))

    def _settle(self) -> None:
        self.marks.follow()
        self.watch()
        if self._watching and self._panel.live_view.latest:
            self._decoder.put(self._panel.live_view.latest)
        self.settled.emit()

    async def _show(self, decoded: Decoded) -> None:
        await self.approval_outline.before_picture()
        earlier, self.shown = self.shown, decoded
        self.marks.follow()
        decoded.image.setDevicePixelRatio(self.devicePixelRatioF())
        self.update(self.page_rect().toRect() if earlier and earlier.viewport == decoded.viewport else self.rect())

    def showEvent(self, event: QShowEvent) -> None:
        self._watching = True
        QTimer.singleShot(0, self, self._settle)

    def hideEvent(self, event: QHideEvent) -> None:
        self._watching = False
        self._panel.live_view.unwatch(self._decoder.put)
        self._decoder.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.element_picker.setGeometry(self.rect())
        self._settling.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        place, whole = self.page_rect(), QRectF(self.rect())
        with paint.painter_on(self) as painter:
            covered = place.toRect().adjusted(2, 2, -2, -2) if self.shown else QRect()
            painter.setClipRegion(QRegion(self.rect()) - QRegion(covered))
            painter.fillRect(whole, theme.colour("stage"))
            painter.setClipping(False)
            if self.shown is None:
                centre = Qt.AlignmentFlag.AlignHCenter
                paint.line(painter, whole, "Loading…", theme.font(), "muted", centre)
            else:
                image = self.shown.image
                off = image.deviceIndependentSize() - place.size()
                painter.drawImage(place.topLeft() if max(abs(off.width()), abs(off.height())) <= 2 else place, image)
                painter.setPen(theme.colour("line"))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.drawRect(place.adjusted(-1, -1, 0, 0))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.marks.paint(painter, place)
            self.overlay.paint(painter, place)
            self._paint_hints(painter, place)

    def _paint_hints(self, painter: QPainter, page: QRectF) -> None:
        if self._hover.link:
            font = theme.font(11)
            note = QRectF(page.left() + 6, page.bottom() - 27, 0, 21)
            note.setWidth(min(paint.width_of(self._hover.link, font) + 14, page.width() * 0.7))
            paint.fill(painter, note, 6, "field")
            paint.line(painter, note.adjusted(7, 0, -6, 0), self._hover.link, font, "muted")
        if self.preedit:
            font, note = QFont(theme.font(15)), self._preedit_rect()
            font.setUnderline(True)
            paint.fill(painter, note, 6, "card")
            paint.outline(painter, note, 6, "accent")
            paint.line(painter, note.adjusted(8, 0, -6, 0), self.preedit, font, "text")

    # What the page's script reports

    def _on_news(self, news: News) -> None:
        match news:
            case Hover() if news != self._hover:
                self._hover = news if self.underMouse() else Hover(news.cursor, "", "")
                self.setCursor(CURSORS.get(news.cursor, Qt.CursorShape.ArrowCursor))
                self.update()
            case Copied(text):
                QApplication.clipboard().setText(text)
            case FocusedField(box) if box:
                self._field = box
                QApplication.inputMethod().update(Qt.InputMethodQuery.ImCursorRectangle)
            case Picker() if self.isVisible():
                self._pointer.let_go()
                anchor = self.rect_of(news.box) if news.box.width else QRectF(self._pressed_at, self._pressed_at)
                show_picker(self, anchor.toRect(), news, self._person.send)
            case Menu() if self.isVisible():
                self._pointer.let_go()
                at = self.mapToGlobal(self._pressed_at.toPoint())
                show_context_menu(self, at, news, self._panel.page.ways, self._person, self.clipboard)

    # Pointer

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._panel.capabilities.manual_steering:
            toast(self, "This remote browser can be watched here, but not steered.", failed=True)
        elif event.button() == Qt.MouseButton.BackButton:
            if self._panel.page.ways.back:
                self._person.back()
        elif event.button() == Qt.MouseButton.ForwardButton:
            if self._panel.page.ways.forward:
                self._person.forward()
        elif event.button() in BUTTONS and self.page_rect().contains(event.position()):
            QApplication.inputMethod().commit()
            self._pressed_at = event.position()
            self._keyboard.hold(event.modifiers())
            self._pointer.press(event, self._to_page(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() in BUTTONS:
            self._pointer.release(BUTTONS[event.button()], self.within(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer.down or self.page_rect().contains(event.position()):
            at = self.within(event.position())
            self._person.send(PointerMove(at.x(), at.y()))
        else:
            self._on_news(_NO_HOVER)

    def within(self, position: QPointF) -> QPointF:
        """The nearest point of the page. A drag may leave the page, but not every browser takes a point outside it."""
        at, viewport = self._to_page(position), self._viewport
        return QPointF(min(max(at.x(), 0), viewport.width() - 1), min(max(at.y(), 0), viewport.height() - 1))

    def leaveEvent(self, event: QEvent) -> None:
        self._on_news(_NO_HOVER)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.page_rect().contains(event.position()):
            self._keyboard.hold(event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier)
            self._pointer.wheel(event, self.within(event.position()), self.from_page().m11())

    # Keyboard

    def clipboard(self, verb: str) -> None:
        self._keyboard.let_go()
        if verb != "paste":
            self._person.send(Copy(cut=verb == "cut"))
        elif len(text := QApplication.clipboard().text()) > _LONGEST_PASTE:
            toast(self, f"A paste holds at most {_LONGEST_PASTE:,} characters.", failed=True)
        elif text:
            self._person.send(Paste(text.replace("\r\n", "\n")))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if verb := clipboard_verb(event):
            self.clipboard(verb)
        else:
            self._keyboard.press(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._keyboard.release(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return False  # Tab belongs to the page.

    def focusInEvent(self, event: QFocusEvent) -> None:
        for sheet in self.findChildren(Sheet):
            if sheet.isVisible():  # The page waits for its answer.
                sheet.setFocus(event.reason())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._keyboard.let_go()
        self.preedit = ""
        self.update()

    def _preedit_rect(self) -> QRectF:
        field = self.rect_of(self._field)
        note = QRectF(field.left(), field.top() + min(field.height(), 44) + 3, 0, 28)
        note.setWidth(min(paint.width_of(self.preedit, theme.font(15)) + 16, self.width()))
        note.moveTo(max(0, min(note.left(), self.width() - note.width())), max(0, min(note.top(), self.height() - 28)))
        return note

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.preedit = event.preeditString()
        if event.commitString():
            self._keyboard.insert(event.commitString())
        elif self.preedit:
            self._person.is_at_work()
        self.update()

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> Any:
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self._preedit_rect().toRect()
        return super().inputMethodQuery(query)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._settling.start()
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self._hover.tip), self)
            return True
        return super().event(event)

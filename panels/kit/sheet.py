"""Dialogs and popups, drawn inside the window: they need no nested loop, and cannot take another program's focus."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QLayout, QLineEdit, QWidget
from shiboken6 import isValid

from horizon.panels.kit import paint
from horizon.panels.kit.widgets import STRETCH, Button, Kind, Label, column, row, styled

_EDGE = 8
PADDING = (20, 18, 20, 18)


class Sheet(QWidget):
    """Covers `host` with a card in its middle, or undimmed beside `anchor`. Escape or a click outside cancels it."""

    def __init__(self, host: QWidget, name: str, content: QLayout, width: int, anchor: QRect | None = None) -> None:
        super().__init__(host)
        self.on_cancel: Callable[[], object] = lambda: None
        self.insistent = False
        """If set, a click outside does not cancel it."""
        self.from_top: int | None = None
        self._host, self._width, self._anchor = host, width, anchor
        self._came_from: QWidget | None = None
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.card = styled("card", content)
        self.card.setParent(self)
        host.installEventFilter(self)
        self.card.installEventFilter(self)

    def open(self, focus: QWidget | None) -> None:
        self._came_from = QApplication.focusWidget()
        self.show()
        self.raise_()
        self._place()
        self.setFocusProxy(focus or self._tab_stops()[0])
        if focus:
            focus.setFocus(Qt.FocusReason.MouseFocusReason)

    def focus_first(self) -> None:
        """In a question that is a field, or else the button that declines, so that a stray Enter agrees to nothing."""
        self._tab_stops()[0].setFocus(Qt.FocusReason.TabFocusReason)

    def dismiss(self) -> None:
        """Close with no answer."""
        if self.isHidden():
            return
        had_focus = self.isAncestorOf(self.window().focusWidget())
        if had_focus:
            self.window().setFocus()  # Or Qt would pass it to whatever comes next.
        self.hide()
        if had_focus:
            back = self._came_from if self._came_from and isValid(self._came_from) else None
            (back or self._host).setFocus(Qt.FocusReason.MouseFocusReason)
        self.deleteLater()

    def cancel(self) -> None:
        self.dismiss()
        self.on_cancel()

    def _place(self) -> None:
        self.setGeometry(self._host.rect())
        room = self.rect().adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE)
        width = min(self._width, room.width())
        height = self.card.heightForWidth(width) if self.card.hasHeightForWidth() else self.card.sizeHint().height()
        place = QRect(0, 0, width, min(height, room.height()))
        place.moveCenter(room.center())
        if anchor := self._anchor:
            fits_below = anchor.bottom() + 4 + place.height() <= room.bottom()
            place.moveTo(anchor.left(), anchor.bottom() + 4 if fits_below else anchor.top() - 4 - place.height())
        elif self.from_top is not None:
            place.moveTop(self.from_top)
        place.moveLeft(max(room.left(), min(place.left(), room.right() + 1 - place.width())))
        place.moveTop(max(room.top(), min(place.top(), room.bottom() + 1 - place.height())))
        self.card.setGeometry(place)
        self.update()

    def _tab_stops(self) -> list[QWidget]:
        inside = self.card.findChildren(QWidget)
        tab = Qt.FocusPolicy.TabFocus
        return [one for one in inside if one.focusPolicy() & tab and one.isVisibleTo(self) and not one.focusProxy()]

    def focusNextPrevChild(self, forward: bool) -> bool:
        stops, focused = self._tab_stops(), self.window().focusWidget()
        index = stops.index(focused) + (1 if forward else -1) if focused in stops else 0
        stops[index % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == (QEvent.Type.Resize if watched is self._host else QEvent.Type.LayoutRequest):
            self._place()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (self.insistent or self.card.geometry().contains(event.position().toPoint())):
            self.cancel()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_on(self) as painter:
            if self._anchor is None:
                painter.fillRect(self.rect(), QColor(12, 12, 24, 105))
            paint.shadow(painter, QRectF(self.card.geometry()), 12, 16)


def popup(owner: QWidget, name: str, content: QLayout, width: int, anchor: QRect) -> Sheet:
    """A sheet beside a place in `owner`, with which it ends. It lies on the window, as `owner` may be too small."""
    window = owner.window()
    sheet = Sheet(window, name, content, width, anchor.translated(owner.mapTo(window, QPoint())))
    owner.destroyed.connect(sheet.deleteLater)
    return sheet


def question(
    host: QWidget,
    title: str,
    words: str,
    yes: str,
    on_yes: Callable[[], object],
    *,
    no: str = "Cancel",
    on_no: Callable[[], object] = lambda: None,
    kind: Kind = "primary",
    fields: tuple[QLineEdit, ...] = (),
    more: Sequence[QWidget | QLayout] = (),
    other: tuple[str, Callable[[], object]] | None = None,
    take_focus: bool = True,
) -> Sheet:
    """Opens a dialog with a question. If `no` is empty, it has no button to decline. Escape also runs `on_no`."""

    def agree(then: Callable[[], object] = on_yes) -> None:
        sheet.dismiss()
        then()

    agreeing, declining = Button(yes, "", agree, kind), Button(no, "", lambda: sheet.cancel(), "plain")
    body = [Label(words, "muted")] if words else []
    others = [Button(other[0], "", lambda: agree(other[1]), "plain")] if other else []
    buttons = row(STRETCH, *([declining] if no else []), *others, agreeing, spacing=8)
    content = column(
        Label(title, pixels=15, weight=600), *body, *fields, *more, 2, buttons, spacing=10, margins=PADDING
    )
    sheet = Sheet(host, title, content, 400)
    sheet.on_cancel = on_no
    for one in fields:
        one.returnPressed.connect(agree)
    default = declining if kind == "danger" else agreeing
    focus = fields[0] if fields else default
    sheet.open(focus if take_focus else None)
    return sheet

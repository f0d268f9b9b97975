"""Buttons, labels and layout helpers. They show text as it is, and never as markup."""

from __future__ import annotations

import html
import math
from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import QAbstractItemModel, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from horizon._person import well_formed
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.menus import spelled

Box = TypeVar("Box", bound=QBoxLayout)
Kind = Literal["ghost", "plain", "primary", "attention", "danger", "live"]
Margins = tuple[int, int, int, int]
STRETCH = None
_FILLS = {"plain": "card", "primary": "accent", "attention": "attention_solid", "danger": "bad", "live": "bad_soft"}
_INKS = {"ghost": "muted", "plain": "text", "primary": "on_accent", "danger": "on_accent", "live": "bad"}
ON_ATTENTION = QColor("#2b1a00")
_ICON = 16


def tip(words: str) -> str:
    """Text for a tooltip. It is escaped, as Qt reads anything that looks like markup as markup."""
    if len(words) > 60 or "<" in words:
        return f"<span style='white-space:pre-wrap'>{html.escape(words)}</span>"
    return words


class Button(QPushButton):
    """With `worded` off it shows its icon alone, and its words remain its tooltip and accessible name."""

    def __init__(
        self,
        words: str,
        icon: str,
        run: Callable[[], object],
        kind: Kind = "ghost",
        *,
        worded: bool = False,
        keys: str = "",
    ) -> None:
        super().__init__()
        self.words, self._icon, self._kind, self._worded = "", "", kind, False
        self._keys = spelled(keys)
        self._ring = False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: run())
        self.restyle(words, icon, kind, worded or not icon)

    def restyle(
        self, words: str | None = None, icon: str | None = None, kind: Kind | None = None, worded: bool | None = None
    ) -> None:
        was = self.words, self._icon, self._kind, self._worded
        now = words or was[0], icon or was[1], kind or was[2], was[3] if worded is None else worded
        if now != was:
            self.words, self._icon, self._kind, self._worded = now
            self.setAccessibleName(self.words)
            unshown_words = "" if self._worded else self.words
            self.setToolTip(tip(f"{self.words} ({self._keys})" if self._keys else unshown_words))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        if not self._worded:
            return QSize(28, 28)
        words = paint.width_of(self.words, theme.font(weight=500))
        return QSize(math.ceil(words) + 22 + (_ICON + 4 if self._icon else 0), 30 if self._kind != "ghost" else 28)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._ring = event.reason() != Qt.FocusReason.MouseFocusReason
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        place, kind = QRectF(self.rect()), self._kind
        ink = _INKS.get(kind, ON_ATTENTION)
        with paint.painter_on(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            if self.isChecked():
                ink = "accent"
                paint.fill(painter, place, 7, "accent_soft")
            elif kind in _FILLS:
                paint.fill(painter, place, 7, _FILLS[kind])
                if kind == "plain":
                    paint.outline(painter, place, 7, "line")
            if self.isEnabled() and self.underMouse():
                paint.fill(painter, place, 7, theme.colour("text", 0.14 if self.isDown() else 0.07))
            if self.hasFocus() and self._ring:
                solid = kind in ("primary", "attention", "danger")
                inset = 2 * solid
                ring = ink if solid else "accent"
                paint.outline(painter, place.adjusted(inset, inset, -inset, -inset), 7 - inset, ring, 1.5)
            left = 9 if self._worded else (place.width() - _ICON) / 2
            if self._icon:
                icons.draw(painter, self._icon, ink, paint.square(left, place.center().y(), _ICON))
            if self._worded:
                words = place.adjusted(11 + (_ICON + 4 if self._icon else 0), 0, 0, 0)
                paint.line(painter, words, self.words, theme.font(weight=500), ink)


class Label(QLabel):
    """Plain text that wraps."""

    def __init__(self, words: str = "", tone: str = "text", pixels: int = 13, weight: int = 400) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("tone", tone)
        self.setFont(theme.font(pixels, weight))
        self.setMinimumWidth(1)
        self.setText(well_formed(words))

    def centred(self) -> Label:
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        return self


class LineLabel(Label):
    """A label that stays on one line, and ends in an ellipsis if it does not fit."""

    def __init__(self, words: str = "", tone: str = "text", pixels: int = 13, weight: int = 400) -> None:
        super().__init__(words, tone, pixels, weight)
        self.setWordWrap(False)

    def sizeHint(self) -> QSize:
        return QSize(math.ceil(paint.width_of(self.text(), self.font())), self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_on(self) as painter:
            paint.line(painter, QRectF(self.contentsRect()), self.text(), self.font(), self.property("tone"))


class Glyph(QWidget):
    """An icon as a widget."""

    def __init__(self, icon: str, side: int = _ICON, tone: str = "muted") -> None:
        super().__init__()
        self.icon, self.tone = icon, tone
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_on(self) as painter:
            icons.draw(painter, self.icon, self.tone, QRectF(self.rect()))


class Strip(QFrame):
    """A bar of one row below a panel's page."""

    def lay_out(self, *items: QWidget | QLayout | int | None, spacing: int = 6) -> None:
        self.setObjectName("strip")
        self.setLayout(row(*items, spacing=spacing, margins=(12, 4, 6, 4)))
        self.setMinimumWidth(1)


class Table(QTableView):
    """Rows of one height, of which one can be chosen."""

    def __init__(self, name: str, model: QAbstractItemModel, row_height: int) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.setModel(model)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height)


def scroll_area(height: int) -> QScrollArea:
    made = QScrollArea(widgetResizable=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setFixedHeight(height)
    return made


def field(name: str, placeholder: str = "", longest: int = 2_000) -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder or name, maxLength=longest)
    made.setAccessibleName(name)
    return made


def code_box(name: str) -> QPlainTextEdit:
    made = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    made.setAccessibleName(name)
    made.setTextInteractionFlags(
        Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    made.setFont(theme.code_font())
    return made


def _filled(box: Box, items: tuple[QWidget | QLayout | int | None, ...], spacing: int, margins: Margins) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if isinstance(item, QWidget):
            box.addWidget(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        elif item is STRETCH:
            box.addStretch(1)
        else:
            box.addSpacing(item)
    return box


def row(*items: QWidget | QLayout | int | None, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    """A number among the items is a gap of that many pixels."""
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: QWidget | QLayout | int | None, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def styled(name: str, layout: QLayout) -> QFrame:
    """A frame around a layout. `name` selects its rule in assets/theme/window.qss."""
    made = QFrame()
    made.setObjectName(name)
    made.setLayout(layout)
    return made

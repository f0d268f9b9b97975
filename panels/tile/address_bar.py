"""The address bar. At rest it shows the host, the path and the title; with the focus, the whole address."""

from __future__ import annotations

from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from PySide6.QtCore import QRectF, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from horizon._person import BLANK, PanelState, is_local_site, well_formed
from horizon.backends.origins import origin_of
from horizon.panels.kit import icons, paint, theme

_LONGEST_ADDRESS = 100_000
_NARROW = 150


def host_of(url: str) -> str:
    if is_local_site(url):
        return "Local page"
    if origin := origin_of(url):
        return urlsplit(origin).netloc
    return "" if url == BLANK else url


def name_of(panel: PanelState) -> str:
    return well_formed(panel.label or panel.page.title or host_of(panel.page.url) or "New panel")


class AddressBar(QLineEdit):
    abandoned = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Type an address", maxLength=_LONGEST_ADDRESS)
        self.setAccessibleName("Address")
        self.setMinimumWidth(40)
        self._url = self._title = self._label = ""
        self.secure = False
        self.known: Callable[[], list[str]] = list
        self._offered = QStringListModel(self)
        completer = QCompleter(self._offered, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        if popup := completer.popup():
            popup.setObjectName("suggestions")
            popup.setAccessibleName("Suggestions")
            self.returnPressed.connect(popup.hide)
            popup.clicked.connect(lambda: QTimer.singleShot(0, self, self.returnPressed.emit))
        self.setCompleter(completer)

    def show_page(self, url: str, title: str, label: str, secure: bool) -> None:
        """`label` stands in for the host where there is no room for both."""
        shown = "" if url == BLANK else url, title, label, secure
        if shown != (self._url, self._title, self._label, self.secure):
            self._url, self._title, self._label, self.secure = shown
            if not self.hasFocus() or self.selectedText() == self.text():
                self._reset()
            self.update()

    def _reset(self) -> None:
        self.setText(self._url)
        if self.hasFocus():
            self.selectAll()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._offered.setStringList(self.known())
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # After the click has placed its caret.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self._reset()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._reset()
            self.abandoned.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus() or not self._url:
            return super().paintEvent(event)
        place = QRectF(self.rect())
        with paint.painter_on(self) as painter:
            paint.fill(painter, place, 7, "field")
            place.adjust(8, 0, -8, 0)
            if self._label and place.width() <= _NARROW:
                paint.line(painter, place, self._label, theme.font(weight=500), "text")
                return None
            if place.width() > _NARROW:
                icon = "lock" if self.secure else "warning" if self._url.startswith("https:") else "globe"
                icons.draw(painter, icon, "muted", paint.square(place.left(), place.center().y(), 14))
                place.adjust(20, 0, 0, 0)
            # A long host loses its start, as its end is what tells who owns it.
            host, cut = host_of(self._url), Qt.TextElideMode.ElideLeft
            taken = paint.line(painter, place, host, theme.font(weight=500), "text", cut=cut)
            address = urlsplit(self._url if origin_of(self._url) else "")
            path = unquote(address.path.removesuffix("/") + (address.query and f"?{address.query}"))
            if place.width() - taken > 30:
                taken += paint.line(painter, place.adjusted(taken - 1, 0, 0, 0), path, theme.font(), "muted")
            if place.width() - taken > 70:
                title = place.adjusted(taken + 14, 0, 0, 0)
                paint.line(painter, title, self._title, theme.font(12), "muted", Qt.AlignmentFlag.AlignRight)
        return None

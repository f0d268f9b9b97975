"""The address bar. At rest it shows the host, path, route and title; with the focus, the whole address."""

from __future__ import annotations

from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from horizon._person import BLANK, PanelState, is_local_site, well_formed
from horizon.backends.origins import origin_of
from horizon.capture.masking import Masker
from horizon.panels.kit import icons, paint, theme
from horizon.panels.tile.suggestions import Suggestions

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


def after_host(url: str, redacted: Callable[[str], str]) -> str:
    """The path, query and `#` route for others to see: without secrets, and without what looks like a credential."""
    if not origin_of(url):
        return ""
    address = urlsplit(url)
    rest = (address.query and f"?{address.query}") + (address.fragment and f"#{address.fragment}")
    shown = redacted((address.path if address.fragment else address.path.removesuffix("/")) + rest)
    return redacted(unquote(Masker().text(shown[:_LONGEST_ADDRESS], set())))


class AddressBar(QLineEdit):
    abandoned = Signal()

    def __init__(self, redacted: Callable[[str], str]) -> None:
        super().__init__(placeholderText="Type an address", maxLength=_LONGEST_ADDRESS)
        self.setAccessibleName("Address")
        self.setMinimumWidth(40)
        self._url = self._title = self._label = self.after_host = ""
        self._redacted = redacted
        self.secure = False
        self.known: Callable[[], list[str]] = list
        self.suggestions = Suggestions(self)
        self.suggestions.clicked.connect(lambda: QTimer.singleShot(0, self, self.returnPressed.emit))

    def show_page(self, url: str, title: str, label: str, secure: bool) -> None:
        """`label` stands in for the host where there is no room for both."""
        shown = "" if url == BLANK else url, title, label, secure
        if shown != (self._url, self._title, self._label, self.secure):
            self._url, self._title, self._label, self.secure = shown
            self.after_host = after_host(url, self._redacted)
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
            self.suggestions.know(self.known())
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # After the click has placed its caret.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self._reset()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.suggestions.list.hide()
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
            if place.width() - taken > 30:
                # A route is at the end, and is what tells one view of an application from the next.
                cut = Qt.TextElideMode.ElideLeft if "#" in self.after_host else Qt.TextElideMode.ElideRight
                rest = place.adjusted(taken - 1, 0, 0, 0)
                taken += paint.line(painter, rest, self.after_host, theme.font(), "muted", cut=cut)
            if place.width() - taken > 70:
                title = place.adjusted(taken + 14, 0, 0, 0)
                paint.line(painter, title, self._title, theme.font(12), "muted", Qt.AlignmentFlag.AlignRight)
        return None

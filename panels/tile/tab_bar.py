"""A panel's tabs and popups. The strip shows only when there are several."""

from __future__ import annotations

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QTabBar

from horizon._person import PageState, PanelCommands, PanelState
from horizon.panels.kit import paint, theme
from horizon.panels.kit.widgets import Button
from horizon.panels.tile.address_bar import host_of

_HEIGHT, _WIDEST = 32, 200


class TabBar(QTabBar):
    def __init__(self, panel: PanelState, person: PanelCommands) -> None:
        super().__init__(expanding=False, usesScrollButtons=False, drawBase=False)
        self._panel, self._person = panel, person
        self._pages: list[PageState] = []
        self.setAccessibleName("Tabs")
        self.setFixedHeight(_HEIGHT)
        self.currentChanged.connect(lambda index: person.select_tab(self._pages[index]))

    def refresh(self) -> None:
        self.blockSignals(True)
        if self._pages != self._panel.tabs.all:
            self._pages = list(self._panel.tabs.all)
            while self.count():
                self.removeTab(0)
            for page in self._pages:
                self._add(page)
        for index, page in enumerate(self._pages):
            self.setAccessibleTabName(index, page.title or host_of(page.url) or "New tab")
            if page is self._panel.page:
                self.setCurrentIndex(index)
        self.blockSignals(False)
        self.setVisible(len(self._pages) > 1)
        self.update()

    def step(self, by: int) -> None:
        """To the next or the previous tab, and round at the ends."""
        pages = self._panel.tabs.all
        if self._panel.page in pages:
            self._person.select_tab(pages[(pages.index(self._panel.page) + by) % len(pages)])

    def _add(self, page: PageState) -> None:
        close = Button("Close tab", "close", lambda: self._person.close_tab(page))
        close.setFixedSize(20, 20)
        self.setTabButton(self.addTab(""), QTabBar.ButtonPosition.RightSide, close)

    def tabSizeHint(self, index: int) -> QSize:
        return QSize(_WIDEST, _HEIGHT)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return QSize(12, _HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_on(self) as painter:
            for index in range(self.count()):
                place, current = QRectF(self.tabRect(index)).adjusted(6, 3, 0, -3), index == self.currentIndex()
                if current:
                    paint.fill(painter, place, 7, "accent_soft")
                    if self.hasFocus():
                        paint.outline(painter, place, 7, "accent")
                ink, words = "text" if current else "muted", self.accessibleTabName(index)
                paint.line(painter, place.adjusted(9, 0, -30, 0), words, theme.font(12, 500), ink)

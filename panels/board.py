"""The board: one workspace's tiles, with their order and sizes, and which of them is current."""

from __future__ import annotations

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from horizon._person import PanelState, Person, WorkspaceState
from horizon.panels.tile.tile import Tile
from horizon.panels.tiling import Gutter, Tiling


class Board(QWidget):
    tile_added = Signal(Tile)

    def __init__(self, person: Person, workspace: WorkspaceState) -> None:
        super().__init__()
        self.workspace = workspace
        self.tiles: list[Tile] = []
        self.tiling = Tiling()
        self.maximised: Tile | None = None
        self._person, self._app = person, person.app
        self._chosen: Tile | None = None
        self._enlarged: Tile | None = None
        """A tile that is maximised only for as long as it needs the person."""
        self._landing: Tile | None = None
        self._gutter: Gutter | None = None
        self.setMouseTracking(True)

    @property
    def shown(self) -> list[Tile]:
        """The tiles that are not hidden, even if a maximised tile covers them."""
        return [tile for tile in self.tiles if tile.panel.visible]

    @property
    def current(self) -> Tile | None:
        return self.maximised or (self._chosen if self._chosen in self.shown else next(iter(self.shown), None))

    def tile_of(self, panel: PanelState) -> Tile:
        self.refresh()
        return next(tile for tile in self.tiles if tile.panel is panel)

    def refresh(self) -> None:
        panels = self.workspace.panels
        for tile in [tile for tile in self.tiles if tile.panel.id not in panels]:
            self.tiles.remove(tile)
            self._put_away(tile)
            tile.deleteLater()
        known = {tile.panel.id for tile in self.tiles}
        for panel in [panel for panel in panels.values() if panel.id not in known]:
            self._add(Tile(self._person, panel, self))
        shown = self.shown
        if len(shown) != sum(map(len, self.tiling.widths)):
            self._gutter = None
        if self._enlarged and not (self._enlarged is self.maximised and self._enlarged.is_waited_for):
            if self._enlarged is self.maximised:
                self.maximised = None
            self._enlarged = None
        if self.maximised not in shown or len(shown) < 2:
            self.maximised = None
        self._arrange()
        for tile in self.tiles:
            several = len(shown) > 1 and not self.maximised
            tile.marked = several and tile is (self._landing or self._chosen)
            tile.header.alone, tile.header.maximised = len(shown) == 1, tile is self.maximised
            tile.refresh()

    def _add(self, tile: Tile) -> None:
        self.tiles.append(tile)
        tile.setCursor(Qt.CursorShape.ArrowCursor)
        tile.header.dragged.connect(lambda at: self._carry(tile, at))
        tile.header.dropped.connect(lambda: self._drop(tile))
        tile.header.maximise_asked.connect(lambda: self.toggle_maximised(tile))
        tile.banner.room_asked.connect(lambda too_small: self._enlarge(tile) if too_small else None)
        self.tile_added.emit(tile)

    def _enlarge(self, tile: Tile) -> None:
        self._enlarged = tile
        self.toggle_maximised(tile)
        self.refresh()

    def _put_away(self, tile: Tile) -> None:
        # Qt would pass the focus on, and the person's next keys would go to another page.
        if tile.isAncestorOf(self.window().focusWidget()):
            self.window().setFocus()
        tile.hide()

    def _arrange(self) -> None:
        placed = [self.maximised] if self.maximised else self.shown
        if self.maximised:
            self.maximised.setGeometry(self.rect())
        elif placed and self.isVisible():
            for tile, cell in zip(placed, self.tiling.arrange(len(placed), self.width(), self.height()), strict=True):
                tile.setGeometry(QRect(*cell))
        for tile in self.tiles:
            tile.show() if tile in placed else self._put_away(tile)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def choose(self, tile: Tile) -> None:
        if tile is not self._chosen:
            self._chosen = tile
            self.maximised = self.maximised and tile
            self._app.changed()

    def step(self, by: int) -> None:
        if tile := self.current:
            following = self.shown[(self.shown.index(tile) + by) % len(self.shown)]
            self.choose(following)
            self.refresh()
            following.setFocus()

    def toggle_maximised(self, tile: Tile) -> None:
        self._chosen = tile
        self.maximised = None if self.maximised is tile else tile
        self._app.changed()

    def move_to(self, tile: Tile, other: Tile) -> None:
        place = self.tiles.index(other)
        self.tiles.remove(tile)
        self.tiles.insert(place, tile)
        self._app.changed()

    def move_by(self, tile: Tile, by: int) -> None:
        if 0 <= (place := self.shown.index(tile) + by) < len(self.shown):
            self.move_to(tile, self.shown[place])

    def grow(self, tile: Tile, factor: float) -> None:
        self.tiling.grow(self.shown.index(tile), factor)
        self._app.changed()

    def even_out(self) -> None:
        self.tiling = Tiling()
        self._app.changed()

    def _carry(self, tile: Tile, at: QPoint) -> None:
        under = (one for one in self.tiles if one.isVisible() and one.geometry().contains(self.mapFromGlobal(at)))
        if (landing := next(under, tile)) is not self._landing:
            self._landing = landing
            self.refresh()

    def _drop(self, tile: Tile) -> None:
        landing, self._landing = self._landing, None
        self.choose(tile)
        self.move_to(tile, landing if landing and landing in self.tiles else tile)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if not event.buttons():
            self._gutter = (
                None if self.maximised else self.tiling.gutter_at(at.x(), at.y(), self.width(), self.height())
            )
            shapes = Qt.CursorShape
            across = shapes.SplitVCursor if self._gutter and self._gutter.row is None else shapes.SplitHCursor
            self.setCursor(across if self._gutter else shapes.ArrowCursor)
        elif self._gutter:
            self.tiling.drag(
                self._gutter, at.y() / self.height() if self._gutter.row is None else at.x() / self.width()
            )
            self._arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gutter = self.tiling.gutter_at(event.position().x(), event.position().y(), self.width(), self.height())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._app.changed()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._gutter:
            self.even_out()

"""Saves the window's layout as it changes, and brings it back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray

from horizon._person import Person, SavedLayout, SavedWorkspace
from horizon.backends.contract import Size
from horizon.panels.board import Board
from horizon.panels.kit.timers import timer
from horizon.panels.tiling import Tiling

if TYPE_CHECKING:
    from horizon.panels.window import Window

_PACE_MILLIS = 1_000


def _saved(person: Person, board: Board) -> SavedWorkspace:
    workspace = board.workspace
    panels = [
        saved.model_copy(update={"follows": tile.follows})
        for tile in board.tiles
        if (saved := person.saved(tile.panel))
    ]
    tiling = board.tiling
    return SavedWorkspace(
        key=workspace.key, title=workspace.title, panels=panels, heights=tiling.heights, widths=tiling.widths
    )


class LayoutSaver:
    def __init__(self, window: Window, saved: SavedLayout) -> None:
        self._window, self._app, self._saved = window, window.app, saved
        self._person = window.person
        self.restoring = True
        """Nothing is saved until every panel is restored, so that quitting early loses none."""
        self._due = timer(window, _PACE_MILLIS, lambda: self._app.tasks.spawn(self.save(), "save the layout"))
        window.restoreGeometry(QByteArray.fromHex(saved.geometry.encode()))

    async def restore(self) -> None:
        self._app.tasks.spawn(self._person.history.recall_addresses(), "recall the addresses")
        try:
            # The workspace that is shown comes first.
            for saved in sorted(self._saved.workspaces, key=lambda one: one.key != self._saved.current):
                await self._restore(saved)
        finally:
            self.restoring = self._person.is_quitting

    async def _restore(self, saved: SavedWorkspace) -> None:
        workspace = self._app.workspaces[saved.key]
        for one in saved.panels:
            if self._person.is_quitting:
                return
            options = one.model_dump(exclude={"url", "follows", "viewport"})
            await self._window.opener.open(workspace, one.url, one.follows, viewport=Size(*one.viewport), **options)
        self._window.board_of(workspace).tiling = Tiling(saved.heights, saved.widths)
        self._app.changed()

    def note_change(self) -> None:
        if not self._due.isActive():
            self._due.start()

    async def save(self) -> None:
        if self.restoring:
            return
        window = self._window
        layout = SavedLayout(
            theme=window.theme,
            geometry=bytes(window.saveGeometry().toHex().data()).decode(),
            sidebar=window.folding.chosen["sidebar"],
            activity=window.folding.chosen["activity"],
            current=window.board.workspace.key if window.board else None,
            workspaces=[_saved(self._person, board) for board in window.boards.values() if board.workspace.listed],
        )
        if layout != self._saved:
            self._saved = layout
            await self._person.save_layout(layout)

    async def close(self) -> None:
        """Saves for the last time. The panels are closed next, and that must not be saved."""
        await self.save()
        self.restoring = True

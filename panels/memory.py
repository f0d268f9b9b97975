"""Saves the window's layout as it changes, and brings it back."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QTimer

from horizon._core.app import MOST_WORKSPACES
from horizon._guard.urls import BLANK
from horizon._history.captions import is_local_site
from horizon._person.saved_layout import SavedLayout, SavedPanel, SavedWorkspace, save_layout
from horizon._wire.home import Home
from horizon._wire.results import well_formed
from horizon.backends.contract import Size
from horizon.backends.origins import origin_of
from horizon.panels.board import Board
from horizon.panels.tiling import Tiling

if TYPE_CHECKING:
    from horizon.panels.window import Window

_PACE_MILLIS = 1_000


def layout_file(home: Home) -> Path:
    return home.state / "layout.json"


def _kept_address(url: str, scrubbed: str) -> str:
    """Of an address with a secret in it, only the origin is written down."""
    origin = origin_of(url)
    return BLANK if origin is None or not scrubbed.startswith(origin) else url if scrubbed == url else f"{origin}/"


def _saved(board: Board) -> SavedWorkspace:
    workspace, panels = board.workspace, []
    for tile in board.tiles:
        panel, url = tile.panel, well_formed(tile.panel.page.url)
        if not (is_local_site(url) or panel.remote):  # A new remote session may cost money.
            panels.append(
                SavedPanel(
                    backend=panel.backend,
                    url=_kept_address(url, workspace.passwords.struck(panel.vault.scrub(url))),
                    label=well_formed(panel.label),
                    profile=panel.profile,
                    visible=panel.visible,
                    viewport=panel.viewport,
                    follows=tile.follows,
                )
            )
    tiling = board.tiling
    return SavedWorkspace(
        key=workspace.key, title=workspace.title, panels=panels, heights=tiling.heights, widths=tiling.widths
    )


class Memory:
    def __init__(self, window: Window, saved: SavedLayout) -> None:
        self._window, self._app, self._saved = window, window.app, saved
        self.restoring = True
        """Until all is back nothing is saved, so that quitting early loses no panel."""
        self._writer = ThreadPoolExecutor(1, "layout")
        self._due = QTimer(window, singleShot=True, interval=_PACE_MILLIS)
        self._due.timeout.connect(lambda: self._app.tasks.spawn(self.save(), "save the layout"))
        window.restoreGeometry(QByteArray.fromHex(saved.geometry.encode()))
        for one in saved.workspaces[: MOST_WORKSPACES - 1]:
            self._app.workspace(one.key).title = one.title

    async def restore(self) -> None:
        try:
            # The workspace that is shown comes first.
            for saved in sorted(
                self._saved.workspaces[: MOST_WORKSPACES - 1], key=lambda one: one.key != self._saved.current
            ):
                await self._restore(saved)
        finally:
            self.restoring = self._app.stopping.is_set()

    async def _restore(self, saved: SavedWorkspace) -> None:
        workspace = self._app.workspace(saved.key)
        for one in saved.panels:
            if self._app.stopping.is_set():
                return
            options = one.model_dump(include={"backend", "label", "profile", "visible"})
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
            sidebar=window.wants_sidebar,
            activity=window.wants_activity,
            current=window.board.workspace.key if window.board else None,
            workspaces=[_saved(board) for board in window.boards.values() if board.workspace.listed],
        )
        if layout != self._saved:
            self._saved = layout
            await asyncio.wrap_future(self._writer.submit(save_layout, layout_file(self._app.home), layout))

    async def close(self) -> None:
        """The panels are about to be closed, which is no change to remember."""
        await self.save()
        self.restoring = True
        self._writer.shutdown()

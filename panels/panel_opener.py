"""Opens and closes panels for the person."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from horizon._person import Refusal, WorkspaceState, checked_url
from horizon.backends.contract import Size
from horizon.panels.kit.sheet import question
from horizon.panels.kit.toast import toast, toasting_refusals
from horizon.panels.tile.tile import Tile

if TYPE_CHECKING:
    from horizon.panels.window import Window


class PanelOpener:
    def __init__(self, window: Window) -> None:
        self._window, self._app, self._person = window, window.app, window.person

    async def open(
        self, workspace: WorkspaceState, url: str | None, follows: bool = True, **options: Any
    ) -> Tile | None:
        """A refusal is shown as a toast. The page loads in the background."""
        try:
            panel = await self._person.open_panel(workspace, url, **options)
        except Refusal as refusal:
            toast(self._window, str(refusal), failed=True)
            return None
        if panel.closed:
            return None
        tile = self._window.board_of(workspace).tile_of(panel)
        tile.set_follows(follows)
        return tile

    def new_panel(self, address: str | None = None, key: str | None = None, **where: Any) -> None:
        """In the workspace with this `key`, or the current one. `where` is a `backend` or a `target`."""

        async def opening(workspace: WorkspaceState, url: str | None) -> None:
            if tile := await self.open(workspace, url, **where):
                window.reveal(tile.panel)
                if url is None:
                    tile.focus_address()

        window = self._window
        with toasting_refusals(window):
            url = checked_url(address) if address else None
            workspace = self._person.workspace(key or window.current_key)
            self._app.tasks.spawn(opening(workspace, url), "open the person's panel")

    def reopen(self) -> None:
        if not self._person.history.closed:
            return toast(self._window, "No panel has been closed since Horizon started.", failed=True)
        key, saved = self._person.history.closed.pop()
        options = saved.model_dump(include={"backend", "label", "profile", "tabs_before", "tabs_after"})
        return self.new_panel(saved.url, key, viewport=Size(*saved.viewport), **options)

    def duplicate(self, tile: Tile) -> None:
        panel = tile.panel
        opening = self.open(self._app.workspaces[panel.workspace_key], panel.page.url, tile.follows, beside=panel)
        self._app.tasks.spawn(opening, "duplicate a panel")

    def ask_to_close(self, tile: Tile) -> None:
        def close() -> None:
            self._person.close_panel(panel)

        panel = tile.panel
        if owner := panel.control.owner:
            words = f"{owner.name} is {'in the middle of a step' if panel.control.calls_running else 'working'} there."
            question(self._window, "Close this panel?", words, "Close panel", close, kind="danger")
        else:
            close()

"""What the person can get back: past sessions, closed panels, and the addresses that they have been to."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._history.record import StepRecord
from horizon._person.history_rows import HistoryRow, rows_of
from horizon._person.past_steps import activity_of
from horizon._person.saved_layout import SavedPanel
from horizon._person.state import ActivityState
from horizon._recording.past_sessions import PastSession, last_address, sessions
from horizon._recording.recording import writing
from horizon._recording.saved_files import panel_folders, remove
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.origins import is_local_site, origin_of
from horizon.capture.har import export_har
from horizon.capture.masking import MASK

MOST_SESSIONS = 100_000
_FIRST_SESSIONS, _MOST_AT_ONCE = 12, 2_000
_RECALLED_SESSIONS = 200
_MOST_CLOSED = 25
_MOST_ADDRESSES = 1_000


class PersonHistory:
    def __init__(self, app: App, saved: Callable[[Panel], SavedPanel | None]) -> None:
        self.closed: deque[tuple[str, SavedPanel]] = deque(maxlen=_MOST_CLOSED)
        """The panels that were closed lately, each with its workspace's key."""
        self._app, self._saved = app, saved
        self._addresses = BoundedDict[str, None](_MOST_ADDRESSES)
        app.on_panel_closed.append(self._on_closed)
        app.history.on_finished.append(self._on_step)

    def _on_closed(self, panel: Panel) -> None:
        if (saved := self._saved(panel)) and any(map(origin_of, (saved.url, *saved.tabs_before, *saved.tabs_after))):
            self.closed.append((panel.workspace_key, saved))
            self._visit(saved.url)

    def _on_step(self, step: StepRecord) -> None:
        may_have_moved = step.effect == "navigates" or step.action in ("navigate", "input")
        for panel in self._app.panels if may_have_moved else ():
            if panel.id == step.panel_id and (saved := self._saved(panel)):
                self._visit(saved.url)
                self._visit(step.url * (step.actor == "person"))

    def _visit(self, url: str) -> None:
        if origin_of(url) and not is_local_site(url) and MASK not in url:
            self._addresses[url] = None

    @property
    def addresses(self) -> list[str]:
        """Newest first."""
        return [*reversed(self._addresses)]

    async def recall_addresses(self) -> None:
        def read() -> list[str]:
            return [*map(last_address, panel_folders(self._app.home)[-_RECALLED_SESSIONS:])]

        for url in [*await asyncio.to_thread(read), *self._addresses]:
            self._visit(url)

    async def rows(self) -> AsyncIterator[list[HistoryRow]]:
        """Longer and longer lists, newest first, so that the first can be shown at once. The last is whole."""
        home, known = self._app.home, list[PastSession]()
        await self._app.audit.written()
        folders = (await asyncio.to_thread(panel_folders, home))[::-1][:MOST_SESSIONS]
        while folders:
            count = min(_FIRST_SESSIONS + len(known), _MOST_AT_ONCE)
            batch, folders = folders[:count], folders[count:]
            known += await asyncio.to_thread(sessions, home, batch, {panel.id for panel in self._app.panels})
            yield await asyncio.to_thread(rows_of, known)

    async def whole(self, run: HistoryRow) -> HistoryRow:
        """A run over a CSV with all its sessions, of which the early lists may hold only the last."""
        async for rows in self.rows():
            run = next((row for row in rows if row.key == run.key), run)
        return run

    async def report(self, session: PastSession) -> Path:
        """This and the next two raise Refusal."""
        return await self._app.export_report(session.workspace_key, session.panel_id)

    async def timeline(self, past: Sequence[PastSession]) -> ActivityState:
        for panel in [panel for panel in self._app.panels if any(panel.id == one.panel_id for one in past)]:
            await panel.recording.flush()
        await self._app.audit.written()
        with writing():
            return await asyncio.to_thread(activity_of, self._app.home, past)

    async def har(self, capture: Path) -> Path:
        with writing():
            return await asyncio.to_thread(export_har, capture)

    async def delete(self, rows: Sequence[HistoryRow]) -> None:
        """Open panels are spared, and the audit's entries stay."""
        closed = [session for row in rows for session in row.sessions if session.state != "open"]
        for session in closed:
            self._addresses.pop(session.url, None)

        def removing() -> None:
            for session in closed:
                remove(session.folder)

        await asyncio.to_thread(removing)

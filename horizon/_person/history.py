"""What the person can get back: past sessions, closed panels, and the addresses that they have been to."""

from __future__ import annotations

import asyncio
import shutil
from collections import deque
from collections.abc import Callable
from pathlib import Path

from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._history.captions import is_local_site
from horizon._history.record import StepRecord
from horizon._person.saved_layout import SavedPanel
from horizon._recording.past_sessions import PastSession, sessions
from horizon._recording.recording import writing
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.origins import origin_of
from horizon.capture.har import export_har
from horizon.capture.masking import MASK

_MOST_SESSIONS = 2_000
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
        if (saved := self._saved(panel)) and origin_of(saved.url):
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
        newer = [*self._addresses]
        for url in [*(session.url for session in reversed(await self.sessions(200))), *newer]:
            self._visit(url)

    async def sessions(self, most: int = _MOST_SESSIONS) -> list[PastSession]:
        await self._app.audit.written()
        return await asyncio.to_thread(sessions, self._app.home, [panel.id for panel in self._app.panels], most)

    async def report(self, session: PastSession) -> Path:
        """This and the next two raise Refusal."""
        return await self._app.export_report(session.workspace_key, session.panel_id)

    async def har(self, capture: Path) -> Path:
        with writing():
            return await asyncio.to_thread(export_har, capture)

    async def delete(self, session: PastSession) -> None:
        """Its audit entries stay."""
        self._addresses.pop(session.url, None)
        with writing():
            await asyncio.to_thread(shutil.rmtree, session.folder)

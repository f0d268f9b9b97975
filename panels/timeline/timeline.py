"""Joins the activity pane to the step view, and feeds both from the live activity or from a past session."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from horizon._person import ActivityEntry, ActivityState, PastSession
from horizon.panels.flows import ask_to_save_steps, can_save_steps
from horizon.panels.kit.timers import timer
from horizon.panels.kit.toast import toast, toasting_refusals
from horizon.panels.timeline.activity_pane import ActivityPane
from horizon.panels.timeline.row_painter import RowPainter, can_stop
from horizon.panels.timeline.rows import ancestors
from horizon.panels.timeline.step_view import Actions, StepView

if TYPE_CHECKING:
    from horizon.panels.window import Window

_PACE_MILLIS = 300


class Timeline:
    def __init__(self, window: Window) -> None:
        self._window, self._app = window, window.app
        self._workspace_key = ""
        self._past: ActivityState | None = None
        self._reading: asyncio.Task[None] | None = None
        self._active_in = {entry.workspace_key for entry in self._app.activity.entries}
        """The keys of the workspaces that have steps."""
        self._was_open = self._is_behind = False
        self.pane = ActivityPane(self._entries, self.close)
        self.view = StepView(self._app.tasks, Actions(self.pane.choose, self.move, self._stop, self._save, self.close))
        self.pane.chosen_changed.connect(self._show_chosen)
        self.pane.came_out.connect(self._catch_up_soon)
        self.pane.list.stop_asked.connect(self._stop_run)
        # However fast agents work, the list is brought up to date only a few times a second.
        self._due = timer(window, _PACE_MILLIS, self._catch_up)
        self._app.activity.listeners.append(self._note_entry)
        for part in (self.pane.list, self.view):
            moves = {"Left": -1, "Right": 1}
            self._bind(part, {keys: functools.partial(self.move, by) for keys, by in moves.items()})
            pictures = {"B": self.view.before, "A": self.view.after}
            self._bind(part, {keys: functools.partial(self.view.enlarge, one) for keys, one in pictures.items()})

    @staticmethod
    def _bind(part: QWidget, keys: dict[str, Callable[[], None]]) -> None:
        for key, run in keys.items():
            shortcut = QShortcut(QKeySequence(key), part)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(run)

    @property
    def is_open(self) -> bool:
        """The person is looking back, and the step view covers the panels."""
        return self.pane.chosen is not None

    @property
    def has_steps(self) -> bool:
        return self._past is not None or self._workspace_key in self._active_in

    def _entries(self) -> Iterable[ActivityEntry]:
        if self._past:
            return self._past.entries
        return (one for one in self._app.activity.entries if one.workspace_key == self._workspace_key)

    def _note_entry(self, entry: ActivityEntry) -> None:
        self._active_in.add(entry.workspace_key)
        self._is_behind |= entry.workspace_key == self._workspace_key
        self._catch_up_soon()

    def _catch_up_soon(self) -> None:
        if (self._is_behind or self.pane.model.has_waits) and not (self._due.isActive() or self._past):
            self._due.start()

    def _catch_up(self) -> None:
        if self.pane.isVisible() or self.is_open:
            self._is_behind = False
            self.pane.catch_up()
            self._show_chosen()

    def show_workspace(self, key: str) -> None:
        """For each refresh of the window, as a wait can end with no step."""
        if key != self._workspace_key:
            self._workspace_key = key
            if not self._past:
                self._was_open = False
                self.pane.begin()
        self._catch_up_soon()

    def recolour(self) -> None:
        RowPainter.recolour()
        self.view.recolour()

    # What the person asks for

    def toggle(self) -> None:
        if self.is_open:
            self.close()
            return
        self.pane.catch_up()
        self._open_on(self.pane.model.steps[-1:], "There is no step to look back at yet.")

    def _open_on(self, entries: list[ActivityEntry], otherwise: str) -> None:
        if not entries:
            toast(self._window, otherwise, failed=True)
            return
        self.pane.choose(entries[0])
        (self.pane if self.pane.isVisible() else self.view).setFocus()
        self.pane.show_chosen()

    def close(self) -> None:
        if self._reading:
            self._reading.cancel()
        if self._past:
            self._past = None
            self.pane.begin()
        if self.is_open or self._was_open:
            self.pane.choose(None)
            self.pane.list.scrollToTop()
            (self._window.current_tile or self._window).setFocus()

    def open_sessions(self, sessions: Sequence[PastSession], title: str) -> None:
        async def reading() -> None:
            with toasting_refusals(self._window):
                past = await self._window.person.history.timeline(sessions)
                self._reading = None
                if not past.entries:
                    toast(self._window, "That session has no steps.", failed=True)
                    return
                began = datetime.fromtimestamp(min(one.began for one in sessions))
                self._past = past
                self.pane.begin(title, f"{began.day} {began:%b %Y, %H:%M}")
                self._open_on([self._telling_entry()], "")

        if self._reading:
            self._reading.cancel()
        self._reading = self._app.tasks.spawn(reading(), "read a past session")

    def _telling_entry(self) -> ActivityEntry:
        """The last failure, or else the last action."""
        rows = self.pane.model
        actions = [one for one in rows.steps if one.is_action and one.after] or rows.steps
        failed = [
            one for entry in rows.entries for one in (*rows.children_of(entry)[::-1], entry) if one.verdict == "failed"
        ]
        return failed[0] if failed else actions[-1]

    def _number_of(self, entry: ActivityEntry, side: int = -1) -> int | None:
        steps, step = self.pane.model.steps, self.pane.model.steps_of(entry)[side]
        return next((steps.index(one) for one in (entry, step) if one in steps), None)

    def move(self, by: int) -> None:
        """To the next step or the one before, also into a run that is folded."""
        steps, chosen = self.pane.model.steps, self.pane.chosen
        if not steps:
            return
        if chosen is None or (number := self._number_of(chosen, 0 if by > 0 else -1)) is None:
            number = len(steps) - 1
        elif chosen is steps[number]:
            number = max(0, min(number + by, len(steps) - 1))
        self.pane.choose(steps[number])

    def _show_chosen(self) -> None:
        if chosen := self.pane.chosen:
            self.view.show_entry(chosen, self.pane.model, self._number_of(chosen) or 0)
            steps = self._steps_to_save()
            can_save = bool(steps) and can_save_steps(self._window, steps[0].panel_id or "")
            self.view.offer(any(map(can_stop, (chosen, *ancestors(chosen)))), len(steps), can_save)
        if self.is_open != self._was_open:
            self._was_open = self.is_open
            self._window.refresh()
        if self._past and not self.is_open:
            self.close()

    def _steps_to_save(self) -> list[ActivityEntry]:
        """A flow is one panel's. Those of others may lie between its steps."""
        panel_id = self.pane.chosen and self.pane.chosen.panel_id
        return [one for one in self.pane.stretch if one.panel_id == panel_id and (one.is_action or one.is_by_hand)]

    def _save(self) -> None:
        if steps := self._steps_to_save():
            times = [one.began for one in steps]
            ask_to_save_steps(self._window, steps[0].panel_id or "", min(times), max(times))

    def _stop(self) -> None:
        if chosen := self.pane.chosen:
            self._stop_run([chosen, *ancestors(chosen)][-1])

    def _stop_run(self, entry: ActivityEntry) -> None:
        if entry.fold and entry.fold.rows_run:
            self._window.person.stop_rows(entry.fold.rows_run)
        for tile in self._window.tiles:
            if tile.panel.id == entry.panel_id:
                tile.person.stop_script()

"""The timeline's entries: adds one for a record, and fills it in, redacted."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary

from horizon._history.captions import Verb
from horizon._history.entry import ActivityEntry, ShownRequest
from horizon._history.packed import Packed
from horizon._history.record import StepRecord
from horizon._wire.results import well_formed
from horizon.capture.request import Request
from horizon.capture.truncation import cut, shortened

_LONGEST_DIFF = 4_000
_LONGEST_URL = 300


class Setting(Protocol):
    """What a record does not say of its panel."""

    def redact(self, step: StepRecord, text: str) -> str: ...
    def place_of(self, step: StepRecord) -> str: ...
    def pictures_of(self, step: StepRecord) -> Path | None: ...
    def wait_of(self, step: StepRecord) -> Callable[[], bool] | None:
        """Tells, when asked later, whether the person is still waited for."""


class PanelContext:
    """What a panel's earlier records mean for its next."""

    def __init__(self) -> None:
        self.last: ActivityEntry | None = None
        self.running: ActivityEntry | None = None
        self.fold: ActivityEntry | None = None
        self.row: ActivityEntry | None = None
        self.wait: ActivityEntry | None = None
        """Stands for every call that the person has held up since the last action."""
        self.answered_at = 0.0
        self.opening: ActivityEntry | None = None
        """Its first entry, for as long as that is its only one."""
        self.failure: ActivityEntry | None = None
        """Its last action, if that failed."""
        self.unpassed: ActivityEntry | None = None
        """Its last action, until the flow that took it has found what it expects."""


class EntryList:
    def __init__(self, setting: Setting, most: int) -> None:
        self.entries: deque[ActivityEntry] = deque(maxlen=most)
        self.entry_of: WeakKeyDictionary[StepRecord, ActivityEntry] = WeakKeyDictionary()
        self._setting = setting

    def add(self, step: StepRecord, panel: PanelContext, verb: Verb, subject: str) -> ActivityEntry:
        agent = step.name if step.actor == "agent" else "Horizon" if step.actor == "system" else None
        at = step.ended if step.waits_for_person else max(step.began, panel.answered_at)
        entry = ActivityEntry(step.workspace_key, step.panel_id, agent, step.began, at, verb, subject)
        entry.place = self.redact(step, self._setting.place_of(step))
        if step.run:
            entry.parent = self.entry_of.get(step.run)
        else:
            # An approval belongs among the steps of the run that asked for it.
            entry.parent = panel.row or (panel.fold if step.actor != "agent" else None)
        if parent := entry.parent:
            parent.panel_id, parent.place = entry.panel_id, parent.place or entry.place
            panel.fold = parent if parent.verdict == "running" else None
        panel.opening = None if panel.last else entry
        self.entry_of[step] = panel.last = entry
        self.entries.append(entry)
        return entry

    def remove(self, entry: ActivityEntry | None) -> None:
        if entry and entry in self.entries:
            self.entries.remove(entry)

    def redact(self, step: StepRecord, text: str) -> str:
        return text and well_formed(self._setting.redact(step, text))

    def filled(self, entry: ActivityEntry, step: StepRecord) -> ActivityEntry:
        entry.aim, entry.sent = step.aim, step.sent
        entry.outcome = step.outcome if step.actor == "agent" or entry.fold else "ok"
        if step.outcome == "running":
            return entry
        # The time of a handoff is the person's.
        entry.millis = step.millis if (step.actor == "agent" or entry.fold) and not step.waits_for_person else None
        # Tuples, as the collector has to visit every list, empty or not.
        entry.remark, entry.evidence = self.redact(step, step.remark), tuple(step.evidence)
        entry.notes = self.notes_of(step)
        entry.requests = tuple(self._shown(step, request) for request in step.listed_requests)
        diff = self.redact(step, shortened(step.diff, _LONGEST_DIFF, "\n…"))
        entry.packed_diff = Packed(diff) if diff else None
        entry.before, entry.after, entry.viewport = step.before, step.after, step.viewport
        entry.pictures = self._setting.pictures_of(step) if step.before or step.after else None
        return entry

    def notes_of(self, step: StepRecord) -> tuple[str, ...]:
        return tuple(self.redact(step, note) for note in step.notes)

    def _shown(self, step: StepRecord, request: Request) -> ShownRequest:
        """Without the query and the like, which may hold a token."""
        url = cut(self.redact(step, re.split("[?#;]", request.url, maxsplit=1)[0]), _LONGEST_URL)
        answer = f"{request.status or request.error or 'No answer yet'}{' (mocked)' * request.mocked}"
        return ShownRequest(request.method, url, answer, request.failure is not None)

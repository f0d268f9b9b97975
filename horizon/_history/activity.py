"""A recorder: the steps of agents and the person as the window's timeline, live or of a past session."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol, cast
from weakref import WeakKeyDictionary

from horizon._history.captions import VERBS, Verb, caption_of
from horizon._history.entry import ActivityEntry, Fold, RunKind, ShownRequest
from horizon._history.packed import Packed
from horizon._history.record import RUNS, StepRecord
from horizon._history.verdicts import verdict_of
from horizon._step_model.actions import ACTIONS
from horizon._wire.results import well_formed
from horizon.backends.bounded_dict import BoundedDict
from horizon.capture.request import Request
from horizon.capture.truncation import cut, shortened

MOST_ENTRIES = 12_000
_MOST_PANELS = 1_000
_LONGEST_DIFF = 4_000
_LONGEST_URL = 300
# What the person does to begin or end a wait.
_HOLDING = ("take_over", "hand_back", "pause", "resume")


class Setting(Protocol):
    """What a record does not say of its panel."""

    def redact(self, step: StepRecord, text: str) -> str: ...
    def place_of(self, step: StepRecord) -> str: ...
    def pictures_of(self, step: StepRecord) -> Path | None: ...
    def wait_of(self, step: StepRecord) -> Callable[[], bool] | None:
        """Tells, when asked later, whether the person is still waited for."""


class _Panel:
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


def _essence(entry: ActivityEntry) -> object:
    return entry.parent, entry.verb, entry.subject, entry.outcome


class Activity:
    def __init__(self, setting: Setting, most: int = MOST_ENTRIES) -> None:
        self.entries: deque[ActivityEntry] = deque(maxlen=most)
        """Oldest first. A fold may have dropped out before its steps."""
        self.listeners: list[Callable[[ActivityEntry], None]] = []
        """Called with each entry that is new or has changed."""
        self._setting = setting
        self._entry_of: WeakKeyDictionary[StepRecord, ActivityEntry] = WeakKeyDictionary()
        self._panels = BoundedDict[tuple[str, str | None], _Panel](_MOST_PANELS)
        self._rows_runs = BoundedDict[str, ActivityEntry](_MOST_PANELS)

    def record(self, step: StepRecord) -> None:
        for entry in self._take(step):
            for listener in self.listeners:
                listener(entry)

    def _panel_of(self, step: StepRecord) -> _Panel:
        key = step.workspace_key, step.panel_id
        self._panels[key] = panel = self._panels.get(key) or _Panel()
        return panel

    def _take(self, step: StepRecord) -> list[ActivityEntry]:
        if step.awaits or (step.panel_id is None and step.actor == "agent" and step.action not in RUNS):
            return []
        if acted := step.steps:  # They are shown already, and get their diffs and pictures now.
            return [self._filled(entry, one) for one in acted if (entry := self._entry_of.get(one))]
        panel = self._panel_of(step)
        if step.action in RUNS:
            entry = self._of_run(step, panel)
        elif step.action == "flow_step":
            panel.unpassed = None
            if (entry := panel.fold) and entry.fold and entry.fold.kind != "script_run":
                entry.fold.done, entry.fold.total = step.details["step"], step.details["of"]
        elif verdict_of(step.outcome) == "waiting" and not (step.sent and step.outcome != "approval_required"):
            entry = self._of_held_call(step, panel)
        else:
            entry = self._of_step(step, panel)
        return [entry] if entry else []

    def _add(self, step: StepRecord, panel: _Panel, verb: Verb, subject: str) -> ActivityEntry:
        agent = step.name if step.actor == "agent" else "Horizon" if step.actor == "system" else None
        at = step.ended if step.waits_for_person else max(step.began, panel.answered_at)
        entry = ActivityEntry(step.workspace_key, step.panel_id, agent, step.began, at, verb, subject)
        entry.place = self._redact(step, self._setting.place_of(step))
        if step.run:
            entry.parent = self._entry_of.get(step.run) or self._of_run(step.run, panel, step)
        else:
            # An approval belongs among the steps of the run that asked for it.
            entry.parent = panel.row or (panel.fold if step.actor != "agent" else None)
        if parent := entry.parent:
            parent.panel_id, parent.place = entry.panel_id, parent.place or entry.place
            panel.fold = parent if parent.verdict == "running" else None
        panel.opening = None if panel.last else entry
        self._entry_of[step] = panel.last = entry
        self.entries.append(entry)
        return entry

    def _remove(self, entry: ActivityEntry | None) -> None:
        if entry and entry in self.entries:
            self.entries.remove(entry)

    def _redact(self, step: StepRecord, text: str) -> str:
        return text and well_formed(self._setting.redact(step, text))

    def _of_step(self, step: StepRecord, panel: _Panel) -> ActivityEntry | None:
        # That a row's panel is opened and closed goes without saying.
        if (caption := caption_of(step)) is None or (panel.row and caption[0] is VERBS["close"]):
            return None
        verb, subject, earlier = caption[0], self._redact(step, caption[1]), panel.last
        if verb is VERBS["ask_approval"]:
            # The action is held back. It is listed anew when it goes on, and so after the answer.
            self._withdraw_running(panel)
        elif step.action == "approval":
            panel.answered_at = step.began
        elif step.action in _HOLDING and panel.wait and panel.wait.verb is VERBS["yield"]:
            panel.wait.waits, panel.wait = None, None
        if (entry := self._entry_of.get(step)) is None:
            if step.outcome == "running" and panel.wait and panel.wait.verdict == "waiting":
                return None
            # Typing in one field is one entry, however many keys it takes.
            if (
                step.actor == "person"
                and step.is_part
                and earlier
                and (earlier.agent, earlier.verb, earlier.subject) == (None, verb, subject)
            ):
                return None
            entry = self._add(step, panel, verb, subject)
            if verb in (VERBS["ask_approval"], VERBS["ask"]):
                entry.waits, panel.wait = self._setting.wait_of(step), entry
        acts = step.is_part or step.effect != "none"
        entry.subject, entry.is_action = subject, step.actor == "agent" and acts and not step.waits_for_person
        entry.is_by_hand = step.actor == "person" and step.action in ACTIONS
        self._filled(entry, step)
        if entry.is_action:
            panel.running = entry if step.outcome == "running" else None
            if step.outcome != "running":
                self._count(entry, panel)
        return entry

    def _withdraw_running(self, panel: _Panel) -> None:
        if entry := panel.running:
            self._remove(entry)
            for record in [record for record, its in self._entry_of.items() if its is entry]:
                del self._entry_of[record]
            panel.running = None

    def _count(self, entry: ActivityEntry, panel: _Panel) -> None:
        if panel.wait and panel.wait.verdict != "waiting":
            panel.wait = None
        panel.unpassed = entry
        earlier, panel.failure = panel.failure, entry if entry.verdict == "failed" else None
        if entry.parent is None or (fold := entry.parent.fold) is None:
            return
        # A flow tries a step again and again while, say, something covers its target.
        if earlier and fold.kind != "script_run" and _essence(earlier) == _essence(entry):
            entry.times += earlier.times
            self._remove(earlier)
        else:
            fold.tally[entry.verdict] += 1

    def _of_held_call(self, step: StepRecord, panel: _Panel) -> ActivityEntry:
        """However many calls the person holds up, they are one entry."""
        if self._entry_of.get(step) is panel.running:
            self._withdraw_running(panel)
        wait, is_own_kind = panel.wait, step.outcome == "user_active"
        if wait is None or (is_own_kind and wait.verb is not VERBS["yield"]):
            wait = panel.wait = self._add(step, panel, VERBS["yield"], "")
            wait.times = 0
        if wait.verb is VERBS["yield"]:
            wait.waits, wait.times = self._setting.wait_of(step), wait.times + 1
        return wait

    def _filled(self, entry: ActivityEntry, step: StepRecord) -> ActivityEntry:
        entry.aim, entry.sent = step.aim, step.sent
        entry.outcome = step.outcome if step.actor == "agent" or entry.fold else "ok"
        if step.outcome == "running":
            return entry
        # The time of a handoff is the person's.
        entry.millis = step.millis if (step.actor == "agent" or entry.fold) and not step.waits_for_person else None
        # Tuples, as the collector has to visit every list, empty or not.
        entry.remark, entry.evidence = self._redact(step, step.remark), tuple(step.evidence)
        entry.notes = self._notes_of(step)
        entry.requests = tuple(self._shown(step, request) for request in step.listed_requests)
        diff = self._redact(step, shortened(step.diff, _LONGEST_DIFF, "\n…"))
        entry.packed_diff = Packed(diff) if diff else None
        entry.before, entry.after, entry.viewport = step.before, step.after, step.viewport
        entry.pictures = self._setting.pictures_of(step) if step.before or step.after else None
        return entry

    def _notes_of(self, step: StepRecord) -> tuple[str, ...]:
        return tuple(self._redact(step, note) for note in step.notes)

    def _shown(self, step: StepRecord, request: Request) -> ShownRequest:
        """Without the query and the like, which may hold a token."""
        url = cut(self._redact(step, re.split("[?#;]", request.url, maxsplit=1)[0]), _LONGEST_URL)
        answer = f"{request.status or request.error or 'No answer yet'}{' (mocked)' * request.mocked}"
        return ShownRequest(request.method, url, answer, request.failure is not None)

    def _of_run(self, run: StepRecord, panel: _Panel, first: StepRecord | None = None) -> ActivityEntry | None:
        """`first` is the step that brings a run with no panel of its own to one."""
        if run.action == "flow_run" and run.outcome == "running":
            panel.unpassed = None
        elif run.action == "flow_run" and verdict_of(run.outcome) == "failed":
            self._show_divergence(run, panel)
        if run.action == "flow_run" and panel.row:  # The row is its fold.
            self._entry_of[run] = panel.row
            if run.outcome != "running":
                panel.row.notes = self._notes_of(run)
            return panel.row
        if (entry := self._entry_of.get(run)) is None:
            if run.action == "script_run" and (first or run).panel_id is None:
                return None
            entry = self._begin_run(run, panel)
        notes = entry.notes
        self._filled(entry, run)
        if run.outcome == "running":
            panel.fold = entry if run.action != "flow_rows" else None
            return entry
        panel.fold, entry.notes = None, entry.notes or notes
        if entry.parent and (rows := entry.parent.fold):
            rows.tally[run.outcome] += 1
            rows.done += run.outcome != "not_run"
        return entry

    def _show_divergence(self, run: StepRecord, panel: _Panel) -> None:
        """A flow's step can fail after an action that had an effect, or before any action."""
        fold = self._entry_of.get(run)
        if (entry := panel.unpassed) and entry.verdict in ("verified", "done"):
            entry.outcome = "unexpected"
            entry.remark, entry.notes = self._redact(run, run.remark), self._notes_of(run)
        elif entry is None and fold and fold.fold:
            step = replace(run, action="flow_step", run=run, began=run.ended, millis=None)
            self._filled(self._add(step, panel, VERBS["flow_step"], str(fold.fold.done + 1)), step).is_action = True

    def _begin_run(self, run: StepRecord, panel: _Panel) -> ActivityEntry:
        caption = caption_of(run)
        assert caption
        if is_row := run.action == "flow_row":
            self._remove(panel.opening)
        entry = self._add(run, panel, caption[0], self._redact(run, caption[1]))
        entry.fold = Fold(cast("RunKind", run.action), run.details.get("rows_run", ""))
        entry.parent, entry.place = None, ""
        if run.actor == "system":
            entry.agent = "flow"  # As the agent of its steps is named.
        if run.action == "flow_rows":
            entry.fold.total = run.details["due"]
            self._rows_runs[entry.fold.rows_run] = entry
        elif is_row:
            entry.parent, panel.row = self._rows_runs.get(entry.fold.rows_run), entry
        return entry

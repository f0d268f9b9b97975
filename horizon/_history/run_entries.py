"""The timeline's entries for runs: a script, a flow, a row of a CSV, or all its rows. Steps fold under them."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from horizon._history.captions import VERBS, caption_of
from horizon._history.entry import ActivityEntry, Fold, RunKind
from horizon._history.entry_list import EntryList, PanelContext
from horizon._history.record import StepRecord
from horizon._history.verdicts import UNMET_IF_DIVERGED, verdict_of
from horizon.backends.bounded_dict import BoundedDict

_MOST_ROWS_RUNS = 1_000


class RunEntries:
    def __init__(self, entries: EntryList) -> None:
        self._list = entries
        self._rows_runs = BoundedDict[str, ActivityEntry](_MOST_ROWS_RUNS)

    def of_passed_step(self, step: StepRecord, panel: PanelContext) -> ActivityEntry | None:
        """A flow's step has found what it expects."""
        panel.unpassed = None
        if (entry := panel.fold) and entry.fold and entry.fold.kind != "script_run":
            entry.fold.done, entry.fold.total = step.details["step"], step.details["of"]
        return entry

    def of_run(self, run: StepRecord, panel: PanelContext, first: StepRecord | None = None) -> ActivityEntry | None:
        """`first` is the step that brings a run with no panel of its own to one."""
        if run.action == "flow_run" and run.outcome == "running":
            panel.unpassed = None
        elif run.action == "flow_run" and verdict_of(run.outcome) == "failed":
            self._show_divergence(run, panel)
        if run.action == "flow_run" and panel.row:  # The row is its fold.
            self._list.entry_of[run] = panel.row
            if run.outcome != "running":
                panel.row.notes = self._list.notes_of(run)
            return panel.row
        if (entry := self._list.entry_of.get(run)) is None:
            if run.action == "script_run" and (first or run).panel_id is None:
                return None
            entry = self._begin_run(run, panel)
        notes = entry.notes
        self._list.filled(entry, run)
        if run.outcome == "running":
            panel.fold = entry if run.action != "flow_rows" else None
            return entry
        panel.fold, entry.notes = None, entry.notes or notes
        if entry.parent and (rows := entry.parent.fold):
            rows.tally[run.outcome] += 1
            rows.done += run.outcome != "not_run"
        return entry

    def _show_divergence(self, run: StepRecord, panel: PanelContext) -> None:
        """A flow's step can fail after an action that had an effect, or before any action."""
        fold = self._list.entry_of.get(run)
        if (entry := panel.unpassed) and entry.verdict in UNMET_IF_DIVERGED:
            entry.outcome = "unexpected"
            entry.remark, entry.notes = self._list.redact(run, run.remark), self._list.notes_of(run)
        elif entry is None and fold and fold.fold:
            step = replace(run, action="flow_step", run=run, began=run.ended, millis=None)
            entry = self._list.add(step, panel, VERBS["flow_step"], str(fold.fold.done + 1))
            self._list.filled(entry, step).is_action = True

    def _begin_run(self, run: StepRecord, panel: PanelContext) -> ActivityEntry:
        caption = caption_of(run)
        assert caption
        if is_row := run.action == "flow_row":
            self._list.remove(panel.opening)
        entry = self._list.add(run, panel, caption[0], self._list.redact(run, caption[1]))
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

"""A recorder: the steps of agents and the person as the window's timeline, live or of a past session."""

from __future__ import annotations

from collections.abc import Callable

from horizon._history.captions import VERBS, Verb, caption_of
from horizon._history.entry import ActivityEntry
from horizon._history.entry_list import EntryList, PanelContext, Setting
from horizon._history.record import RUNS, StepRecord
from horizon._history.run_entries import RunEntries
from horizon._history.verdicts import verdict_of
from horizon._step_model.actions import ACTIONS
from horizon.backends.bounded_dict import BoundedDict

MOST_ENTRIES = 12_000
_MOST_PANELS = 1_000
# What the person does to begin or end a wait.
_HOLDING = ("take_over", "hand_back", "pause", "resume")


def _essence(entry: ActivityEntry) -> object:
    return entry.parent, entry.verb, entry.subject, entry.outcome


class Activity:
    def __init__(self, setting: Setting, most: int = MOST_ENTRIES) -> None:
        self._list = EntryList(setting, most)
        self.entries = self._list.entries
        """Oldest first. A fold may have dropped out before its steps."""
        self.listeners: list[Callable[[ActivityEntry], None]] = []
        """Called with each entry that is new or has changed."""
        self._setting = setting
        self._panels = BoundedDict[tuple[str, str | None], PanelContext](_MOST_PANELS)
        self._runs = RunEntries(self._list)

    def record(self, step: StepRecord) -> None:
        for entry in self._take(step):
            for listener in self.listeners:
                listener(entry)

    def _panel_of(self, step: StepRecord) -> PanelContext:
        key = step.workspace_key, step.panel_id
        self._panels[key] = panel = self._panels.get(key) or PanelContext()
        return panel

    def _take(self, step: StepRecord) -> list[ActivityEntry]:
        if step.awaits or (step.panel_id is None and step.actor == "agent" and step.action not in RUNS):
            return []
        if acted := step.steps:  # They are shown already, and get their diffs and pictures now.
            return [self._list.filled(entry, one) for one in acted if (entry := self._list.entry_of.get(one))]
        panel = self._panel_of(step)
        if step.action in RUNS:
            entry = self._runs.of_run(step, panel)
        elif step.action == "flow_step":
            entry = self._runs.of_passed_step(step, panel)
        elif verdict_of(step.outcome) == "waiting" and not (step.sent and step.outcome != "approval_required"):
            entry = self._of_held_call(step, panel)
        else:
            entry = self._of_step(step, panel)
        return [entry] if entry else []

    def _add(self, step: StepRecord, panel: PanelContext, verb: Verb, subject: str) -> ActivityEntry:
        if step.run and step.run not in self._list.entry_of:
            self._runs.of_run(step.run, panel, step)
        return self._list.add(step, panel, verb, subject)

    def _of_step(self, step: StepRecord, panel: PanelContext) -> ActivityEntry | None:
        # That a row's panel is opened and closed goes without saying.
        if (caption := caption_of(step)) is None or (panel.row and caption[0] is VERBS["close"]):
            return None
        verb, subject, earlier = caption[0], self._list.redact(step, caption[1]), panel.last
        if verb is VERBS["ask_approval"]:
            # The action is held back. It is listed anew when it goes on, and so after the answer.
            self._withdraw_running(panel)
        elif step.action == "approval":
            panel.answered_at = step.began
        elif step.action in _HOLDING and panel.wait and panel.wait.verb is VERBS["yield"]:
            panel.wait.waits, panel.wait = None, None
        if (entry := self._list.entry_of.get(step)) is None:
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
        self._list.filled(entry, step)
        if entry.is_action:
            panel.running = entry if step.outcome == "running" else None
            if step.outcome != "running":
                self._count(entry, panel)
        return entry

    def _withdraw_running(self, panel: PanelContext) -> None:
        if entry := panel.running:
            self._list.remove(entry)
            for record in [record for record, its in self._list.entry_of.items() if its is entry]:
                del self._list.entry_of[record]
            panel.running = None

    def _count(self, entry: ActivityEntry, panel: PanelContext) -> None:
        if panel.wait and panel.wait.verdict != "waiting":
            panel.wait = None
        panel.unpassed = entry
        earlier, panel.failure = panel.failure, entry if entry.verdict == "failed" else None
        if entry.parent is None or (fold := entry.parent.fold) is None:
            return
        # A flow tries a step again and again while, say, something covers its target.
        if earlier and fold.kind != "script_run" and _essence(earlier) == _essence(entry):
            entry.times += earlier.times
            self._list.remove(earlier)
        else:
            fold.tally[entry.verdict] += 1

    def _of_held_call(self, step: StepRecord, panel: PanelContext) -> ActivityEntry:
        """However many calls the person holds up, they are one entry."""
        if self._list.entry_of.get(step) is panel.running:
            self._withdraw_running(panel)
        wait, is_own_kind = panel.wait, step.outcome == "user_active"
        if wait is None or (is_own_kind and wait.verb is not VERBS["yield"]):
            wait = panel.wait = self._add(step, panel, VERBS["yield"], "")
            wait.times = 0
        if wait.verb is VERBS["yield"]:
            wait.waits, wait.times = self._setting.wait_of(step), wait.times + 1
        return wait

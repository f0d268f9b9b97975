"""Counts a past session's steps by their verdicts, as its timeline shows them. Everything here blocks."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from horizon._history.verdicts import UNMET_IF_DIVERGED, Verdict, verdict_of
from horizon._json import Json
from horizon.capture.record_log import READ_BYTES, epoch_of

COUNTED: dict[Verdict, str] = {
    "verified": "verified",
    "no_effect": "not verified",
    "failed": "failed",
    "refused": "refused",
    "stopped": "stopped",
}
_RUN_TOOLS = ("browser_script", "browser_flow")
_PASSED = "flow_step"
_NOTE_START = re.compile(rb'"kind":"(?:run"|step","version":\d+,"event_id":(\d+))')
_START_BYTES = 160
_CLOCK_SECONDS = 0.002


class Event(NamedTuple):
    """An entry of the audit."""

    id: int
    at: str
    actor: str
    name: str
    action: str
    outcome: str
    details: str


class _Judged(NamedTuple):
    at: str
    outcome: str
    run_began: float | None = None
    """Set if it is the end of a script or a flow, and not a step."""
    action: str = ""
    """Given for a run's end, and for the sign that a flow's step has passed."""

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.outcome)

    def is_within(self, run: _Judged) -> bool:
        return run.run_began is not None and epoch_of(self.at) > run.run_began - _CLOCK_SECONDS


def _needs_its_note(call: Event) -> bool:
    may_have_several = '"steps"' in call.details or '"resume_request_id_length"' in call.details
    return call.action in _RUN_TOOLS or (call.action == "browser_act" and may_have_several)


def _notes(steps_file: Path, event_ids: set[int]) -> Iterator[Json]:
    """Those of these events, and of the runs' ends. The rest of the file, with all its diffs, is not parsed."""
    with contextlib.suppress(OSError), steps_file.open("rb", READ_BYTES) as lines:
        for line in lines:
            if (start := _NOTE_START.search(line, 0, _START_BYTES)) and (not start[1] or int(start[1]) in event_ids):
                with contextlib.suppress(ValueError):
                    yield json.loads(line)


def _judged(calls: Sequence[Event], steps_file: Path) -> Iterator[_Judged]:
    wanted = {call.id for call in calls if _needs_its_note(call)}
    notes = [*_notes(steps_file, wanted)] if wanted else []
    of_event = {note["event_id"]: note for note in notes if note["kind"] == "step"}
    for call in calls:
        note = of_event.get(call.id, {})
        if call.action == _PASSED:
            yield _Judged(call.at, call.outcome, action=_PASSED)
        elif call.action not in _RUN_TOOLS:
            for outcome in [part["outcome"] for part in note.get("parts", ())] or [call.outcome]:
                if outcome != "ok":  # A reading, which may come in the middle of a flow.
                    yield _Judged(call.at, outcome)
        elif "awaits" not in note:  # Otherwise its run has noted its own end.
            began = epoch_of(call.at) - json.loads(call.details).get("millis", 0) / 1000
            yield _Judged(call.at, call.outcome, began)
    for end in (note for note in notes if note["kind"] == "run"):
        outcome = "cancelled" if verdict_of(end["outcome"]) == "waiting" else end["outcome"]
        yield _Judged(end["at"], outcome, end["began"], end["action"])


def _as_the_flow_judged(steps: list[_Judged], end: _Judged) -> list[_Judged]:
    """Its tries at one step are one failure, and an effect that it did not expect is not verified."""
    kept = [one for one, after in itertools.pairwise([*steps, end]) if not _is_tried_again(one, after)]
    if end.verdict == "failed" and kept and kept[-1].action != _PASSED and kept[-1].verdict in UNMET_IF_DIVERGED:
        kept[-1] = kept[-1]._replace(outcome="unexpected")
    return kept


def _is_tried_again(step: _Judged, after: _Judged) -> bool:
    return step.verdict == "failed" and after.run_began is None and after.outcome == step.outcome


def _in_order(events: Sequence[Event], steps_file: Path) -> list[_Judged]:
    calls = [event for event in events if event.actor == "agent" or event.action == _PASSED]
    found: list[_Judged] = []
    for one in sorted(_judged(calls, steps_file), key=lambda one: one.at):
        if one.action == "flow_run":
            first = len(found)
            while first and found[first - 1].run_began is None and found[first - 1].is_within(one):
                first -= 1
            found[first:] = _as_the_flow_judged(found[first:], one)
        found.append(one)
    return found


def verdicts_of(events: Sequence[Event], steps_file: Path) -> Counter[str]:
    """A run that ends badly counts only where its last step does not say the same, as when a script has a fault."""
    counts: Counter[str] = Counter()
    last: _Judged | None = None
    for one in (one for one in _in_order(events, steps_file) if one.verdict in COUNTED):
        is_told = last is not None and last.verdict == one.verdict and last.is_within(one)
        counts[one.verdict] += not is_told
        last = one
    return counts

"""Counts a past session's steps by their verdicts, as its timeline shows them. Everything here blocks."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from horizon._history.verdicts import Verdict, verdict_of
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
    verdict: Verdict
    run_began: float | None = None
    """Set if it is the end of a script or a flow, and not a step."""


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
        if call.action not in _RUN_TOOLS:
            for outcome in [part["outcome"] for part in note.get("parts", ())] or [call.outcome]:
                yield _Judged(call.at, verdict_of(outcome))
        elif "awaits" not in note:  # Otherwise its run has noted its own end.
            began = epoch_of(call.at) - json.loads(call.details).get("millis", 0) / 1000
            yield _Judged(call.at, verdict_of(call.outcome), began)
    for end in (note for note in notes if note["kind"] == "run"):
        verdict = verdict_of(end["outcome"])
        yield _Judged(end["at"], "stopped" if verdict == "waiting" else verdict, end["began"])


def verdicts_of(events: Sequence[Event], steps_file: Path) -> Counter[str]:
    """A run that ends badly counts only where its last step does not say the same, as when a script has a fault."""
    counts: Counter[str] = Counter()
    last: _Judged | None = None
    judged = _judged([event for event in events if event.actor == "agent"], steps_file)
    for one in sorted((one for one in judged if one.verdict in COUNTED), key=lambda one: one.at):
        is_told = (
            one.run_began is not None
            and last is not None
            and last.verdict == one.verdict
            and epoch_of(last.at) > one.run_began - _CLOCK_SECONDS
        )
        counts[one.verdict] += not is_told
        last = one
    return counts

"""The facts of a timeline's entry, in words."""

from __future__ import annotations

import time

from horizon._person import ActivityEntry, cause_of, proof_of
from horizon.panels.kit.wording import counted

_OF_STEPS = {"failed": "failed", "no_effect": "not verified"}
_OF_ROWS = {"diverged": "failed", "in_doubt": "in doubt"}


def clock(entry: ActivityEntry) -> str:
    return time.strftime("%H:%M:%S", time.localtime(entry.at))


def summary_of(entry: ActivityEntry) -> str:
    """How far a run has come. Of a step: what its verdict does not say."""
    if (fold := entry.fold) is None:
        failed = sum(one.failed for one in entry.requests) if entry.requests and entry.verdict != "failed" else 0
        return f"{entry.times} tries" if entry.times > 1 else f"{counted(failed, 'request')} failed" if failed else ""
    if fold.kind == "script_run":
        count, mishaps = counted(fold.tally.total() - fold.tally["stopped"], "step"), _OF_STEPS
    else:
        thing, mishaps = ("row", _OF_ROWS) if fold.kind == "flow_rows" else ("step", {})
        count = counted(fold.done, thing) if fold.total in (0, fold.done) else f"{fold.done} of {fold.total} {thing}s"
    return ", ".join([count, *(f"{fold.tally[key]} {words}" for key, words in mishaps.items() if fold.tally[key])])


def story_of(entry: ActivityEntry) -> list[str]:
    """What came of it and why, a sentence or two to a line."""
    if entry.verdict == "running":
        return ["It is under way."]
    if entry.verdict == "done" and not entry.fold:
        return [entry.remark] if entry.remark else []  # A reason for asking, or the person's note.
    cause = cause_of(entry.outcome, entry.remark)
    return [*filter(None, (cause, "" if entry.verdict == "failed" else proof_of(entry.evidence)))]

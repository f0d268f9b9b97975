"""How each verdict looks, wherever it is shown. Each has an icon and a word, never a colour alone."""

from __future__ import annotations

from typing import NamedTuple

from horizon._person import ActivityEntry, Verdict


class Look(NamedTuple):
    word: str
    icon: str
    tone: str


VERDICTS: dict[Verdict, Look] = {
    "running": Look("", "more", "accent"),
    "waiting": Look("Waiting", "hand", "attention"),
    "done": Look("", "agent", "accent"),
    "verified": Look("Verified", "check", "good"),
    "no_effect": Look("No effect", "none", "attention"),
    "refused": Look("Refused", "shield", "muted"),
    "stopped": Look("Stopped", "stop", "muted"),
    "failed": Look("Failed", "close", "bad"),
}
_BY_OUTCOME = {
    "unexpected": Look("Not verified", "none", "attention"),
    "rejected": Look("Rejected", "close", "bad"),
    "action_in_doubt": Look("In doubt", "warning", "bad"),
    "in_doubt": Look("In doubt", "warning", "bad"),
    "passed": Look("Passed", "check", "good"),
    "not_run": Look("Not run", "stop", "muted"),
    "unfinished": Look("Unfinished", "more", "muted"),
}


def look_of(entry: ActivityEntry) -> Look:
    verdict, fold = entry.verdict, entry.fold
    if verdict == "no_effect" and entry.evidence:  # It had one, but not the one that was wanted.
        return _BY_OUTCOME["unexpected"]
    if verdict != "done" or fold is None or entry.outcome in _BY_OUTCOME:
        return _BY_OUTCOME.get(entry.outcome, VERDICTS[verdict])
    if entry.outcome == "stopped":
        return VERDICTS["stopped"]
    went_wrong = any(fold.tally[one] for one in ("failed", "no_effect", "diverged", "in_doubt"))
    return Look("Done", "warning", "attention") if went_wrong else Look("Done", "flow", "accent")

"""A recorder: the latest steps of agents and the person, in words, for the window. It is kept in memory only."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from horizon._history.captions import Verb, caption_of
from horizon._history.record import Aim, StepRecord
from horizon._history.verdicts import Verdict, verdict_of
from horizon._wire.results import well_formed
from horizon.capture.truncation import shortened

MOST_ENTRIES = 2_000
_LONGEST_DIFF = 4_000


@dataclass(eq=False)
class ActivityEntry:
    workspace_key: str
    panel_id: str | None
    agent: str | None
    """None for the person."""
    at: float
    verb: Verb
    subject: str = ""
    verdict: Verdict = "done"
    remark: str = ""
    diff: str = ""
    aim: Aim | None = None
    millis: int | None = None

    @property
    def caption(self) -> str:
        verb = self.verb.doing if self.verdict == "running" else self.verb.did
        verb = f"Could not {self.verb.plain}" if self.verdict in ("refused", "failed") else verb
        return well_formed(f"{verb} {self.subject}".strip())


class Activity:
    def __init__(self, redact: Callable[[str, str], str]) -> None:
        """`redact` is given a workspace's key and a text."""
        self.entries: deque[ActivityEntry] = deque(maxlen=MOST_ENTRIES)
        self.listeners: list[Callable[[ActivityEntry], None]] = []
        """Called with each entry that is new or has changed."""
        self._redact = redact
        self._entry_of: WeakKeyDictionary[StepRecord, ActivityEntry] = WeakKeyDictionary()

    def record(self, step: StepRecord) -> None:
        # The actions of a call are shown already, and get their diffs now.
        acted = step.steps
        for one in acted or [step]:
            if entry := self._entry_of.get(one) if acted else self._updated(step):
                diff = one.diff if len(acted) > 1 else step.diff
                entry.diff = well_formed(shortened(diff, _LONGEST_DIFF, "\n…"))
                for listener in self.listeners:
                    listener(entry)

    def _updated(self, step: StepRecord) -> ActivityEntry | None:
        if (step.panel_id is None and step.actor == "agent") or (caption := caption_of(step)) is None:
            return None
        verb, subject = caption[0], self._redact(step.workspace_key, caption[1])
        agent = step.name if step.actor == "agent" else "Horizon" if step.actor == "system" else None
        if (entry := self._entry_of.get(step)) is None:
            at = time.time() if step.waits_for_person else step.began
            entry = ActivityEntry(step.workspace_key, step.panel_id, agent, at, verb, subject)
            if agent is None and step.is_part and self._repeats(entry):
                return None
            self._entry_of[step] = entry
            self.entries.append(entry)
        entry.subject, entry.aim, entry.remark = subject, step.aim, well_formed(step.remark)
        entry.verdict = verdict_of(step.outcome) if step.actor == "agent" else "done"
        # The time of a handoff is the person's.
        entry.millis = step.millis if step.actor == "agent" and not step.waits_for_person else None
        return entry

    def _repeats(self, entry: ActivityEntry) -> bool:
        """Typing in one field is one entry, however many keys it takes."""
        return bool(self.entries) and all(
            getattr(self.entries[-1], part) == getattr(entry, part) for part in ("panel_id", "agent", "verb", "subject")
        )

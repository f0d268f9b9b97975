"""One row of the timeline: a step in a person's words, with all that is shown when it is chosen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from horizon._history.captions import Verb
from horizon._history.packed import Packed
from horizon._history.record import Aim
from horizon._history.verdicts import Verdict, verdict_of
from horizon.backends.contract import Size

RunKind = Literal["script_run", "flow_run", "flow_row", "flow_rows"]
# The input was sent, so "Could not click" would be untrue.
_SENT = ("rejected", "action_in_doubt")


class ShownRequest(NamedTuple):
    method: str
    url: str
    answer: str
    """Its status or error, as far as that was known when the step ended."""
    failed: bool


@dataclass(eq=False)
class Fold:
    """What an entry has more if it stands for a run. The run's steps have that entry as their `parent`."""

    kind: RunKind
    rows_run: str = ""
    done: int = 0
    total: int = 0
    """A flow's steps, or the rows that are due. A script has no total."""
    tally: Counter[str] = field(default_factory=Counter)
    """The verdicts of its actions, or the outcomes of its rows."""


@dataclass(eq=False, slots=True)
class ActivityEntry:
    workspace_key: str
    panel_id: str | None
    agent: str | None
    """None for the person."""
    began: float
    at: float
    """Later than `began` if it had to wait for an approval."""
    verb: Verb
    subject: str = ""
    place: str = ""
    """The panel's name at the time."""
    outcome: str = "ok"
    millis: int | None = None
    times: int = 1
    """How many like calls it stands for."""
    is_action: bool = False
    """It is an agent's, and may have changed the page, where others only read it."""
    is_by_hand: bool = False
    """It is an action of the person's in the page."""
    sent: bool = False
    parent: ActivityEntry | None = None
    fold: Fold | None = None
    waits: Callable[[], bool] | None = None
    """Whether the person is still waited for."""
    remark: str = ""
    notes: Sequence[str] = ()
    evidence: Sequence[str] = ()
    requests: Sequence[ShownRequest] = ()
    packed_diff: Packed[str] | None = None
    aim: Aim | None = None
    viewport: Size | None = None
    pictures: Path | None = None
    before: int = 0
    after: int = 0

    @property
    def diff(self) -> str:
        return self.packed_diff.unpacked() if self.packed_diff else ""

    @property
    def verdict(self) -> Verdict:
        if self.waits and self.waits():
            return "waiting"
        self.waits = None
        verdict = verdict_of(self.outcome)
        # A call that only waited has no entry of its own. This one was under way when the person stepped in.
        return "stopped" if verdict == "waiting" else verdict

    @property
    def caption(self) -> str:
        verdict, verb = self.verdict, self.verb.did
        if verdict in ("running", "waiting"):
            verb = self.verb.doing
        elif not (self.fold or self.outcome in _SENT):
            if verdict == "failed":
                verb = f"Could not {self.verb.plain}"
            elif verdict == "refused" and not self.sent:
                verb = f"Did not {self.verb.plain}"
            elif verdict in ("refused", "stopped"):
                verb = f"Stopped {self.verb.doing[0].lower()}{self.verb.doing[1:]}"
        return f"{verb} {self.subject}".strip()

    def picture(self, number: int) -> Path | None:
        """The file of `before` or `after`. It may be missing."""
        return self.pictures / f"{number}.jpg" if number and self.pictures else None

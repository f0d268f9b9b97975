"""A step that the flow recorder has kept, with what followed it. `builder.py` makes a flow's step of it."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from horizon._flows.page_text import Change
from horizon._json import Json
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._step_model.actions import kind_of
from horizon.capture.request import Request

_ONLY_SENT = Outcome(True, ["request"]).result()


@dataclass
class RecordedStep:
    action: str
    arguments: Json
    place: Json | None = None
    goal: Json | None = None
    began_at: str = ""
    ended_at: str = ""
    """The page's address before the step, and after it."""
    before: Observation | None = None
    after: Observation | None = None
    change: Change = field(default_factory=Change)
    waited_for: list[str] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)
    """The patterns of its `expect`. `waited_for` has the plain texts of the waits that followed it."""
    judged: Outcome | None = None
    requests: list[Request] = field(default_factory=list)
    facts: Json = field(default_factory=dict)
    """Its `dialog`, `download`, `popup` and `allow_errors`."""
    output: Json = field(default_factory=dict)
    """Of an `output` step: where its element stands. See outputs.js."""
    millis: int = 0
    is_persons: bool = False

    def compare(self) -> None:
        # On its way to the next target, the person's pointer reveals things that are not this step's doing.
        only_sent = self.is_persons and self.judged and self.judged.result() == _ONLY_SENT
        if self.after and not only_sent:
            self.change = Change.between(self.before, self.after)
        self.before = self.after = None

    def judge(self, outcome: Outcome, requests: list[Request]) -> None:
        self.judged, self.requests = outcome, requests
        self.facts["popup"] = self.facts.get("popup") or "popup" in outcome.evidence

    @property
    def was_rejected(self) -> bool:
        return bool(self.judged and self.judged.rejected)

    @property
    def met_an_outage(self) -> bool:
        """The server or the network failed it, and nothing says that this was wanted."""
        is_wanted = self.facts.get("allow_errors") or self.expected or self.waited_for
        failed = (one for one in self.requests if one.failure and not one.mocked)
        return self.was_rejected and not is_wanted and any((one.status or 500) >= 500 for one in failed)

    @property
    def was_dead(self) -> bool:
        """Whether it is a click, key or drag of the person's that had no effect. Call `compare` first."""
        has_evidence = self.judged and {*self.judged.evidence} - {"focus", "scroll"}
        has_moved = self.began_at != self.ended_at or any(self.facts.values()) or "dialog" in self.facts
        is_pressed = self.is_persons and kind_of(self.action) == "presses"
        return is_pressed and self.change.is_empty and not (has_evidence or has_moved)


def _is_repeat(one: RecordedStep, other: RecordedStep) -> bool:
    def essence(taken: RecordedStep) -> object:
        target = taken.place["target"] if taken.place else {}
        # The texts on a plain line with the target may include the error.
        row = target.get("row") if target.get("row_kind") == "row" else target.get("id")
        return taken.action, taken.arguments, taken.began_at, target.get("name"), row

    return essence(one) == essence(other)


def without_failed_tries(steps: list[RecordedStep]) -> list[RecordedStep]:
    """A replay must not demand the outage that made someone try a step again."""
    return [
        one
        for one, following in itertools.zip_longest(steps, steps[1:])
        if not (one.met_an_outage and following and _is_repeat(one, following))
    ]


def worth_replaying(steps: list[RecordedStep]) -> list[RecordedStep]:
    """Without failed tries and input that had no effect. Call each step's `compare` first."""
    return [one for one in without_failed_tries(steps) if not one.was_dead]

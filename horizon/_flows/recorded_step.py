"""A step that the flow recorder has kept, with what followed it. `builder.py` makes a flow's step of it."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from horizon._flows.page_text import Change
from horizon._history.packed import Packed
from horizon._json import Json
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._step_model.actions import kind_of
from horizon.capture.request import Request

_ONLY_SENT = Outcome(True, ["request"]).result()
ENTERED = ("files", "password", "text", "username", "value", "values")
_keys = itertools.count(1)
_NO_CHANGE = Change().packed()
_LINE_BYTES, _TWIN_BYTES = 600, 1_500
_SHARED_LINE_BYTES = 40
"""More than it holds, as it takes as long to compare as any other, and saving a flow should find few left to do."""
_unpacked = functools.lru_cache(maxsize=4)(Change.from_packed)


class Setting(NamedTuple):
    """Where a step began, and under which conditions."""

    conditions: list[tuple[str, Json]]
    """The actions that bring them about, each with its arguments."""
    url: str
    source: Json
    """The arguments of a navigation to `url`. Empty for a blank tab."""
    tabs: int


class Omission(NamedTuple):
    """Why a step is in no flow."""

    why: str
    words: str = ""
    """What was done, if the step itself does not say."""
    is_gap: bool = False
    """It may have changed the page, so the later steps may build on it."""


def twins_of(place: Json) -> list[Json]:
    """A target and its look-alikes."""
    twins: list[Json] | Packed[list[Json]] = place["twins"]
    return twins.unpacked() if isinstance(twins, Packed) else twins


@dataclass(slots=True)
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
    packed_change: Packed[Any] = _NO_CHANGE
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
    key: int = field(default_factory=_keys.__next__, compare=False)
    """Its copies have the same."""
    began: float = 0
    until: float = 0
    """When the first and the last of the records that stand for it began."""
    setting: Setting | None = None
    omission: Omission | None = None
    pointed_at: list[str] = field(default_factory=list)
    """Texts that the person chose as proof. Their numbers may differ in a replay."""
    is_proof: bool = False
    """It is an `expect` of the person's, which joins the step that it proves."""
    tick: str = ""
    """The parameter that the person made of its checkbox."""
    follows_a_drop: bool = False
    """It was recorded after a step that the flow lacks, so a replay's page may answer in other words."""

    @property
    def change(self) -> Change:
        """Call `compare` first."""
        return _unpacked(self.packed_change)

    def bytes_to_free(self) -> int:
        """Roughly what `compare` would free. A line that did not change is the same object in both pages."""
        before, after = (seen.lines if seen else [] for seen in (self.before, self.after))
        old = {*map(id, before)}
        fresh = sum(_LINE_BYTES + 2 * len(line.text) for line in after or before if not after or id(line) not in old)
        twins = len(twins_of(self.place)) if self.place else 0
        return fresh + _SHARED_LINE_BYTES * len(after) + _TWIN_BYTES * twins

    @property
    def entered(self) -> list[str]:
        values = (self.arguments[key] for key in ENTERED if key in self.arguments)
        return [one for value in values for one in (value if isinstance(value, list) else [value])]

    @property
    def target_name(self) -> str:
        return self.place["target"]["name"] if self.place else ""

    @property
    def is_pressed(self) -> bool:
        return kind_of(self.action) in ("presses", "answers") or bool(self.arguments.get("submit"))

    @property
    def submits(self) -> bool:
        return self.is_pressed and bool(self.judged and self.judged.submits)

    def compare(self) -> None:
        """Keeps only the difference between its two pages, and packs what is large."""
        # Two threads may be here at once. These are read in one order and cleared in the other.
        before, after = self.before, self.after
        # On its way to the next target, the person's pointer reveals things that are not this step's doing.
        only_sent = self.is_persons and self.judged and self.judged.result() == _ONLY_SENT
        if after and not only_sent:
            self.packed_change = Change.between(before, after).packed()
        self.after = self.before = None
        if self.place and isinstance(twins := self.place["twins"], list):
            self.place = {**self.place, "twins": Packed(twins)}

    def judge(self, outcome: Outcome, requests: list[Request]) -> None:
        self.judged, self.requests = replace(outcome, answers=[]), requests  # Those may be hundreds of texts.
        self.facts["popup"] = self.facts.get("popup") or "popup" in outcome.evidence

    @property
    def was_rejected(self) -> bool:
        return bool(self.judged and self.judged.rejected)

    @property
    def met_an_outage(self) -> bool:
        """The server or the network failed it, and nothing says that this was wanted."""
        is_wanted = self.facts.get("allow_errors") or self.expected or self.waited_for or self.pointed_at
        failed = (one for one in self.requests if one.failure and not one.mocked)
        return self.was_rejected and not is_wanted and any((one.status or 500) >= 500 for one in failed)

    @property
    def was_dead(self) -> bool:
        """Whether it is a click, key or drag of the person's that had no effect. Call `compare` first."""
        has_evidence = self.judged and {*self.judged.evidence} - {"focus", "scroll"}
        has_moved = self.began_at != self.ended_at or any(self.facts.values()) or "dialog" in self.facts
        is_pressed = self.is_persons and kind_of(self.action) == "presses"
        return is_pressed and not (has_evidence or has_moved) and self.change.is_empty

    @property
    def was_idle(self) -> bool:
        """Whether it only gave the focus, or had nothing to do. Nobody misses such a step."""
        return self.was_dead and bool(self.judged and ("focus" in self.judged.evidence or self.judged.harmless))


def is_repeat(one: RecordedStep, other: RecordedStep) -> bool:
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
        if not (one.met_an_outage and following and is_repeat(one, following))
    ]


def _with_proofs_joined(steps: list[RecordedStep]) -> list[RecordedStep]:
    """A replay knows the page before a step, so it can tell a text that the step brought from an old one."""
    joined: list[RecordedStep] = []
    for step in steps:
        acted = (at for at in reversed(range(len(joined))) if joined[at].action not in ("output", "expect"))
        at = next(acted, None) if step.is_proof else None
        if at is None or not joined[at].is_pressed or "dialog" in joined[at].facts:
            joined.append(step)
        else:
            texts = {key: getattr(joined[at], key) + getattr(step, key) for key in ("waited_for", "pointed_at")}
            joined[at] = replace(joined[at], **texts)
    return joined


def worth_replaying(steps: list[RecordedStep]) -> list[RecordedStep]:
    """Without failed tries and input that had no effect. Call each step's `compare` first."""
    return _with_proofs_joined([one for one in without_failed_tries(steps) if not one.was_dead])

"""The step record, and the feed that recorders subscribe to."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from horizon._arguments import Arguments
from horizon._json import Json
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._step_model.step import Step
from horizon.backends.contract import Box, Size
from horizon.capture.request import Request

Actor = Literal["agent", "person", "system"]
Effect = Literal["none", "redraws", "navigates"]
"""What a call may do to the page on show."""
RUNS = ("script_run", "flow_run", "flow_row", "flow_rows")
"""The actions of records that stand for a whole run: a script, a flow, one row of a CSV, and all its rows."""


class TargetLabel(NamedTuple):
    """What a step was about, in a person's words."""

    role: str
    name: str
    ref: str = ""


class FlowCall(NamedTuple):
    action: str
    arguments: Json


class Aim(NamedTuple):
    """Where the pointer is, and its target, in the viewport."""

    x: float
    y: float
    box: Box | None = None


@dataclass(eq=False)
class StepRecord:
    """One thing that an agent, the person or Horizon did. A call's actions are its `parts`."""

    workspace_key: str
    panel_id: str | None
    actor: Actor
    name: str
    """The agent's; for the others, the same as `actor`."""
    action: str
    """A tool, an action of `browser_act`, or what the person or Horizon did."""
    details: Json = field(default_factory=dict)
    """What the audit may hold."""
    given: Arguments | None = None
    """The arguments, with the value as it was written: a secret is still its reference."""
    subject: TargetLabel | None = None
    aim: Aim | None = None
    place: Json | None = None
    goal: Json | None = None
    """How the target, and a drag's goal, would be found again: see `_page/locating`."""
    seen: Observation | None = None
    """The page as it was last observed before the step."""
    start: Observation | None = None
    """The page as the step began, where the agent's diff starts elsewhere. Its own `diff` then starts here."""
    outcome: str = "running"
    """`verified`, `unverified`, `rejected`, `ok`, a tool's `state`, or an error code."""
    judged: Outcome | None = None
    """What came of an action, before anything was redacted."""
    result: Json = field(default_factory=dict)
    """A call's, before anything was redacted."""
    caption: tuple[str, str] | None = None
    """A call's verb and subject for the window, if that shows it."""
    effect: Effect = "none"
    replayed: list[FlowCall] = field(default_factory=list)
    """What a flow would do in its place, if it is no `Step`."""
    waits_for_person: bool = False
    remark: str = ""
    """The hint, the refusal's message, or the words that go with a handoff."""
    notes: list[str] = field(default_factory=list)
    """What the page itself said of it, such as an error message."""
    sent: bool = False
    """Input that can have an effect was sent."""
    evidence: list[str] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    """Those that the step itself made."""
    listed_requests: list[Request] = field(default_factory=list)
    """Those that the window and the report show with it, once it is over."""
    url: str = ""
    title: str = ""
    diff: str = ""
    """A call's is as the agent was given it."""
    before: int = 0
    after: int = 0
    """The numbers of its two pictures."""
    viewport: Size | None = None
    run: StepRecord | None = None
    """The script or flow that made this call."""
    awaits: StepRecord | None = None
    """The script or flow that this call began, or waits for."""
    parts: list[StepRecord] = field(default_factory=list)
    is_part: bool = False
    began: float = field(default_factory=time.time)
    millis: int | None = None
    number: int = 0
    """Given when a record that is no part has finished. It is the audit's `event_id`."""

    @property
    def ended(self) -> float:
        return self.began + (self.millis or 0) / 1000

    @property
    def steps(self) -> list[StepRecord]:
        """Those of its parts that the step runner took."""
        return [part for part in self.parts if isinstance(part.given, Step)]

    def part(self, action: str, given: Arguments | None = None) -> StepRecord:
        place = self.workspace_key, self.panel_id, self.actor, self.name
        self.parts.append(StepRecord(*place, action, given=given, run=self.run, is_part=True))
        return self.parts[-1]


Recorder = Callable[[StepRecord], None]


class Report(Protocol):
    """Records something that the person or Horizon did to a panel, and that is over at once."""

    def __call__(self, actor: Actor, action: str, outcome: str = "ok", **details: Any) -> object: ...


class History:
    """Recorders run on the loop, in the order in which they subscribed, and must not block."""

    def __init__(self) -> None:
        self.on_progress: list[Recorder] = []
        """Called when an action begins, and when it has aimed."""
        self.on_finished: list[Recorder] = []
        self._numbers = itertools.count(1)

    def continue_after(self, number: int) -> None:
        self._numbers = itertools.count(number + 1)

    def progress(self, record: StepRecord) -> None:
        for recorder in self.on_progress:
            recorder(record)

    def finish(self, record: StepRecord, outcome: str = "ok") -> None:
        record.outcome, record.millis = outcome, round((time.time() - record.began) * 1000)
        record.number = 0 if record.is_part else next(self._numbers)
        for recorder in tuple(self.on_finished):
            recorder(record)

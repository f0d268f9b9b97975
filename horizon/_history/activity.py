"""The latest steps of agents and the person, in words, for the window. Kept in memory only; the audit is the record."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from horizon._core.panel import Panel
from horizon._wire.results import well_formed
from horizon.backends.contract import Box

Verdict = Literal["running", "verified", "no_effect", "refused", "done"]
MOST_DEEDS = 2_000
_LONGEST_DIFF = 4_000


class Verb(NamedTuple):
    plain: str
    doing: str
    did: str


class Aim(NamedTuple):
    """Where an agent's pointer is, and its target, in the viewport."""

    x: float
    y: float
    box: Box | None = None


@dataclass(eq=False)
class Deed:
    workspace_key: str
    panel_id: str
    agent: str | None
    """None for the person."""
    verb: Verb
    subject: str = ""
    verdict: Verdict = "done"
    remark: str = ""
    diff: str = ""
    aim: Aim | None = None
    at: float = field(default_factory=time.time)
    millis: int | None = None

    @property
    def caption(self) -> str:
        verb = {"running": self.verb.doing, "refused": f"Could not {self.verb.plain}"}.get(self.verdict, self.verb.did)
        return well_formed(f"{verb} {self.subject}".strip())

    def end(self, verdict: Verdict, remark: str = "") -> None:
        self.verdict, self.remark = verdict, well_formed(remark)
        self.millis = round((time.time() - self.at) * 1000)

    def keep_diff(self, diff: str) -> None:
        self.diff = well_formed(diff[:_LONGEST_DIFF] + ("\n…" if len(diff) > _LONGEST_DIFF else ""))


class Activity:
    def __init__(self) -> None:
        self.deeds: deque[Deed] = deque(maxlen=MOST_DEEDS)
        self.listeners: list[Callable[[Deed], None]] = []
        """Called with each deed that is new or has changed."""

    def add(self, panel: Panel, agent: str | None, verb: Verb, subject: str = "", verdict: Verdict = "done") -> Deed:
        """Call `tell` once the deed is filled in."""
        self.deeds.append(Deed(panel.workspace_key, panel.id, agent, verb, subject, verdict))
        return self.deeds[-1]

    def tell(self, deed: Deed) -> None:
        for listener in self.listeners:
            listener(deed)

    def latest(self, panel: Panel, agent: str | None, since: float) -> Deed | None:
        for deed in reversed(self.deeds):
            if deed.at < since:
                break
            if deed.panel_id == panel.id and deed.agent == agent and deed.verdict != "done":
                return deed
        return None

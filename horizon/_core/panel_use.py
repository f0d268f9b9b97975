"""Who has used a panel, and when."""

from __future__ import annotations

import time

from horizon._core import control
from horizon._history.record import StepRecord
from horizon.backends.bounded_dict import BoundedDict

_MOST_AGENTS = 16
# These are recorded on every panel at once.
_TO_ALL_PANELS = ("pause", "resume")


class PanelUse:
    def __init__(self) -> None:
        self.by_person = False
        """They opened it, or have done something in it."""
        self.last = time.monotonic()
        self._agents = BoundedDict[str, float](_MOST_AGENTS)

    def note(self, step: StepRecord) -> None:
        if step.actor == "agent":
            self.last = self._agents[step.name] = time.monotonic()
        elif step.actor == "person" and step.action not in _TO_ALL_PANELS:
            self.by_person = True

    def forget(self, agent_name: str) -> None:
        self._agents.pop(agent_name, None)

    @property
    def is_recent(self) -> bool:
        return any(time.monotonic() < at + control.IDLE_CLAIM_SECONDS for at in self._agents.values())

"""A panel's latest steps, with those that no flow can hold, so that any stretch of them can be saved later."""

from __future__ import annotations

import asyncio
import math
from collections import deque

from horizon._flows.flow_secrets import FlowSecrets
from horizon._flows.model import MOST_STEPS
from horizon._flows.recorded_step import RecordedStep
from horizon._wire.results import invalid
from horizon.backends.tasks import Tasks

MOST_LOGGED = 2 * MOST_STEPS
MOST_CLOSED = 20
_MOST_CLOSED_LINES = 50_000


class StepLog:
    def __init__(self, workspace_key: str, secrets: FlowSecrets) -> None:
        self.workspace_key, self.secrets = workspace_key, secrets
        self.steps: deque[RecordedStep] = deque()
        self._lost_until = -math.inf

    def add(self, step: RecordedStep) -> None:
        if len(self.steps) >= MOST_LOGGED:
            self._lost_until = max(self._lost_until, self.steps.popleft().until)
        self.steps.append(step)

    def between(self, first: float, last: float) -> list[RecordedStep]:
        """The steps that began in this time, its ends included. Raises Refusal."""
        if first <= self._lost_until:
            raise invalid(f"Only a panel's last {MOST_LOGGED:,} steps are kept for flows. Choose later ones.")
        found, is_within = [], False
        for step in self.steps:
            # A check or an output is no action that could be chosen, so it goes with the step before it.
            follows = is_within and step.action in ("expect", "output")
            if is_within := follows or (step.began <= last and step.until >= first):
                found.append(step)
        return found


def _compare(steps: list[RecordedStep]) -> None:
    for step in steps:
        step.compare()


class ClosedStepLogs:
    """Those of the last few panels that were closed, as agents close theirs when they are done."""

    def __init__(self) -> None:
        self.by_panel: dict[str, StepLog] = {}

    def keep(self, panel_id: str, log: StepLog, tasks: Tasks) -> None:
        if not log.steps:
            return
        log.secrets.keep()
        logs = self.by_panel
        logs[panel_id] = log
        while len(logs) > MOST_CLOSED or sum(len(one.steps) for one in logs.values()) > MOST_LOGGED:
            del logs[next(iter(logs))]
        # Of a compared step only the difference is kept, and not the pages.
        whole = [step for one in logs.values() for step in one.steps if step.lines]
        if sum(step.lines for step in whole) > _MOST_CLOSED_LINES:
            tasks.spawn(asyncio.to_thread(_compare, whole), "compare a closed panel's steps")

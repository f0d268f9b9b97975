"""A panel's latest steps, with those that no flow can hold, so that any stretch of them can be saved later."""

from __future__ import annotations

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from horizon._flows.flow_secrets import FlowSecrets
from horizon._flows.model import MOST_STEPS
from horizon._flows.recorded_step import RecordedStep
from horizon._wire.results import invalid

MOST_LOGGED = 2 * MOST_STEPS
MOST_CLOSED = 20
MOST_UNCOMPARED_BYTES = 8_000_000
"""Most steps are never saved, so their pages are compared only once they hold more than this."""
_MOST_BATCHES = 8
_comparer = ThreadPoolExecutor(1, "compare steps")


def _compare(steps: list[RecordedStep]) -> None:
    for step in steps:
        step.compare()


class StepLog:
    def __init__(self, workspace_key: str, secrets: FlowSecrets) -> None:
        self.workspace_key, self.secrets = workspace_key, secrets
        self.steps: deque[RecordedStep] = deque()
        self.uncompared_bytes = 0
        self._uncompared: deque[tuple[RecordedStep, int]] = deque()
        self._batches: deque[Future[None]] = deque()
        self._lost_until = -math.inf

    def add(self, step: RecordedStep) -> None:
        if len(self.steps) >= MOST_LOGGED:
            self._lost_until = max(self._lost_until, self.steps.popleft().until)
        self.steps.append(step)

    def note_ended(self, step: RecordedStep) -> None:
        """The step has the page that followed it. It is itself spared, as the person's may yet get its verdict."""
        self.compare_down_to(MOST_UNCOMPARED_BYTES - (size := step.bytes_to_free()))
        self._uncompared.append((step, size))
        self.uncompared_bytes += size

    def compare_down_to(self, most_bytes: int) -> None:
        """Has the oldest steps compared, off the loop."""
        steps = []
        while self._uncompared and self.uncompared_bytes > most_bytes:
            step, size = self._uncompared.popleft()
            self.uncompared_bytes -= size
            steps.append(step)
        if steps:
            self._batches.append(_comparer.submit(_compare, steps))
        if len(self._batches) > _MOST_BATCHES:
            self._batches.popleft().result()  # Long done, unless the thread is starved. Then the steps must wait.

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


class ClosedStepLogs:
    """Those of the last few panels that were closed, as agents close theirs when they are done."""

    def __init__(self) -> None:
        self.by_panel: dict[str, StepLog] = {}

    def keep(self, panel_id: str, log: StepLog) -> None:
        if not log.steps:
            return
        log.secrets.keep()
        logs = self.by_panel
        logs[panel_id] = log
        while len(logs) > MOST_CLOSED or sum(len(one.steps) for one in logs.values()) > MOST_LOGGED:
            del logs[next(iter(logs))]
        if sum(one.uncompared_bytes for one in logs.values()) > MOST_UNCOMPARED_BYTES:
            for one in logs.values():
                one.compare_down_to(0)

"""The scripts and flows that are at work, or have just ended. A run outlasts the call that began it."""

from __future__ import annotations

import asyncio
import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from horizon._core.control import Agent
from horizon._history.record import StepRecord
from horizon._json import Json
from horizon._wire.results import Refusal, invalid
from horizon.backends.bounded_dict import BoundedDict

MOST_RUNNING = 16
_KEPT = 64
_MOST_NOT_FOUND = 3
_MOST_MATCHED_ROWS = 5


class Variables(NamedTuple):
    """What an agent's earlier scripts on a panel left behind."""

    dump: bytes
    scripts: int
    """How many have run. The sandbox names each one's source by its number."""


@dataclass(eq=False)
class Run:
    agent: Agent
    workspace_key: str
    kind: Literal["script", "flow"]
    title: str
    """Its file's name, or empty."""
    panel_id: str | None = None
    request_id: str = field(default_factory=lambda: f"s{secrets.token_hex(4)}")
    steps_verified: int = 0
    steps_failed: int = 0
    """Those whose error the script caught count too."""
    line: int | None = None
    """Of a flow: the number of its step."""
    result: Json = field(default_factory=dict)
    """A flow's, as far as it has come."""
    output: str = ""
    """What it has printed that no reply has held yet."""
    printed: int = 0
    """How many characters in all."""
    not_found: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_NOT_FOUND))
    """The last texts for which `find` gave nothing. Printed, that is only an empty line."""
    matched_rows: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_MATCHED_ROWS))
    """The last rows that a step's `row` fitted only loosely."""
    table_hint: str = ""
    """What `browser_table` had to say of a table that was whole."""
    failure: Refusal | None = None
    waits_for: Refusal | None = None
    """The approval that holds it up, while there is no window in which to give that."""
    forgot_variables: bool = False
    downloads_told: int = 0
    news: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when a call that waits for it should answer."""
    task: asyncio.Task[None] | None = None
    record: StepRecord | None = None
    """It stands for the whole run. A flow that a script runs has none."""
    abandoning: asyncio.TimerHandle | None = None
    """Stops it, while no call waits for it."""

    @property
    def is_running(self) -> bool:
        return not (self.task and self.task.done())

    def stop(self, reason: Refusal) -> None:
        if self.task and self.is_running and not self.task.cancelling():
            self.failure = reason
            self.news.clear()
            self.task.cancel()


class Runs:
    def __init__(self) -> None:
        self.running: list[Run] = []
        self._ended = BoundedDict[str, Run](_KEPT)

    def add(self, run: Run) -> None:
        # Each script has a process. Flows are bounded by the panels.
        if run.kind == "script" and sum(one.kind == "script" for one in self.running) >= MOST_RUNNING:
            raise Refusal("limit_reached", f"At most {MOST_RUNNING} scripts run at once. Wait for one, or cancel it.")
        self.running.append(run)

    def end(self, run: Run) -> None:
        self.running.remove(run)
        self._ended[run.request_id] = run
        if run.abandoning:
            run.abandoning.cancel()
        run.news.set()

    def stop(self, message: str, is_meant: Callable[[Run], bool]) -> None:
        for run in filter(is_meant, self.running):
            run.stop(Refusal("cancelled", message))

    def find(self, workspace_key: str, agent: Agent, kind: str, request_id: str) -> Run:
        for run in (*self.running, *self._ended.values()):
            if (run.workspace_key, run.agent, run.kind, run.request_id) == (workspace_key, agent, kind, request_id):
                return run
        raise invalid(f"You have no such run. Look at the page before you send the {kind} again.")

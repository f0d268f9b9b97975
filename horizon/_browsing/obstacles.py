"""What has kept a panel from a server: the policy, a failed connection, or a request for a sign-in."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from horizon._guard.egress import StoppedConnection
from horizon._history.record import Report
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.origins import endpoint_of
from horizon.capture.request import Request

ALLOWABLE = {"host_not_allowed": "host", "port_not_allowed": "port"}
"""The blocks that the person can lift, and what they then allow."""
_MOST_BLOCKED = 100
_ENTRIES_AN_HOUR = 300


@dataclass
class Block:
    host: str
    port: int
    code: str
    reason: str = ""
    count: int = 0
    at: float = field(default_factory=time.monotonic)
    """When it last happened."""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}: {self.code}" + (f" ({self.reason})" if self.reason else "")


class Blocks:
    """A panel's latest blocked connections, counted by host, port and reason."""

    def __init__(self) -> None:
        self._blocks = BoundedDict[tuple[str, int, str], Block](_MOST_BLOCKED)
        self._entered_at = deque([-math.inf], maxlen=_ENTRIES_AN_HOUR)

    @property
    def all(self) -> list[Block]:
        return list(self._blocks.values())

    def is_worth_an_entry(self, block: Block) -> bool:
        """Audit a host's 1st, 10th, 100th try and so on, within an hourly limit, so that no page floods the audit."""
        spent = len(self._entered_at) == _ENTRIES_AN_HOUR and block.at - self._entered_at[0] < 3600
        worth = str(block.count).strip("0") == "1" and not spent
        if worth:
            self._entered_at.append(block.at)
        return worth

    def add(self, host: str, port: int, code: str, reason: str) -> Block:
        self._blocks[host, port, code] = block = self._blocks.get((host, port, code)) or Block(host, port, code, reason)
        block.count += 1
        block.at = time.monotonic()
        return block

    def since(self, moment: float) -> list[Block]:
        return [block for block in self.all if block.at >= moment]


class Obstacles:
    def __init__(self, report: Report, scrub: Callable[[str], str], changed: Callable[[], None]) -> None:
        self.blocks = Blocks()
        self.unreached: StoppedConnection | None = None
        """The latest connection that the egress proxy did not make. A browser does not learn why."""
        self.challenge: events.AuthRefused | None = None
        """A sign-in that the current document's server asked for, and did not get."""
        self._report, self._scrub, self._changed = report, scrub, changed

    def on_stopped(self, stopped: StoppedConnection, document: Request | None) -> None:
        if not document or stopped.endpoint == endpoint_of(document.url) or (document.ended and not document.error):
            self.unreached = stopped
            self._changed()
        if code := "limit_reached" if stopped.at_a_limit else stopped.code:
            block = self.blocks.add(self._scrub(stopped.endpoint.host), stopped.endpoint.port, code, stopped.reason)
            if self.blocks.is_worth_an_entry(block):
                self._report("system", "blocked", block.code, host=block.host, port=block.port, count=block.count)
                self._changed()

    def on_challenge(self, challenge: events.AuthRefused) -> None:
        self.challenge = challenge

    def take_challenge(self) -> events.AuthRefused | None:
        challenge, self.challenge = self.challenge, None
        return challenge

    def before_loading(self) -> None:
        self.unreached = None

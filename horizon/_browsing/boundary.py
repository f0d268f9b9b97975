"""A workspace's policy as the egress proxy applies it, and what that has blocked."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from horizon._browsing.local_site import LocalSite
from horizon._config.file import Config
from horizon._guard import urls
from horizon._guard.policy import Policy
from horizon._guard.ranges import Address
from horizon.backends.origins import Endpoint

_MOST_BLOCKED = 100
_ENTRIES_AN_HOUR = 300


class Boundary:
    """It always reads the current configuration, from any thread."""

    def __init__(self, workspace_key: str, config: Callable[[], Config], local_site: LocalSite) -> None:
        self._name = workspace_key.partition(":")[2]
        self._config = config
        self._local_site = local_site

    @property
    def policy(self) -> Policy:
        return self._config().policy_of(self._name)

    # The app serves a local page only after the policy has allowed its source, so its address needs no listing.

    def refusal(self, endpoint: Endpoint) -> str | None:
        return None if self._local_site.serves(endpoint) else urls.endpoint_refusal(self.policy, *endpoint)

    def usable(self, endpoint: Endpoint, answers: list[Address]) -> list[Address]:
        return answers[:1] if self._local_site.serves(endpoint) else urls.usable_answers(self.policy, answers)

    def needs_tls(self, endpoint: Endpoint) -> bool:
        return self.policy.require_https and not self._local_site.serves(endpoint)

    def upstream(self, endpoint: Endpoint) -> str | None:
        return None if self._local_site.serves(endpoint) else self._config().egress.proxy_for(endpoint.host)


@dataclass
class Block:
    host: str
    port: int
    code: str
    count: int = 0
    at: float = field(default_factory=time.monotonic)
    """When it last happened."""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}: {self.code}"


class Blocks:
    """One panel's latest, each once."""

    def __init__(self) -> None:
        self.all: list[Block] = []
        self._entered_at = deque([-math.inf], maxlen=_ENTRIES_AN_HOUR)

    def is_worth_an_entry(self, block: Block) -> bool:
        """A host's 1st, 10th and 100th try are audited, within a ration: no page may flood the audit."""
        spent = len(self._entered_at) == _ENTRIES_AN_HOUR and block.at - self._entered_at[0] < 3600
        worth = str(block.count).strip("0") == "1" and not spent
        self._entered_at.extend([block.at] * worth)
        return worth

    def add(self, host: str, port: int, code: str) -> Block:
        known = next((one for one in self.all if (one.host, one.port, one.code) == (host, port, code)), None)
        block = known or Block(host, port, code)
        block.count, block.at = block.count + 1, time.monotonic()
        self.all = [*(other for other in self.all if other is not block), block][-_MOST_BLOCKED:]
        return block

    def since(self, moment: float) -> list[Block]:
        return [block for block in self.all if block.at >= moment]

"""A workspace: the panels that one token can reach."""

from __future__ import annotations

import asyncio
import secrets
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from horizon._browsing.egress_policy import EgressPolicy
from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._guard.policy import Policy
from horizon._redaction.redactors import Redactors
from horizon._wire.protocol import folder_name, short_name


@dataclass(eq=False)
class Workspace:
    key: str
    """`name:NAME` or `project:FULL PATH`."""
    boundary: EgressPolicy
    redactors: Redactors
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    panels: dict[str, Panel] = field(default_factory=dict)
    title: str = ""
    """The person's own name for it. Agents still reach it by its key."""
    listed: bool = True
    """One that the person removed keeps its token, and comes back when a panel opens in it."""
    clipboard: str = field(default="", repr=False)
    """What its agents last copied."""
    _creating: WeakValueDictionary[Agent, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    def creating(self, agent: Agent) -> asyncio.Lock:
        """Two calls of one agent at once must not both find that it has no panel."""
        return self._creating.setdefault(agent, asyncio.Lock())

    @property
    def policy(self) -> Policy:
        return self.boundary.policy

    @property
    def name(self) -> str:
        return short_name(self.key)

    @property
    def folder_name(self) -> str:
        return folder_name(self.key)

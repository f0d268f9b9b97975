"""Tells agents of one name apart: in a workspace, the second "Codex" is "Codex 2"."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter

from horizon._core.control import Agent
from horizon._core.workspace import Workspace
from horizon._wire.protocol import LONGEST_NAME


class AgentNames:
    def __init__(self) -> None:
        self._connections: Counter[tuple[str, Agent]] = Counter()
        self._names: dict[tuple[str, Agent], str] = {}

    def _free_name(self, workspace: Workspace, agent: Agent, wants_own: bool) -> str:
        if not agent.session:  # Such callers are one agent by their name.
            return agent.name
        owners = {one.name for panel in workspace.panels.values() if (one := panel.control.owner)}
        # A program has chosen its name, and gives that up only where two panels would show it.
        if not wants_own and agent.name not in owners:
            return agent.name
        taken = owners | {name for (key, _), name in self._names.items() if key == workspace.key}
        numbered = (f"{agent.name[: LONGEST_NAME - 4]} {number}" for number in itertools.count(2))
        return next(name for name in itertools.chain([agent.name], numbered) if name not in taken)

    def connect(self, workspace: Workspace, caller: Agent, wants_own: bool) -> Agent:
        """The caller under its own name, which it keeps until its last connection ends."""
        key = workspace.key, caller
        self._names[key] = self._names.get(key) or self._free_name(workspace, caller, wants_own)
        self._connections[key] += 1
        return dataclasses.replace(caller, name=self._names[key])

    def disconnect(self, workspace: Workspace, caller: Agent) -> bool:
        """True if that was its last connection."""
        key = workspace.key, caller
        self._connections -= Counter([key])
        if self._connections[key]:
            return False
        del self._names[key]
        return True

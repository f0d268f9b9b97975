"""Replays a flow for the person, as an agent of its own would."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Mapping
from pathlib import Path

from horizon._browsing.profiles import Profile
from horizon._core.app import App
from horizon._core.control import Agent
from horizon._flows.ticks import truth_of
from horizon._json import Json
from horizon._server.gate import pass_gate
from horizon._tools import TOOLS
from horizon._tools.flows import load_flow
from horizon._wire.project import up_to_git_root


def project_of(flow: Path) -> Path:
    """The folder that its files' paths start at: its git root, or its own."""
    return up_to_git_root(flow.parent)[-1]


async def parameters_of(path: Path) -> dict[str, str | bool | None]:
    """A flow's parameters with their defaults: a truth for a tick, and None for a required one. Raises Refusal."""
    flow = await asyncio.to_thread(load_flow, path)
    ticks = {name: truth_of(name, flow.parameters.get(name, "")) for name in flow.ticks}
    return {**flow.parameters, **dict.fromkeys(flow.required), **ticks}


async def run_flow(
    app: App, workspace_key: str, path: Path, values: Mapping[str, str], profile: Profile | None
) -> Json:
    """Its panel stays, for the person to look at."""
    agent, workspace = Agent("Flow", secrets.token_hex(8), project_of(path)), app.workspace(workspace_key)
    arguments: Json = {
        "operation": "run",
        "path": str(path),
        "parameters": [f"{name}={values[name]}" for name in values],
    }
    arguments |= {"profile": profile.name, "backend": profile.backend} if profile else {}
    try:
        return await pass_gate(app, workspace, agent, TOOLS["browser_flow"], arguments)
    finally:
        for panel in workspace.panels.values():
            panel.use.by_person |= panel.control.last_owner == agent
            panel.forget(agent)

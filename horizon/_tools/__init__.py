"""Every tool, declared once. The socket, MCP, the CLI, the adapters and `docs/tools.md` all come from `TOOLS`."""

from __future__ import annotations

from horizon._tools import (
    acting,
    console,
    downloads,
    handoff,
    http_auth,
    navigation,
    notes,
    panels,
    reading,
    recording,
    screenshots,
)
from horizon._tools.declaration import Tool

TOOLS: dict[str, Tool] = {
    found.name: found
    for module in (
        panels,
        navigation,
        reading,
        acting,
        screenshots,
        downloads,
        console,
        http_auth,
        recording,
        handoff,
        notes,
    )
    for found in vars(module).values()
    if isinstance(found, Tool)
}

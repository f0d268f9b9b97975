"""Every tool, declared once. The socket, MCP, the CLI, the adapters and `docs/tools.md` all come from `TOOLS`."""

from __future__ import annotations

import importlib

from horizon._tools.declaration import Tool

_MODULES = (
    "scripts", "panels", "navigation", "reading", "table", "act", "evaluate", "screenshots", "downloads",
    "console", "http_auth", "recording", "handoff", "notes", "flows", "conditions", "storage", "check",
)  # fmt: skip

TOOLS: dict[str, Tool] = {
    found.name: found
    for module in _MODULES
    for found in vars(importlib.import_module(f"{__name__}.{module}")).values()
    if isinstance(found, Tool)
}

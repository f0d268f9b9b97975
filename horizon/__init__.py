"""Horizon: AI agents use real browsers while a person watches.

`client`, `policy`, `embed` and `layout` are the public Python interface. These packages are internal:

- `_wire`: what both ends of the tool socket share.
- `_page`: the page model, written once above the backend contract.
- `_core`: the running app: workspaces, panels, ownership, audit.
- `_guard`: the policy, the egress proxy, secrets and commitments.
- `_tools`: one declaration for each tool.
- `_server`: the gate that every call passes, and the socket in front of it.
- `_cli`: the commands, and the MCP bridge.
- `_layout`, `_task`: layout captures and contained tasks, which need no running app.
"""

__version__ = "0.1.0"

"""Horizon: AI agents use real browsers while a person watches.

`horizon.client` is the public Python interface. Packages that start with an underscore are internal:

- `_wire`: what both ends of the tool socket share.
- `_page`: the page model, written once above the backend contract.
- `_core`: the running app: workspaces, panels, ownership, audit.
- `_tools`: one declaration for each tool.
- `_server`: the gate that every call passes, and the socket in front of it.
- `_cli`: the commands, and the MCP bridge.
"""

__version__ = "0.1.0"

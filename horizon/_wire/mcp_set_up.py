"""The MCP set-up for each client."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys

from horizon._wire.home import Home
from horizon._wire.launch import desktop


def set_up(client: str, workspace: str | None = None) -> tuple[str, str]:
    """Returns an instruction, such as which file to edit, and the text that goes there."""
    program, arguments = sys.executable, ["-P", "-m", "horizon", "mcp"]
    if workspace:
        arguments += [f"--workspace={workspace}"] if workspace.startswith("-") else ["--workspace", workspace]
    # Some clients start servers with a bare environment, in which the app would find no display.
    environment = {name: value for name, value in desktop().items() if not name.startswith("QT_")}
    environment |= {name: os.environ[name] for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME") if os.environ.get(name)}
    if (home := Home.find()).chosen:
        environment["HORIZON_HOME"] = str(home.state)
    server = {"command": program, "args": arguments, "env": environment}
    if client == "claude":
        flags = [word for name, value in environment.items() for word in ("--env", f"{name}={value}")]
        words = ["claude", "mcp", "add", "horizon", "--scope", "user", *flags, "--", program, *arguments]
        return "Run this:", (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(words)
    if client == "codex":
        lines = [f"{key} = {json.dumps(server[key], ensure_ascii=False)}" for key in ("command", "args")]
        variables = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in environment.items()]
        tables = ["[mcp_servers.horizon]", *lines, "", "[mcp_servers.horizon.env]", *variables]
        return "Add this to ~/.codex/config.toml:", "\n".join(tables)
    if file := {"cursor": "~/.cursor/mcp.json", "gemini": "~/.gemini/settings.json"}.get(client):
        return f"Add this to {file}:", json.dumps({"mcpServers": {"horizon": server}}, indent=2)
    return "Add this to .vscode/mcp.json:", json.dumps({"servers": {"horizon": {"type": "stdio", **server}}}, indent=2)

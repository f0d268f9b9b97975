"""The MCP set-up for each client."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys

from horizon._wire.home import Home
from horizon._wire.launch import desktop

_FOR_CODEX = [
    "# Without this, the model's first request has none of these tools.",
    "required = true",
    "startup_timeout_sec = 60",
    "# Codex asks about no call, as `codex exec` would cancel it. Horizon's own policy and approvals hold.",
    'default_tools_approval_mode = "approve"',
]


def command_line(words: list[str], platform: str) -> tuple[str, str]:
    """An instruction, and the line. On Windows it serves PowerShell and cmd alike, where their quoting allows that."""
    if platform != "win32":
        return "Run this:", shlex.join(words)
    # PowerShell keeps a bare -- from a script, such as the claude.ps1 that npm installs.
    quoted = [word for word in words if word == "--" or not re.fullmatch(r"-*[A-Za-z]+|\w[\w.:=/\\-]*", word)]
    if any(re.search(r'[$`%"“”„]|\\$', word) for word in quoted):
        literal = {word: "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in quoted}
        return "Run this in PowerShell:", " ".join(literal.get(word, word) for word in words)
    return "Run this:", " ".join(f'"{word}"' if word in quoted else word for word in words)


def set_up(client: str, workspace: str | None = None) -> tuple[str, str]:
    """Returns an instruction, such as which file to edit, and the text that goes there."""
    program, arguments = sys.executable, ["-P", "-m", "horizon", "mcp"]
    if workspace:
        arguments += [f"--workspace={workspace}"] if workspace.startswith("-") else ["--workspace", workspace]
    # Some clients start servers with a bare environment, in which the app would find no display.
    # XAUTHORITY changes with each login, so it is looked for when the app starts.
    environment = {name: value for name, value in desktop().items() if not name.startswith(("QT_", "XAUTHORITY"))}
    environment |= {name: os.environ[name] for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME") if os.environ.get(name)}
    if (home := Home.find()).chosen:
        environment["HORIZON_HOME"] = str(home.state)
    server = {"command": program, "args": arguments, "env": environment}
    if client == "claude":
        flags = [word for name, value in environment.items() for word in ("--env", f"{name}={value}")]
        words = ["claude", "mcp", "add", "horizon", "--scope", "user", *flags, "--", program, *arguments]
        return command_line(words, sys.platform)
    if client == "codex":
        lines = [f"{key} = {json.dumps(server[key], ensure_ascii=False)}" for key in ("command", "args")]
        variables = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in environment.items()]
        tables = ["[mcp_servers.horizon]", *lines, *_FOR_CODEX, "", "[mcp_servers.horizon.env]", *variables]
        return "Add this to ~/.codex/config.toml:", "\n".join(tables)
    if file := {"cursor": "~/.cursor/mcp.json", "gemini": "~/.gemini/settings.json"}.get(client):
        return f"Add this to {file}:", json.dumps({"mcpServers": {"horizon": server}}, indent=2)
    return "Add this to .vscode/mcp.json:", json.dumps({"servers": {"horizon": {"type": "stdio", **server}}}, indent=2)

"""What differs between MCP clients: their names, their folders, how long a result may be, and how late."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

_READABLE_NAMES = {
    "claude-code": "Claude Code",
    "claude-ai": "Claude",
    "codex-mcp-client": "Codex",
    "gemini-cli-mcp-client": "Gemini CLI",
    "cursor-vscode": "Cursor",
    "Visual Studio Code": "VS Code",
    "Visual Studio Code - Insiders": "VS Code",
}
# Keyed by a part of the client's name. Each size is a little below that at which the client cuts a reply.
_REPLY_BYTES = {"visual studio code": 7_500, "code - oss": 7_500, "copilot": 7_500, "codex": 9_000}
# Each is a little below the time after which the client ends a call.
_REPLY_SECONDS = {"codex": 100, "gemini": 540}


def readable_name(client: str, title: str) -> str:
    return _READABLE_NAMES.get(client) or title or client or "agent"


def reply_bytes_of(client: str) -> int | None:
    return next((size for name, size in _REPLY_BYTES.items() if name in client.lower()), None)


def reply_seconds_of(client: str) -> int | None:
    return next((seconds for name, seconds in _REPLY_SECONDS.items() if name in client.lower()), None)


def folder_of(root: str, platform: str) -> str | None:
    """A root should be a file: address. Cursor sends bare paths, and VS Code escapes a drive's colon."""
    if root.lower().startswith("file:"):
        address = urlsplit(root)
        host, path = address.netloc, unquote(address.path, errors="surrogateescape")
        if host not in ("", "localhost"):
            return f"//{host}{path}".replace("/", "\\") if platform == "win32" else None
        root = path
    if platform != "win32":
        return root if root.startswith("/") else None
    root = re.sub(r"^/(?=[A-Za-z]:)", "", root).replace("/", "\\")
    return root if re.match(r"[A-Za-z]:\\|\\\\", root) else None

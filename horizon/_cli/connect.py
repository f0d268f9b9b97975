"""`horizon connect`: prints a client's MCP set-up to standard output, and offers to install the agent's skill."""

from __future__ import annotations

import argparse
import contextlib
import sys
from pathlib import Path

from horizon import assets
from horizon._wire.mcp_set_up import set_up
from horizon._wire.results import refusing_os_errors

# Each client reads `skills` in this folder of the home.
_FOLDERS = {"claude": ".claude", "codex": ".agents", "cursor": ".cursor", "gemini": ".gemini", "vscode": ".copilot"}


def _say(words: str, end: str = "\n") -> None:
    print(words, end=end, file=sys.stderr, flush=True)


def _agrees(file: Path) -> bool:
    what = "Replace the skill at" if file.exists() else "Install it at"
    _say("\nHorizon's skill teaches an agent to do a job in few calls.", end=" ")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        _say(f"{what} {file} by adding --skill.")
        return False
    _say(f"{what} {file}? [y/N]", end=" ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def run(options: argparse.Namespace) -> int:
    advice, text = set_up(options.client, options.workspace)
    _say(advice)
    print(text, flush=True)

    file, skill = (
        Path.home() / _FOLDERS[options.client] / "skills/horizon/SKILL.md",
        assets.text("skill/SKILL.md").encode(),
    )
    with contextlib.suppress(OSError):
        if file.read_bytes() == skill:
            return 0
    if options.skill or (options.skill is None and _agrees(file)):
        with refusing_os_errors(f"{file} cannot be written"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(skill)
        _say(f"Installed the skill at {file}.")
    return 0

"""Finds missing system packages. It uses only the standard library, as scripts/prepare runs it before installing."""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import tomllib
from typing import Any

from horizon import assets

_INSTALL = {
    "apt-get": ["install", "-y", "--no-install-recommends"],
    "dnf": ["install", "-y"],
    "pacman": ["-S", "--needed", "--noconfirm"],
}
_FONT_SECONDS = 60

Need = dict[str, Any]
"""A line of `assets/system-packages.toml`."""


def package_manager() -> str | None:
    return next(filter(shutil.which, _INSTALL), None) if sys.platform == "linux" else None


def _is_met(need: Need) -> bool:
    if "commands" in need:
        return any(map(shutil.which, need["commands"]))
    try:
        if "library" in need:
            return bool(ctypes.CDLL(need["library"]))
        return subprocess.run(["fc-list", "--quiet", need["font"]], timeout=_FONT_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def unmet(*groups: str) -> list[Need]:
    if sys.platform != "linux":
        return []
    needs = tomllib.loads(assets.text("system-packages.toml"))
    return [need for group in groups for need in needs[group] if not _is_met(need)]


def describe(needs: list[Need]) -> str:
    def name(need: Need) -> str:
        return f"a font ({need['font']})" if "font" in need else need.get("library") or need["commands"][0]

    return ", ".join(dict.fromkeys(map(name, needs)))


def packages_for(needs: list[Need], manager: str) -> list[str]:
    return list(dict.fromkeys(need[manager] for need in needs if manager in need))


def as_root(command: list[str]) -> list[str]:
    return command if sys.platform == "win32" or os.geteuid() == 0 else ["sudo", *command]


def install_command(manager: str, packages: list[str]) -> list[str]:
    return [manager, *_INSTALL[manager], *packages]

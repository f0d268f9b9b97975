"""Temporary folders, named by the app's process id so that those of a killed app can be cleared. Everything blocks."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import psutil

_NAME = re.compile(r"horizon-[a-z]+-(\d{1,9})-\w+")
_SHORT = Path("/tmp")
# A socket's path has at most 107 bytes, and the part below the temporary folder takes up to 79.
_LONGEST_PARENT_BYTES = 28


def is_too_long(parent: Path) -> bool:
    """Only on Linux does Chromium put its sockets under TMPDIR."""
    return sys.platform == "linux" and len(bytes(parent)) > _LONGEST_PARENT_BYTES


def with_room_for_sockets() -> Path:
    """The temporary folder, or /tmp where its path is too long."""
    usual = Path(tempfile.gettempdir())
    return _SHORT if is_too_long(usual) and os.access(_SHORT, os.W_OK) else usual


def make(engine: str, parent: Path | None = None) -> Path:
    return Path(tempfile.mkdtemp(prefix=f"horizon-{engine}-{os.getpid()}-", dir=parent))


def clear_abandoned() -> None:
    parents = {Path(tempfile.gettempdir()), with_room_for_sockets()}
    for folder in [folder for parent in parents for folder in parent.glob("horizon-*")]:
        if (named := _NAME.fullmatch(folder.name)) and not psutil.pid_exists(int(named[1])):
            shutil.rmtree(folder, ignore_errors=True)

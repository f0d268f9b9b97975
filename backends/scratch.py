"""Temporary folders that say whose they are, so that those of a killed app can be cleared. Everything here blocks."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from pathlib import Path

import psutil

_NAME = re.compile(r"horizon-[a-z]+-(\d{1,9})-\w+")


def make(engine: str, parent: Path | None = None) -> Path:
    return Path(tempfile.mkdtemp(prefix=f"horizon-{engine}-{os.getpid()}-", dir=parent))


def clear_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob("horizon-*"):
        if (named := _NAME.fullmatch(folder.name)) and not psutil.pid_exists(int(named[1])):
            shutil.rmtree(folder, ignore_errors=True)

"""Reads a preference from a Chromium profile's files."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import Any


def stored_values(folder: Path, section: str, key: str) -> list[Any]:
    """From each file that has it, since Windows and macOS keep some preferences in a protected one. Blocks."""
    values = []
    for name in ("Secure Preferences", "Preferences"):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            values.append(json.loads((folder / "Default" / name).read_bytes())[section][key])
    return values

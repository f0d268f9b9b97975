"""Prepares the folder that a Chromium process runs in."""

from __future__ import annotations

import contextlib
import json
import shutil
from pathlib import Path
from typing import Any

_PREFERENCES: dict[str, dict[str, Any]] = {
    # The built-in viewer is no page that an agent can read.
    "plugins": {"always_open_pdf_externally": True},
    # This keeps session cookies, which is what most sign-ins are.
    "session": {"restore_on_startup": 1},
    "profile": {"exit_type": "Normal"},
}


def prepare(folder: Path) -> None:
    """The caller knows that no other process of this app uses the folder. Blocks."""
    for lock in folder.glob("Singleton*"):
        lock.unlink()
    default = folder / "Default"
    default.mkdir(exist_ok=True)
    # The last run's tabs would load again, unseen.
    for tabs in default.glob("Sessions*"):
        shutil.rmtree(tabs, ignore_errors=True)
    file, kept = default / "Preferences", {}
    with contextlib.suppress(OSError, ValueError):
        kept = json.loads(file.read_bytes())
    file.write_text(json.dumps(kept | {key: kept.get(key, {}) | wanted for key, wanted in _PREFERENCES.items()}))

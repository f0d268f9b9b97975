"""Prepares the folder that a Chromium process runs in."""

from __future__ import annotations

import contextlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from horizon.backends.certificates import Certificate

_PREFERENCES: dict[str, dict[str, Any]] = {
    # The built-in viewer is no page that an agent can read.
    "plugins": {"always_open_pdf_externally": True},
    # This keeps session cookies, which is what most sign-ins are.
    "session": {"restore_on_startup": 1},
    "profile": {"exit_type": "Normal"},
    # Or an agent could click through the browser's own warning.
    "ssl": {"error_override_allowed": False},
}


def prepare(folder: Path, trusted: Sequence[Certificate]) -> None:
    """The caller knows that no other process of this app uses the folder. Blocks."""
    for lock in folder.glob("Singleton*"):
        lock.unlink()
    default = folder / "Default"
    default.mkdir(parents=True, exist_ok=True)
    # The last run's tabs would load again, unseen.
    for tabs in default.glob("Sessions*"):
        shutil.rmtree(tabs, ignore_errors=True)
    file, kept = default / "Preferences", {}
    with contextlib.suppress(OSError, ValueError):
        kept = json.loads(file.read_bytes())
    wanted = _PREFERENCES | {"certificates": {"ca_certificates": [one.der for one in trusted]}}
    file.write_text(json.dumps(kept | {key: kept.get(key, {}) | values for key, values in wanted.items()}))

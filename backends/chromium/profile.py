"""Prepares the folder that a Chromium process runs in."""

from __future__ import annotations

import contextlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from horizon.backends.certificates import Certificate
from horizon.backends.chromium import session_cookies

_PREFERENCES: dict[str, dict[str, Any]] = {
    # The built-in viewer is no page that an agent can read.
    "plugins": {"always_open_pdf_externally": True},
    # The leak check sends Google a hash of each name and password that signs in.
    "profile": {"exit_type": "Normal", "password_manager_leak_detection": False},
    # These ask Google about pages and downloads, about addresses that fail, and for dictionaries.
    "safebrowsing": {"enabled": False, "enhanced": False},
    "alternate_error_pages": {"enabled": False},
    "browser": {"enable_spellchecking": False},
    "spellcheck": {"dictionaries": [], "dictionary": "", "use_spelling_service": False},
    # Or an agent could click through the browser's own warning.
    "ssl": {"error_override_allowed": False},
}
# For each site with a saved password, Chromium would ask Google which other sites belong with it.
_NO_SAVED_PASSWORDS = {"credentials_enable_service": False}


def prepare(folder: Path, trusted: Sequence[Certificate]) -> None:
    """The caller knows that no other process of this app uses the folder. Blocks."""
    for lock in folder.glob("Singleton*"):
        lock.unlink()
    default = folder / "Default"
    default.mkdir(parents=True, exist_ok=True)
    # On its first run Chromium would ignore --restore-last-session.
    (folder / "First Run").touch()
    # The last run's tabs would load again, unseen.
    for tabs in default.glob("Sessions*"):
        shutil.rmtree(tabs, ignore_errors=True)
    file, kept = default / "Preferences", {}
    with contextlib.suppress(OSError, ValueError):
        kept = json.loads(file.read_bytes())
    certificates = {"certificates": {"ca_certificates": [one.der for one in trusted]}}
    wanted = _PREFERENCES | session_cookies.WRITABLE_PREFERENCES | certificates
    merged = {key: kept.get(key, {}) | values for key, values in wanted.items()}
    file.write_text(json.dumps(kept | merged | _NO_SAVED_PASSWORDS))

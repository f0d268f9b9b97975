"""A workspace's profiles on disk. Everything here blocks."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from horizon._wire.home import replace_privately
from horizon._wire.results import Refusal
from horizon.backends.browser_folders import remove_profile

PROFILE_FORMAT = 1
PROFILE_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"


class Profile(NamedTuple):
    name: str
    backend: str


def listed(folder: Path) -> list[Profile]:
    return sorted(Profile(marker.parent.name, marker.parent.parent.name) for marker in folder.glob("*/*/profile.json"))


def remove(folder: Path) -> None:
    remove_profile(folder / "browser")
    shutil.rmtree(folder, ignore_errors=True)


def prepare(folder: Path) -> Path:
    """Create the profile if need be, and check its format. Returns the folder for the browser."""
    for level in (*reversed(folder.parents[:3]), folder, folder / "browser"):
        level.mkdir(mode=0o700, exist_ok=True)
    marker = folder / "profile.json"
    if not marker.exists():
        replace_privately(marker, json.dumps({"version": PROFILE_FORMAT}))
    try:
        usable = json.loads(marker.read_bytes())["version"] <= PROFILE_FORMAT
    except (ValueError, KeyError, TypeError):
        usable = False
    if not usable:
        raise Refusal(
            "version_mismatch", f"{marker} is damaged or from a newer Horizon. Upgrade, or use another profile."
        )
    return folder / "browser"

"""A workspace's profiles on disk. Everything here blocks."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from horizon._json import parse_json
from horizon._wire.home import replace_privately
from horizon._wire.results import Refusal
from horizon.backends.browser_folders import remove_profile
from horizon.backends.contract import KEY_SAMPLE

PLAIN_FORMAT = 1
KEYRING_FORMAT = 2
"""A Horizon that knows only the first would open such a profile with the wrong key, and so empty it."""
PROFILE_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"


class Profile(NamedTuple):
    name: str
    backend: str


def listed(folder: Path) -> list[Profile]:
    return sorted(Profile(marker.parent.name, marker.parent.parent.name) for marker in folder.glob("*/*/profile.json"))


def remove(folder: Path) -> None:
    remove_profile(folder / "browser")
    shutil.rmtree(folder, ignore_errors=True)


def uses_keyring(folder: Path) -> bool:
    return (folder / "browser" / KEY_SAMPLE).exists()


def begin(folder: Path) -> Path | None:
    """Make the profile's folders if need be. Returns the one for the browser if the profile is new."""
    for level in (*reversed(folder.parents[:3]), folder, folder / "browser"):
        level.mkdir(mode=0o700, exist_ok=True)
    is_used = (folder / "profile.json").exists() or any((folder / "browser").iterdir())
    return None if is_used else folder / "browser"


def prepare(folder: Path) -> Path:
    """Create the profile if need be, and check its format. Returns the folder for the browser."""
    begin(folder)
    marker, version = folder / "profile.json", KEYRING_FORMAT if uses_keyring(folder) else PLAIN_FORMAT
    if not marker.exists():
        replace_privately(marker, json.dumps({"version": version}))
    try:
        usable = parse_json(marker.read_bytes())["version"] == version
    except (ValueError, KeyError, TypeError):
        usable = False
    if not usable:
        raise Refusal(
            "version_mismatch", f"{marker} is damaged or from a newer Horizon. Upgrade, or use another profile."
        )
    return folder / "browser"

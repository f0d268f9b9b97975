"""Creates files and folders that only the user can read, under safe names, and never replaces an existing one."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shutil
from pathlib import Path

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_BEFORE_SUFFIX = re.compile(r"(?=(\.tar)?(\.[^.]+)?\Z)", re.IGNORECASE)
_LONGEST_STEM_BYTES = 120
_LONGEST_SUFFIX = 16


def safe_name(name: str) -> str:
    """Makes any text a harmless file name on every system: no path, no control characters, no Windows device."""
    path = Path(_UNSAFE.sub("_", name).strip(". ") or "file")
    stem = path.stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return ("_" if _WINDOWS_DEVICES.match(stem) else "") + stem + path.suffix[:_LONGEST_SUFFIX]


def private_folder(folder: Path) -> None:
    """Makes the folder and its missing parents private. `mkdir(parents=True)` would leave the parents open."""
    for level in (*reversed(folder.parents), folder):
        if not level.is_dir():
            level.mkdir(mode=0o700, exist_ok=True)


def reserve(folder: Path, name: str, *, is_folder: bool = False) -> Path:
    """Make an empty private file or folder, numbering the name if it is taken."""
    private_folder(folder)
    wanted = path = folder / safe_name(name)
    for number in itertools.count(2):
        with contextlib.suppress(FileExistsError):
            if is_folder:
                path.mkdir(0o700)
            else:
                path.touch(0o600, exist_ok=False)
            break
        path = wanted.with_name(_BEFORE_SUFFIX.sub(f"-{number}", wanted.name, count=1))
    return path


def numbered(folder: Path, pattern: str) -> list[Path]:
    """In the order of the numbers in their names."""
    return sorted(folder.glob(pattern), key=lambda path: (len(path.name), path.name))


def save_bytes(content: bytes, folder: Path, name: str) -> Path:
    path = reserve(folder, name)
    path.write_bytes(content)
    return path


def save_copy(source: Path, folder: Path, name: str) -> Path:
    return shutil.copyfile(source, reserve(folder, name))


def nearest_existing(folder: Path) -> tuple[Path, bool]:
    """The folder or its nearest ancestor that exists, and whether that is a folder that the user can write to."""
    nearest = next(one for one in (folder, *folder.parents) if os.path.lexists(one))
    return nearest, nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)

"""New files that only the user can read, and that never replace another."""

from __future__ import annotations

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
    """A file name that is only a name, on every system, whoever suggested it."""
    path = Path(_UNSAFE.sub("_", name).strip(". ") or "file")
    stem = path.stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return ("_" if _WINDOWS_DEVICES.match(stem) else "") + stem + path.suffix[:_LONGEST_SUFFIX]


def private_folder(folder: Path) -> None:
    """`mkdir` would leave the folders above it open to others."""
    for level in (*reversed(folder.parents), folder):
        if not level.is_dir():
            level.mkdir(mode=0o700, exist_ok=True)


def reserve(folder: Path, name: str) -> Path:
    """Make an empty private file, numbering the name if it is taken."""
    private_folder(folder)
    wanted = path = folder / safe_name(name)
    for number in itertools.count(2):
        try:
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            break
        except FileExistsError:
            path = wanted.with_name(_BEFORE_SUFFIX.sub(f"-{number}", wanted.name, count=1))
    return path


def reserve_folder(folder: Path, name: str) -> Path:
    private_folder(folder)
    path = folder / name
    for number in itertools.count(2):
        try:
            path.mkdir(mode=0o700)
            break
        except FileExistsError:
            path = folder / f"{name}-{number}"
    return path


def save_bytes(content: bytes, folder: Path, name: str) -> Path:
    path = reserve(folder, name)
    path.write_bytes(content)
    return path


def save_copy(source: Path, folder: Path, name: str) -> Path:
    return shutil.copyfile(source, reserve(folder, name))

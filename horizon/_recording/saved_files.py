"""The panels' saved files, as `horizon files` and History measure and prune them. Everything here blocks."""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from horizon._wire.home import Home
from horizon._wire.results import refusing_os_errors

DEFAULT_DAYS = 30


class SavedFile(NamedTuple):
    """A file, or a report's folder."""

    panel_id: str
    kind: str
    bytes: int
    modified: float
    path: Path


def entries_of(folder: str | os.PathLike[str]) -> list[os.DirEntry[str]]:
    """In the order of the numbers in their names. A folder that is gone, or cannot be read, has none."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: (len(entry.name), entry.name))
    return []


def _folders_in(folder: Path) -> list[Path]:
    # Nothing behind a link is Horizon's to remove.
    return [folder / entry.name for entry in entries_of(folder) if entry.is_dir(follow_symlinks=False)]


def panel_folders(home: Home) -> list[Path]:
    """Oldest first."""
    return _folders_in(home.state / "files")


def _size_of(entry: os.DirEntry[str]) -> int:
    if entry.is_dir(follow_symlinks=False):
        return sum(map(_size_of, entries_of(entry)))
    try:
        return entry.stat(follow_symlinks=False).st_size
    except FileNotFoundError:
        return 0


def saved_in(panel_folder: Path) -> list[SavedFile]:
    found = []
    for kind in _folders_in(panel_folder):
        for entry in entries_of(kind):
            with contextlib.suppress(FileNotFoundError):
                modified = entry.stat(follow_symlinks=False).st_mtime
                found.append(SavedFile(panel_folder.name, kind.name, _size_of(entry), modified, kind / entry.name))
    return found


def is_older(modified: float, days: float) -> bool:
    """With 0 days everything is."""
    return not days or modified < time.time() - days * 86_400


def remove(path: Path) -> None:
    """Raises Refusal."""
    with refusing_os_errors(f"{path} could not be removed"):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def size_in_words(size: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size} B"

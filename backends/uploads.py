"""Checks an upload against its input, and lists and copies the files of an uploaded folder. Everything here blocks."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

from horizon.backends.contract import BackendError

MOST_ENTRIES = 2_000
MOST_BYTES = 250_000_000


class UnfitUpload(BackendError):
    """Nothing was given to the page. The message says why, in Horizon's words."""


def require_fit(files: list[str], takes_folder: bool) -> None:
    """Raises UnfitUpload unless the paths suit the input, which takes either one folder or files."""
    if takes_folder and not (len(files) == 1 and Path(files[0]).is_dir()):
        raise UnfitUpload("This input takes a folder. Give the path of one folder.")
    if not takes_folder and any(Path(file).is_dir() for file in files):
        raise UnfitUpload("This input takes files, not a folder.")


def files_in(folder: Path, check_link: Callable[[Path], object] = bool) -> list[Path]:
    """Hidden entries, such as .env and .git, are left out. A link is followed once `check_link` has let it pass."""
    files: list[Path] = []
    waiting, entries, size = [folder], 0, 0
    try:
        while waiting:
            for entry in (one for one in waiting.pop().iterdir() if not one.name.startswith(".")):
                if entry.is_symlink():
                    check_link(entry)
                    if entry.parent.resolve().is_relative_to(entry.resolve(strict=True)):
                        raise UnfitUpload(f"The link {entry} leads to a folder that holds it.")
                if entry.is_dir():
                    waiting.append(entry)
                elif entry.is_file():
                    files.append(entry)
                    size += entry.stat().st_size
                entries += 1
                if entries > MOST_ENTRIES or size > MOST_BYTES:
                    most = f"{MOST_ENTRIES:,} files and folders, and {MOST_BYTES // 1_000_000} MB"
                    raise UnfitUpload(f"{folder} is too large. A folder may hold {most}.")
    except (OSError, RuntimeError) as error:
        raise UnfitUpload(f"{folder} cannot be read whole: {error}") from None
    if not files:
        raise UnfitUpload(f"{folder} holds no file that is not hidden.")
    return files


def copy_folder(folder: Path, into: Path) -> Path:
    """A browser would read hidden files too, and each treats links in its own way. So it is given a copy."""
    for file in files_in(folder):
        copy = into / file.relative_to(folder.parent)
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
        except OSError as error:
            raise UnfitUpload(f"{file} cannot be copied for the browser: {error.strerror}") from None
    return into / folder.name

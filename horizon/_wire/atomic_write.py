"""Replaces a file atomically: even after a kill, it is either the old one or the new one. Everything here blocks."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
from collections.abc import Iterable
from pathlib import Path

_PRIVATE = 0o600
_OPEN_FILES = Path("/proc/self/fd")


def _unnamed_file(folder: Path) -> int | None:
    """A file with no name (O_TMPFILE), which vanishes with its process. Only Linux has those."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with contextlib.suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, _PRIVATE)
    return None


def _give_name(descriptor: int, path: Path) -> None:
    # Only with a folder's descriptor does Python make the system call that follows the link.
    folder = os.open(_OPEN_FILES, os.O_RDONLY)
    try:
        os.link(str(descriptor), path, src_dir_fd=folder)
    finally:
        os.close(folder)


def _replace_from(folder: Path, path: Path, content: bytes | Iterable[bytes], mode: int, durable: bool) -> None:
    draft, unnamed = folder / f".horizon-{secrets.token_hex(8)}", _unnamed_file(folder)
    flags = os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0)
    try:
        with os.fdopen(os.open(draft, flags, _PRIVATE) if unnamed is None else unnamed, "wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
            if mode != _PRIVATE:  # Some file systems refuse any change of mode.
                (draft if unnamed is None else _OPEN_FILES / str(unnamed)).chmod(mode)
            if unnamed is not None:
                with contextlib.suppress(FileExistsError):
                    return _give_name(unnamed, path)
                _give_name(unnamed, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return None


def replace_file(
    path: Path,
    content: bytes | Iterable[bytes],
    mode: int = _PRIVATE,
    drafts: Path | None = None,
    *,
    durable: bool = False,
) -> None:
    """With a folder for `drafts` on the same file system, no other file ever appears beside `path`.

    With `durable`, a power cut cannot leave it empty.
    """
    if drafts:
        try:
            return _replace_from(drafts, path, content, mode, durable)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
    return _replace_from(path.parent, path, content, mode, durable)

"""Loads and saves the project's data files, but no hidden one. Everything here blocks, and raises Refusal."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path

from horizon._guard.file_roots import FileRoots
from horizon._json import parse_json
from horizon._wire.atomic_write import replace_file
from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid, refusing_os_errors
from horizon.capture.csv_rows import read_rows, written_rows

_LARGEST_FILE = 20 << 20
_NEW_FILE = 0o644
# What spreadsheets and editors save as, in the order of trust.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def text_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    with refusing_os_errors(f"{path} cannot be read"), path.open("rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise Refusal("limit_reached", f"A text file may have up to {_LARGEST_FILE >> 20} MB. Split {path.name}.")
    if (decoded := from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()) is None:
        raise invalid(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    return str(decoded)


def _content(path: Path, data: object) -> bytes:
    if path.suffix.lower() == ".json":
        return (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode()
    if path.suffix.lower() == ".csv":
        if not (isinstance(data, list) and all(isinstance(row, dict | list) for row in data)):
            raise invalid("A .csv file takes a list of dicts, or of lists.")
        return written_rows(data)
    if not isinstance(data, str):
        raise invalid("Only a .csv or a .json file takes other data than text.")
    return data.encode()


def _taken(path: Path) -> Refusal:
    return invalid(f"{path} exists. Give another name, or overwrite=True.")


class ProjectFiles:
    def __init__(self, roots: FileRoots, home: Home) -> None:
        self._roots, self._home = roots, home

    def _visible(self, path: Path) -> Path:
        """`path` has its links resolved."""
        root = self._roots.root_of(path)
        if any(part.startswith(".") for part in path.relative_to(root).parts):
            raise Refusal("file_not_allowed", "No hidden file may be used, and none in a hidden folder.")
        # A project may hold Horizon's home, and with it the policy and the tokens.
        state = self._home.state.resolve()
        if path == self._home.config.resolve() or (path.is_relative_to(state) and state not in root.parents):
            raise Refusal("file_not_allowed", "None of Horizon's own files may be used.")
        return path

    def existing(self, name: str) -> Path:
        self._visible(self._roots.path(name))
        return self._roots.file(name)

    def load(self, name: str) -> object:
        path = self.existing(name)
        text, suffix = text_of(path), path.suffix.lower()
        try:
            if suffix == ".json":
                return parse_json(text)
            return read_rows(text) if suffix == ".csv" else text.replace("\r\n", "\n")
        except ValueError as error:
            # The error may quote the file, which may hold a page's words.
            raise Refusal(
                "invalid_input", f"{path.name} cannot be read as {suffix[1:].upper()}.", {"fault": str(error)}
            ) from None

    def writable(self, name: str, overwrite: bool) -> Path:
        """Refuses before any work is done for the file."""
        path = self._visible(self._roots.path(name))
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long.
            raise invalid(f"{path} is a folder. Give a file's name.")
        if os.path.lexists(path) and not overwrite:
            raise _taken(path)
        return path

    def write(self, path: Path, content: bytes | Iterable[bytes], overwrite: bool) -> None:
        """`path` is from `writable`."""
        with refusing_os_errors(f"{path} cannot be written"):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                # Making the file first claims its name, so two calls cannot both think it new.
                path.touch(_NEW_FILE, exist_ok=False)
                is_new = True
            except FileExistsError:
                if not overwrite:
                    raise _taken(path) from None
                is_new = False
            try:
                replace_file(path, content, path.stat().st_mode & 0o777)
            except OSError:
                if is_new:
                    path.unlink()
                raise

    def save(self, name: str, data: object, overwrite: bool) -> str:
        path = self.writable(name, overwrite)
        if len(content := _content(path, data)) > _LARGEST_FILE:
            raise Refusal(
                "limit_reached", f"A script writes files of up to {_LARGEST_FILE >> 20} MB. Save it in parts."
            )
        self.write(path, content, overwrite)
        return str(path)

"""Reads an organisation's mandatory policies from where each system keeps them for Chromium and its kin. It blocks."""

from __future__ import annotations

import contextlib
import getpass
import json
import plistlib
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

ROOT = Path("/")


class _Brand(NamedTuple):
    program: str
    """A pattern for the end of its program's path, in lower case."""
    folders: tuple[str, ...]
    keys: tuple[str, ...]
    """Under SOFTWARE\\Policies in the registry."""
    bundles: tuple[str, ...]


_BRANDS = (
    _Brand(
        r"google chrome for testing|chrome-(linux64|linux-arm64|win\d+)/chrome",
        ("etc/opt/chrome_for_testing/policies",),
        # It takes its data folder from the second of each.
        (r"Google\Chrome for Testing", "Chromium"),
        ("com.google.ChromeForTesting", "com.google.chrome.for.testing"),
    ),
    _Brand(
        r"google[- ]chrome[^/]*|google/chrome[^/]*/(application/)?chrome",
        ("etc/opt/chrome/policies",),
        (r"Google\Chrome",),
        ("com.google.Chrome",),
    ),
    _Brand(r"microsoft[- ]edge[^/]*|msedge", ("etc/opt/edge/policies",), (r"Microsoft\Edge",), ("com.microsoft.Edge",)),
    _Brand(
        r"chromium(-browser)?|(chromium/application|chrome-linux|chrome-win)/chrome",
        ("etc/chromium/policies", "etc/chromium-browser/policies", "var/snap/chromium/current/policies"),
        ("Chromium",),
        ("org.chromium.Chromium",),
    ),
    _Brand(r"brave[^/]*", ("etc/brave/policies",), (r"BraveSoftware\Brave",), ("com.brave.Browser",)),
)
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])", re.DOTALL)
UNREADABLE = "unreadable"
"""Stands for a value that is there, but in a form that is not read here."""


class Stored(NamedTuple):
    value: Any
    place: str


_Stores = Iterator[tuple[str, dict[str, Any]]]
"""Each place with what it holds. A later one outranks an earlier one."""


def _brands(program: Path) -> Sequence[_Brand]:
    """A program of an unknown name, such as a script of the user's, may start any of them."""
    for path in (program.resolve(), program):
        for brand in _BRANDS:
            if re.search(rf"/({brand.program})(\.exe)?$", path.as_posix().lower()):
                return [brand]
    return _BRANDS


def _from_folders(brand: _Brand, names: Sequence[str]) -> _Stores:
    for file in (file for folder in brand.folders for file in sorted((ROOT / folder).glob("managed/*"))):
        try:
            text = file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            continue  # The browser cannot read it either.
        try:
            held = json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)), strict=False)
        except (ValueError, RecursionError):
            # Chromium's reader forgives more, so the file may well count.
            held = {name: UNREADABLE for name in names if f'"{name}"' in text}
        if isinstance(held, dict):
            yield str(file), held


def _from_managed_preferences(brand: _Brand) -> _Stores:
    managed = ROOT / "Library/Managed Preferences"
    folders = managed, managed / getpass.getuser()
    for file in (folder / f"{bundle}.plist" for folder in folders for bundle in brand.bundles):
        with contextlib.suppress(OSError, ValueError, ExpatError):
            if isinstance(held := plistlib.loads(file.read_bytes()), dict):
                yield str(file), held


def _from_registry(brand: _Brand, names: Sequence[str]) -> _Stores:
    for hive in ("HKEY_CURRENT_USER", "HKEY_LOCAL_MACHINE"):
        for path in (rf"SOFTWARE\Policies\{key}" for key in brand.keys):
            yield rf"{hive}\{path}", _registry_values(hive, path, names)


def _registry_values(hive: str, path: str, names: Sequence[str]) -> dict[str, Any]:
    held: dict[str, Any] = {}
    if sys.platform == "win32":
        import winreg

        for name in names:
            # A list or a table may be spelt out as a key of its own.
            with contextlib.suppress(OSError), winreg.OpenKey(getattr(winreg, hive), rf"{path}\{name}") as key:
                if any(winreg.QueryInfoKey(key)[:2]):
                    held[name] = UNREADABLE
            with contextlib.suppress(OSError), winreg.OpenKey(getattr(winreg, hive), path) as key:
                held[name] = winreg.QueryValueEx(key, name)[0]
    return held


def _stores(brand: _Brand, names: Sequence[str]) -> _Stores:
    if sys.platform == "win32":
        return _from_registry(brand, names)
    return _from_managed_preferences(brand) if sys.platform == "darwin" else _from_folders(brand, names)


def stored_policies(program: Path, names: Sequence[str]) -> Iterator[tuple[str, Stored]]:
    """Those of the named policies that are set for this browser."""
    for brand in _brands(program):
        stores = _stores(brand, names)
        yield from {name: Stored(held[name], place) for place, held in stores for name in names if name in held}.items()

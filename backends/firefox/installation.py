"""Finds the Firefox that the user has."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from horizon.backends.browser_folders import FLATPAK_FIREFOX
from horizon.backends.contract import Installation
from horizon.backends.programs import version_text, windows_folder

OLDEST_VERSION = 153

_COMMANDS = ("firefox", "firefox-esr")
_MAC_APPS = ("Firefox", "Firefox Developer Edition", "Firefox Nightly")
_WINDOWS_FOLDERS = ("Mozilla Firefox", "Firefox Developer Edition", "Firefox Nightly")
_SNAP = "/snap/bin/firefox"
_NOT_FOUND = (
    "No Firefox was found. Install it (on Debian: sudo apt-get install firefox-esr), "
    "or set firefox_path under [browser] in config.toml."
)


def _candidates() -> Iterator[Path]:
    yield from (Path(found) for command in _COMMANDS if (found := shutil.which(command)))
    if sys.platform == "darwin":
        for folder in (Path("/Applications"), Path.home() / "Applications"):
            yield from (folder / f"{app}.app/Contents/MacOS/firefox" for app in _MAC_APPS)
    elif sys.platform == "win32":
        for base in map(windows_folder, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")):
            yield from (base / folder / "firefox.exe" for folder in _WINDOWS_FOLDERS)
    else:
        yield from (Path("/opt/firefox/firefox"), Path(_SNAP))
        for folder in (Path.home() / ".local/share", Path("/var/lib")):
            yield folder / "flatpak/exports/bin" / FLATPAK_FIREFOX


def _examine(program: Path) -> Installation:
    version = re.search(r"Firefox (\d+)\.[\w.]+", version_text(program))
    if version is None:
        return Installation(None, problem=f"{program} does not run as Firefox. Reinstall it, or set firefox_path.")
    name = version[0].removeprefix("Firefox ")
    if int(version[1]) < OLDEST_VERSION:
        problem = f"{program} is Firefox {name}, which is too old. Update it to {OLDEST_VERSION} or later."
        return Installation(None, name, problem)
    return Installation(program, name)


def find(configured: Path | None) -> Installation:
    """The first Firefox that will do, or else what is wrong with the first one."""
    if configured is not None:
        inside = configured / "Contents/MacOS/firefox" if configured.suffix == ".app" else configured
        if program := shutil.which(str(inside)):
            return _examine(Path(program))
        return Installation(
            None, problem=f"firefox_path in config.toml is no program: {configured}. Mend or remove it."
        )
    unusable = []
    for path in filter(Path.is_file, _candidates()):
        found = _examine(path)
        if found.path:
            return found
        unusable.append(found)
    return unusable[0] if unusable else Installation(None, problem=_NOT_FOUND)

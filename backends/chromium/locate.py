"""Finds the Chromium, Chrome or Edge that the user has."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from horizon.backends.contract import Installation

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "msedge")
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_PROGRAMS = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")
_NOT_FOUND = (
    "No Chromium, Chrome or Edge was found. Install one (on Debian: sudo apt-get install chromium), "
    "set chromium_path under [browser] in config.toml, or run: python -m playwright install chromium"
)


def _candidates() -> Iterator[Path]:
    yield from (Path(found) for command in _COMMANDS if (found := shutil.which(command)))
    if sys.platform == "darwin":
        for folder in (Path("/Applications"), Path.home() / "Applications"):
            yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
        cache = Path.home() / "Library/Caches"
    elif sys.platform == "win32":
        for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
            if base := os.environ.get(variable):
                yield from (Path(base, program) for program in _WINDOWS_PROGRAMS)
        cache = Path.home() / "AppData/Local"
    else:
        yield from (Path("/opt/google/chrome/chrome"), Path("/opt/microsoft/msedge/msedge"), Path("/snap/bin/chromium"))
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright")
    for program in _PLAYWRIGHT_PROGRAMS:
        yield from sorted(downloads.glob(f"chromium-*/{program}"), reverse=True)


def locate(configured: Path | None) -> Installation:
    """The program alone; asking its version takes a process."""
    if configured is None:
        found = next((path for path in _candidates() if path.is_file()), None)
        return Installation(found, problem="" if found else _NOT_FOUND)
    if program := shutil.which(configured):
        return Installation(Path(program))
    return Installation(None, problem=f"chromium_path in config.toml is no program: {configured}. Mend or remove it.")


def find(configured: Path | None) -> Installation:
    found = locate(configured)
    # On Windows `--version` opens a window and prints nothing.
    if found.path is None or sys.platform == "win32":
        return found
    try:
        said = subprocess.run([found.path, "--version"], capture_output=True, text=True, timeout=20).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = ""
    if version := re.search(r"\d+(\.\d+){3}", said):
        return Installation(found.path, version[0])
    return Installation(None, problem=f"{found.path} does not run as a browser. Reinstall it, or set chromium_path.")

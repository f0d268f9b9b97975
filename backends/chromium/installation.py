"""Finds the Chromium, Chrome or Edge that the user has."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from horizon.backends.contract import Installation
from horizon.backends.programs import version_text, windows_folder

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "msedge")
_MAC_APPS = ("Google Chrome for Testing", "Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_PROGRAMS = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")
_SHARES_THE_BUNDLE = (
    "While Horizon runs this browser, the Dock and links in other apps may open no window of it. "
    "For a copy of its own, run: python -m playwright install chromium"
)
_NOT_FOUND = (
    "No Chromium, Chrome or Edge was found. Install one (on Debian: sudo apt-get install chromium), "
    "set chromium_path under [browser] in config.toml, or run: python -m playwright install chromium"
)


def _downloaded(cache: Path) -> list[Path]:
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright")
    return [path for one in _PLAYWRIGHT_PROGRAMS for path in sorted(folder.glob(f"chromium-*/{one}"), reverse=True)]


def candidates(platform: str) -> Iterator[Path]:
    on_path = (Path(found) for command in _COMMANDS if (found := shutil.which(command)))
    if platform == "darwin":
        # While a headless copy of the user's own browser runs, the Dock and links in other apps open nothing.
        yield from _downloaded(Path.home() / "Library/Caches")
        folders = Path("/Applications"), Path.home() / "Applications"
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for folder in folders)
        yield from on_path
    elif platform == "win32":
        yield from on_path
        for base in map(windows_folder, ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")):
            yield from (base / program for program in _WINDOWS_PROGRAMS)
        yield from _downloaded(windows_folder("LOCALAPPDATA"))
    else:
        yield from on_path
        yield from (Path("/opt/google/chrome/chrome"), Path("/opt/microsoft/msedge/msedge"), Path("/snap/bin/chromium"))
        yield from _downloaded(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"))


def drawback_of(program: Path) -> str:
    is_users_own = program.name in ("Google Chrome", "Microsoft Edge") and program.parent.name == "MacOS"
    return _SHARES_THE_BUNDLE if is_users_own else ""


def locate(configured: Path | None) -> Installation:
    """The program alone; asking its version takes a process."""
    if configured is None:
        found = next((path for path in candidates(sys.platform) if path.is_file()), None)
        return Installation(found, problem="" if found else _NOT_FOUND)
    if program := shutil.which(str(configured)):
        return Installation(Path(program))
    return Installation(None, problem=f"chromium_path in config.toml is no program: {configured}. Mend or remove it.")


def find(configured: Path | None) -> Installation:
    found = locate(configured)
    # On Windows `--version` opens a window and prints nothing.
    if found.path is None or sys.platform == "win32":
        return found
    if version := re.search(r"\d+(\.\d+){3}", version_text(found.path)):
        return Installation(found.path, version[0], drawback_of(found.path))
    return Installation(None, problem=f"{found.path} does not run as a browser. Reinstall it, or set chromium_path.")

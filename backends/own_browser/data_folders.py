"""Where the person's own browsers keep their data. Everything here blocks."""

from __future__ import annotations

import configparser
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from horizon.backends.contract import BackendError

BROWSERS = {"chrome": "Chrome", "chromium": "Chromium", "edge": "Edge", "brave": "Brave", "firefox": "Firefox"}
_LINUX_CONFIG = {
    "chrome": "google-chrome",
    "chromium": "chromium",
    "edge": "microsoft-edge",
    "brave": "BraveSoftware/Brave-Browser",
    "firefox": "mozilla/firefox",
}
_LINUX_HOME = {
    "chrome": [".var/app/com.google.Chrome/config/google-chrome"],
    "chromium": ["snap/chromium/common/chromium", ".var/app/org.chromium.Chromium/config/chromium"],
    "edge": [".var/app/com.microsoft.Edge/config/microsoft-edge"],
    "brave": [
        "snap/brave/current/.config/BraveSoftware/Brave-Browser",
        ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser",
    ],
    "firefox": [
        ".mozilla/firefox",
        "snap/firefox/common/.mozilla/firefox",
        ".var/app/org.mozilla.firefox/.mozilla/firefox",
        ".var/app/org.mozilla.firefox/config/mozilla/firefox",
    ],
}
_MAC = {
    "chrome": "Google/Chrome",
    "chromium": "Chromium",
    "edge": "Microsoft Edge",
    "brave": "BraveSoftware/Brave-Browser",
    "firefox": "Firefox",
}
_WINDOWS = {
    "chrome": "Google/Chrome",
    "chromium": "Chromium",
    "edge": "Microsoft/Edge",
    "brave": "BraveSoftware/Brave-Browser",
}
_CHROMIUM_FILES = ("DevToolsActivePort", "Local State")
_FIREFOX_FILES = ("cookies.sqlite", "cookies.sqlite-wal", "prefs.js")


class OwnBrowser(NamedTuple):
    title: str
    folder: Path
    """Chromium's data folder, or one profile of Firefox."""
    asks: bool
    """It is read through a connection that the person must allow, and not from its files."""

    @property
    def meanwhile(self) -> str:
        """What to tell the person while it is read."""
        return (
            f"If {self.title} asks, press Allow."
            if self.asks
            else "If Firefox is running, this takes up to 20 seconds."
        )


def usual_folders(name: str, platform: str, environment: Mapping[str, str], home: Path) -> list[Path]:
    if platform == "darwin":
        return [home / "Library/Application Support" / _MAC[name]]
    if platform == "win32":
        local = Path(environment.get("LOCALAPPDATA") or home / "AppData/Local")
        if name != "firefox":
            return [local / _WINDOWS[name] / "User Data"]
        from_store = local.glob("Packages/Mozilla.Firefox_*/LocalCache/Roaming/Mozilla/Firefox")
        return [Path(environment.get("APPDATA") or home / "AppData/Roaming", "Mozilla/Firefox"), *from_store]
    config = Path(environment.get("XDG_CONFIG_HOME") or home / ".config")
    return [config / _LINUX_CONFIG[name], *(home / one for one in _LINUX_HOME[name])]


def _last_used(folder: Path) -> float:
    """0 for a folder that is no browser's."""
    files = (folder / name for name in (*_CHROMIUM_FILES, *_FIREFOX_FILES))
    return max((file.stat().st_mtime for file in files if file.is_file()), default=0)


def _firefox_profiles(root: Path) -> list[Path]:
    listing = configparser.ConfigParser(interpolation=None, strict=False)
    listing.read(root / "profiles.ini", "utf-8-sig")
    paths = (part.get("Default" if name.startswith("Install") else "Path") for name, part in listing.items())
    return [root / path for path in paths if path]


def _latest(roots: Iterable[Path], title: str | None) -> OwnBrowser | None:
    """Of several installations or Firefox profiles, the one that the person used last."""
    folder = max((one for root in roots for one in (root, *_firefox_profiles(root))), key=_last_used)
    if not _last_used(folder):
        return None
    asks = any((folder / name).is_file() for name in _CHROMIUM_FILES)
    return OwnBrowser(title or ("your browser" if asks else "Firefox"), folder, asks)


def _find(given: str) -> OwnBrowser:
    if (name := given.lower()) in BROWSERS:
        folders = usual_folders(name, sys.platform, os.environ, Path.home())
        if found := _latest(folders, BROWSERS[name]):
            return found
        raise BackendError(f"{BROWSERS[name]} has no data in {folders[0]}. Name another browser, or its data folder.")
    folder = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    if found := _latest([folder], None):
        return found
    if (folder / "Preferences").is_file() and (folder.parent / "Local State").is_file():
        cure = f"Name {folder.parent}, and use a window of that profile last."
        raise BackendError(f"{folder} is one profile, and its browser offers only the one in use. {cure}")
    raise BackendError(f"{given} is none of {', '.join(BROWSERS)}, and no folder of a browser's data.")


def find(given: str) -> OwnBrowser:
    """By a name in BROWSERS, or by its folder. Raises BackendError."""
    try:
        return _find(given)
    except (OSError, ValueError, configparser.Error) as error:
        raise BackendError(f"The data of {given} cannot be read ({error}).") from None


def installed() -> dict[str, str]:
    """Those of BROWSERS that have data here, the last used first."""
    used = {}
    for name in BROWSERS:
        try:
            used[name] = _last_used(find(name).folder)
        except (BackendError, OSError):
            continue
    return {name: BROWSERS[name] for name in sorted(used, key=used.__getitem__, reverse=True)}

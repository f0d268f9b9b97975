"""Which folder is a caller's project. It bounds its files, and picks the workspace: the policy and the profiles."""

from __future__ import annotations

import logging
import os
import sqlite3
from pathlib import Path

from horizon._wire.home import Home
from horizon._wire.protocol import AppEndpoint, folder_name, workspace_key
from horizon._wire.toml_text import parse_toml

log = logging.getLogger(__name__)


def exact_project(given: Path) -> Path | None:
    """The home folder and the root never count."""
    folder = given.expanduser().resolve()
    return None if folder in (Path.home().resolve(), Path(folder.anchor)) else folder


def up_to_git_root(start: Path) -> list[Path]:
    """Nearest first, or `start` alone. A repository that holds the home folder would open all the person's files."""
    folders, home = [start, *start.parents], Path.home().resolve()
    for count, folder in enumerate(folders, 1):
        if home.is_relative_to(folder) or not exact_project(folder):
            break
        if os.path.exists(folder / ".git"):  # noqa: PTH110 - Path's own raises for a folder that may not be read.
            return folders[:count]
    return [start]


def _configured(home: Home) -> set[Path] | None:
    """The folders that config.toml names. None while the file is faulty, which the app reports."""
    try:
        names = [*parse_toml(home.config.read_text(encoding="utf-8-sig")).get("workspaces", {})]
        return {path.resolve() for name in names if (path := Path(os.path.expanduser(name))).is_absolute()}  # noqa: PTH111
    except FileNotFoundError:
        return set()
    except (OSError, ValueError, TypeError):
        return None


def _has_profiles(home: Home, folder: Path) -> bool:
    return any(home.profiles_of(folder_name(workspace_key(None, folder))).glob("*/*"))


def _has_had_panels(home: Home, folder: Path) -> bool:
    try:
        with home.reading_audit() as audit:
            query = "SELECT 1 FROM panels WHERE workspace = ? LIMIT 1"
            return bool(audit.execute(query, [workspace_key(None, folder)]).fetchone())
    except (sqlite3.Error, UnicodeError):  # There is none yet, or it is damaged and will be set aside.
        return False


def project_around(start: Path, home: Home, *, is_root: bool = False) -> Path | None:
    """The git root, unless a folder on the way there has a workspace. `is_root`: an MCP client named `start`."""
    if (folder := exact_project(start)) is None:
        return None
    folders = up_to_git_root(folder)
    if (git_root := folders[-1]) == folder:
        return folder
    if (configured := _configured(home)) is None:
        return folder if is_root else git_root
    running = endpoint.tokens if (endpoint := AppEndpoint.read(home)) else {}

    def stake(one: Path) -> int:
        """What is lost by leaving its workspace: a policy counts for more than profiles."""
        return 2 if one in configured else int(_has_profiles(home, one))

    known = [one for one in folders if stake(one) or workspace_key(None, one) in running or _has_had_panels(home, one)]
    nearest = next(iter(known), git_root)
    if workspace_key(None, nearest) not in running:  # Mere history gives way to what the person has set up.
        nearest = next(filter(stake, known), nearest)
    if stake(git_root) <= stake(nearest):
        return nearest
    # One folder for all would take a policy or a sign-in from somebody, so each caller keeps what it has used.
    kept = nearest if is_root else git_root
    log.warning("horizon: %s and %s each have a workspace. Using %s; --project chooses.", nearest, git_root, kept)
    return kept


def current_project(home: Home) -> Path | None:
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return None  # The current folder was removed.
    return project_around(here, home)


def project_of_files(files: list[Path]) -> Path | None:
    """The usual one, or else its git root, unless the files lie outside that too."""
    usual = current_project(Home.find())
    for folder in (usual, up_to_git_root(usual)[-1]) if usual else ():
        if all(one.resolve().is_relative_to(folder) for one in files):
            return folder
    return Path(os.path.commonpath([one.resolve().parent for one in files]))

"""`horizon files`: lists and prunes the panels' saved files."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
from datetime import datetime
from pathlib import Path

from horizon._cli.lifecycle import app_status
from horizon._cli.terminal import printable
from horizon._recording.past_sessions import PastSession, sessions
from horizon._recording.saved_files import (
    DEFAULT_DAYS,
    SavedFile,
    is_older,
    panel_folders,
    remove,
    saved_in,
    size_in_words,
)
from horizon._wire.home import Home


def _folders(home: Home, panel_id: str | None) -> list[Path]:
    return [folder for folder in panel_folders(home) if panel_id in (None, folder.name)]


def _saved(home: Home, panel_id: str | None) -> list[SavedFile]:
    in_each = map(saved_in, _folders(home, panel_id))
    return [saved for files in in_each for saved in sorted(files, key=lambda one: (one.kind, one.modified))]


def _total(files: list[SavedFile]) -> str:
    size = size_in_words(sum(saved.bytes for saved in files))
    return f"{len(files)} {'item' if len(files) == 1 else 'items'}, {size}"


def _show(files: list[SavedFile]) -> None:
    for saved in files:
        when, size = datetime.fromtimestamp(saved.modified), size_in_words(saved.bytes)
        print(f"{saved.panel_id:<6} {saved.kind:<11} {size:>9}  {when:%Y-%m-%d %H:%M}  {saved.path}")


def _heading(session: PastSession) -> str:
    began = f"{datetime.fromtimestamp(session.began):%Y-%m-%d %H:%M}"
    facts = (
        session.title,
        session.site,
        f"workspace {session.workspace}",
        ", ".join(session.agents),
        began,
        session.outcome,
        size_in_words(session.size),
    )
    return "# " + " · ".join(" ".join(fact.split()) for fact in facts if fact)


def list_files(options: argparse.Namespace) -> int:
    home = Home.find()
    files = _saved(home, options.panel)
    open_panels = (app_status(home) or {}).get("panel_ids", [])
    known = {one.panel_id: one for one in sessions(home, _folders(home, options.panel), open_panels)}
    if options.json:
        facts = {panel_id: {"session": session.facts()} for panel_id, session in known.items()}
        print(json.dumps([{**one._asdict(), "path": str(one.path), **facts.get(one.panel_id, {})} for one in files]))
    else:
        for panel_id, its_files in itertools.groupby(files, lambda saved: saved.panel_id):
            if session := known.get(panel_id):
                print(printable(_heading(session)))
            _show([*its_files])
        print(f"{_total(files)}, in {home.state / 'files'}.")
    return 0


def _remove(path: Path) -> None:
    remove(path)
    for folder in path.parents[:2]:
        with contextlib.suppress(OSError):  # It is not empty yet.
            folder.rmdir()


def prune(options: argparse.Namespace) -> int:
    days = options.older_than
    if days is None:
        days = 0 if options.all or options.panel else DEFAULT_DAYS
    if not days >= 0:
        options.parser.error("--older-than takes a number of days, 0 or more")
    home = Home.find()
    files = _saved(home, options.panel)
    open_panels = (app_status(home) or {}).get("panel_ids", [])
    closed = [saved for saved in files if saved.panel_id not in open_panels]
    old = [saved for saved in closed if is_older(saved.modified, days)]
    for saved in () if options.dry_run else old:
        _remove(saved.path)
    _show(old)
    print(f"{'Would remove' if options.dry_run else 'Removed'} {_total(old)}.")
    if kept := len(closed) - len(old):
        print(f"Kept {kept} newer than {days:g} days; --all removes those too.")
    if kept := len(files) - len(closed):
        print(f"Kept {kept} of panels that are open.")
    return 0

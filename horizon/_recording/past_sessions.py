"""Past sessions: what the audit and the saved files say of each panel. Everything here blocks."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from horizon._history.captions import is_local_site
from horizon._history.verdicts import verdict_of
from horizon._json import Json
from horizon._wire.home import Home
from horizon._wire.protocol import short_name
from horizon._wire.results import well_formed
from horizon.capture.files import numbered
from horizon.capture.journal import JOURNAL, PICTURES
from horizon.capture.record_log import epoch_of

_STEPS = """SELECT name, action, outcome, count(*) FROM events
            WHERE panel = ? AND actor = 'agent' GROUP BY 1, 2, 3 ORDER BY min(id)"""
_SPAN = "SELECT min(at), max(at) FROM events WHERE panel = ?"
_OUTCOMES = {"verified": "verified", "no_effect": "with no effect", "failed": "failed", "refused": "refused"}


@dataclass(frozen=True)
class PastSession:
    panel_id: str
    workspace_key: str
    title: str
    url: str
    backend: str
    agents: tuple[str, ...]
    began: float
    ended: float
    state: str
    """`open`, `closed`, or `interrupted` if the app was killed."""
    verdicts: Counter[str]
    folder: Path
    picture: Path | None
    videos: list[Path]
    captures: list[Path]
    downloads: list[Path]

    @property
    def site(self) -> str:
        return "Local page" if is_local_site(self.url) else urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def workspace(self) -> str:
        return short_name(self.workspace_key)

    @property
    def outcome(self) -> str:
        counts = [f"{self.verdicts[verdict]} {words}" for verdict, words in _OUTCOMES.items() if self.verdicts[verdict]]
        if self.state != "closed":
            counts.append(self.state)
        return ", ".join(counts) or "no actions"

    def facts(self) -> Json:
        named = ("title", "site", "workspace", "agents", "began", "ended", "outcome")
        return {**{name: getattr(self, name) for name in named}, "picture": self.picture and str(self.picture)}


def _last_page(journal: Path) -> Json:
    """The journal's last page that had a title, or else its last page."""
    pages: list[Json] = []
    with contextlib.suppress(OSError, ValueError):
        for line in reversed(journal.read_bytes().splitlines()):
            if b'"kind":"page"' in line:
                pages.append(json.loads(line))
                if pages[-1]["title"]:
                    return pages[-1]
    return pages[0] if pages else {}


def _session(audit: sqlite3.Connection, folder: Path, open_panels: Collection[str]) -> PastSession | None:
    panel = audit.execute("SELECT workspace, closed FROM panels WHERE id = ?", [folder.name[1:]]).fetchone()
    if panel is None:
        return None
    steps = audit.execute(_STEPS, [folder.name]).fetchall()
    verdicts: Counter[str] = Counter()
    for _, _, outcome, count in steps:
        verdicts[verdict_of(outcome)] += count
    state = "closed" if panel[1] else "interrupted"
    began, ended = [
        epoch_of(at) if at else folder.stat().st_mtime for at in audit.execute(_SPAN, [folder.name]).fetchone()
    ]
    page = _last_page(folder / "logs" / JOURNAL)
    return PastSession(
        folder.name,
        panel[0],
        well_formed(page.get("label") or page.get("title") or f"Panel {folder.name}"),
        page.get("url", ""),
        page.get("backend", ""),
        tuple(dict.fromkeys(name for name, *_ in steps)),
        began,
        ended,
        "open" if folder.name in open_panels else state,
        verdicts,
        folder,
        next(reversed(numbered(folder / "logs" / PICTURES, "*.jpg")), None),
        numbered(folder / "videos", "*.webm"),
        numbered(folder / "network", "*.ndjson"),
        numbered(folder / "downloads", "*"),
    )


def sessions(home: Home, open_panels: Collection[str], most: int | None = None) -> list[PastSession]:
    """Newest first. A session lasts as long as its panel's folder."""
    folders = [folder for folder in reversed(numbered(home.state / "files", "p*")) if not folder.is_symlink()][:most]
    address = f"{(home.state / 'audit.sqlite3').as_uri()}?mode=ro"
    found = []
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as audit:
        for folder in folders:
            with contextlib.suppress(FileNotFoundError):
                found.append(_session(audit, folder, open_panels))
    return [*filter(None, found)]

"""Past sessions: what the audit and the saved files say of each panel. Everything here blocks."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from horizon._json import Json
from horizon._recording.saved_files import entries_of, saved_in
from horizon._recording.session_verdicts import COUNTED, Event, verdicts_of
from horizon._wire.home import Home
from horizon._wire.protocol import short_name
from horizon._wire.results import well_formed
from horizon.backends.origins import is_local_site
from horizon.capture.journal import JOURNAL, PICTURES, STEPS, host_in, session_title
from horizon.capture.record_log import epoch_of, read_records

_PANEL = "SELECT workspace, closed FROM panels WHERE id = ? AND 'p' || id = ?"
_EVENTS = "SELECT id, at, actor, name, action, outcome, details FROM events WHERE panel = ? ORDER BY id"
_STOPPED_RUNS = "SELECT details FROM events WHERE panel IS NULL AND action = 'flow_rows' AND outcome = 'stopped'"


class RowOfRun(NamedTuple):
    """What a session was in a run over a CSV."""

    rows_run: str
    flow: str
    number: int
    of: int
    name: str
    outcome: str
    """As in the run's results, or `running`."""
    run_was_stopped: bool


@dataclass(frozen=True)
class PastSession:
    panel_id: str
    workspace_key: str
    title: str
    url: str
    """Where it ended."""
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
    pages: str
    """A line for each, with a tab between its title and its address. One text is small, and quick to search."""
    size: int
    modified: float
    """When its newest file was written."""
    row: RowOfRun | None

    @property
    def site(self) -> str:
        return "Local page" if is_local_site(self.url) else host_in(self.url)

    @property
    def workspace(self) -> str:
        return short_name(self.workspace_key)

    @property
    def counts(self) -> dict[str, str]:
        """Such as "2 failed", by the verdict."""
        return {verdict: f"{count} {words}" for verdict, words in COUNTED.items() if (count := self.verdicts[verdict])}

    @property
    def outcome(self) -> str:
        return ", ".join([*self.counts.values(), *[self.state] * (self.state != "closed")]) or "no actions"

    def facts(self) -> Json:
        named = ("title", "site", "workspace", "agents", "began", "ended", "outcome")
        return {**{name: getattr(self, name) for name in named}, "picture": self.picture and str(self.picture)}


def journal_of(folder: Path) -> tuple[list[Json], Json]:
    """Its notes of pages, and of the row that it was."""
    pages, row = [], {}
    with contextlib.suppress(OSError):
        for *_, note in read_records(folder / "logs" / JOURNAL):
            if note["kind"] == "page":
                pages.append(note)
            elif note["kind"] == "row":
                row = note
    return pages, row


def _last_of(pages: list[Json]) -> Json:
    """The last page that had a title, or else the last page."""
    return next((page for page in reversed(pages) if page["title"]), pages[-1] if pages else {})


def last_address(folder: Path) -> str:
    return str(_last_of(journal_of(folder)[0]).get("url", ""))


def _lines_of(pages: list[Json]) -> Iterator[str]:
    """A page is also noted before it has its title."""
    titled = {page["url"] for page in pages if page["title"]}
    for page in pages:
        if page["title"] or page["url"] not in titled:
            yield well_formed("\t".join(" ".join(page[part].split()) for part in ("title", "url")))


def _row_of(note: Json, events: list[Event], is_open: bool, stopped_runs: Collection[str]) -> RowOfRun:
    # With no end in the audit the app was killed, and the results have the row as in doubt.
    ends = (event.outcome for event in reversed(events) if event.action == "flow_row")
    outcome = next(ends, "running" if is_open else "in_doubt")
    run = note["rows_run"]
    return RowOfRun(run, note["flow"], note["row"], note["of"], note["name"], outcome, run in stopped_runs)


def _session(
    audit: sqlite3.Connection, folder: Path, is_open: bool, stopped_runs: Collection[str]
) -> PastSession | None:
    panel = audit.execute(_PANEL, [folder.name[1:], folder.name]).fetchone()
    if panel is None:
        return None
    events = [*map(Event._make, audit.execute(_EVENTS, [folder.name]))]
    (pages, row), files, made = journal_of(folder), saved_in(folder), folder.stat().st_mtime
    last, pictures = _last_of(pages), [one for one in entries_of(folder / "logs" / PICTURES) if one.name[-4:] == ".jpg"]

    def paths(kind: str, suffix: str = "") -> list[Path]:
        return [file.path for file in files if file.kind == kind and file.path.name.endswith(suffix)]

    return PastSession(
        panel_id=folder.name,
        workspace_key=panel[0],
        title=well_formed(session_title(pages) if pages or not row else row["flow"]),
        url=last.get("url", ""),
        backend=last.get("backend", ""),
        agents=tuple(dict.fromkeys(event.name for event in events if event.actor == "agent")),
        began=epoch_of(events[0].at) if events else made,
        ended=epoch_of(events[-1].at) if events else made,
        state="open" if is_open else "closed" if panel[1] else "interrupted",
        verdicts=verdicts_of(events, folder / "logs" / STEPS),
        folder=folder,
        picture=Path(pictures[-1]) if pictures else None,
        videos=paths("videos", ".webm"),
        captures=paths("network", ".ndjson"),
        downloads=paths("downloads"),
        pages="\n".join(dict.fromkeys(_lines_of(pages))),
        size=sum(file.bytes for file in files),
        modified=max((file.modified for file in files), default=made),
        row=_row_of(row, events, is_open, stopped_runs) if row else None,
    )


def sessions(home: Home, folders: Sequence[Path], open_panels: Collection[str]) -> list[PastSession]:
    """Those of these panels' folders. A session lasts as long as its folder."""
    found = []
    with contextlib.suppress(sqlite3.Error), home.reading_audit() as audit:
        stopped_runs = {json.loads(details)["rows_run"] for (details,) in audit.execute(_STOPPED_RUNS)}
        for folder in folders:
            with contextlib.suppress(FileNotFoundError):
                found.append(_session(audit, folder, folder.name in open_panels, stopped_runs))
    return [*filter(None, found)]

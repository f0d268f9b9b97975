"""The session report: one folder, made from a panel's files and its audit alone. Everything here blocks."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from horizon import assets
from horizon._json import Json, if_set, only
from horizon.assets.bundler import bundle
from horizon.capture.exchanges import Exchanges
from horizon.capture.files import numbered, reserve, save_bytes, save_copy
from horizon.capture.har import write_har
from horizon.capture.journal import CONSOLE, JOURNAL, PICTURES, REQUESTS, STEPS, session_title
from horizon.capture.masking import Masker
from horizon.capture.record_log import encoded, epoch_of, read_records
from horizon.capture.video import read_spans, read_step_frames

FORMAT = 1
PAGE = "index.html"
_MOST_SHOWN = 5_000
_LONGEST_SHOWN_URL = 500
_LONGEST_SHOWN_BODY = 16 * 1024
_ROOM_FOR_EXCHANGES = 12 * 1024 * 1024
_NEARLY_ALL_PICTURE_BYTES = 60 * 1024 * 1024
"""A panel whose pictures take this much has begun to drop its oldest."""


class Session(NamedTuple):
    panel_id: str
    state: Literal["open", "closed", "interrupted"]
    source: Path
    """The panel's folder."""
    audit: list[Json]


class Judge(NamedTuple):
    """The words that the report shares with the window."""

    verdict_of: Callable[[str], str]
    cause_of: Callable[[str, str], str]


class _Report:
    def __init__(self, source: Path, folder: Path) -> None:
        self._source = source
        self._folder = folder
        self.files: list[Path] = []
        self.notices: list[str] = []
        self.totals: dict[str, int] = {}
        self.masked: Counter[str] = Counter()
        self.unmasked = self.lost = 0
        self.exchanges: dict[str, Json] = {}
        """The headers and bodies of requests, by their ids."""
        self._room = _ROOM_FOR_EXCHANGES

    def _new(self, name: str) -> Path:
        self.files.append(reserve(self._folder, name))
        return self.files[-1]

    def shown(self, items: list[Json], what: str) -> list[Json]:
        """The last ones, as they tell how the session ended."""
        self.totals[what] = len(items)
        if len(items) > _MOST_SHOWN:
            self.notices.append(
                f"This page shows the last {_MOST_SHOWN:,} of {len(items):,} {what}. The files hold all."
            )
        return items[-_MOST_SHOWN:]

    def _counted(self, record: Json) -> Json:
        self.masked.update(record.get("masked", ()))
        self.unmasked += "unmasked" in record
        self.lost += record.get("records_dropped", 0)
        return record

    def read(self, name: str) -> list[Json]:
        path = self._source / "logs" / name
        return [self._counted(record) for *_, record in read_records(path)] if path.exists() else []

    def write(self, name: str, records: Iterable[Json]) -> None:
        with self._new(name).open("wb") as file:
            file.writelines(encoded(record) + b"\n" for record in records)

    def add_exchange(self, records: Iterable[Json]) -> None:
        for record in records if self._room > 0 else ():
            facts = {"Request headers": record.get("request_headers")}
            side = "Request" if record["kind"] in ("http_request", "websocket_created") else "Response"
            facts[f"{side} headers"] = record.get("headers")
            body = "Binary data." if "encoding" in record else record.get("payload") or record.get("body_unavailable")
            is_cut = body and (len(body) > _LONGEST_SHOWN_BODY or "truncated" in record)
            facts[f"{side} body"] = body and body[:_LONGEST_SHOWN_BODY] + "…" * bool(is_cut)
            if facts := {name: value for name, value in facts.items() if value}:
                self.exchanges.setdefault(record["id"], {}).update(facts)
                self._room -= len(encoded(facts))

    def pictures(self, parts: list[Json]) -> Json:
        """Copies the steps' pictures. Gives their paths by number, and the number below which they were dropped."""
        kept = {path.stem: path for path in (self._source / "logs" / PICTURES).glob("*.jpg") if path.stem.isdecimal()}
        wanted = {str(part[side]) for part in parts for side in ("before", "after") if part.get(side)} & kept.keys()
        folder = reserve(self._folder, PICTURES, is_folder=True) if wanted else self._folder
        paths, size = {}, 0
        for number, source in kept.items():
            with contextlib.suppress(FileNotFoundError):  # An open panel may just have dropped it.
                size += source.stat().st_size
                if number in wanted:
                    paths[number] = f"{folder.name}/{save_copy(source, folder, source.name).name}"
        return {"pictures": paths, "oldestPicture": min(map(int, kept)) if size > _NEARLY_ALL_PICTURE_BYTES else 0}

    def videos(self) -> list[Json]:
        from horizon.capture.video_file import copy_finished  # PyAV is slow to import.

        videos = []
        for source in numbered(self._source / "videos", "*.webm"):
            target = self._new("video.webm")
            try:
                facts = {"file": target.name, "spans": read_spans(source), "seconds": copy_finished(source, target)}
                videos.append({**facts, "frames": read_step_frames(source)})
            except (OSError, ValueError, EOFError):
                self.files.pop().unlink(missing_ok=True)
                self.notices.append(f"The recording {source.name} is left out: it is empty or damaged.")
        return videos

    def _captured_requests(self) -> list[Json]:
        requests = []
        for source in numbered(self._source / "network", "*.ndjson"):
            table = Exchanges.of(source)
            table.copy_to(self._new("network.ndjson"))
            write_har(table, self._new("network.har"))
            for row in table.rows[-_MOST_SHOWN:]:
                self.add_exchange(table.records_at(row.offsets))
            self.masked += table.masked
            self.unmasked += table.unmasked
            self.lost += table.lost
            requests += [
                {name: getattr(row, name) for name in ("method", "type", "status", "error", "size", "millis")}
                | {"at": row.started_at, "id": row.id, "url": row.url[:_LONGEST_SHOWN_URL], "frames": row.frame_count}
                | {"mocked": row.mocked}
                for row in table.rows
            ]
        return requests

    def requests(self, parts: list[Json]) -> list[Json]:
        """Those of the captures, and those that steps made while none ran, which get their step's time.

        In each part, a request becomes its id.
        """
        recalled = self.read(REQUESTS)
        made = {one["id"] for part in parts for one in part.get("requests", ())}
        self.add_exchange(one for one in recalled if one.get("id") in made)
        requests = {one["id"]: one for one in self._captured_requests()}
        # An answer may have come after its step had ended.
        statuses = {one["id"]: one["status"] for one in recalled if "status" in one}
        for part in parts:
            for one in part.get("requests", ()):
                noted = {**one, "url": one["url"][:_LONGEST_SHOWN_URL], "at": part["began"]}
                known = requests.setdefault(one["id"], noted)
                known["status"] = known["status"] or one["status"] or statuses.get(one["id"])
            part["requests"] = [one["id"] for one in part.get("requests", ())]
        return sorted(requests.values(), key=lambda one: one["at"])

    def list_masked(self) -> None:
        facts = {"version": FORMAT, "masked": dict(self.masked.most_common()), "records_not_masked": self.unmasked}
        self._new("masked.json").write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
        if self.unmasked:
            self.notices.append(f"Masking was off for {self.unmasked:,} records. They may hold credentials.")
        if self.lost:
            self.notices.append(f"{self.lost:,} records were dropped at a limit, so the logs are incomplete.")


def _timed(records: Iterable[Json], kind: str | None = None) -> list[Json]:
    return [{**record, "at": epoch_of(record["at"])} for record in records if record.get("kind") == kind]


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _colours() -> str:
    themes = tomllib.loads(assets.text("theme/colours.toml"))
    light, dark = ("".join(f"--{name}:{value};" for name, value in themes[one].items()) for one in ("light", "dark"))
    return f":root{{{light}}} @media (prefers-color-scheme: dark) {{:root{{{dark}}}}}\n"


def _page(data: Json) -> bytes:
    script = bundle("report/report")
    parts = {
        "icon": "data:image/svg+xml;base64," + _base64(assets.text("icons/horizon.svg").encode()),
        "style": _colours() + assets.text("report/report.css"),
        "script": script,
        "digest": _base64(hashlib.sha256(script.encode()).digest()),
        # With no "<" in it, no text can end the element that holds it.
        "data": encoded(data).decode().replace("<", "\\u003c"),
    }
    return re.sub(r"\$\{(\w+)\}", lambda slot: parts[slot[1]], assets.text("report/report.html")).encode()


def _explain(note: Json, judge: Judge) -> None:
    """Replaces what the agent was told by the cause. What a person wrote, as in a comment, stays."""
    outcome, remark = note["outcome"], note.pop("remark", "")
    note |= if_set(cause=remark if judge.verdict_of(outcome) == "done" else judge.cause_of(outcome, remark))


def _steps(report: _Report, audit: list[Json], judge: Judge) -> Json:
    """The audit's entries with what the journal adds to each, and their requests and pictures."""
    notes = report.read(STEPS)
    events = [event for event in audit if event["action"] != "flow_step"]  # It only tells a client the progress.
    steps = _timed(report.shown(events, "steps"))
    noted = {note["event_id"]: note for note in notes if note.get("kind") == "step"}
    ends = {note["run"]: note for note in _timed(notes, "run")}
    for step in steps:
        step |= only(noted.get(step["event_id"], {}), "remark", "parts", "run", "awaits")
    parts = [part for step in steps for part in step.get("parts", ())]
    judged = [*steps, *parts, *ends.values()]
    for note in judged:
        _explain(note, judge)
    return {
        "steps": steps,
        "runEnds": ends,
        "earlier": Counter(judge.verdict_of(event["outcome"]) for event in events[:-_MOST_SHOWN]),
        "verdicts": {one["outcome"]: judge.verdict_of(one["outcome"]) for one in judged},
        "requests": report.shown(report.requests(parts), "requests"),
        "exchanges": report.exchanges,
        **report.pictures(parts),
    }


def write_report(session: Session, masker: Masker, folder: Path, judge: Judge) -> Path:
    """Returns the path of the report's page. Nothing in `folder` is replaced."""
    report = _Report(session.source, folder)
    audit = [masker.record(event) for event in session.audit]
    report.masked.update(what for event in audit for what in event.get("masked", ()))
    notes, console = report.read(JOURNAL), report.read(CONSOLE)
    pages = _timed(notes, "page")
    data = {
        "version": FORMAT,
        "panel": session.panel_id,
        "state": session.state,
        "title": session_title(pages),
        "row": next(iter(_timed(notes, "row")), None),
        "videos": report.videos(),
        **_steps(report, audit, judge),
        "console": report.shown(_timed(console, "console"), "console lines"),
        "pages": pages[-_MOST_SHOWN:],
        # Journals of the first release name a target by its ref and its time.
        "targetsByTime": _timed(notes, "target"),
    }
    report.write("console.ndjson", console)
    report.write("audit.ndjson", audit)
    report.list_masked()
    data |= {
        "files": [{"name": path.name, "size": path.stat().st_size} for path in report.files],
        "masked": report.masked.most_common(),
        "notices": report.notices,
        "totals": report.totals,
    }
    return save_bytes(_page(data), folder, PAGE)

"""The session report: one folder, made from a panel's files and its audit alone. Everything here blocks."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from horizon import assets
from horizon._json import Json
from horizon.capture.exchanges import Exchanges
from horizon.capture.files import numbered, reserve, save_bytes, save_copy
from horizon.capture.har import write_har
from horizon.capture.journal import CONSOLE, JOURNAL, PICTURES, REQUESTS, STEPS
from horizon.capture.masking import Masker
from horizon.capture.record_log import encoded, epoch_of, read_records
from horizon.capture.video import read_spans

FORMAT = 1
PAGE = "index.html"
_MOST_SHOWN = 5_000
_LONGEST_SHOWN_URL = 500
_LONGEST_SHOWN_BODY = 16 * 1024
_ROOM_FOR_EXCHANGES = 12 * 1024 * 1024
_SCRIPTS = ("words", "elements", "entries", "stage", "details", "report")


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
        self.totals[what] = len(items)
        if len(items) > _MOST_SHOWN:
            self.notices.append(
                f"This page shows the first {_MOST_SHOWN:,} of {len(items):,} {what}. The files hold all."
            )
        return items[:_MOST_SHOWN]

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

    def pictures(self, parts: list[Json]) -> None:
        """Copies the steps' pictures. In each part, a picture's number becomes its path, or None if it is gone."""
        names: dict[int, str | None] = {}
        folder = None
        for part in parts:
            for side in ("before", "after"):
                if (number := part.get(side)) and number not in names:
                    source = self._source / "logs" / PICTURES / f"{number:d}.jpg"
                    names[number] = None
                    if source.exists():
                        folder = folder or reserve(self._folder, PICTURES, is_folder=True)
                        names[number] = f"{folder.name}/{save_copy(source, folder, source.name).name}"
                part[side] = names.get(number or 0)

    def videos(self) -> list[Json]:
        from horizon.capture.video_file import copy_finished  # PyAV is slow to import.

        videos = []
        for source in numbered(self._source / "videos", "*.webm"):
            target = self._new("video.webm")
            try:
                videos.append(
                    {"file": target.name, "spans": read_spans(source), "seconds": copy_finished(source, target)}
                )
            except (OSError, ValueError, EOFError):
                self.files.pop().unlink(missing_ok=True)
                self.notices.append(f"The recording {source.name} is left out: it is empty or damaged.")
        return videos

    def requests(self) -> list[Json]:
        requests = []
        for source in numbered(self._source / "network", "*.ndjson"):
            table = Exchanges.of(source)
            table.copy_to(self._new("network.ndjson"))
            write_har(table, self._new("network.har"))
            for row in table.rows[:_MOST_SHOWN]:
                self.add_exchange(table.records_at(row.offsets))
            self.masked += table.masked
            self.unmasked += table.unmasked
            self.lost += table.lost
            requests += [
                {name: getattr(row, name) for name in ("method", "type", "status", "state", "error", "size", "millis")}
                | {"at": row.started_at, "id": row.id, "url": row.url[:_LONGEST_SHOWN_URL], "frames": row.frame_count}
                | {"mocked": row.mocked}
                for row in table.rows
            ]
        return requests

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
    script = "".join(assets.text(f"report/{name}.js") for name in _SCRIPTS)
    script = re.sub(r"^(import .*\n|export )", "", script, flags=re.MULTILINE)
    parts = {
        "icon": "data:image/svg+xml;base64," + _base64(assets.text("icons/horizon.svg").encode()),
        "style": _colours() + assets.text("report/report.css"),
        "script": script,
        "digest": _base64(hashlib.sha256(script.encode()).digest()),
        # With no "<" in it, no text can end the element that holds it.
        "data": encoded(data).decode().replace("<", "\\u003c"),
    }
    return re.sub(r"\$\{(\w+)\}", lambda slot: parts[slot[1]], assets.text("report/report.html")).encode()


def write_report(
    panel_id: str, source: Path, audit: list[Json], masker: Masker, folder: Path, verdict_of: Callable[[str], str]
) -> Path:
    """Returns the path of the report's page. Nothing in `folder` is replaced."""
    report = _Report(source, folder)
    audit = [masker.record(event) for event in audit]
    report.masked.update(what for event in audit for what in event.get("masked", ()))
    notes, console = report.read(JOURNAL), report.read(CONSOLE)
    courses = {note["event_id"]: note for note in report.read(STEPS) if note.get("kind") == "step"}
    parts = [part for event in audit[:_MOST_SHOWN] for part in courses.get(event["event_id"], {}).get("parts", ())]
    report.pictures(parts)
    report.add_exchange(report.read(REQUESTS))
    data = {
        "version": FORMAT,
        "panel": panel_id,
        "videos": report.videos(),
        "requests": report.shown(report.requests(), "requests"),
        "steps": report.shown(_timed(audit), "steps"),
        "console": report.shown(_timed(console, "console"), "console lines"),
        "pages": _timed(notes, "page")[:_MOST_SHOWN],
        "courses": courses,
        "exchanges": report.exchanges,
        "verdicts": {one["outcome"]: verdict_of(one["outcome"]) for one in (*audit, *parts)},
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

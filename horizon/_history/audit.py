"""Who did what, when, and how it ended. Also the source of panel ids, so that none is reused after a restart."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from horizon._history.record import StepRecord
from horizon._json import Json
from horizon._wire.results import Refusal
from horizon.capture.secret_spellings import each_text

T = TypeVar("T")
log = logging.getLogger(__name__)

FORMAT = 1
MOST_EVENTS = 1_000_000
MOST_WAITING = 10_000
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS panels (id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, closed INTEGER);
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, workspace TEXT NOT NULL, panel TEXT,
    actor TEXT NOT NULL, name TEXT NOT NULL, action TEXT NOT NULL, outcome TEXT NOT NULL, details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_panel ON events (panel, id);
PRAGMA user_version = {FORMAT};
"""


class AuditError(Exception):
    """The message names the file and the cure."""


class Audit:
    """All work happens on one thread of its own, in the order asked."""

    def __init__(self, path: Path, scrub: Callable[[str], str] = str) -> None:
        """`scrub` takes the secrets out of each entry's details."""
        self._path = path
        self._scrub = scrub
        self._thread = ThreadPoolExecutor(1, "audit")
        self._last_write: Future[None] | None = None
        self._database: sqlite3.Connection
        self._waiting: deque[list[Any]] = deque()
        """The rows that could not be written yet, as on a full disk."""
        self._lost: dict[tuple[str, str | None], tuple[int, str, int]] = {}
        """By workspace and panel, of the rows that could not wait either: the last one's id and time, and how many."""

    def _run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._thread.submit(work))

    async def _first_row(self, query: str, *values: object) -> Any:
        return await self._run(lambda: self._database.execute(query, values).fetchone())

    def _connect(self) -> None:
        os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        self._database = sqlite3.connect(self._path, isolation_level=None)
        if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise AuditError(f"{self._path} was written by a newer Horizon. Upgrade, or use another HORIZON_HOME.")
        self._database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")

    def _open(self) -> None:
        try:
            self._connect()
        except sqlite3.OperationalError as error:
            raise AuditError(f"{self._path} cannot be used: {error}. Check its permissions and the disk.") from None
        except sqlite3.DatabaseError:
            self._database.close()
            aside = self._path.rename(self._path.with_suffix(f".damaged-{time.time_ns()}"))
            log.warning("The audit was damaged, and is set aside as %s", aside)
            self._connect()
            # The last panel id is lost with it. No run has opened a panel for every second since 1970.
            self._database.execute("INSERT INTO panels VALUES (?, '', 1)", [int(time.time())])

    async def open(self) -> None:
        await self._run(self._open)

    async def last_event_id(self) -> int:
        row = await self._first_row("SELECT coalesce(max(id), 0) FROM events")
        return int(row[0])

    async def close(self) -> None:
        await self._run(self._write_waiting)
        await self._run(self._database.close)
        self._thread.shutdown()

    async def new_panel_id(self, workspace: str) -> str:
        def insert() -> str:
            return f"p{self._database.execute('INSERT INTO panels (workspace) VALUES (?)', [workspace]).lastrowid}"

        try:
            return await self._run(insert)
        except sqlite3.OperationalError as error:
            raise Refusal("limit_reached", f"{self._path} cannot be written ({error}). Check its disk.") from None

    async def mark_closed(self, panel_id: str) -> None:
        query = "UPDATE panels SET closed = 1 WHERE id = ?"
        with contextlib.suppress(sqlite3.OperationalError):  # On a full disk the panel must still close.
            await self._run(lambda: self._database.execute(query, [panel_id[1:]]))

    async def fate_of(self, workspace: str, panel_id: str) -> Literal["closed", "lost"] | None:
        """For a panel that is not open. None if this workspace never had it."""
        query = "SELECT closed FROM panels WHERE id = ? AND 'p' || id = ? AND workspace = ?"
        row = await self._first_row(query, panel_id[1:], panel_id, workspace)
        return None if row is None else "closed" if row[0] else "lost"

    async def workspace_of(self, panel_id: str) -> str | None:
        """The key of the workspace that had this panel, open or not."""
        query = "SELECT workspace FROM panels WHERE id = ? AND 'p' || id = ?"
        row = await self._first_row(query, panel_id[1:], panel_id)
        return None if row is None else str(row[0])

    def record(self, step: StepRecord) -> None:
        """A recorder. A call has one entry, whose details list its actions."""
        if step.is_part:
            return
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        who = step.workspace_key, step.panel_id, step.actor, step.name
        row = [step.number, at, *who, step.action, step.outcome, json.dumps(each_text(step.details, self._scrub))]

        def insert() -> None:
            self._waiting.append(row)
            self._write_waiting()
            if len(self._waiting) > MOST_WAITING:
                number, when, workspace, panel, *_ = self._waiting.popleft()
                *_, count = self._lost.get((workspace, panel), [0])
                self._lost[workspace, panel] = number, when, count + 1

        self._last_write = self._thread.submit(insert)

    def _insert(self, row: list[Any]) -> None:
        try:
            self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        except (sqlite3.IntegrityError, sqlite3.DataError, UnicodeError) as error:  # It must not hold up the others.
            log.error("An audit entry was refused: %s", error)

    def _write_waiting(self) -> None:
        try:
            for where, (number, at, count) in [*self._lost.items()]:
                details = json.dumps({"count": count})
                self._insert([number, at, *where, "system", "system", "entries_lost", "limit_reached", details])
                del self._lost[where]
            while self._waiting:
                self._insert(self._waiting[0])
                if (number := self._waiting.popleft()[0]) % 1000 == 0:
                    self._database.execute("DELETE FROM events WHERE id <= ?", [number - MOST_EVENTS])
        except sqlite3.Error as error:
            log.error("%d audit entries could not be written yet: %s", len(self._waiting), error)

    async def written(self) -> None:
        """Return once every entry so far is in the file."""
        if self._last_write and not self._last_write.done():
            await asyncio.shield(asyncio.wrap_future(self._last_write))

    async def events(self, workspace: str, panel_id: str, after: int, limit: int) -> list[Json]:
        query = """SELECT id, at, actor, name, action, outcome, details FROM events
                   WHERE panel = ? AND workspace = ? AND id > ? ORDER BY id LIMIT ?"""
        await self._run(self._write_waiting)
        rows = await self._run(lambda: self._database.execute(query, [panel_id, workspace, after, limit]).fetchall())
        names = ("event_id", "at", "actor", "name", "action", "outcome")
        return [{**dict(zip(names, row, strict=False)), "details": json.loads(row[-1])} for row in rows]

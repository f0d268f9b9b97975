"""The timeline of past sessions: their audit and journal become step records again. Everything here blocks."""

from __future__ import annotations

import bisect
import contextlib
import heapq
import itertools
import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from horizon._history.activity import Activity
from horizon._history.captions import page_name
from horizon._history.record import Aim, StepRecord, TargetLabel
from horizon._json import Json
from horizon._recording.past_sessions import PastSession, journal_of
from horizon._step_model.actions import ACTIONS
from horizon._step_model.step import Step
from horizon._tools import TOOLS
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from horizon.backends.contract import Box, Size
from horizon.capture.journal import PICTURES, STEPS
from horizon.capture.record_log import epoch_of, read_records
from horizon.capture.request import Request

MOST_PAST_ENTRIES = 50_000
_EVENTS = """SELECT * FROM (SELECT id, at, actor, name, action, outcome, details FROM events
             WHERE panel = ? ORDER BY id DESC LIMIT ?) ORDER BY id"""
# A step notes its page just after it has begun.
_NOTING_SECONDS = 0.02
_ROUNDING_SECONDS = 0.003
_MOST_OUT_OF_ORDER = 500

Moment = tuple[float, StepRecord, str]
"""When a record came to have this outcome."""


def _notes(file: Path) -> Iterator[Json]:
    with contextlib.suppress(OSError):
        yield from (record for *_, record in read_records(file))


class _PastSetting:
    def __init__(self, sessions: Sequence[PastSession]) -> None:
        self._pictures = {one.panel_id: one.folder / "logs" / PICTURES for one in sessions}
        self.rows: dict[str, Json] = {}
        """Empty for a session that is no row of a CSV."""
        self._pages: dict[str | None, list[tuple[float, Json]]] = {}
        for one in sessions:
            pages, self.rows[one.panel_id] = journal_of(one.folder)
            self._pages[one.panel_id] = [(epoch_of(note["at"]), note) for note in pages]

    def page_at(self, panel_id: str | None, at: float) -> Json:
        pages = self._pages.get(panel_id, [])
        index = bisect.bisect(pages, at + _NOTING_SECONDS, key=lambda one: one[0])
        return pages[index - 1][1] if index else {}

    def redact(self, step: StepRecord, text: str) -> str:
        return text  # The files were masked as they were written.

    def place_of(self, step: StepRecord) -> str:
        page = self.page_at(step.panel_id, step.began if step.is_part else step.ended)
        return page.get("label") or page_name(step.title or page.get("title", ""), page.get("url", ""))

    def pictures_of(self, step: StepRecord) -> Path | None:
        return self._pictures.get(step.panel_id or "")

    def wait_of(self, step: StepRecord) -> None:
        return None


def _described(record: StepRecord, facts: Json) -> StepRecord:
    """The reverse of `StepJournal`."""
    for name in (
        "outcome",
        "remark",
        "notes",
        "evidence",
        "began",
        "millis",
        "diff",
        "before",
        "after",
        "sent",
        "title",
    ):
        setattr(record, name, facts.get(name, getattr(record, name)))
    if target := facts.get("target"):
        record.subject = TargetLabel(**target)
    if aim := facts.get("aim"):
        record.aim = Aim(aim[0], aim[1], Box(*aim[2:]) if aim[2:] else None)
    record.viewport = Size(*facts["viewport"]) if "viewport" in facts else None
    record.listed_requests = [Request(**one) for one in facts.get("requests", ())]
    return record


def _actions_of(call: StepRecord, described: list[Json]) -> list[StepRecord]:
    given = call.details.get("steps") or [call.details]
    actions = []
    for index, facts in enumerate(described or [{}] * ("action" in call.details)):
        arguments = given[index] if index < len(given) else {}
        if (action := facts.get("action") or arguments.get("action")) in ACTIONS:
            unaudited = {"key": "?"} if "key_length" in arguments else {}
            step = Step.model_construct(**{**arguments, **unaudited, "action": action})
            actions.append(_described(replace(call, action=action, given=step, is_part=True), facts))
    return actions


class _Session:
    """Reads the audit and the journal side by side. Holding all of either would make the collector stall the window."""

    def __init__(self, session: PastSession, setting: _PastSetting) -> None:
        self.row: StepRecord | None = None
        self._session, self._setting = session, setting
        self._notes = _notes(session.folder / "logs" / STEPS)
        self._next = next(self._notes, None)
        self._runs: dict[str, StepRecord] = {}
        if begun := setting.rows[session.panel_id]:
            self.row = StepRecord(session.workspace_key, session.panel_id, "system", "system", "flow_row", begun)
            self.row.subject, self.row.began = TargetLabel("", begun["name"]), epoch_of(begun["at"])

    def moments(self, audit: sqlite3.Connection) -> Iterator[Moment]:
        session, row, at = self._session, self.row, self._session.began
        if row:
            yield row.began, row, "running"
        events = audit.execute(_EVENTS, [session.panel_id, MOST_PAST_ENTRIES])
        for number, stamp, actor, name, action, outcome, details in events:
            earlier, at = at, epoch_of(stamp)
            # These have no note, and may be a part of a run that ends in the same millisecond.
            may_be_last = actor != "agent" or action == "browser_close"
            yield from self._ends_before(number, at if may_be_last else math.inf)
            note = self._take_note() if self._next and self._next.get("event_id") == number else {}
            call = StepRecord(session.workspace_key, session.panel_id, actor, name, action, json.loads(details))
            call.outcome, call.millis, call.remark = outcome, call.details.get("millis"), note.get("remark", "")
            call.began = at - (call.millis or 0) / 1000
            if row and action == "flow_row":
                row.remark, row.millis = call.remark, round((at - row.began) * 1000)
                yield at, row, outcome
                continue
            yield from self._join_run(call, note)
            for record in self._records_of(call, note.get("parts", [])):
                ended = at if record is call else min(record.ended, at)
                # Times are stored rounded, which must not put a step before the entry that it followed.
                yield max(ended, earlier) if ended > earlier - _ROUNDING_SECONDS else ended, record, record.outcome
        yield from self._ends_before(math.inf, math.inf)
        yield from ((at, run, "unfinished") for run in self._runs.values() if run.millis is None)
        if row and row.millis is None:
            yield at, row, "unfinished" if session.state == "open" else "in_doubt"

    def _take_note(self) -> Json:
        note, self._next = self._next, next(self._notes, None)
        return note or {}

    def _ends_before(self, event_id: float, at: float) -> Iterator[Moment]:
        """Passes over the notes before this event's, and gives the runs that end among them."""
        while (note := self._next) and note.get("event_id", 0) < event_id:
            if note["kind"] == "run" and epoch_of(note["at"]) >= at:
                return
            self._take_note()
            if note["kind"] == "run":
                yield from self._begin_run({**note, "id": note["run"]}, note["agent"])
                yield epoch_of(note["at"]), _described(self._runs[note["run"]], {"millis": 0, **note}), note["outcome"]

    def _begin_run(self, named: Json, agent: str) -> Iterator[Moment]:
        """Unless it has begun."""
        if named["id"] not in self._runs:
            run = StepRecord(self._session.workspace_key, self._session.panel_id, "agent", agent, named["action"])
            run.subject, run.began, run.is_part = TargetLabel("", named.get("title", "")), named["began"], True
            self._runs[named["id"]] = run
            yield run.began, run, "running"

    def _join_run(self, call: StepRecord, note: Json) -> Iterator[Moment]:
        if named := note.get("run") or note.get("awaits"):
            yield from self._begin_run(named, call.name)
            run = self._runs[named["id"]]
            call.run, call.awaits = (run, None) if "run" in note else (None, run)
        # Any other closing of the panel stops the script.
        elif call.action == "browser_close" and (end := self._next) and end.get("outcome") != "panel_not_found":
            call.run = self._runs.get(end["run"]) if end["kind"] == "run" else None

    def _records_of(self, call: StepRecord, described: list[Json]) -> list[StepRecord]:
        tool = TOOLS.get(call.action) if call.actor == "agent" else None
        if tool and tool.takes_steps and (actions := _actions_of(call, described)):
            return actions
        _described(call, described[0] if described else {})
        call.url = call.details.get("url") or self._setting.page_at(call.panel_id, call.ended).get("url", "")
        # The audit has one entry for a whole spell of the person's work.
        call.is_part = call.action == "input"
        if tool is None:
            return [call]
        call.given, call.effect = tool.arguments.model_construct(**call.details), tool.effect
        call.caption = tool.caption_of(call)
        if tool.flow_action != "handoff":
            return [call]
        call.waits_for_person = True
        if "reason" not in call.details or call.outcome not in ("pending", "done", "declined"):
            return [call]
        asking = replace(call, action="ask", is_part=True, given=None, outcome="ok", millis=0)
        asking.remark, asking.diff, asking.before, asking.after = call.details["reason"], "", 0, 0
        return [asking, call]


def _in_order(moments: Iterator[Moment]) -> Iterator[Moment]:
    """The audit has a call where it ended, and so after the approvals that came between its steps."""
    waiting: list[tuple[float, int, Moment]] = []
    for number, moment in enumerate(moments):
        heapq.heappush(waiting, (moment[0], number, moment))
        if len(waiting) > _MOST_OUT_OF_ORDER:
            yield heapq.heappop(waiting)[2]
    yield from (moment for *_, moment in sorted(waiting))


def _all_moments(audit: sqlite3.Connection, sessions: Sequence[PastSession], setting: _PastSetting) -> Iterator[Moment]:
    """A run over a CSV has no panel, so it is known by its rows."""
    in_order = sorted(sessions, key=lambda one: one.began)
    for _, together in itertools.groupby(in_order, lambda one: setting.rows[one.panel_id].get("rows_run")):
        run, begun, at = None, 0, 0.0
        for session in (_Session(one, setting) for one in together):
            if (row := session.row) and run is None:
                run = replace(row, panel_id=None, action="flow_rows", subject=None)
                yield run.began, run, "running"
            for moment in _in_order(session.moments(audit)):
                at = max(at, moment[0])
                yield moment
            begun += bool(row and row.outcome != "not_run")
        if run:
            run.millis = round((at - run.began) * 1000)
            yield at, run, "done" if begun == run.details["due"] else "stopped"


def activity_of(home: Home, sessions: Sequence[PastSession]) -> Activity:
    """Raises Refusal."""
    setting = _PastSetting(sessions)
    activity = Activity(setting, MOST_PAST_ENTRIES)
    try:
        with home.reading_audit() as audit:
            for _, record, outcome in _all_moments(audit, sessions, setting):
                record.outcome = outcome
                activity.record(record)
    except sqlite3.Error as error:
        raise Refusal("limit_reached", f"{home.audit} cannot be read: {error}.") from None
    return activity

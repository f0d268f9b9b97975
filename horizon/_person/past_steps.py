"""The timeline of past sessions: their audit and journal become step records again. Everything here blocks."""

from __future__ import annotations

import bisect
import contextlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from horizon._history.activity import Activity
from horizon._history.captions import page_name
from horizon._history.record import Aim, StepRecord, TargetLabel
from horizon._json import Json
from horizon._recording.past_sessions import PastSession
from horizon._step_model.actions import ACTIONS
from horizon._step_model.step import Step
from horizon._tools import TOOLS
from horizon._wire.results import Refusal
from horizon.backends.contract import Box, Size
from horizon.capture.journal import JOURNAL, PICTURES, STEPS
from horizon.capture.record_log import epoch_of, read_records
from horizon.capture.request import Request

MOST_PAST_ENTRIES = 50_000
_EVENTS = """SELECT * FROM (SELECT id, at, actor, name, action, outcome, details FROM events
             WHERE panel = ? ORDER BY id DESC LIMIT ?) ORDER BY id"""
# A step notes its page just after it has begun.
_NOTING_SECONDS = 0.02
_ROUNDING_SECONDS = 0.003

Moment = tuple[float, StepRecord, str]
"""When a record came to have this outcome."""


def _notes(file: Path) -> list[Json]:
    with contextlib.suppress(OSError):
        return [record for *_, record in read_records(file)]
    return []


class _PastSetting:
    def __init__(self, sessions: Sequence[PastSession]) -> None:
        self._pictures = {one.panel_id: one.folder / "logs" / PICTURES for one in sessions}
        self.rows: dict[str, Json] = {}
        """Empty for a session that is no row of a CSV."""
        self._pages: dict[str | None, list[tuple[float, Json]]] = {}
        for one in sessions:
            notes = _notes(one.folder / "logs" / JOURNAL)
            self._pages[one.panel_id] = [(epoch_of(note["at"]), note) for note in notes if note["kind"] == "page"]
            self.rows[one.panel_id] = next((note for note in notes if note["kind"] == "row"), {})

    def page_at(self, panel_id: str | None, at: float) -> Json:
        pages = self._pages.get(panel_id, [])
        index = bisect.bisect(pages, at + _NOTING_SECONDS, key=lambda one: one[0])
        return pages[index - 1][1] if index else {}

    def redact(self, step: StepRecord, text: str) -> str:
        return text  # The files were masked as they were written.

    def place_of(self, step: StepRecord) -> str:
        page = self.page_at(step.panel_id, step.began + (0 if step.is_part else (step.millis or 0) / 1000))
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


def _end_of(record: StepRecord) -> float:
    return record.began + (record.millis or 0) / 1000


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
    def __init__(self, session: PastSession, setting: _PastSetting) -> None:
        self._session, self._setting = session, setting
        notes = _notes(session.folder / "logs" / STEPS)
        self._steps = {note["event_id"]: note for note in notes if note["kind"] == "step"}
        self._ends = {note["run"]: note for note in notes if note["kind"] == "run"}
        self._runs: dict[str, StepRecord] = {}

    def moments(self, audit: sqlite3.Connection) -> Iterator[Moment]:
        session, at = self._session, self._session.began
        if begun := self._setting.rows[session.panel_id]:
            row = StepRecord(session.workspace_key, session.panel_id, "system", "system", "flow_row", begun)
            row.subject, row.began = TargetLabel("", begun["name"]), epoch_of(begun["at"])
            row.outcome = "unfinished" if session.state == "open" else "in_doubt"
            yield row.began, row, "running"
        for number, stamp, actor, name, action, outcome, details in audit.execute(
            _EVENTS, [session.panel_id, MOST_PAST_ENTRIES]
        ):
            earlier, at, note = at, epoch_of(stamp), self._steps.get(number, {})
            call = StepRecord(session.workspace_key, session.panel_id, actor, name, action, json.loads(details))
            call.outcome, call.millis, call.remark = outcome, call.details.get("millis"), note.get("remark", "")
            call.began = at - (call.millis or 0) / 1000
            if run := note.get("run") or note.get("awaits"):
                if run["id"] not in self._runs:
                    yield self._begin_run(call, run)
                setattr(call, "run" if "run" in note else "awaits", self._runs[run["id"]])
            elif action == "browser_close":  # The journal has ended by then.
                call.run = self._run_that_closed(call)
            if begun and action == "flow_row":
                row.outcome, row.remark, row.millis = outcome, call.remark, round((at - row.began) * 1000)
                continue
            for record in self._records_of(call, note.get("parts", [])):
                ended = at if record is call else min(_end_of(record), at)
                # Times are stored rounded, which must not put a step before the entry that it followed.
                yield max(ended, earlier) if ended > earlier - _ROUNDING_SECONDS else ended, record, record.outcome
        for run_id, record in self._runs.items():
            end = self._ends.get(run_id)
            _described(record, end or {"outcome": "unfinished"})
            yield _end_of(record) if end else at, record, record.outcome
        if begun:
            yield at if row.millis is None else _end_of(row), row, row.outcome

    def _run_that_closed(self, closing: StepRecord) -> StepRecord | None:
        """A script may close its own panel. Any other closing stops the script."""
        for run_id, run in [*self._runs.items()][-1:]:
            end = self._ends.get(run_id)
            if end and end["outcome"] != "panel_not_found" and epoch_of(end["at"]) > closing.began:
                return run
        return None

    def _begin_run(self, call: StepRecord, run: Json) -> Moment:
        record = StepRecord(call.workspace_key, call.panel_id, "agent", call.name, run["action"], is_part=True)
        record.subject, record.began = TargetLabel("", run.get("title", "")), run["began"]
        self._runs[run["id"]] = record
        return record.began, record, "running"

    def _records_of(self, call: StepRecord, described: list[Json]) -> list[StepRecord]:
        tool = TOOLS.get(call.action) if call.actor == "agent" else None
        if tool and tool.takes_steps and (actions := _actions_of(call, described)):
            return actions
        _described(call, described[0] if described else {})
        call.url = call.details.get("url") or self._setting.page_at(call.panel_id, _end_of(call)).get("url", "")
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


def _rows_runs(moments: list[Moment]) -> Iterator[Moment]:
    """A run over a CSV has no panel, so it is known by its rows."""
    by_run = defaultdict[str, list[Moment]](list)
    for moment in moments:
        if moment[1].action == "flow_row":
            by_run[moment[1].details["rows_run"]].append(moment)
    for own in by_run.values():
        times, rows, first = [at for at, *_ in own], {row for _, row, _ in own}, own[0][1]
        run = StepRecord(first.workspace_key, None, "system", "system", "flow_rows", first.details, began=min(times))
        run.millis = round((max(times) - run.began) * 1000)
        is_whole = len(rows) == first.details["due"] and all(row.outcome != "not_run" for row in rows)
        yield run.began, run, "running"
        yield max(times) + _NOTING_SECONDS, run, "done" if is_whole else "stopped"


def activity_of(audit_file: Path, sessions: Sequence[PastSession]) -> Activity:
    """Raises Refusal."""
    setting = _PastSetting(sessions)
    try:
        with contextlib.closing(sqlite3.connect(f"{audit_file.as_uri()}?mode=ro", uri=True)) as audit:
            moments = [moment for session in sessions for moment in _Session(session, setting).moments(audit)]
    except sqlite3.Error as error:
        raise Refusal("limit_reached", f"{audit_file} cannot be read: {error}.") from None
    activity = Activity(setting, MOST_PAST_ENTRIES)
    for _, record, outcome in sorted([*_rows_runs(moments), *moments], key=lambda moment: moment[0]):
        record.outcome = outcome
        activity.record(record)
    return activity

"""Runs over a CSV. `horizon flow run --rows` drives them, and tells the app, where the person watches and stops them.

A row's outcome is what that command has written in its results. They have a row as in doubt from before it begins, so
that is also the outcome here of a row whose end is never told.
"""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from horizon._arguments import Arguments, explain
from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._core.workspace import Workspace
from horizon._flows.input_rows import MOST_ROWS
from horizon._history.record import History, StepRecord, TargetLabel
from horizon._json import Json, only
from horizon._wire.results import Refusal, invalid, well_formed
from horizon.capture.truncation import shortened

MOST_RUNS = 64
_LONGEST_NAME = 100
_LONGEST_REMARK = 2_000
_STOPPED = "The person stopped the run."
_Count = Annotated[int, Field(ge=1, le=MOST_ROWS)]


class RunBegins(Arguments):
    flow: str = Field(max_length=255)
    of: _Count
    due: _Count


class RowBegins(Arguments):
    panel_id: str
    row: _Count
    name: str


class RowEnds(Arguments):
    panel_id: str
    outcome: Literal["passed", "diverged", "in_doubt", "not_run"]
    message: str


class RunEnds(Arguments):
    halt: str
    """Why it ended early, or empty."""


_NEWS: dict[str, type[Arguments]] = {"begin": RunBegins, "begin_row": RowBegins, "end_row": RowEnds, "end": RunEnds}


@dataclass(eq=False)
class _RowRun:
    workspace: Workspace
    record: StepRecord
    rows: dict[str, tuple[Panel, StepRecord]] = field(default_factory=dict)
    """Those under way, by their panel's id."""
    is_stopped: bool = False

    def fit_to_show(self, text: str, longest: int) -> str:
        return shortened(self.workspace.redactors.for_person(well_formed(text)), longest)


class RowRuns:
    def __init__(self, history: History) -> None:
        self._history = history
        self._running: dict[tuple[str, Agent], _RowRun] = {}
        """By the workspace's key, and the agent that tells of the run."""

    def hear(self, workspace: Workspace, agent: Agent, params: Json) -> Json:
        """Answers the socket's method `protocol.ROWS`. Once the answer has `halt`, no row may begin."""
        try:
            run = self._apply(workspace, agent, _parsed(params))
        except Refusal as refusal:
            return refusal.result()
        return {"halt": _STOPPED} if run.is_stopped else {}

    def _apply(self, workspace: Workspace, agent: Agent, news: Arguments) -> _RowRun:
        if isinstance(news, RunBegins):
            return self._begin(workspace, agent, news)
        if (run := self._running.get((workspace.key, agent))) is None:
            raise Refusal("app_restarted", "Horizon has restarted since the run began.")
        match news:
            case RowBegins() if not run.is_stopped:
                self._begin_row(run, news)
            case RowEnds():
                self._end_row(run, news.panel_id, news.outcome, news.message)
            case RunEnds():
                self.end(workspace.key, agent, news.halt)
        return run

    def _begin(self, workspace: Workspace, agent: Agent, news: RunBegins) -> _RowRun:
        if not agent.session or (workspace.key, agent) in self._running:
            raise invalid("A run over rows needs a client of its own, which is not shared.")
        if len(self._running) >= MOST_RUNS:
            raise Refusal("limit_reached", f"At most {MOST_RUNS} runs over rows are at work at once. Let one end.")
        record = StepRecord(workspace.key, None, "system", "system", "flow_rows")
        run = self._running[workspace.key, agent] = _RowRun(workspace, record)
        title = run.fit_to_show(news.flow, _LONGEST_NAME)
        record.details = {"rows_run": f"r{secrets.token_hex(8)}", "flow": title, "of": news.of, "due": news.due}
        self._history.progress(record)
        return run

    def _begin_row(self, run: _RowRun, news: RowBegins) -> None:
        if (panel := run.workspace.panels.get(news.panel_id)) is None:
            raise Refusal("panel_not_found", "The row's panel was closed.")
        if self._run_on(panel):
            raise invalid("A row is under way on that panel already. Open one for each row.")
        facts = run.record.details
        record = panel.begin("system", "flow_row", **only(facts, "rows_run", "flow"), row=news.row, of=facts["of"])
        record.subject = TargetLabel("", run.fit_to_show(news.name, _LONGEST_NAME))
        run.rows[panel.id] = panel, record
        panel.recording.journal.row({**record.details, "due": facts["due"], "name": record.subject.name})
        self._history.progress(record)

    def _end_row(self, run: _RowRun, panel_id: str, outcome: str, message: str) -> None:
        """A row whose panel was closed has ended with it."""
        if panel_id in run.rows:
            _, record = run.rows.pop(panel_id)
            record.remark = run.fit_to_show(message, _LONGEST_REMARK)
            self._history.finish(record, outcome)

    def _run_on(self, panel: Panel) -> _RowRun | None:
        return next((run for run in self._running.values() if panel.id in run.rows), None)

    def end(self, workspace_key: str, agent: Agent, halt: str) -> None:
        """Ends the agent's run, if it has one. `halt` says why that is early."""
        if (run := self._running.pop((workspace_key, agent), None)) is None:
            return
        for panel, _ in [*run.rows.values()]:
            if panel.run:
                panel.run.stop(Refusal("cancelled", halt))
            self._end_row(run, panel.id, "in_doubt", f"{halt} Look the row up before you enter it again.".lstrip())
        run.record.remark = halt and (_STOPPED if run.is_stopped else run.fit_to_show(halt, _LONGEST_REMARK))
        self._history.finish(run.record, "stopped" if halt else "done")

    def end_all(self, halt: str) -> None:
        for workspace_key, agent in [*self._running]:
            self.end(workspace_key, agent, halt)

    def on_panel_closed(self, panel: Panel) -> None:
        if run := self._run_on(panel):
            self._end_row(run, panel.id, "in_doubt", "The panel was closed. Look the row up before you enter it again.")

    def stop(self, rows_run: str) -> None:
        """For the person. Nothing happens to a run that is over."""
        for run in self._running.values():
            if run.record.details["rows_run"] == rows_run and not run.is_stopped:
                run.is_stopped = True
                for panel, _ in run.rows.values():
                    if panel.run:
                        panel.record("person", "stop_script")
                        panel.run.stop(Refusal("stopped_by_person", _STOPPED))

    def require_not_stopped(self, panel: Panel) -> None:
        """Stop may come after a row has begun, and before its replay has. Raises Refusal."""
        if (run := self._run_on(panel)) and run.is_stopped:
            raise Refusal("stopped_by_person", _STOPPED)


def _parsed(params: Json) -> Arguments:
    fields = dict(params)
    if (kind := _NEWS.get(str(fields.pop("news", "")))) is None:
        raise invalid(f"news is one of {', '.join(_NEWS)}.")
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise invalid(explain(error, kind)) from None

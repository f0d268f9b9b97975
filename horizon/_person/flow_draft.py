"""Some of a panel's steps on their way to a flow's file, with what the person has changed."""

from __future__ import annotations

import asyncio
import contextlib
import math
import re
from collections.abc import Callable
from pathlib import Path

from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._flows import file
from horizon._flows.dropping import partner_of
from horizon._flows.model import NEW_NAME
from horizon._flows.recorded_step import RecordedStep
from horizon._flows.recorder import opening_of
from horizon._flows.review import Edits, Review, review
from horizon._flows.step_log import MOST_CLOSED, StepLog
from horizon._flows.step_words import Parameter
from horizon._history.record import StepRecord
from horizon._page.connection import NO_RESULT
from horizon._person.flow_runs import project_of
from horizon._wire.results import invalid
from horizon.backends.tasks import in_time

NAME = re.compile(NEW_NAME, re.ASCII)
BAD_NAME = "A name has letters, digits and _, and begins with a letter."
_LOOK_SECONDS = 3
_GONE = (
    f"These steps can no longer be saved. Horizon keeps what a flow needs for open panels and at most {MOST_CLOSED} "
    "closed ones, and not past a restart."
)


def _open_panel(app: App, panel_id: str) -> Panel | None:
    return next((one for one in app.panels if one.id == panel_id), None)


def log_of(app: App, panel_id: str) -> StepLog | None:
    panel = _open_panel(app, panel_id)
    return panel.flow.log if panel else app.closed_steps.by_panel.get(panel_id)


class FlowDraft:
    def __init__(
        self, app: App, panel_id: str, first: float, last: float, opening: list[RecordedStep] | None = None
    ) -> None:
        """Of the steps from `first` to `last`. Without `opening`, it begins where they did. Raises Refusal."""
        if (log := log_of(app, panel_id)) is None:
            raise invalid(_GONE)
        self.on_change: Callable[[], None] = lambda: None
        """Called after each edit."""
        self.is_taught = last == math.inf
        """It grows with the person's steps."""
        self.remarks: list[str] = []
        """What the person should know of the whole."""
        self._app, self._panel_id, self._log, self._span = app, panel_id, log, (first, last)
        self.workspace_key, self._edits = log.workspace_key, Edits()
        self._opening = self._opening_for(log.between(first, last)) if opening is None else opening

    @classmethod
    def since_start(cls, app: App, panel: Panel, last: float) -> FlowDraft:
        """The steps that `browser_flow` would save. Raises Refusal."""
        recorder = panel.flow
        return cls(app, panel.id, recorder.started_at, last, recorder.opening if recorder.started_at else None)

    def _opening_for(self, steps: list[RecordedStep]) -> list[RecordedStep]:
        first = next((one for one in steps if not one.omission), None)
        if first is None or first.setting is None:
            return []
        setting = first.setting
        if any(one.began < self._span[0] and one.action != "navigate" for one in self._log.steps):
            self.remarks.append("A replay begins on a newly loaded page, without what earlier steps did to it.")
        if setting.tabs > 1 and any(one.action == "tabs" for one in steps):
            self.remarks.append("The panel had other tabs then. A replay begins with one, so check the tabs' numbers.")
        return opening_of(setting._replace(source={}) if first.action == "navigate" else setting)

    def _steps(self) -> list[RecordedStep]:
        """Raises Refusal."""
        return [*self._opening, *self._log.between(*self._span)]

    async def _review(self, edits: Edits, project: Path | None = None) -> Review:
        panel = _open_panel(self._app, self._panel_id)
        is_latest = self._log.steps and self._log.steps[-1].began <= self._span[1]
        if panel and is_latest and not self.is_taught:
            with contextlib.suppress(*NO_RESULT):
                await in_time(panel.look_unless_seen(), _LOOK_SECONDS)
        last = panel.flow.last_as_of_now() if panel else None
        steps = [last if last and last.key == one.key else one for one in self._steps()]
        unfinished = last.key if last and self.is_taught else 0
        return await asyncio.to_thread(review, steps, edits, self._log.secrets, project, unfinished)

    async def review(self) -> Review:
        """Raises Refusal."""
        return await self._review(self._edits)

    def _edit(self, edits: Edits) -> None:
        self._edits = edits
        self.on_change()

    def is_dropped(self, key: int) -> bool:
        return key in self._edits.dropped

    def toggle_dropped(self, key: int) -> None:
        """Drops the step, or brings it back. Raises Refusal."""
        steps, dropped = self._steps(), self._edits.dropped
        for step in (one for one in steps if one.key == key and not one.omission):
            keys = {key, (partner_of(step, steps) or step).key}
            self._edit(self._edits._replace(dropped=dropped - keys if key in dropped else dropped | keys))

    async def make_parameter(self, key: int, parameter: Parameter) -> None:
        """Raises Refusal."""
        name, value = parameter.name, parameter.value
        if not NAME.fullmatch(name):
            raise invalid(BAD_NAME)
        for other in (one for its, one in self._edits.parameters.items() if its != key):
            if other.name.casefold() == name.casefold() and other != parameter:
                raise invalid(f"The parameter {other.name} has another value. Give another name.")
            if other.value == value and other.name != name and not (other.is_tick or parameter.is_tick):
                raise invalid(f"The parameter {other.name} has this value already. Record the two with different ones.")
        tried = await self._review(self._edits._replace(parameters={**self._edits.parameters, key: parameter}))
        if not any(one.key == key and name in one.parameters for one in tried.steps):
            raise invalid("This step does not use that value. Give all of it, or whole words of it.")
        self._edit(self._edits._replace(parameters={**self._edits.parameters, key: parameter}))

    def remove_parameter(self, key: int) -> None:
        self._edit(
            self._edits._replace(parameters={at: one for at, one in self._edits.parameters.items() if at != key})
        )

    @property
    def output_names(self) -> set[str]:
        """In lower case. Raises Refusal."""
        outputs = (one for one in self._steps() if one.action == "output" and not self.is_dropped(one.key))
        return {one.arguments["name"].casefold() for one in outputs}

    async def save(self, path: Path) -> Review:
        """Raises Refusal."""
        made = await self._review(self._edits, project_of(path))
        if made.flow is None:
            raise invalid(made.problem)
        await asyncio.to_thread(file.save, path, made.flow)
        details = {"operation": "save", "path": str(path)}
        self._app.history.finish(StepRecord(self.workspace_key, self._panel_id, "person", "person", "flow", details))
        return made

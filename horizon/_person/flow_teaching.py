"""The person's commands while they record a flow. Pointing at a proof or an output sends nothing to the page."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._flows.page_text import as_text, facts_of
from horizon._flows.recorded_step import RecordedStep
from horizon._flows.step_words import identifier
from horizon._page.connection import NO_ANSWER
from horizon._page.frames import Element
from horizon._page.observation import Observation
from horizon._person.commenting import PickedSubject
from horizon._person.flow_draft import BAD_NAME, NAME, FlowDraft
from horizon._person.input import PersonInput
from horizon._step_model import patterns
from horizon._wire.results import Refusal, invalid, well_formed
from horizon.backends.contract import Box
from horizon.capture.truncation import cut

_LONGEST_PROOF = 160
_NO_ANSWER = "The page did not say what is there. Try again."


class PointedAt(NamedTuple):
    element: Element
    box: Box
    text: str
    """Its start, without secrets."""
    name: str
    """What an output of it could be called."""


class FlowTeaching:
    def __init__(self, app: App, panel: Panel, given: PersonInput) -> None:
        self.draft: FlowDraft | None = None
        """Set while the person records."""
        self._app, self._panel, self._input = app, panel, given

    def listen(self, on_step: Callable[[], None]) -> None:
        self._panel.flow.on_change = on_step

    def start(self) -> None:
        self._panel.flow.start()
        self._set(FlowDraft.since_start(self._app, self._panel, math.inf))

    def stop(self) -> None:
        self._set(None)

    def _set(self, draft: FlowDraft | None) -> None:
        self.draft, self._panel.flow.teaching = draft, draft is not None
        self._panel.around.changed()

    async def draft_so_far(self) -> FlowDraft:
        """The one that is being recorded, or else the steps that an agent would save. Raises Refusal."""
        if draft := self.draft:
            await self.catch_up()
        return draft or FlowDraft.since_start(self._app, self._panel, time.time())

    async def catch_up(self) -> Observation | None:
        """Lets the person's last input land, and looks at what came of it."""
        await self._input.settle()
        await self._input.teaching.look()
        return self._panel.page.seen

    def _hidden(self, text: str) -> str:
        return self._panel.around.redactors.for_person(text)

    async def point_at(self, picked: PickedSubject) -> PointedAt:
        """Raises Refusal."""
        element, box = picked.subject.element, picked.box
        try:
            found = await element.script.describe_output()
        except NO_ANSWER:
            raise Refusal("page_unresponsive", _NO_ANSWER) from None
        text = " ".join(well_formed(self._hidden(found["text"])).split())
        start = text if len(text) <= _LONGEST_PROOF else cut(text, _LONGEST_PROOF).rpartition(" ")[0]
        own_id = found["css"][1:] if NAME.fullmatch(found["css"][1:].replace("-", "_")) and "#" in found["css"] else ""
        return PointedAt(
            element, box, start, identifier(self._hidden(found["after"] or found["column"] or own_id), "result")
        )

    async def expect(self, text: str, exact: bool) -> None:
        """Unless `exact`, a replay may show other numbers in it. Raises Refusal."""
        before, now = self._panel.page.seen, await self.catch_up()
        if not (text := " ".join(text.split())):
            raise invalid("Give the words that the page shows when the job is done.")
        if now is None or not patterns.occurs(patterns.escaped(text), self._hidden(as_text(facts_of(now.lines)))):
            raise invalid("The page does not show that text now, so no flow can expect it.")
        step = RecordedStep("expect", {}, before=before, after=now, is_proof=True)
        (step.waited_for if exact else step.pointed_at).append(text)
        self._panel.flow.expect(step, now, time.time())

    async def add_output(self, name: str, pointed: PointedAt) -> None:
        """Raises Refusal."""
        if not NAME.fullmatch(name):
            raise invalid(BAD_NAME)
        if self.draft and name.casefold() in self.draft.output_names:
            raise invalid(f"The flow has an output {name} already. Give another name.")
        try:
            await self._panel.flow.add_output(name, pointed.element, None, await self.catch_up(), time.time())
        except NO_ANSWER:
            raise Refusal("page_unresponsive", _NO_ANSWER) from None

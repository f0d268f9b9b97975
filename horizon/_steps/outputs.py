"""A flow's outputs: recording which element gives one, and reading it in a replay."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from horizon._flows.model import FlowStep
from horizon._flows.page_text import Change, is_waiting
from horizon._flows.recorded_step import RecordedStep
from horizon._history.record import StepRecord
from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.frames import Element, Frame
from horizon._page.load_waits import come_to_rest
from horizon._page.locating.descriptions import name_of
from horizon._page.locating.placement import closest
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon._step_model import patterns
from horizon._steps.call import Call
from horizon._steps.observing import look, until
from horizon._wire.results import Refusal, invalid
from horizon.capture.request import Request

# A page may work a value out some time after the input, and show the old one or a zero until then.
_DEBOUNCE_SECONDS = 1.2
_BLANK_SECONDS = 3.0


@dataclass
class PastInput:
    """A step that left the page in place. The timers and requests that it set off may yet change an output."""

    before: Observation
    ended_at: float
    timers_end_at: float
    requests: list[Request]

    @classmethod
    def of(cls, record: StepRecord, before: Observation) -> PastInput:
        parts = (record, *record.steps)
        timers_end_at = max((one.judged.timers_end_at for one in parts if one.judged), default=0)
        return cls(before, time.monotonic(), timers_end_at, [request for one in parts for request in one.requests])

    def is_unanswered(self, page: Page) -> bool:
        return any(one.holds_up_drawing and one.id in page.requests.in_flight for one in self.requests)

    def is_at_work(self, page: Page) -> bool:
        """A request that began while its timers ran may be theirs."""
        waiting = (one for one in page.requests.in_flight.values() if one.holds_up_drawing)
        has_asked = any(self.ended_at <= one.started_at <= self.timers_end_at for one in waiting)
        return time.monotonic() < self.timers_end_at or has_asked or self.is_unanswered(page)

    def has_drawn(self, text: str, now: Observation) -> bool:
        """What was typed does not count."""
        added = (fact.text for fact in Change.between(self.before, now).added if fact.kind != "state")
        return bool(text) and any(patterns.occurs(patterns.escaped(text), one, as_whole_words=True) for one in added)


async def record_output(call: Call, name: str, element: Element, selector: str | None) -> str:
    """Returns the element's text."""
    recorder = call.panel.flow
    if any(step.action == "output" and step.arguments["name"].casefold() == name.casefold() for step in recorder.steps):
        raise invalid(f"The flow has an output {name} already. Give another name.")
    return await recorder.add_output(name, element, selector, await look(call), call.record.began)


async def _elements_for(call: Call, step: FlowStep) -> list[Json]:
    async def question(frame: Frame) -> Json:
        return await frame.with_closed_roots(lambda: frame.script.output_candidates(css=step.css))

    found: list[Json] = []
    for answer in (await ask_all(call.page, question)).flattened():
        frame = await name_of(answer.frame, answer.value["frame"]) if answer.value["found"] else ""
        found += [{**one, "frame": frame} for one in answer.value["found"] if step.frame or not frame]
    return [found[index] for index in closest(step, dict(enumerate(found)))]


async def _texts_for(call: Call, step: FlowStep) -> list[str]:
    return [one["text"] for one in await _elements_for(call, step)]


def _note_replayed(call: Call, step: FlowStep, found: Json) -> None:
    is_placed = step.row or step.after
    css = {"css": step.css, "css_in_rows": step.css if step.row else "", "selector": None if is_placed else step.css}
    call.panel.flow.note_replayed(RecordedStep("output", {"name": step.name}, output=found | css))


async def _await_late_work(call: Call, step: FlowStep, text: str, inputs: Sequence[PastInput], give_up: float) -> None:
    """If the output is as it was before an input, waits until it changes or that input's work is done."""
    working = [one for one in inputs if one.is_at_work(call.page)]
    if working and (now := await look(call)):
        working = [one for one in working if not one.has_drawn(text, now)]

    async def is_over() -> bool | None:
        return not any(one.is_at_work(call.page) for one in working) or await _texts_for(call, step) != [text] or None

    if not await until(call, is_over, give_up) and any(one.is_unanswered(call.page) for one in working):
        raise Refusal("unproven", f"The server has not answered an earlier step, so {step.name} may be out of date.")


async def read_output(call: Call, step: FlowStep, inputs: Sequence[PastInput], give_up: float) -> str:
    """Raises Refusal."""
    found: list[Json] = []
    texts: list[str] = []
    input_at = inputs[-1].ended_at if inputs else 0

    async def drawn() -> bool | None:
        nonlocal found, texts
        if call.page.dialog:
            raise Refusal("dialog_open", "A dialog is open that the flow does not answer.", call.page.dialog_facts())
        found = [] if call.page.load.navigating else await _elements_for(call, step)
        texts = [one["text"] for one in found]
        return (len(texts) == 1 and not is_waiting(texts[0])) or None

    async def filled() -> bool | None:
        return (await drawn() and re.search(r"[1-9]|[^\W\d]{4}", texts[0]) is not None) or None

    if await until(call, drawn, give_up):
        await _await_late_work(call, step, texts[0], inputs, give_up)
        await asyncio.sleep(input_at + _DEBOUNCE_SECONDS - time.monotonic())
        await until(call, filled, max(input_at + _BLANK_SECONDS, time.monotonic() + _DEBOUNCE_SECONDS))
        await come_to_rest(call.page, time.monotonic() - _DEBOUNCE_SECONDS / 2)
        if await until(call, drawn, give_up):
            _note_replayed(call, step, found[0])
            return texts[0]
    facts = {
        "expected": step.model_dump(include={"css", "row", "row_column", "column", "after"}, exclude_defaults=True)
    }
    if len(texts) > 1:
        raise Refusal("target_ambiguous", f"Several elements fit the output {step.name}.", facts)
    raise Refusal("target_not_found", f"The page does not show the output {step.name}.", facts)

"""A flow's outputs: recording which element gives one, and reading it in a replay."""

from __future__ import annotations

import asyncio
import re
import time

from horizon._flows.model import FlowStep
from horizon._flows.page_text import is_waiting
from horizon._flows.recorded_step import RecordedStep
from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.frames import Element, Frame
from horizon._page.load_waits import come_to_rest
from horizon._page.locating.descriptions import name_of
from horizon._page.locating.placement import closest
from horizon._steps.call import Call
from horizon._steps.observing import look, until
from horizon._wire.results import Refusal, invalid

# A page may work a value out some time after the input, and show the old one or a zero until then.
_DEBOUNCE_SECONDS = 1.2
_BLANK_SECONDS = 3.0


async def record_output(call: Call, name: str, element: Element, selector: str | None) -> str:
    """Returns the element's text."""
    recorder = call.panel.flow
    if any(step.action == "output" and step.arguments["name"].casefold() == name.casefold() for step in recorder.steps):
        raise invalid(f"The flow has an output {name} already. Give another name.")
    recorder.close_last(await look(call))
    found = await element.script.describe_output()
    found |= {"selector": selector, "frame": await name_of(element.frame, found["frame"])}
    recorder.steps.append(RecordedStep("output", {"name": name}, output=found))
    return str(found["text"])


async def _texts_for(call: Call, step: FlowStep) -> list[str]:
    async def question(frame: Frame) -> Json:
        return await frame.with_closed_roots(lambda: frame.script.output_candidates(css=step.css))

    found: list[Json] = []
    for answer in (await ask_all(call.page, question)).flattened():
        frame = await name_of(answer.frame, answer.value["frame"]) if answer.value["found"] else ""
        found += [{**one, "frame": frame} for one in answer.value["found"] if step.frame or not frame]
    return [found[index]["text"] for index in closest(step, dict(enumerate(found)))]


async def read_output(call: Call, step: FlowStep, input_at: float, give_up: float) -> str:
    """`input_at` is when the last step ended that left the page in place, or 0. Raises Refusal."""
    texts: list[str] = []

    async def drawn() -> bool | None:
        nonlocal texts
        if call.page.dialog:
            raise Refusal("dialog_open", "A dialog is open that the flow does not answer.", call.page.dialog_facts())
        texts = [] if call.page.load.navigating else await _texts_for(call, step)
        return (len(texts) == 1 and not is_waiting(texts[0])) or None

    async def filled() -> bool | None:
        return (await drawn() and re.search(r"[1-9]|[^\W\d]{4}", texts[0]) is not None) or None

    if await until(call, drawn, give_up):
        await asyncio.sleep(input_at + _DEBOUNCE_SECONDS - time.monotonic())
        await until(call, filled, max(input_at + _BLANK_SECONDS, time.monotonic() + _DEBOUNCE_SECONDS))
        await come_to_rest(call.page, time.monotonic() - _DEBOUNCE_SECONDS / 2)
        if await until(call, drawn, give_up):
            return texts[0]
    facts = {
        "expected": step.model_dump(include={"css", "row", "row_column", "column", "after"}, exclude_defaults=True)
    }
    if len(texts) > 1:
        raise Refusal("target_ambiguous", f"Several elements fit the output {step.name}.", facts)
    raise Refusal("target_not_found", f"The page does not show the output {step.name}.", facts)

"""Asks the page where elements stand: their rows, sections and neighbours. See describe_target.js."""

from __future__ import annotations

from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.frames import Element, Frame
from horizon._page.locating.reworded_names import stems_of
from horizon._page.page import Page
from horizon._step_model import patterns
from horizon._step_model.target import RecordedTarget


async def name_of(frame: Frame, its_own: str) -> str:
    return (await frame.host.script.words() or its_own) if frame.host else ""


async def describe(element: Element) -> Json:
    """Its `target` and `twins` are each as `candidates` gives them."""
    found = await element.script.describe()
    return {**found, "frame": await name_of(element.frame, found["frame"])}


async def candidates(page: Page, target: RecordedTarget) -> list[tuple[Element, Json]]:
    """The elements that a flow's target could mean."""
    # Plain text is searched too, but for roles that a snapshot always lists.
    text = "" if target.role in ("button", "link", "textbox") else patterns.literal(target.name) or ""
    any_in_row = (patterns.literal(target.row[0]) or "") if target.row and target.name == "*" else ""

    async def question(frame: Frame) -> Json:
        return await frame.with_closed_roots(
            lambda: frame.script.candidates(
                stems=stems_of(target),
                name=text,
                test_id=target.test_id,
                css=target.css,
                any_in_row=any_in_row,
                with_columns=bool(target.row_column),
            )
        )

    found = []
    for answer in (await ask_all(page, question)).flattened():
        frame = await name_of(answer.frame, answer.value["frame"]) if answer.value["found"] else ""
        found += [(answer.frame.element(one["id"]), {**one, "frame": frame}) for one in answer.value["found"]]
    return found

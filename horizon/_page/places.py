"""Descriptions of elements, by which a flow finds them again."""

from __future__ import annotations

from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.frames import Element, Frame
from horizon._page.page import Page


async def _name_of(frame: Frame, its_own: str) -> str:
    return (await frame.host.script.words() or its_own) if frame.host else ""


async def describe(element: Element) -> Json:
    """Its `target` and `twins` are each as `candidates` gives them."""
    found = await element.script.describe()
    return {**found, "frame": await _name_of(element.frame, found["frame"])}


async def candidates(page: Page, stems: list[str], name: str, test_id: str, css: str) -> list[tuple[Element, Json]]:
    async def question(frame: Frame) -> Json:
        return await frame.with_closed_roots(
            lambda: frame.script.candidates(stems=stems, name=name, test_id=test_id, css=css)
        )

    found = []
    for answer in (await ask_all(page, question)).flattened():
        frame = await _name_of(answer.frame, answer.value["frame"]) if answer.value["found"] else ""
        found += [(answer.frame.element(one["id"]), {**one, "frame": frame}) for one in answer.value["found"]]
    return found

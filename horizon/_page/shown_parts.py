"""What the person can see of a page's elements, through its frames and the boxes that scroll them."""

from __future__ import annotations

from typing import NamedTuple

from horizon._page.all_frames import Answer, ask_all
from horizon._page.frames import Element, Frame
from horizon._page.page import Page
from horizon._page.script_api import Rectangle
from horizon._page.search import in_frame_around, in_viewport
from horizon.backends.contract import Box


class Pointable(NamedTuple):
    """A control, a text or a picture in view. A click at `x` and `y` would pick it."""

    x: float
    y: float
    box: Box
    has_focus: bool


async def _shown_of(frame: Frame, part: Rectangle | None) -> Box | None:
    while part and (host := frame.host):
        part = await host.script.shown_part(inner=await in_frame_around(host, Box(*part)))
        frame = host.frame
    return Box(*part) if part else None


async def shown_part(element: Element) -> Box | None:
    """In the top viewport. None while it is scrolled away or covered."""
    return await _shown_of(element.frame, await element.script.shown_part())


async def _pointables_in(answer: Answer) -> list[Pointable]:
    unit = await in_viewport(answer.frame, (0, 0, 1, 1))
    shown = await shown_part(answer.frame.host) if answer.frame.host else None
    if answer.frame.host and not shown:
        return []

    def placed(x: float, y: float, width: float = 0, height: float = 0) -> Box:
        return Box(unit.x + x * unit.width, unit.y + y * unit.height, width * unit.width, height * unit.height)

    found = []
    for one in answer.value["found"]:
        if "frame" not in one:
            x, y, _, _ = placed(*one["point"])
            if not shown or (0 <= x - shown.x < shown.width and 0 <= y - shown.y < shown.height):
                found.append(Pointable(x, y, placed(*one["box"]), one["focused"]))
        elif inner := answer.inner[one["frame"]]:
            found += await _pointables_in(inner)
    return found


async def pointables(page: Page) -> list[Pointable]:
    """In the order of the markup."""
    return await _pointables_in(await ask_all(page, lambda frame: frame.script.pointables()))

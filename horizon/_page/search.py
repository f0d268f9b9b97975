"""Finds elements across frames: by a query, a ref, a point or the focus."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from horizon._json import Json, if_set
from horizon._page.all_frames import Answer, ask_all
from horizon._page.frames import Element, Frame, Obscured
from horizon._page.lines import Line, make_line, spelled
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.script_api import FrameScript, Rectangle
from horizon._page.snapshot import line_from
from horizon._wire.results import Refusal
from horizon.backends.contract import Box


@dataclass(frozen=True)
class Match:
    element: Element
    line: Line
    bounds: Rectangle
    """In its own frame's viewport."""
    visible: bool
    description: Json
    """Its `rank` and its surroundings, if the query asked for them."""
    text: str
    """All of it, in a search by text."""
    in_modal: bool


@dataclass(frozen=True)
class Found:
    matches: list[Match]
    total: int
    answer: Answer


async def find(page: Page, reader: Reader, most: int, seconds: float = 2.0, **wanted: Any) -> Found:
    async def question(frame: Frame) -> Json:
        return await frame.with_closed_roots(
            lambda: frame.script.find(most=most, just_walked=frame.was_just_walked, **wanted)
        )

    top = await ask_all(page, question, seconds)
    best = min(answer.value["rank"] for answer in top.flattened())
    answers = [answer for answer in top.flattened() if answer.value["rank"] == best]
    matches = [
        Match(
            Element(answer.frame, answer.document, found["line"][3]),
            line_from(answer, found["line"], reader.refs),
            found["bounds"],
            found["visible"],
            found.get("description", {}),
            found.get("text", ""),
            found.get("inModal", False),
        )
        for answer in answers
        for found in answer.value["found"]
    ]
    return Found(matches[:most], sum(answer.value["total"] for answer in answers), top)


async def in_frame_around(host: Element, box: Box) -> Box:
    """A box of the frame that `host` holds, in the coordinates of the frame that `host` is in."""
    place = await host.script.place()
    across, down = place["scaleX"], place["scaleY"]
    return Box(place["x"] + box.x * across, place["y"] + box.y * down, box.width * across, box.height * down)


async def in_viewport(frame: Frame, rectangle: Rectangle) -> Box:
    """A box of a frame, in the coordinates of the top viewport."""
    box = Box(*rectangle)
    while frame.host:
        box = await in_frame_around(frame.host, box)
        frame = frame.host.frame
    return box


async def describe(reader: Reader, matches: list[Match]) -> list[Json]:
    reader.saw(match.line for match in matches)
    nodes = []
    for match in matches:
        line = match.line
        box = await in_viewport(match.element.frame, match.bounds)
        state = "" if "hidden" in line.details else spelled(line.details, after_name=True)
        node = {"ref": line.ref, "role": line.role, "name": line.words, "visible": match.visible}
        bounds = {side: round(value) for side, value in box._asdict().items()}
        nodes.append({**node, **if_set(state=state), "bounds": bounds})
    return nodes


def by_ref(page: Page, reader: Reader, ref: str, *, as_seen: bool = True) -> Element:
    element = reader.refs.element(ref)
    if element.frame.page is not page:
        raise Refusal("stale_reference", "That ref is of another tab. Select that tab with browser_tabs first.")
    return element.seen_as(*reader.name_of(ref)) if as_seen else element


def line_of_cover(reader: Reader, cover: Obscured) -> str:
    ref = reader.introduce(cover.element, cover.role, cover.name).ref
    return make_line(0, cover.role, cover.words, ref).text


async def with_focus(page: Page) -> Element:
    frame, found = await descend(page, lambda script: script.focus_holder, None)
    return frame.element(found["id"])


async def by_point(page: Page, x: float, y: float) -> Element:
    frame, found = await descend(page, lambda script: script.at, (x, y))
    return frame.element(found["id"])


async def descend(
    page: Page, question: Callable[[FrameScript], Callable[..., Awaitable[Json]]], point: tuple[float, float] | None
) -> tuple[Frame, Json]:
    """Ask the frame that lies under a point, or has the focus. Each frame above it answers with its `frame`."""
    frame = page.top
    while "frame" in (answer := await question(frame.script)(**dict(zip("xy", point or (), strict=False)))):
        if point:
            place = await frame.element(answer["frame"]).script.place()
            point = (point[0] - place["x"]) / place["scaleX"], (point[1] - place["y"]) / place["scaleY"]
        frame = await frame.child(answer["frame"])
    return frame, answer

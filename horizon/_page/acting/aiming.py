"""Finds where on the screen an element can be hit, through any frames around it."""

from __future__ import annotations

import time
from typing import NamedTuple

from backends.contract import Box
from backends.inputs import PointerMove
from horizon._page.acting.actor import Actor
from horizon._page.frames import Element, Frame
from horizon._page.refusals import refusal_from_page
from horizon._wire.results import Json, Refusal

_PASSING_CODES = ("element_not_visible", "element_obscured", "element_disabled")
_PASSING_SECONDS = 0.4
_RESTING_SECONDS = 1.5


class Point(NamedTuple):
    x: float
    y: float


async def lift(frame: Frame, point: Json, scroll: bool = True) -> Point:
    while frame.host:
        point = await frame.host.ask("lift", point=point, scroll=scroll)
        frame = frame.host.frame
    return Point(round(point["x"]), round(point["y"]))


async def locate(element: Element, *, enabled: bool = True, scroll: bool = True) -> tuple[Json, Point]:
    """The spot in the element's own frame, and in the viewport. A cover that is on its way out gets a moment."""
    give_up = time.monotonic() + _PASSING_SECONDS
    while True:
        try:
            spot = await element.ask("aim", enabled=enabled, scroll=scroll)
            point, box = await lift(element.frame, spot, scroll), spot["box"]
            if on_aim := element.frame.page.on_aim:
                corner = box["x"] + point.x - spot["x"], box["y"] + point.y - spot["y"]
                on_aim(element, *point, Box(*corner, box["width"], box["height"]))
            return spot, point
        except Refusal as refusal:
            if refusal.code not in _PASSING_CODES or time.monotonic() > give_up:
                raise
        await element.ask("nextFrame")


async def approach(actor: Actor, element: Element, *, enabled: bool = True) -> Point:
    """Move the pointer onto the element, once that is at rest and still there under the pointer."""
    give_up = time.monotonic() + _RESTING_SECONDS
    while True:
        spot, point = await locate(element, enabled=enabled)
        await actor.send([PointerMove(*point)], counts=False)
        found = await element.ask("confirm", spot=spot, enabled=enabled)
        found["hit"] = found["hit"] and await lift(element.frame, spot) == point
        if all(found.values()):
            return point
        if time.monotonic() > give_up:
            # What never rests, such as a pulsing button, can still be hit.
            if found["hit"] and found["drawn"]:
                return point
            if not found["drawn"]:
                raise refusal_from_page("element_not_visible", {})
            raise Refusal("element_obscured", "The element moves, or is covered, whenever the pointer reaches it.")

"""Finds where on the screen an element can be hit, through any frames around it."""

from __future__ import annotations

import time
from typing import Any

from horizon._history.record import Aim
from horizon._json import Json
from horizon._page.frames import Element, Frame
from horizon._page.script_refusals import PageRefusal
from horizon._step_model.step import Step
from horizon._step_model.target import Point
from horizon._steps.actions.actor import Actor
from horizon._wire.results import Refusal
from horizon.backends.contract import Box
from horizon.backends.inputs import PointerMove

_PASSING_CODES = ("element_not_visible", "element_obscured", "element_disabled")
_PASSING_SECONDS = 0.4
_RESTING_SECONDS = 1.5
_NUDGE = 24


async def lift(frame: Frame, point: Json) -> Point:
    while frame.host:
        point = await frame.host.script.lift(point=point)
        frame = frame.host.frame
    return Point(round(point["x"]), round(point["y"]))


async def _aim(actor: Actor, element: Element, **options: Any) -> tuple[Json, Point] | None:
    """It tries for a moment, since what covers, hides or disables the element may be about to go."""
    give_up = time.monotonic() + _PASSING_SECONDS
    while True:
        try:
            if (spot := await element.script.aim(**options)) is None:
                return None
            scrolled = spot.pop("scrolled", False)
            actor.stirred |= scrolled
            point, box = await lift(element.frame, spot), spot["box"]
            corner = box["x"] + point.x - spot["x"], box["y"] + point.y - spot["y"]
            actor.note_aim(element, Aim(*point, Box(*corner, box["width"], box["height"])), scrolled)
            return spot, point
        except PageRefusal as refusal:
            actor.stirred |= refusal.scrolled
            if refusal.code not in _PASSING_CODES or time.monotonic() > give_up:
                raise
        await element.script.next_paint()


async def locate(actor: Actor, element: Element, *, enabled: bool = True, presses: bool = False) -> tuple[Json, Point]:
    """The spot in the element's own frame, and in the viewport."""
    step, part = actor.record.given, {}
    if isinstance(step, Step) and step.action in ("click", "check"):
        part = {"words": step.name if element == actor.acted_on else "", "ticks": step.action == "check"}
    found = await _aim(actor, element, enabled=enabled, presses=presses, **part)
    assert found
    return found


async def bring_into_view(actor: Actor, element: Element) -> None:
    """For input that needs no pointer. Only a cover that shuts off the page is in its way."""
    await _aim(actor, element, by_keys=True)


async def _follows_pointer(actor: Actor, element: Element, point: Point) -> bool:
    if (box := await element.script.resting_box()) is None:
        return False
    await actor.send([PointerMove(point.x + _NUDGE, point.y)], counts=False)
    return await element.script.resting_box() not in (box, None)


async def approach(actor: Actor, element: Element, *, presses: bool = True) -> Point:
    """Move the pointer onto the element, once that is at rest and still there under the pointer."""
    give_up = time.monotonic() + _RESTING_SECONDS
    while True:
        spot, point = await locate(actor, element, enabled=presses, presses=presses)
        await actor.send([PointerMove(*point)], counts=False)
        found = await element.script.confirm(spot=spot, enabled=presses)
        found["hit"] = found["hit"] and await lift(element.frame, spot) == point
        if all(found.values()):
            return point
        if not found["resting"] and not found["hit"] and await _follows_pointer(actor, element, point):
            message = "The element follows the pointer. Click where it should go, or press Escape."
            raise Refusal("element_obscured", message)
        if time.monotonic() > give_up:
            # What never rests, such as a pulsing button, can still be hit.
            if found["hit"] and found["drawn"]:
                return point
            if not found["drawn"]:
                raise PageRefusal("element_not_visible")
            raise Refusal("element_obscured", "The element moves, or is covered, whenever the pointer reaches it.")

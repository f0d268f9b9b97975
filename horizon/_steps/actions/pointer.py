"""Click, hover, drag and scroll."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator

from horizon._page import search
from horizon._page.connection import Interrupted
from horizon._page.frames import Element
from horizon._page.outcome import Outcome
from horizon._page.submission import Means
from horizon._page.watch import in_order, watching
from horizon._step_model.step import Step
from horizon._step_model.target import Point
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.actions.aim import approach, lift, locate
from horizon._steps.actions.blur_check import change_on_leaving
from horizon._wire.results import Refusal
from horizon.backends.inputs import Input, PointerButton, PointerMove, Wheel, holding

_MOST_ATTEMPTS = 3
_DRAG_STEPS = 6
_PAINTS_BEFORE_DROP = 5
_PAGE_SHARE = 0.8
_PLAIN_CLICK = Step.model_construct()


async def _reach(actor: Actor, step: Step, target: Element) -> Point:
    point = step.point
    if point is None:
        point = await approach(actor, target)
    else:
        await target.script.require_enabled()
        await actor.send([PointerMove(*point)], counts=False)
    await actor.guard.before_click(*point, step.count)
    return point


@contextlib.contextmanager
def _pressed(actor: Actor, release: Input) -> Iterator[None]:
    """No button stays down, whatever ends the action."""
    try:
        yield
    except BaseException:
        actor.page.tasks.spawn(actor.page.tab.send([release]), "let go of the button")
        raise


async def _click_after_number(actor: Actor, target: Element, press: Input, release: Input) -> None:
    """The press takes the focus from the field. If that changes its value, the click must not send it off."""
    await actor.send([press])
    refusal = None
    with contextlib.suppress(Interrupted), _pressed(actor, release):
        if refusal := await change_on_leaving(actor):
            await target.frame.script.stop_click()
        await actor.send([release])
    if refusal:
        raise refusal


async def click_on(
    actor: Actor, target: Element, step: Step = _PLAIN_CLICK, *, last: bool = True, expects_effect: bool = True
) -> Outcome:
    for attempt in range(1, _MOST_ATTEMPTS + 1):
        point = await _reach(actor, step, target)
        presses: list[Input] = [
            PointerButton(*point, down, step.button, count)
            for count in range(1, step.count + 1)
            for down in (True, False)
        ]
        async with watching(actor.page, "click", target, None if step.point else "pointer") as watch:
            if actor.page.forms.filled_number and step.count == 1 and not step.modifiers:
                await _click_after_number(actor, target, *presses)
            else:
                actor.page.forms.forget_number()
                await actor.send(holding(list(step.modifiers or ()), presses))
            means: Means = "click" if step.button == "left" else "other"
            outcome = await actor.settle(watch, means, expects_effect=expects_effect, last=last and not step.retry)
        outcome.attempts = attempt
        if not watch.missed and (outcome.evidence or not step.retry or actor.guard.approved):
            break
    if watch.missed:
        raise Refusal("element_obscured", "Something else came under the pointer each time, so the click was stopped.")
    return outcome


@performs("click")
async def click(actor: Actor, step: Step) -> Outcome:
    return await click_on(actor, await actor.needed_target(step), step)


@performs("hover")
async def hover(actor: Actor, step: Step) -> Outcome:
    target = await actor.needed_target(step)
    point = step.point
    if point is None:
        await locate(actor, target, enabled=False)
    async with watching(actor.page, "hover", target) as watch:
        await actor.send([PointerMove(*(point or await approach(actor, target, presses=False)))])
        outcome = await actor.settle(watch)
    outcome.harmless = True
    return outcome


async def _drop_point(step: Step, start: Point, goal: Element | None) -> Point:
    if step.to_x is not None and step.to_y is not None:
        return Point(step.to_x, step.to_y)
    # The goal is located only now, as the drag may have moved it. The dragged element does not count as covering it.
    x, y = await lift(goal.frame, await goal.script.drop_point()) if goal else start
    return Point(x + (step.delta_x or 0), y + (step.delta_y or 0))


@performs("drag")
async def drag(actor: Actor, step: Step) -> Outcome:
    source = await actor.needed_target(step)
    goal = search.by_ref(actor.page, actor.call.reader, step.to_ref) if step.to_ref else None
    if not actor.capabilities.html5_drag and (await source.script.traits())["draggable"]:
        raise Refusal("unsupported_backend", "This backend cannot drop an HTML5 drag. Use a chromium panel.")
    if goal:
        await locate(actor, goal, enabled=False)
    start = await _reach(actor, step, source)
    if goal is None:
        end = await _drop_point(step, start, None)
        await actor.page.top.script.at(x=end.x, y=end.y)
    async with watching(actor.page, "drag", source) as watch:
        await actor.send([PointerButton(*start, True)])
        with _pressed(actor, PointerButton(*start, False)):
            await asyncio.sleep(step.hold_millis / 1000)
            await actor.send([PointerMove(start.x + 4, start.y + 4)])
            await actor.send([PointerMove(start.x + 8, start.y + 8)])
            end = await _drop_point(step, start, goal)
            for count in range(1, _DRAG_STEPS + 1):
                share = count / _DRAG_STEPS
                await actor.send([PointerMove(*(round(a + (b - a) * share) for a, b in zip(start, end, strict=True)))])
            # Many pages look at where the pointer is only with a frame or a timer of their own.
            for _ in range(_PAINTS_BEFORE_DROP):
                await source.frame.script.next_paint()
        await actor.send([PointerMove(*end), PointerButton(*end, False)])
        return await actor.settle(watch)


@performs("scroll")
async def scroll(actor: Actor, step: Step) -> Outcome:
    target = await actor.target(step)
    frame = target.frame if target else actor.page.top
    if target and (await target.script.traits())["frame"]:
        frame, target = await frame.child(target.id), None
    across, down = step.delta_x or 0, step.delta_y or 0
    axis, room = ("x", "roomX") if abs(across) > abs(down) else ("y", "roomY")
    plan = await (target or frame).script.plan_scroll(axis=axis)
    scroller, start = frame.element(plan["id"]), plan["position"]
    if not (across or down):
        down = round(start["page"] * _PAGE_SHARE)
    forward = (across if axis == "x" else down) > 0

    def at_end(position: dict[str, float]) -> bool:
        return position[axis] >= position[room] - 1 if forward else position[axis] <= 1

    # At its end a region passes the wheel on to the page, which was not asked for.
    if start[room] > 0 and at_end(start) and plan["inner"]:
        return Outcome(False, [], 0, {"moved_x": 0, "moved_y": 0, "at_end": True}, harmless=True)
    point = step.point or await lift(frame, plan["point"])
    await actor.send([PointerMove(*point)], counts=False)
    async with watching(actor.page, "scroll", scroller) as watch:
        await actor.send([Wheel(*point, across, down)])
        end = await scroller.script.resting_position(start=start)
        outcome = await actor.settle(watch, expects_effect=False)
    moved = {f"moved_{along}": round(end[along] - start[along]) for along in "xy"}
    if any(moved.values()):
        outcome.evidence = in_order(outcome.evidence, ["scroll"])
        outcome.verified = True
    if not actor.page.blocked and "navigation" not in outcome.evidence:
        end = await scroller.script.position()  # An endless list has grown by now.
    outcome.harmless = True
    outcome.fields |= {**moved, "at_end": at_end(end)}
    return outcome

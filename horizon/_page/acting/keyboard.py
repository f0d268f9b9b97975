"""Key presses."""

from __future__ import annotations

from backends.inputs import holding, stroke
from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.step import Step, parse_chord
from horizon._page.frames import Element
from horizon._page.watching import watching


async def press_on(actor: Actor, target: Element | None, chord: str) -> Outcome:
    modifiers, key = parse_chord(chord)
    await actor.checks.before_key(chord)
    async with watching(actor.page, "press", target) as watch:
        await actor.send(holding(modifiers, stroke(key)))
        return await actor.settle(watch)


async def press(actor: Actor, step: Step) -> Outcome:
    assert step.key
    target = None
    if step.given("ref", "selector", "x"):
        target = await actor.control(step)
        actor.checks.before_input(False)
        await target.ask("focus")
    return await press_on(actor, target, step.key)

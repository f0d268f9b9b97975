"""Key presses."""

from __future__ import annotations

from horizon._page import search
from horizon._page.frames import Element
from horizon._page.outcome import Outcome
from horizon._page.watch import watching
from horizon._step_model.chords import parse_chord
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon.backends.inputs import Input, InsertText, holding, stroke
from horizon.backends.keys import as_meant

# With nothing to close, or the caret where it should be, these do nothing, and nothing is amiss.
_HARMLESS_KEYS = ("Escape", "Home", "End")


async def press_on(actor: Actor, target: Element | None, chord: str, *, last: bool = True) -> Outcome:
    modifiers, key = as_meant(*parse_chord(chord), actor.capabilities.command_key)
    await actor.guard.before_key(chord)
    command = key.lower() if {"Control", "Meta"} & set(modifiers) else ""
    inputs: list[Input] = holding(modifiers, stroke(key))
    pasted = actor.call.workspace.clipboard if command == "v" or (key == "Insert" and "Shift" in modifiers) else None
    if pasted is not None and not await (await search.with_focus(actor.page)).frame.script.vets_pastes():
        inputs = [InsertText(pasted)] if pasted else []
    async with watching(actor.page, "press", target, pasted=pasted) as watch:
        await actor.send(inputs)
        if key != "Tab":
            actor.page.forms.forget_number()  # What this key does to the field, or to its form, is no reformatting.
        outcome = await actor.settle(watch, "enter" if key == "Enter" else "keys", last=last)
    outcome.harmless = key in _HARMLESS_KEYS or command == "a"
    return outcome


@performs("press")
async def press(actor: Actor, step: Step) -> Outcome:
    assert step.key
    target = None
    if step.has_target:
        target = await actor.control(step)
        actor.stir()
        await target.script.focus()
    return await press_on(actor, target, step.key)

"""Check: sets a checkbox, radio button or switch, and reads it back."""

from __future__ import annotations

from horizon._page.outcome import Outcome
from horizon._page.script_refusals import PageRefusal
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.actions.pointer import click_on
from horizon._wire.results import invalid

_TURNED_OFF = "It seems to have been chosen like all the others, and the click undid that. Check it again."


@performs("check")
async def check(actor: Actor, step: Step) -> Outcome:
    target = await actor.needed_target(step)
    control = target.sibling(await target.script.checkable())
    wanted = "true" if step.checked else "false"
    now = await control.script.read_checked(remember=True)
    if now["state"] == wanted:
        return Outcome(True, ["value"], attempts=0)
    if now["state"] == "unknown" and not step.checked:
        raise PageRefusal("not_checkable")
    if now["radio"] and not step.checked:
        raise invalid("A radio button cannot be unchecked. Check another of its group.")
    outcome = await click_on(actor, control, step)
    # An item that was drawn as chosen, and now looks like all the others, is no longer chosen.
    right = ("true",) if step.checked else ("false", "unknown")
    after, hint = await actor.afterwards(control.script.read_checked), "The click left it as it was."
    if after is None:
        after = await actor.afterwards(control.document_script.read_successor)
        hint = "The page drew the control again, as it was before."
    if after is None:  # It left the page with the click, as a done item leaves a list of open ones.
        return outcome
    is_turned_off = (now["state"], after["state"]) == ("unknown", "false")
    return outcome.read_back(after["state"] in right, _TURNED_OFF if is_turned_off else hint)

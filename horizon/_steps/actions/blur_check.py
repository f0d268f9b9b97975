"""Stops the next action if a field changed the number that was filled into it as it lost the focus."""

from __future__ import annotations

from horizon._page.readback import SHOWN_VALUE, survives
from horizon._steps.actions.actor import Actor
from horizon._wire.results import Refusal
from horizon.capture.truncation import cut

_CHANGED = (
    "The field that you filled last changed its value when the focus left it, so this action was stopped. "
    "Fill that field in its own format, or use type with clear. Then repeat this action."
)


async def change_on_leaving(actor: Actor) -> Refusal | None:
    """For when the action has moved the focus, and done nothing else yet. Each change is told once."""
    filled = actor.page.forms.filled_number
    actor.page.forms.forget_number()
    if filled is None:
        return None
    left = await actor.afterwards(filled.field.document_script.left_field)
    if left is None or survives(left["filled"], left["shown"], filled.decimal_sign):
        return None
    return Refusal("field_changed", _CHANGED, {"field": left["name"], "field_value": cut(left["shown"], SHOWN_VALUE)})

"""A field may change an amount only when the focus leaves it. The next action stops before it goes on from there."""

from __future__ import annotations

from horizon._page.acting.actor import Actor
from horizon._page.acting.amounts import amount_of, is_same_amount
from horizon._wire.results import Refusal

_CHANGED = (
    "The field that you filled last changed its amount when the focus left it, so this action was stopped. "
    "Fill that field in its own format, then repeat this action."
)


async def change_on_leaving(actor: Actor) -> Refusal | None:
    """For when the action has moved the focus, and done nothing else yet. Each change is told once."""
    filled, actor.page.filled_amount = actor.page.filled_amount, None
    if filled is None:
        return None
    left = await actor.afterwards(filled.field.document_script.left_field)
    if not (left and (before := amount_of(left["filled"])) and (after := amount_of(left["shown"]))):
        return None
    if is_same_amount(before, after, filled.decimal_sign):
        return None
    return Refusal("field_changed", _CHANGED, {"field": left["name"], "field_value": left["shown"]})

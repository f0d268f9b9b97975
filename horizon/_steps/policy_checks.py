"""Holds arguments to the policy, by what their fields declare."""

from __future__ import annotations

import functools

from pydantic import BaseModel

from horizon._arguments import Needs, declared, models_in
from horizon._guard.policy import Policy
from horizon._wire.results import Refusal


def forbidden(what: str, key: str) -> Refusal:
    return Refusal(
        "action_not_allowed", f"This workspace's policy forbids {what} ({key}). Only the person can allow it."
    )


def lists_values(policy: Policy, needs: Needs) -> bool:
    """Whether the policy lists the values that the field may have."""
    return needs.entry is None and not isinstance(getattr(policy, needs.key), bool)


def is_met(policy: Policy, needs: Needs, value: object = None) -> bool:
    allowed = getattr(policy, needs.key)
    return allowed if isinstance(allowed, bool) else (needs.entry or value) in (*allowed, *needs.exempt)


@functools.cache
def _needs_of(kind: type[BaseModel]) -> list[tuple[str, Needs]]:
    return [(name, needs) for name, field in kind.model_fields.items() for needs in declared(field, Needs)]


def require_permitted(policy: Policy, given: BaseModel) -> None:
    """Also the arguments within these, at any depth and under any name."""
    for model in models_in(given):
        for name, needs in _needs_of(type(model)):
            if (value := getattr(model, name)) is None or value is False:
                continue
            if (needs.when is None or needs.when(model)) and not is_met(policy, needs, value):
                raise forbidden(needs.what or (value if lists_values(policy, needs) else name), needs.key)

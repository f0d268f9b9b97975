"""Which tools and arguments a policy permits. What it forbids is left out of the tool list, and refused."""

from __future__ import annotations

from horizon._arguments import Arguments
from horizon._guard.policy import Policy
from horizon._page.acting.step import Step
from horizon._tools import TOOLS
from horizon._tools.declaration import Tool
from horizon._wire.results import Json, Refusal


def _forbidden_arguments(policy: Policy) -> dict[str, str]:
    """With the key that forbids each. Injected markup can hold any script."""
    forbidden = dict.fromkeys(
        () if policy.allow_selectors else ("selector", "x", "y", "to_x", "to_y"), "allow_selectors"
    )
    forbidden |= {} if policy.allow_evaluate else {"html": "allow_evaluate"}
    return forbidden | ({} if "press" in policy.allowed_actions else {"submit": "allowed_actions"})


def _refusal(what: str, key: str) -> Refusal:
    return Refusal(
        "action_not_allowed", f"This workspace's policy forbids {what} ({key}). Only the person can allow it."
    )


def require_permitted(policy: Policy, tool: Tool, given: Arguments) -> None:
    if tool.policy_key and not getattr(policy, tool.policy_key):
        raise _refusal(tool.name, tool.policy_key)
    for part in (given, *(getattr(given, "steps", None) or ())):
        for name, key in _forbidden_arguments(policy).items():
            if (value := getattr(part, name, None)) is not None and value is not False:
                raise _refusal(name, key)
        if isinstance(part, Step) and part.action:
            if part.action == "drag" and part.given("delta_x", "delta_y") and not policy.allow_selectors:
                raise _refusal("a drag by delta_x and delta_y", "allow_selectors")
            presses = part.action == "type" and {"\n", "\r", "\t"} & set(part.value or "")
            for action in {part.action, *(["press"] if presses else [])} - set(policy.allowed_actions):
                raise _refusal(action, "allowed_actions")


def _narrowed(spec: Json, policy: Policy) -> Json:
    forbidden = _forbidden_arguments(policy)
    properties = {name: one for name, one in spec["input_schema"]["properties"].items() if name not in forbidden}
    if "action" in properties:
        properties["action"] = {**properties["action"], "enum": list(policy.allowed_actions)}
    return {**spec, "input_schema": {**spec["input_schema"], "properties": properties}}


def permitted_specs(policy: Policy) -> list[Json]:
    tools = (tool for tool in TOOLS.values() if not tool.policy_key or getattr(policy, tool.policy_key))
    return [_narrowed(tool.spec, policy) for tool in tools]

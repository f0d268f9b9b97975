"""The tool list under a policy. What that forbids is left out."""

from __future__ import annotations

from horizon._arguments import Needs, declared
from horizon._guard.policy import Policy
from horizon._json import Json
from horizon._steps.policy_checks import is_met, lists_values
from horizon._tools import TOOLS
from horizon._tools.declaration import Tool


def _narrowed(tool: Tool, policy: Policy) -> Json:
    properties = dict(tool.spec["input_schema"]["properties"])
    for name, field in tool.arguments.model_fields.items():
        for needs in declared(field, Needs):
            if lists_values(policy, needs):
                allowed = [one for one in properties[name]["enum"] if is_met(policy, needs, one)]
                properties[name] = {**properties[name], "enum": allowed}
            elif needs.when is None and not is_met(policy, needs):
                del properties[name]
    return {**tool.spec, "input_schema": {**tool.spec["input_schema"], "properties": properties}}


def permitted_specs(policy: Policy) -> list[Json]:
    return [_narrowed(tool, policy) for tool in TOOLS.values() if tool.exists_under(policy)]

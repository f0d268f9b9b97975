"""How a tool is declared."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from horizon._arguments import Arguments, Unaudited
from horizon._guard.policy import Policy
from horizon._json import Json
from horizon._steps.call import Call
from horizon._wire.protocol import LONGEST_TIMEOUT_MILLIS

Timeout = Annotated[int, Field(ge=0, le=LONGEST_TIMEOUT_MILLIS)]
MaxBytes = Annotated[int, Field(ge=500, le=16_000_000)]
Side = Annotated[int, Field(ge=100, le=7680)]
_SCHEMA_KEYS = ("type", "enum", "description", "default")


class OnPanel(Arguments):
    panel_id: Unaudited[str] = Field(max_length=64)


Handler = Callable[[Call, Any], Awaitable[Json]]
Rule = bool | Callable[[Any], bool]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    handler: Handler
    returns: str
    """For the reference page."""
    changes: Rule
    """It claims the panel, and yields to other owners and to the person."""
    queued: Rule
    """It takes its turn among the calls on its panel."""
    needs: Literal["page", "panel", "record"]
    """A page that answers, an open panel, or only a panel that once was."""
    capability: str | None
    read_only: bool
    destructive: bool
    """It may delete or overwrite something."""
    open_world: bool
    """It may send to, or bring text from, any site."""
    revives: Rule
    """A crashed or stuck tab is replaced first."""
    policy_key: str | None
    """The tool exists only where this key of the policy is set."""
    despite_doubt: bool
    """It runs also while the panel waits for the person to clear an action in doubt."""

    def exists_under(self, policy: Policy) -> bool:
        return not self.policy_key or bool(getattr(policy, self.policy_key))

    @cached_property
    def spec(self) -> Json:
        schema = _plain(self.arguments.model_json_schema())
        schema["properties"] = dict(sorted(schema["properties"].items(), key=lambda item: item[0] != "panel_id"))
        hints = {name: getattr(self, name) for name in ("read_only", "destructive", "open_world")}
        return {"name": self.name, "description": self.description, "input_schema": schema, **hints}


def applies(rule: Rule, arguments: Arguments) -> bool:
    return rule if isinstance(rule, bool) else rule(arguments)


def _plain(schema: Json) -> Json:
    """Types, enums and words alone: bounds cost every model tokens, and a refusal names the one that matters."""
    if "$ref" in schema:
        return {"type": "object"}
    schema = {**next((kind for kind in schema.get("anyOf", ()) if kind.get("type") != "null"), {}), **schema}
    plain = {key: schema[key] for key in _SCHEMA_KEYS if schema.get(key)}
    if "items" in schema:
        plain["items"] = _plain(schema["items"])
    if "properties" in schema:
        plain.pop("description", None)
        plain["properties"] = {name: _plain(inner) for name, inner in schema["properties"].items()}
    return plain | ({"required": schema["required"]} if "required" in schema else {})


def tool(
    *,
    returns: str,
    changes: Rule = False,
    queued: Rule = True,
    needs: Literal["page", "panel", "record"] = "page",
    capability: str | None = None,
    read_only: bool = False,
    destructive: bool = False,
    open_world: bool = False,
    revives: Rule = False,
    policy_key: str | None = None,
    despite_doubt: bool = False,
) -> Callable[[Handler], Tool]:
    """The function's name, docstring and `given` annotation are the tool's name, description and arguments."""

    def declare(handler: Handler) -> Tool:
        description = " ".join((inspect.getdoc(handler) or "").split())
        arguments = typing.get_type_hints(handler)["given"]
        rules = (
            changes,
            queued,
            needs,
            capability,
            read_only,
            destructive,
            open_world,
            revives,
            policy_key,
            despite_doubt,
        )
        return Tool(handler.__name__, description, arguments, handler, returns, *rules)

    return declare

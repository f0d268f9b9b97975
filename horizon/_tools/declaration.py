"""How a tool is declared."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, cast

from pydantic import Field

from horizon._arguments import Arguments, Unaudited
from horizon._guard.policy import Policy
from horizon._history.captions import VERBS
from horizon._history.record import Effect, FlowCall, StepRecord
from horizon._json import Json, if_set
from horizon._steps.call import Call
from horizon._steps.replay import Replaying
from horizon._wire.protocol import LONGEST_TIMEOUT_MILLIS

Timeout = Annotated[int, Field(ge=0, le=LONGEST_TIMEOUT_MILLIS)]
MaxBytes = Annotated[int, Field(ge=500, le=16_000_000)]
Side = Annotated[int, Field(ge=100, le=7680)]
_FIRST = {"panel_id": 0, "action": 1}
_SCHEMA_KEYS = ("type", "enum", "description", "default")


class OnPanel(Arguments):
    panel_id: Unaudited[str] = Field(max_length=64)


Handler = Callable[[Call, Any], Awaitable[Json]]
Rule = bool | Callable[[Any], bool]


@dataclass(kw_only=True, eq=False)
class Tool:
    """Decorates a handler, whose name, docstring and `given` annotation are the tool's name, description and schema."""

    returns: str
    """For the reference page."""
    read_only: bool = False
    destructive: bool = False
    """It may delete or overwrite something."""
    open_world: bool = False
    """It may send to, or bring text from, any site."""

    # How the gate admits and queues it.
    changes: Rule = False
    """It claims the panel, and yields to other owners and to the person."""
    queued: Rule = True
    """It takes its turn among the calls on its panel."""
    needs: Literal["page", "panel", "record"] = "page"
    """A page that answers, an open panel, or only a panel that once was."""
    capability: str | None = None
    policy_key: str | None = None
    """The tool exists only where this key of the policy is set."""
    revives: Rule = False
    """A crashed or stuck tab is replaced first."""
    despite_dialog: Rule = False
    lasts_millis: Callable[[Any], int] = lambda given: getattr(given, "timeout_millis", 0)
    """The call is allowed this long, if that is more than usual."""
    despite_doubt: bool = False
    """It runs also while the panel waits for the person to clear an action in doubt."""

    # How it is recorded.
    takes_steps: bool = False
    """It hands steps to the runner, which records each. It replays the actions that no other tool does."""
    effect: Effect = "none"
    caption: Callable[[StepRecord], tuple[str, str]] | bool = True
    """Its verb and subject in the window. By default the verb is its name; False hides a tool that agents poll."""
    recorded: Callable[[Call, Any], list[FlowCall]] | None = None
    """What a flow would do in its place, asked before the handler runs. By default `flow_action` with its arguments."""

    # How it is replayed.
    flow_action: str = ""
    replayed: Callable[[Replaying, Json], Json] = lambda _, arguments: arguments
    """Turns the arguments of a flow's step into its own."""

    handler: Handler = field(init=False)

    def __call__(self, handler: Handler) -> Tool:
        self.handler = handler
        return self

    @property
    def name(self) -> str:
        return self.handler.__name__

    @cached_property
    def arguments(self) -> type[Arguments]:
        return cast("type[Arguments]", typing.get_type_hints(self.handler)["given"])

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.handler) or "").split())

    def flow_calls(self, call: Call, given: Arguments) -> list[FlowCall]:
        if self.recorded:
            return self.recorded(call, given)
        return [FlowCall(self.flow_action, own_arguments(given))] if self.flow_action else []

    def caption_of(self, record: StepRecord) -> tuple[str, str] | None:
        only_asks = getattr(record.given, "operation", "") in ("status", "list", "wait")
        if not self.caption or only_asks or record.outcome == "pending":
            return None
        if callable(self.caption):
            return self.caption(record)
        verb = self.name.removeprefix("browser_")
        return verb, "" if verb in VERBS else verb.replace("_", " ")

    def exists_under(self, policy: Policy) -> bool:
        return not self.policy_key or bool(getattr(policy, self.policy_key))

    @cached_property
    def spec(self) -> Json:
        schema = _plain(self.arguments.model_json_schema())
        schema["properties"] = dict(sorted(schema["properties"].items(), key=lambda item: _FIRST.get(item[0], 2)))
        hints = {name: getattr(self, name) for name in ("read_only", "destructive", "open_world")}
        return {"name": self.name, "description": self.description, "input_schema": schema, **hints}


def own_arguments(given: Arguments) -> Json:
    """Those that were given, but for what only holds for this call in this panel."""
    return given.model_dump(exclude_unset=True, exclude={"panel_id", "timeout_millis", "tab_id"})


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
    return plain | if_set(required=schema.get("required"))

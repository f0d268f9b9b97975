"""What a flow's file holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Final, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from horizon._arguments import Action
from horizon._flows import addresses, patterns
from horizon._json import Json
from horizon.capture.secret_spellings import each_text

VERSION: Final = 2
MOST_STEPS = 2_000
TOOL_OF = {
    **dict.fromkeys(get_args(Action), "browser_act"),
    **{name: f"browser_{name}" for name in ("navigate", "dialog", "tabs", "resize", "http_auth", "handoff")},
    **{name: f"browser_{name}" for name in ("emulate", "mock", "storage")},
    "save_download": "browser_downloads",
    "expect": "",
}
"""By a step's `action`."""

Text = Annotated[str, Field(max_length=2_000)]
Texts = Annotated[list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
Millis = Annotated[int, Field(ge=0, le=600_000)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Target(_Table):
    """From `name` to `before` these are patterns, and each that is given must hold."""

    role: Text = ""
    name: Text = ""
    row: Texts = []
    within: Text = ""
    under: Text = ""
    frame: Text = ""
    after: Text = ""
    before: Text = ""
    nth: int = Field(0, ge=0)
    of: int = Field(0, ge=0)
    """Its place among look-alikes that nothing else tells apart, and their number."""
    test_id: Text = ""
    near: Texts = []
    """These two only vouch for a control whose words have changed."""
    css: Text = ""
    """For a control that has no name of its own."""

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if bool(self.nth) != bool(self.of) or self.nth > self.of:
            raise ValueError("nth counts from 1, and goes with of, the number of look-alikes")
        return self

    @property
    def is_given(self) -> bool:
        return bool(self.role or self.name or self.test_id)


class Expectation(_Table):
    url: Text = ""
    shows: Texts = []
    hides: Texts = []
    changes: Texts = []
    """These three match whole lines."""
    shows_data: Texts = []
    hides_data: Texts = []
    """Lines that go with the recorded values of the parameters, and are not expected with others."""
    text: Texts = []
    """Parts of lines."""
    request: Text = ""
    may_fail: Texts = []
    """These two have a request's method and path."""
    dialog: Text | None = None
    download: Text | None = None
    popup: bool = False
    allow_errors: bool = False

    @property
    def has_lines(self) -> bool:
        return any((self.shows, self.hides, self.changes, self.shows_data, self.hides_data, self.text))

    @property
    def has_events(self) -> bool:
        return any((self.url, self.request, self.popup, self.dialog is not None, self.download is not None))


def _as_table(given: object) -> object:
    """A text alone, as `browser_act` takes it."""
    return {"text": given} if isinstance(given, str) else given


class FlowStep(Target):
    """The other keys are the arguments of the action's tool."""

    model_config = ConfigDict(extra="allow")

    action: str
    to: Target | Text | None = None
    at: tuple[float, float] | None = None
    """A point, from the target's top left corner."""
    timeout_millis: Millis | None = None
    expect: Annotated[Expectation, BeforeValidator(_as_table)] = Field(default_factory=Expectation)

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.action not in TOOL_OF:
            raise ValueError(f"action is one of {', '.join(TOOL_OF)}")
        if stray := {"ref", "to_ref", "selector", "x", "y", "steps", "panel_id"} & set(self.arguments):
            raise ValueError(f"a flow holds no {stray.pop()}; give role and name")
        return self

    @property
    def arguments(self) -> Json:
        return self.model_extra or {}

    def written(self) -> Json:
        fields = self.model_dump(exclude_defaults=True)
        first = {key: fields.pop(key) for key in ("action", "role", "name", *self.arguments) if key in fields}
        return first | {key: value for key, value in fields.items() if value != {}}

    def parameters(self) -> set[str]:
        names: set[str] = set()
        each_text(self.written(), lambda text: names.update(patterns.names_in(text)) or text)  # type: ignore[func-returns-value]
        return names

    def filled(self, values: Mapping[str, str], defaults: Mapping[str, str]) -> FlowStep:
        """Raises Refusal."""

        def filling(key: str) -> Callable[[str], str]:
            if key == "url":
                return lambda text: addresses.filled(text, values, defaults)
            is_plain = key in self.arguments or key in ("test_id", "css") or (key == "to" and isinstance(self.to, str))
            given = values if is_plain else {name: patterns.escaped(value) for name, value in values.items()}
            return lambda text: patterns.filled(text, given)

        return FlowStep.model_validate({key: each_text(value, filling(key)) for key, value in self.written().items()})


class Flow(_Table):
    version: Literal[1, 2] = VERSION
    base_url: Text = ""
    timeout_millis: Millis = 15_000
    required: list[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]] = []
    parameters: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], str] = {}
    step: list[FlowStep] = Field(min_length=1, max_length=MOST_STEPS)


def call_of(step: FlowStep, **found: Any) -> tuple[str, Json]:
    """The tool and its arguments. `found` has the refs or the point of the targets."""
    tool = TOOL_OF[step.action]
    if tool == "browser_act":
        return tool, {"action": step.action, **step.arguments, **found}
    if step.action == "save_download":
        return tool, {"operation": "save", "to": step.to, **step.arguments}
    if step.action == "tabs" and "tab" in (given := dict(step.arguments)):
        del given["tab"]
        return tool, {**given, **found}
    return tool, step.arguments

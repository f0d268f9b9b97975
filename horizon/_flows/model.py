"""What a flow's file holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Final, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from horizon._flows import addresses, placeholders
from horizon._flows.ticks import truth_of
from horizon._json import Json
from horizon._step_model import patterns
from horizon._step_model.actions import ACTIONS
from horizon._step_model.target import RecordedTarget, Text, Texts, as_texts
from horizon.capture.files import safe_name
from horizon.capture.secret_spellings import each_text

VERSION: Final = 2
MOST_STEPS = 2_000
NEW_NAME = r"^[A-Za-z_]\w{0,63}$"
"""What an output, or a parameter that the person makes, may be called."""
Millis = Annotated[int, Field(ge=0, le=600_000)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Expectation(_Table):
    url: Text = ""
    shows: Texts = []
    hides: Texts = []
    changes: Texts = []
    """`shows`, `hides` and `changes` match whole lines."""
    shows_data: Texts = []
    hides_data: Texts = []
    """Lines that go with the recorded values of the parameters, and are not expected with others."""
    text: Texts = []
    """These match any part of the page's text."""
    request: Text = ""
    may_fail: Texts = []
    """`request` and `may_fail` match a request's method and path."""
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
    """`expect` may be a plain text, as in `browser_act`."""
    return {"text": given} if isinstance(given, str) else given


class FlowStep(RecordedTarget):
    """A step as a file holds it. Its other keys are those of a `Step`, or the arguments of the action's tool."""

    model_config = ConfigDict(extra="allow")

    action: str
    to: RecordedTarget | Text | None = None
    at: tuple[float, float] | None = None
    """A point, from the target's top left corner."""
    timeout_millis: Millis | None = None
    expect: Annotated[Expectation, BeforeValidator(_as_table)] = Field(default_factory=Expectation)

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        if stray := {"to_ref", "steps", "panel_id"} & set(self.arguments):
            raise ValueError(f"a flow holds no {stray.pop()}; give role and name")
        return self

    @property
    def has_target(self) -> bool:
        return self.action in ACTIONS and super().has_target

    @property
    def arguments(self) -> Json:
        """Only an action has targets. For another tool, `name` and `to` are arguments like any other."""
        own = {} if self.action in ACTIONS else self.model_dump(include={"name", "to"}, exclude_defaults=True)
        return {**(self.model_extra or {}), **own}

    @property
    def tick(self) -> str | None:
        """The parameter that says whether it checks its target."""
        found = placeholders.PARAMETER.fullmatch(str(self.arguments.get("checked")))
        return found[2] if found else None

    def written(self) -> Json:
        fields = self.model_dump(exclude_defaults=True)
        leading = ("action", "role", "name", *self.arguments, "row", "within")
        first = {key: fields.pop(key) for key in leading if key in fields}
        return first | {key: value for key, value in fields.items() if value != {}}

    def parameters(self) -> set[str]:
        names: set[str] = set()
        each_text(self.written(), lambda text: names.update(placeholders.names_in(text)) or text)  # type: ignore[func-returns-value]
        return names

    def filled(self, values: Mapping[str, str], defaults: Mapping[str, str]) -> FlowStep:
        """Raises Refusal."""

        def filling(key: str) -> Callable[[str], str]:
            if key == "url":
                return lambda text: addresses.filled(text, values, defaults)
            if key == "to" and self.action == "save_download" and not placeholders.PARAMETER.fullmatch(str(self.to)):
                # As a part of a file's name, "2027/14" makes no folder.
                return lambda text: placeholders.filled(text, {name: safe_name(one) for name, one in values.items()})
            is_plain = key in self.arguments or key in ("test_id", "css")
            given = values if is_plain else {name: patterns.escaped(value) for name, value in values.items()}
            return lambda text: placeholders.filled(text, given)

        made = {key: each_text(value, filling(key)) for key, value in self.written().items()}
        if tick := self.tick:
            made["checked"] = truth_of(tick, values[tick])
        if "files" in made:  # An empty value gives no file.
            made["files"] = [*filter(None, as_texts(made["files"]))]
        # Nor does the page show a line for it.
        for lines in made.get("expect", {}).values():
            if isinstance(lines, list):
                lines[:] = filter(str.strip, lines)
        return FlowStep.model_validate(made)


class Flow(_Table):
    version: Literal[1, 2] = VERSION
    base_url: Text = ""
    timeout_millis: Millis = 15_000
    required: list[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]] = []
    parameters: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], str] = {}
    step: list[FlowStep] = Field(min_length=1, max_length=MOST_STEPS)

    @cached_property
    def ticks(self) -> set[str]:
        return {step.tick for step in self.step if step.tick}

    @property
    def outputs(self) -> list[str]:
        return [*dict.fromkeys(step.name for step in self.step if step.action == "output")]

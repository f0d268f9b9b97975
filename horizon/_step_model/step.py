"""A step: an action, its target, its arguments, and what it expects."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Address, Counted, Items, Keys, Locating, Needs, Short, Shown, reject_stray
from horizon._json import Json
from horizon._step_model.actions import ACTIONS, INPUT_ACTIONS, Action, ActionName
from horizon._step_model.chords import parse_chord
from horizon._step_model.target import PLACE_KEYS, TARGET_KEYS, Target
from horizon.backends.inputs import Button

JUDGING = {"expect", "allow_errors"}
"""The fields that any action takes: they say how its outcome is judged."""
_LONGEST_TYPED = 2_000
_IS_ALLOWED = Needs("allowed_actions", exempt=ACTIONS.keys() - INPUT_ACTIONS)
_TYPES_A_KEY = Needs(
    "allowed_actions", "press", lambda step: step.action == "type" and {"\n", "\r", "\t"} & set(step.value), "press"
)
_DRAGS_BLINDLY = Needs("allow_selectors", when=lambda step: step.action == "drag", what="a drag by delta_x and delta_y")


class Step(Target):
    action: Annotated[Shown[ActionName | None], _IS_ALLOWED] = None
    value: Annotated[Counted[str | None], _TYPES_A_KEY] = Field(
        None, max_length=1_000_000, description="fill, type: text. select: label or value"
    )
    submit: Annotated[Shown[bool], Needs("allowed_actions", "press")] = Field(
        False, description="fill, type: then press Enter"
    )
    clear: Shown[bool] = Field(False, description="type: empty the field first")
    values: Counted[Items[str] | None] = None
    checked: Shown[bool] = True
    key: Keys[Short | None] = Field(None, description="Enter, Control+a")
    button: Shown[Button] = "left"
    count: Shown[int] = Field(1, ge=1, le=3)
    modifiers: Shown[Items[Literal["Alt", "Control", "Meta", "Shift"]] | None] = None
    retry: Shown[bool] = Field(False, description="click again while nothing happens")
    to_ref: Shown[Short | None] = None
    to_x: Locating[float | None] = Field(None, ge=0, le=100_000)
    to_y: Locating[float | None] = Field(None, ge=0, le=100_000)
    hold_millis: Shown[int] = Field(0, ge=0, le=5_000, description="drag: before moving")
    delta_x: Annotated[Shown[float | None], _DRAGS_BLINDLY] = Field(None, ge=-1e7, le=1e7, description="scroll, drag")
    delta_y: Annotated[Shown[float | None], _DRAGS_BLINDLY] = Field(None, ge=-1e7, le=1e7)
    files: Shown[Items[Short] | None] = None
    url: Address[str | None] = Field(None, max_length=100_000)
    text: Counted[str | None] = Field(None, max_length=100_000, description="wait, dialog")
    accept: Shown[bool | None] = None
    expect: Counted[Short | None] = Field(None, description="text that must then show")
    allow_errors: Shown[bool] = Field(False, description="go on if rejected")

    @property
    def declared(self) -> Action:
        assert self.action
        return ACTIONS[self.action]

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        action = given.get("action")
        if action == "select":
            if given.get("value") or given.get("values"):
                return set()
            return {"value" if given.get("value") == "" else "values"}
        if action in ("fill", "type"):
            # A name that is all there is of a target is no padding. Without it, the text would go to the focus.
            aims = [key for key in ("ref", "role", "name", "selector", "x") if given.get(key) is not None]
            return {"value", *aims} if len(aims) == 1 else {"value"}
        return {"text"} if action == "dialog" else set()

    def step_fields(self) -> set[str]:
        """Those that were given another value than their default."""
        return {name for name, field in Step.model_fields.items() if getattr(self, name) != field.default}

    def action_arguments(self) -> Json:
        """What a flow keeps of it. A flow describes the targets in its own way."""
        return self.model_dump(include=self.step_fields() - TARGET_KEYS - JUDGING - {"action", "to_ref", "retry"})

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        if self.action is None:
            if stray := self.step_fields():
                raise ValueError(f"{', '.join(sorted(stray))} needs an action beside it")
            return self
        declared = self.declared
        takes = {"action", *JUDGING, *declared.needs, *declared.takes}
        if declared.target != "none":
            takes |= TARGET_KEYS
        reject_stray(self.action, self.step_fields() - takes)
        self._require_a_target()
        if self.action == "drag":
            self._require_a_goal()
        if self.action == "select":
            self.require_one("value", "values")
        if missing := [name for name in declared.needs if getattr(self, name) is None]:
            raise ValueError(f"{self.action} needs {missing[0]}")
        if self.action == "wait" and not (self.text or "").strip():
            raise ValueError("wait needs text")
        if self.key:
            parse_chord(self.key)
        if self.action == "type" and len(self.value or "") > _LONGEST_TYPED:
            raise ValueError(f"type takes at most {_LONGEST_TYPED} characters; use fill for more")
        return self

    def _require_a_target(self) -> None:
        # Left unsaid, they would widen the search, or send text to whatever has the focus.
        for key in self.model_fields_set & {"role", "name", *PLACE_KEYS}:
            if not "".join(self.texts_of(key)).strip():
                raise ValueError(f"{key} is empty")
        if "nth" in self.model_fields_set and not self.nth:
            raise ValueError("nth counts from 1")
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        named = "role" if self.role and not self.name else "name"
        self.require_one("ref", named, "selector", "x", or_none=self.declared.target != "needed")
        if (self.place_keys or self.nth) and not self.is_searched:
            raise ValueError("row, within and nth go with a name, a role or a selector")

    def _require_a_goal(self) -> None:
        if (self.to_x is None) != (self.to_y is None):
            raise ValueError("give both to_x and to_y")
        if bool(self.given("to_x")) == bool(self.given("to_ref", "delta_x", "delta_y")):
            raise ValueError("drag needs to_ref, or to_x and to_y, or delta_x and delta_y")

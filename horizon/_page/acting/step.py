"""One action's arguments."""

from __future__ import annotations

import unicodedata
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Action, Arguments, Counted, Items, Keys, Locating, Needs, Short, Shown
from horizon.backends.inputs import MODIFIERS, Button
from horizon.backends.keys import NAMED_KEYS

TARGET = {"ref", "role", "name", "selector", "x", "y"}
JUDGING = {"expect", "allow_errors"}
_TAKES: dict[str, set[str]] = {
    "click": {"button", "count", "modifiers", "retry"},
    "fill": {"value", "submit"},
    "type": {"value", "submit", "clear"},
    "select": {"value", "values"},
    "check": {"checked"},
    "press": {"key"},
    "hover": set(),
    "drag": {"to_ref", "to_x", "to_y", "delta_x", "delta_y", "hold_millis"},
    "scroll": {"delta_x", "delta_y"},
    "set_files": {"files"},
}
_NEEDS = {"fill": "value", "type": "value", "press": "key", "set_files": "files"}
_LONGEST_TYPED = 2_000
_KEY_NAMES = {name.lower(): name for name in NAMED_KEYS} | {
    "ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "esc": "Escape", "return": "Enter",
    "space": " ", "del": "Delete", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
    "\n": "Enter", "\r": "Enter", "\t": "Tab",
}  # fmt: skip
_TYPES_A_KEY = Needs(
    "allowed_actions", "press", lambda step: step.action == "type" and {"\n", "\r", "\t"} & set(step.value), "press"
)
_DRAGS_BLINDLY = Needs("allow_selectors", when=lambda step: step.action == "drag", what="a drag by delta_x and delta_y")


def has_key(text: str) -> bool:
    """Browsers take control and private-use characters for keys such as Enter, which no guard would then see."""
    return len(text) == 1 and unicodedata.category(text) not in ("Cc", "Co")


def parse_chord(chord: str) -> tuple[list[str], str]:
    """`Control+Shift+a` as its modifiers and its key."""
    *held, key = [*chord[:-1].split("+")[:-1], "+"] if chord == "+" or chord.endswith("++") else chord.split("+")
    modifiers = [_KEY_NAMES.get(name.lower(), name) for name in held]
    key = key if has_key(key) else _KEY_NAMES.get(key.lower(), "")
    if not key or not set(modifiers) <= set(MODIFIERS):
        raise ValueError("key must be one character or a name such as Enter, Tab or ArrowDown, after any of "
                         "Control+, Shift+, Alt+ and Meta+; for text, use fill or type")  # fmt: skip
    if "Shift" in modifiers or (modifiers and len(key) == 1):
        key = key if len(key) > 1 else key.upper() if "Shift" in modifiers else key.lower()
    return modifiers, key


class Step(Arguments):
    action: Annotated[Shown[Action | None], Needs("allowed_actions")] = None
    ref: Shown[Short | None] = None
    role: Shown[Short | None] = None
    name: Counted[Short | None] = None
    selector: Locating[Short | None] = Field(None, description="CSS")
    x: Locating[float | None] = Field(None, ge=0, le=100_000)
    y: Locating[float | None] = Field(None, ge=0, le=100_000)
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
    expect: Counted[Short | None] = Field(None, description="text that must then show")
    allow_errors: Shown[bool] = Field(False, description="go on if rejected")

    @property
    def has_target(self) -> bool:
        return bool(self.given(*TARGET))

    def step_fields(self) -> set[str]:
        """Those that were given another value than their default."""
        return {name for name, field in Step.model_fields.items() if getattr(self, name) != field.default}

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        if self.action is None:
            if stray := self.step_fields():
                raise ValueError(f"{', '.join(sorted(stray))} needs an action beside it")
            return self
        takes = _TAKES[self.action] | TARGET if self.action in _TAKES else set()
        if stray := self.step_fields() - takes - {"action", *JUDGING}:
            raise ValueError(f"{self.action} takes no {', '.join(sorted(stray))}")
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        needs_none = self.action in ("press", "scroll", "fill", "type") or not takes
        self.require_one("ref", "role" if self.role and not self.name else "name", "selector", "x", or_none=needs_none)
        if self.action == "drag":
            self._require_a_goal()
        if self.action == "select":
            self.require_one("value", "values")
        if (needed := _NEEDS.get(self.action)) and getattr(self, needed) is None:
            raise ValueError(f"{self.action} needs {needed}")
        if self.key:
            parse_chord(self.key)
        if self.action == "type" and len(self.value or "") > _LONGEST_TYPED:
            raise ValueError(f"type takes at most {_LONGEST_TYPED} characters; use fill for more")
        return self

    def _require_a_goal(self) -> None:
        if (self.to_x is None) != (self.to_y is None):
            raise ValueError("give both to_x and to_y")
        if bool(self.given("to_x")) == bool(self.given("to_ref", "delta_x", "delta_y")):
            raise ValueError("drag needs to_ref, or to_x and to_y, or delta_x and delta_y")

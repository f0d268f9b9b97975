"""One action's arguments."""

from __future__ import annotations

import unicodedata
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Action, Arguments, Items, Short
from horizon.backends.inputs import MODIFIERS, Button
from horizon.backends.keys import NAMED_KEYS

TARGET = {"ref", "role", "name", "selector", "x", "y"}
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
    action: Action | None = None
    ref: Short | None = None
    role: Short | None = None
    name: Short | None = None
    selector: Short | None = Field(None, description="CSS")
    x: float | None = Field(None, ge=0, le=100_000)
    y: float | None = Field(None, ge=0, le=100_000)
    value: str | None = Field(None, max_length=1_000_000, description="fill, type: text. select: label or value")
    submit: bool = Field(False, description="fill, type: then press Enter")
    clear: bool = Field(False, description="type: empty the field first")
    values: Items[str] | None = None
    checked: bool = True
    key: Short | None = Field(None, description="Enter, Control+a")
    button: Button = "left"
    count: int = Field(1, ge=1, le=3)
    modifiers: Items[Literal["Alt", "Control", "Meta", "Shift"]] | None = None
    retry: bool = Field(False, description="click again while nothing happens")
    to_ref: Short | None = None
    to_x: float | None = Field(None, ge=0, le=100_000)
    to_y: float | None = Field(None, ge=0, le=100_000)
    hold_millis: int = Field(0, ge=0, le=5_000, description="drag: before moving")
    delta_x: float | None = Field(None, ge=-1e7, le=1e7, description="scroll, drag")
    delta_y: float | None = Field(None, ge=-1e7, le=1e7)
    files: Items[Short] | None = None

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
        if stray := self.step_fields() - takes - {"action"}:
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

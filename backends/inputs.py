"""Real input, in CSS pixels of the tab's viewport."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Button = Literal["left", "middle", "right"]
MODIFIERS = ("Alt", "Control", "Meta", "Shift")


@dataclass(frozen=True)
class PointerMove:
    x: float
    y: float


@dataclass(frozen=True)
class PointerButton:
    x: float
    y: float
    down: bool
    button: Button = "left"
    count: int = 1


@dataclass(frozen=True)
class Wheel:
    x: float
    y: float
    delta_x: float
    delta_y: float


@dataclass(frozen=True)
class Key:
    """`key` is a DOM key value: a name from `backends.keys`, or one character. A held modifier applies to all input."""

    key: str
    down: bool


@dataclass(frozen=True)
class InsertText:
    """Replaces the selection as an input method would. Tabs and line breaks are text here, not keys."""

    text: str


Input = PointerMove | PointerButton | Wheel | Key | InsertText


def holding(modifiers: list[str], inputs: list[Input]) -> list[Input]:
    return [*(Key(name, True) for name in modifiers), *inputs, *(Key(name, False) for name in reversed(modifiers))]


def stroke(key: str) -> list[Input]:
    return [Key(key, True), Key(key, False)]

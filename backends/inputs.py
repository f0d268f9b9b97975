"""Real input, in CSS pixels of the tab's viewport."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from horizon._json import Json

Button = Literal["left", "middle", "right"]
MODIFIERS = ("Alt", "Control", "Meta", "Shift")
BUTTON_NUMBERS = {"left": 0, "middle": 1, "right": 2}
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}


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


def button_bits(held: Iterable[str]) -> int:
    """As in a DOM event's `buttons`."""
    return sum(_BUTTON_BITS[button] for button in held)


def clamped(x: float, y: float, viewport: tuple[int, int]) -> tuple[float, float]:
    """The nearest point inside the viewport. WebDriver refuses any other."""
    width, height = viewport
    return min(max(x, 0), width - 1), min(max(y, 0), height - 1)


def scroll_action(wheel: Wheel, viewport: tuple[int, int]) -> Json:
    """For BiDi and classic WebDriver alike."""
    x, y = map(int, clamped(wheel.x, wheel.y, viewport))
    return {"type": "scroll", "x": x, "y": y, "deltaX": round(wheel.delta_x), "deltaY": round(wheel.delta_y)}


def holding(modifiers: list[str], inputs: list[Input]) -> list[Input]:
    return [*(Key(name, True) for name in modifiers), *inputs, *(Key(name, False) for name in reversed(modifiers))]


def stroke(key: str) -> list[Input]:
    return [Key(key, True), Key(key, False)]

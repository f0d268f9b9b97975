"""The person's gestures on a page, and the news that the window needs besides pictures, such as a menu to show."""

from __future__ import annotations

from dataclasses import dataclass

from horizon._json import Json
from horizon._page.frames import Element
from horizon.backends.contract import Box
from horizon.backends.inputs import Input


@dataclass(frozen=True)
class Copy:
    cut: bool = False


@dataclass(frozen=True)
class Paste:
    text: str


@dataclass(frozen=True)
class Pick:
    """The answer to a `Picker`."""

    control: Element
    value: str | int


Gesture = Input | Copy | Paste | Pick


@dataclass(frozen=True)
class Hover:
    cursor: str
    link: str
    tip: str


@dataclass(frozen=True)
class Picker:
    """`facts` has the `kind` (`list`, or an input's type), with its `options`, or its `value`, `min` and `max`."""

    control: Element
    box: Box
    facts: Json


@dataclass(frozen=True)
class Menu:
    link: str
    image: str
    editable: bool
    selection: bool


@dataclass(frozen=True)
class Copied:
    text: str


@dataclass(frozen=True)
class FocusedField:
    """Where the field that takes text now lies."""

    box: Box | None


@dataclass(frozen=True)
class Touched:
    """What the person clicked, or typed in."""

    action: str
    name: str


@dataclass(frozen=True)
class LinkForNewTab:
    """A link that was clicked to open in a new tab."""

    url: str


News = Hover | Picker | Menu | Copied | FocusedField | Touched | LinkForNewTab

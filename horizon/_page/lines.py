"""The lines of a snapshot."""

from __future__ import annotations

from collections.abc import Iterable
from json.encoder import encode_basestring  # type: ignore[attr-defined, unused-ignore]
from typing import NamedTuple, TypedDict

IN_VIEW, IN_FRONT = 1, 2
FIELDS = ("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")

_DEEPEST_INDENT = 16
_ESCAPES = (("\x85", "\\u0085"), ("\u2028", "\\u2028"), ("\u2029", "\\u2029"), ("[ref=", "[ref\\u003d"))


class Details(TypedDict, total=False):
    """What a line says besides its role and name. The page script sends these as data."""

    level: int
    states: list[str]
    hidden: bool
    value: str
    cells: list[str]
    all_cells: bool
    """A row's name is not its first cell."""
    marked: str
    """The name as it is shown, with `~~` around what is struck through."""
    marked_cells: list[str]
    joint: str
    """For running text that continues the previous line: the characters that stood between the two."""
    hint: str
    options: list[str]
    unlisted: int
    """How many more options there are."""
    url: str
    """The address of an embedded document."""
    href: str
    pieces: list[tuple[str, str, bool, bool]]
    """For Markdown, as are the next two: running text as words, their link, and whether they are code or struck."""
    number: int
    language: str
    view: int
    """`IN_VIEW`, `IN_FRONT` or 0. Like `row`, it is never written out, and needs a walk that asks for marks."""
    row: int
    """The same number for all the lines of one row or card, and 0 for the others."""


NO_DETAILS: Details = {}


class Line(NamedTuple):
    """`text` is the whole line as it is shown. Running text has no `role`."""

    text: str
    role: str = ""
    name: str = ""
    ref: str = ""
    depth: int = 0
    details: Details = NO_DETAILS

    @property
    def focused(self) -> bool:
        return "focused" in self.details.get("states", ())

    @property
    def words(self) -> str:
        """The name as it is shown."""
        return self.details.get("marked", self.name)

    def with_details(self, details: Details) -> Line:
        return make_line(self.depth, self.role, self.name, self.ref, details)


def _escaped(text: str) -> str:
    """Extra escapes for a JSON string, so that page text can neither end a line nor pass for a ref."""
    for plain, escape in _ESCAPES:
        if plain in text:
            text = text.replace(plain, escape)
    return text


def quote(text: str) -> str:
    return _escaped(encode_basestring(text))


def with_state(details: Details, state: str) -> Details:
    return {**details, "states": [*details.get("states", ()), state]}


def spelled(details: Details, after_name: bool = False) -> str:
    """The details as they are written in a line. `after_name` says that a row's first cell is shown as its name."""
    parts = [f"[level={details['level']}]"] if "level" in details else []
    parts += [f"[{state}]" for state in details.get("states", ())]
    if "hidden" in details:
        parts.append("[hidden]")
    if "value" in details:
        parts.append(f"value={quote(details['value'])}")
    if "cells" in details:
        start = "cells=" if "all_cells" in details else "| " * after_name
        cells = details.get("marked_cells", details["cells"])
        parts.append(start + _escaped(" | ".join(map(encode_basestring, cells))))
    if "hint" in details:
        parts.append(f"hint={quote(details['hint'])}")
    parts += map(quote, details.get("options", ()))
    if details.get("unlisted"):
        parts.append(f"[{details['unlisted']} more in a snapshot of its ref]")
    if "url" in details:
        parts.append(f"url={quote(details['url'])}")
    if "href" in details:
        parts.append(quote(details["href"]))
    return " ".join(parts)


def make_line(depth: int, role: str, name: str, ref: str, details: Details = NO_DETAILS) -> Line:
    depth = min(depth, _DEEPEST_INDENT)
    words = details.get("marked", name)
    if not role:
        return Line("  " * depth + quote(words), "", name, "", depth, details)
    named = f" {quote(words)}" if name or ref else ""
    marked = f" [ref={ref}]" if ref else ""
    more = spelled(details, bool(ref)) if details else ""
    return Line(f"{'  ' * depth}{role}{named}{marked}{more and ' '}{more}", role, name, ref, depth, details)


def size_of(lines: Iterable[Line]) -> int:
    """In bytes, as a reply has them."""
    return sum(len(line.text.encode(errors="replace")) + 1 for line in lines)


def with_focus_mark(lines: list[Line], ref: str) -> list[Line]:
    if not ref:
        return lines
    return [line.with_details(with_state(line.details, "focused")) if line.ref == ref else line for line in lines]

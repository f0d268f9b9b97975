"""The lines of a snapshot."""

from __future__ import annotations

import re
from json.encoder import encode_basestring  # type: ignore[attr-defined, unused-ignore]
from typing import NamedTuple

_DEEPEST_INDENT = 16
_ESCAPES = (("\x85", "\\u0085"), ("\u2028", "\\u2028"), ("\u2029", "\\u2029"), ("[ref=", "[ref\\u003d"))


class Line(NamedTuple):
    """`text` is the whole line. Running text has no `role`."""

    text: str
    role: str = ""
    name: str = ""
    ref: str = ""
    focused: bool = False


def _escaped(text: str) -> str:
    """Inside JSON strings, so that page text neither ends a line nor reads as a ref."""
    for plain, escape in _ESCAPES:
        if plain in text:
            text = text.replace(plain, escape)
    return text


def quote(text: str) -> str:
    return _escaped(encode_basestring(text))


def make_line(depth: int, role: str, name: str, ref: str, tail: str) -> Line:
    indent = "  " * min(depth, _DEEPEST_INDENT)
    if not role:
        return Line(indent + quote(name), "", name)
    named = f" {quote(name)}" if name or ref else ""
    marked = f" [ref={ref}]" if ref else ""
    return Line(f"{indent}{role}{named}{marked}{tail and _escaped(tail)}", role, name, ref)


def with_focus_mark(lines: list[Line], ref: str) -> list[Line]:
    """The mark comes after the ref and the states, ahead of any value."""

    def marked(line: Line) -> Line:
        text = re.sub(rf'\[ref={ref}\](?: \[[^]"]*\])*', r"\g<0> [focused]", line.text, count=1)
        return line._replace(text=text, focused=True)

    return [marked(line) if line.ref == ref else line for line in lines] if ref else lines

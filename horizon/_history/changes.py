"""Puts a step's diff into a person's words: no refs, no context lines, and one line for a control that changed."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Literal, NamedTuple

Kind = Literal["added", "removed", "changed", "shown"]
_STRING = r'"(?:[^"\\]|\\.)*"'
_LINE = re.compile(rf"(?P<role>[a-z-]*) ?(?P<name>{_STRING})?(?: \[ref=(?P<ref>\w+)\])?(?P<rest>.*)")
_PIECE = re.compile(rf"(?:(?P<key>\w+)=)?(?P<text>{_STRING})|\[(?P<state>[^\]]*)\]|… and (?P<more>\d+) more lines")
_ROLES = {
    "textbox": "field", "searchbox": "search field", "combobox": "list", "listbox": "list", "spinbutton": "field",
    "clickable": "control", "img": "picture", "listitem": "item", "menuitem": "menu item", "treeitem": "item",
    "alertdialog": "dialog", "iframe": "frame", "gridcell": "cell", "radio": "option", "progressbar": "progress",
    "generic": "",
}  # fmt: skip
# Each with its opposite. The others, such as the focus, tell a person nothing.
_STATES = {
    "checked": "not checked", "mixed": "", "selected": "not selected", "pressed": "not pressed",
    "expanded": "collapsed", "disabled": "enabled", "invalid": "valid", "filled": "empty", "busy": "not busy",
    "struck": "not struck through", "highlighted": "not highlighted",
}  # fmt: skip


class Change(NamedTuple):
    kind: Kind
    """`shown` is a line of a page that is new as a whole."""
    words: str


class _Line(NamedTuple):
    role: str
    name: str
    ref: str
    value: str
    texts: tuple[str, ...]
    states: tuple[str, ...]
    more: int

    @property
    def subject(self) -> str:
        role = _ROLES.get(self.role, self.role).capitalize()
        return f"{role} “{self.name}”" if role and self.name else role or self.name

    @property
    def words(self) -> str:
        words = " | ".join([self.subject, *self.texts]) + f": “{self.value}”" * bool(self.value)
        return words + f" ({', '.join(self.states)})" * bool(self.states) + f", and {self.more} more" * bool(self.more)


def _text(quoted: str | None) -> str:
    try:
        return " ".join(json.loads(quoted or '""').replace("~~", "").split())
    except ValueError:  # Masking may have cut an escape in two.
        return (quoted or "")[1:-1]


def _parsed(text: str) -> _Line:
    line = _LINE.match(text.strip())
    assert line
    pieces = [*_PIECE.finditer(line["rest"])]
    return _Line(
        line["role"],
        _text(line["name"]),
        line["ref"] or "",
        next((_text(one["text"]) for one in pieces if one["key"] == "value"), ""),
        tuple(_text(one["text"]) for one in pieces if one["text"] and one["key"] in (None, "cells")),
        tuple(one["state"] for one in pieces if one["state"] in _STATES),
        next((int(one["more"]) for one in pieces if one["more"]), 0),
    )


def line_in_words(text: str) -> str:
    return _parsed(text).words


def _difference(old: _Line, new: _Line) -> str:
    news = [f"holds “{new.value}”" if new.value else "is empty"] * (old.value != new.value)
    news += [f"is {state}" for state in new.states if state not in old.states]
    news += [f"is {_STATES[state]}" for state in old.states if state not in new.states and _STATES[state]]
    if (old.name, old.texts) != (new.name, new.texts):
        news.insert(0, f"reads “{' | '.join([new.name, *new.texts])}”")
    return f"{old.subject} now {' and '.join(news)}".replace(" now is ", " is now ", 1) if news else ""


def changes_in(diff: str) -> list[Change]:
    """`diff` may also be a whole snapshot. A last `…` says that it was cut."""
    texts = diff.splitlines()
    if not any(text.startswith(("+", "-", "@@")) for text in texts):
        lines = map(_parsed, texts)
        return [Change("shown", line.words) for line in lines if line.name or line.texts or line.value]
    signed = [(text[0], _parsed(text[1:])) for text in texts if text.startswith(("+", "-"))]
    gone, come = ({line.ref: line for sign, line in signed if sign == side and line.ref} for side in "-+")
    # A line that has only moved, or whose change was masked, is no news.
    old, new = (Counter(line.words for sign, line in signed if sign == side) for side in "-+")
    changes = []
    for sign, line in signed:
        if old[line.words] == new[line.words]:
            continue
        if line.ref in gone and line.ref in come and not gone[line.ref].more:
            if sign == "+" and (words := _difference(gone[line.ref], line)):
                changes.append(Change("changed", words))
        elif line.name or line.texts or line.value or line.ref or line.more:
            changes.append(Change("added" if sign == "+" else "removed", line.words))
    return changes

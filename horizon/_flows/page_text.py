"""Turns a snapshot into the plain texts that a flow's expectations match, and finds which of them a step changed."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from horizon._history.packed import Packed
from horizon._page import message_words
from horizon._page.lines import Line
from horizon._page.observation import Observation
from horizon._step_model import patterns

STATES = ("checked", "selected", "expanded", "pressed", "current")
LONGEST = 160
MOST_FACTS, _MOST_REPEATED, _MOST_CELLS = 200, 20, 12
_WAITING = re.compile(r"(?:loading|please wait|one moment)\W*|\S+ing\b.{0,40}(?:…|\.\.\.)", re.IGNORECASE)
_ROWS = ("row", "listitem", "treeitem", "option", "article")
_ONES = bytes.maketrans(b"23456789", b"11111111")
_REMEMBERED = 2_048

Kind = Literal["message", "heading", "text", "state", "control"]
_KINDS: dict[str, Kind] = {
    "alert": "message",
    "status": "message",
    "heading": "heading",
    "dialog": "heading",
    "alertdialog": "heading",
}


class Fact(NamedTuple):
    """One text of the page: a name, a cell, a state such as `Gift [checked]`, or a value such as `Size = L`."""

    text: str
    kind: Kind
    row: str = ""
    """The role of the row, item or card that it is part of."""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("message", "text", "heading") and len(self.text) <= LONGEST

    @property
    def is_statement(self) -> bool:
        """Whether it may be a message rather than a row's data. A list item of several words counts as a message."""
        return self.is_prose and (not self.row or (self.row == "listitem" and " " in self.text))


def is_waiting(text: str) -> bool:
    return _WAITING.fullmatch(text) is not None


def shape_of(text: str) -> str:
    """With 1 for each digit but 0. The many rows of a list have few shapes, and each is judged once."""
    return text if "${" in text else text.encode(errors="replace").translate(_ONES).decode()


_steadied = functools.lru_cache(_REMEMBERED)(patterns.steadied)
_tells_outcome = functools.lru_cache(_REMEMBERED)(message_words.tells_outcome)


def steadied(text: str) -> str:
    return _steadied(shape_of(text))


def tells_outcome(text: str, surely: bool = False) -> bool:
    return _tells_outcome(shape_of(text), surely=surely)


def _facts_of(line: Line, row: str) -> Iterator[Fact]:
    name, details = " ".join(line.name.split()), line.details
    if line.role in ("progressbar", "iframe", "options", "tooltip") or is_waiting(name):
        return
    is_text = not line.ref or line.role in ("listitem", "row", "clickable", "gridcell", "treeitem")
    if name:
        yield Fact(name, _KINDS.get(line.role, "text" if is_text else "control"), row)
    yield from (Fact(cell, "text", row) for cell in details.get("cells", ()) if cell)
    yield from (Fact(f"{name} [{state}]", "state") for state in details.get("states", ()) if state in STATES)
    if value := details.get("value"):
        yield Fact(f"{name} = {' '.join(value.split())}", "state")


def _grouped(lines: Iterable[Line]) -> list[list[Fact]]:
    """One group of facts for each row, and one for each line outside the rows."""
    groups: list[list[Fact]] = []
    row: Line | None = None
    for line in lines:
        if row is None or line.depth <= row.depth:
            row = line if line.role in _ROWS else None
            groups.append([])
        groups[-1] += _facts_of(line, row.role if row else "")
    return groups


def _flattened(groups: Iterable[list[Fact]]) -> list[Fact]:
    """A summary may keep "Rejected" and its number in two cells, so "Rejected 3" is added after those."""
    facts = [fact for group in groups for fact in group]
    flat = facts[:1]
    for label, fact in itertools.pairwise(facts):
        flat.append(fact)
        if fact.text.isdecimal() and label.is_prose and message_words.tells_outcome(label.text):
            flat.append(Fact(f"{label.text} {fact.text}", "text"))
    return flat


def facts_of(lines: Iterable[Line]) -> list[Fact]:
    return _flattened(_grouped(lines))


def announced_since(before: Observation | None, now: Observation) -> list[Fact]:
    """The messages that were announced between two observations, including those that no longer show."""
    heard = {one.key for one in before.announced} if before else set()
    return [Fact(one.words, "message") for one in now.announced if one.key not in heard]


def as_text(facts: Iterable[Fact]) -> str:
    return " ".join(fact.text for fact in facts)


@dataclass
class Change:
    """The difference between two observations. Its lists are bounded, however large the page."""

    added: list[Fact] = field(default_factory=list)
    removed: list[Fact] = field(default_factory=list)
    repeated: list[Fact] = field(default_factory=list)
    """The facts that still show, but more or fewer times than before."""
    is_new_page: bool = False
    rows: list[list[Fact]] = field(default_factory=list)
    """Of a new page: the rows that the page before it lacked."""

    @classmethod
    def between(cls, before: Observation | None, after: Observation) -> Change:
        groups = _grouped(after.lines)
        old, new = facts_of(before.lines if before else ()), _flattened(groups)
        had, has = (Counter(fact.text for fact in facts) for facts in (old, new))
        is_new_page = before is None or before.document != after.document
        rows = [one for one in groups if one and one[0].row] if is_new_page else []
        distinct = dict.fromkeys(new)
        return cls(
            [fact for fact in distinct if fact.text not in had][:MOST_FACTS],
            [fact for fact in dict.fromkeys(old) if fact.text not in has][:MOST_FACTS],
            [fact for fact in distinct if 0 != had.get(fact.text, 0) != has[fact.text]][:_MOST_REPEATED],
            is_new_page,
            [one[:_MOST_CELLS] for one in rows if any(fact.text not in had for fact in one)][:MOST_FACTS],
        )

    def packed(self) -> Packed[Any]:
        """Column by column, which packs better than fact by fact."""
        lists = (self.added, self.removed, self.repeated, *self.rows)
        return Packed((self.is_new_page, [[*zip(*facts, strict=True)] for facts in lists]))

    @classmethod
    def from_packed(cls, packed: Packed[Any]) -> Change:
        is_new_page, lists = packed.unpacked()
        added, removed, repeated, *rows = ([*map(Fact._make, zip(*columns, strict=True))] for columns in lists)
        return cls(added, removed, repeated, is_new_page, rows)

    def row_with(self, texts: Sequence[str]) -> list[Fact]:
        """The cells of the first of `rows` that has one of these texts."""
        found = (row for row in self.rows if any(fact.text in texts for fact in row))
        return [fact for fact in next(found, []) if fact.is_prose]

    @property
    def is_empty(self) -> bool:
        return not self.repeated and self._steadied(self.added) == self._steadied(self.removed)

    @staticmethod
    def _steadied(facts: Sequence[Fact]) -> set[str]:
        return {patterns.steadied(fact.text) if patterns.has_time(fact.text) else fact.text for fact in facts}

    def errors(self) -> list[str]:
        """The new statements that report a failure. A new page has none: it may mention errors for many reasons."""
        told = (fact.text for fact in self.added if fact.is_statement and not self.is_new_page)
        return [text for text in told if tells_outcome(text) and message_words.tells_failure(text)]

    def news(self) -> list[str]:
        """The new statements, except old ones in which only a number or a time changed."""
        old = {steadied(fact.text) for fact in self.removed}
        told = (fact.text for fact in self.added if fact.is_statement and not patterns.is_clock(fact.text))
        return [text for text in told if steadied(text) not in old and re.search(r"[^\W\d]{2}", text)]

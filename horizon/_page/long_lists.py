"""Leaves out most rows of a long list, for a reply that must be short. The lines need their `row` marks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from horizon._page.lines import FIELDS, Line, size_of

_LEAST_FOLDED_ROWS = 3
_LEAST_WORDS = 3
_SHORTEST_NAME = 40


def _is_record(row: Sequence[Line]) -> bool:
    """A menu's item, a form's field and an article's section are no records: none stands for those after it."""
    if not row[0].details.get("row") or any(line.role in FIELDS for line in row):
        return False
    if any(line.role == "heading" for line in row) and not any(line.ref and line.role != "link" for line in row):
        return False
    words = sum(
        len(line.details.get("cells", ())) + bool(line.name and (not line.ref or "cells" in line.details))
        for line in row
    )
    named = sum(bool(line.ref and line.name) for line in row)
    return (words >= _LEAST_WORDS and words >= named - 2) or (bool(row[0].ref) and len(row[0].name) >= _SHORTEST_NAME)


def _lists(lines: Sequence[Line]) -> Iterator[list[list[int]]]:
    """Each run of records, with each record as the indexes of its lines."""
    rows = ([*own] for _, own in groupby(range(len(lines)), lambda at: lines[at].details.get("row")))
    for are_records, run in groupby(rows, lambda row: _is_record([lines[at] for at in row])):
        if are_records:
            yield [*run]


def surplus_text(lines: Sequence[Line], room: int) -> dict[int, Line | None]:
    """Like `surplus_rows`, for running text. What stands right before a control may be its label, and stays."""
    surplus: dict[int, Line | None] = {}

    def is_prose(at: int) -> bool:
        return bool(lines[at].name) and not lines[at].role and not (at + 1 < len(lines) and lines[at + 1].ref)

    for are_prose, group in groupby(range(len(lines)), is_prose):
        rest = []
        for at in group if are_prose else ():
            room -= size_of([lines[at]])
            rest += [at] if room < 0 else []
        if len(rest) > 1:
            surplus |= dict.fromkeys(rest) | {rest[0]: Line(f"{'  ' * lines[rest[0]].depth}…", "fold")}
    return surplus


def surplus_rows(lines: Sequence[Line], room: int) -> dict[int, Line | None]:
    """The lines of the rows that do not fit in `room`, by their indexes. The first of a run has the line to put there.

    Each list keeps its first row, which shows what the others are like.
    """
    surplus: dict[int, Line | None] = {}
    for run in _lists(lines):
        kept = 0
        while kept < len(run) and (kept == 0 or size_of(lines[at] for at in run[kept]) <= room):
            room -= size_of(lines[at] for at in run[kept])
            kept += 1
        if len(rest := run[kept:]) >= _LEAST_FOLDED_ROWS:
            words = f"{'  ' * lines[rest[0][0]].depth}… {len(rest)} more rows"
            surplus |= {at: None for row in rest for at in row} | {rest[0][0]: Line(words, "fold")}
    return surplus

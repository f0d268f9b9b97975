"""Chooses the few lines by which an agent first sees a page: what lies in front, what is in view, and an outline."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from itertools import groupby

from horizon._page.diff import DiffLine
from horizon._page.lines import FIELDS, IN_FRONT, IN_VIEW, Details, Line, make_line, size_of
from horizon._page.long_lists import surplus_rows, surplus_text
from horizon.capture.truncation import shortened

FIRST_LOOK_BYTES = 4_000
TERSE_BYTES = 1_000
"""A terse reply gives a page or a diff of this size whole."""

_LANDMARKS = ("banner", "navigation", "main", "complementary", "contentinfo", "search", "form", "region", "iframe")
_TERSE_ROW_BYTES, _TERSE_TEXT_BYTES = 500, 400
_LONGEST_TEXT, _LONGEST_CELL = 160, 60
_MOST_OUTLINED_CONTROLS, _MOST_OUTLINED_LINKS = 12, 20


def _has_modal(lines: Iterable[Line]) -> bool:
    return any("modal" in line.details.get("states", ()) for line in lines)


def _brief(line: Line) -> Line:
    details: Details = {**line.details}
    if "marked" in details or "marked_cells" in details:
        return line
    if "cells" in details:
        details["cells"] = [shortened(cell, _LONGEST_CELL) for cell in details["cells"]]
    name = line.name if line.role else shortened(line.name, _LONGEST_TEXT)
    return (
        line
        if (name, details) == (line.name, line.details)
        else make_line(line.depth, line.role, name, line.ref, details)
    )


class _Choice:
    """The lines that are chosen so far, each with the lines that hold it."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.chosen: dict[int, Line] = {}
        self.size = 0
        self._lines = lines
        self.holders: list[int | None] = []
        above: list[int] = []
        for index, line in enumerate(lines):
            while above and lines[above[-1]].depth >= line.depth:
                above.pop()
            self.holders.append(above[-1] if above else None)
            above.append(index)

    def top_of(self, index: int) -> int | None:
        """The line at the top level that holds it."""
        top = self.holders[index]
        while top is not None and (outer := self.holders[top]) is not None:
            top = outer
        return top

    def add(self, indexes: Iterable[int], limit: int) -> None:
        """In order, until all the chosen lines would take more than `limit` bytes."""
        for index in indexes:
            new: dict[int, Line] = {}
            at: int | None = index
            while at is not None and at not in self.chosen:
                new[at] = _brief(self._lines[at])
                at = self.holders[at]
            # A line that does not follow a chosen one needs the mark of a gap.
            size = size_of(new.values()) + (2 * self._lines[index].depth + 4) * (index - len(new) not in self.chosen)
            if new and self.size + size > limit:
                return
            self.chosen |= new
            self.size += size if new else 0


def _outline(lines: Sequence[Line], choice: _Choice, surplus: Container[int]) -> list[int]:
    """The most telling lines first."""
    apart = [at for at in range(len(lines)) if at not in surplus and at not in choice.chosen]
    landmarks = [at for at in apart if lines[at].role in _LANDMARKS and lines[at].depth == 0]
    headings = sorted(
        (at for at in apart if lines[at].role == "heading"), key=lambda at: lines[at].details.get("level", 2)
    )
    controls = {
        (lines[at].role, lines[at].name): at
        for at in reversed(apart)
        if lines[at].role in (*FIELDS, "button") and lines[at].name
    }
    menu = [at for at in apart if lines[at].ref and lines[choice.top_of(at) or 0].role == "navigation"]
    return [*landmarks, *headings, *sorted(controls.values())[:_MOST_OUTLINED_CONTROLS], *menu[:_MOST_OUTLINED_LINKS]]


def _chosen(lines: Sequence[Line], room: int, row_room: int) -> tuple[list[Line], list[Line]]:
    choice = _Choice(lines)
    front: dict[int, None] = {}
    for at, line in enumerate(lines):
        if line.details.get("view") == IN_FRONT or "dialog" in line.role or choice.holders[at] in front:
            front[at] = None
    surplus = surplus_rows([Line("") if at in front else line for at, line in enumerate(lines)], row_room)
    choice.add(front, room)

    is_shut = _has_modal(lines[at] for at in front)
    in_view = [at for at, line in enumerate(lines) if line.details.get("view") == IN_VIEW and at not in surplus]
    parts = sorted(
        ([*part] for _, part in groupby(in_view, choice.top_of)), key=lambda part: size_of(lines[at] for at in part)
    )
    # A long menu must not crowd out the content beside it, so each part gets an equal share of what is left.
    limit = choice.size + (room - choice.size) * (1 if is_shut else 3) // 4
    for done, part in enumerate(parts):
        choice.add(part, choice.size + (limit - choice.size) // (len(parts) - done))
    choice.add(_outline(lines, choice, surplus), min(room, choice.size + room // 2))

    shown: list[Line] = []
    for at, line in enumerate(lines):
        if at in choice.chosen:
            shown.append(choice.chosen[at])
        elif at - 1 in choice.chosen or at == 0:
            shown.append(surplus.get(at) or Line(f"{'  ' * line.depth}…", "fold"))
    return shown, [line for at, line in enumerate(lines) if choice.chosen.get(at) is not line]


def _beyond_a_glance(lines: Sequence[Line]) -> dict[int, Line | None]:
    """What a terse reply leaves out: most rows and text, and all that is behind a modal dialog."""
    behind = [Line("") if line.details.get("view") == IN_FRONT else line for line in lines]
    if _has_modal(lines):
        hidden = {at for at, line in enumerate(behind) if line.text}
        return {at: None if at - 1 in hidden else Line("…", "fold") for at in hidden}
    rows = surplus_rows(behind, _TERSE_ROW_BYTES)
    return surplus_text([Line("") if at in rows else line for at, line in enumerate(behind)], _TERSE_TEXT_BYTES) | rows


def first_look(lines: list[Line], room: int, *, terse: bool) -> tuple[list[Line], list[Line]]:
    """The lines to show in `room` bytes, and the rest. `terse` shortens a page of some length even if it would fit."""
    if size_of(lines) > room:
        return _chosen(lines, room, _TERSE_ROW_BYTES if terse else room // 3)
    surplus = _beyond_a_glance(lines) if terse and size_of(lines) > TERSE_BYTES else {}
    shown = [kept for at, line in enumerate(lines) if (kept := surplus.get(at, line))]
    return shown, [lines[at] for at in sorted(surplus)]


def terse_diff(changes: list[DiffLine]) -> list[DiffLine]:
    """Shortens what a diff adds. A row that only changed follows its own removal, and so is in no list."""
    added = [one.line if one.line.text.startswith("+") else Line("") for one in changes]
    if _has_modal(added):
        front = [one for one, line in zip(changes, added, strict=True) if line.details.get("view") == IN_FRONT]
        return [*front, changes[-1]._replace(line=Line("+…", "fold"))]
    surplus = _beyond_a_glance(added)
    kept = []
    for at, change in enumerate(changes):
        if at not in surplus:
            kept.append(change)
        elif fold := surplus[at]:
            kept.append(change._replace(line=fold._replace(text=f"+{fold.text}")))
    return kept

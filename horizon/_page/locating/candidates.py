"""What a refusal offers in the place of a target that was not found, or was found several times."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from horizon._page.connection import NO_ANSWER
from horizon._page.line_redaction import Redact
from horizon._page.lines import IN_FRONT, Line, quote
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.snapshot import observe, unindented
from horizon._page.text_matching import folded
from horizon._step_model.target import Target
from horizon._wire.results import Refusal
from horizon.capture.truncation import shortened

_LISTED = 5
_LONGEST_COMPARED = 80
_LONGEST_ROW = 120
_NEAR = 0.6
_MOST_CELLS = 12


def _likeness(wanted: str, text: str) -> float:
    """From 0 to 1. A text that holds the other, or shares its words, is near however long it is."""
    wanted, text = folded(wanted)[:_LONGEST_COMPARED], folded(text)
    if not (wanted and text):
        return 0
    words = set(re.findall(r"\w+", wanted))
    shared = len(words & set(re.findall(r"\w+", text))) / (len(words) or 1)
    matcher = SequenceMatcher(None, wanted, text[:_LONGEST_COMPARED])
    spelling = matcher.ratio() if matcher.real_quick_ratio() >= _NEAR and matcher.quick_ratio() >= _NEAR else 0
    return max(spelling, 0.8 * (wanted in text), shared and 0.5 + 0.3 * shared)


def nearest(lines: Sequence[Line], target: Target, roles: str) -> list[Line]:
    """The lines with a ref that are most like the target. With none like it, the first that its action could use."""
    rows = defaultdict[int, list[str]](list)
    for line in lines:
        rows[line.details.get("row", 0)] += [line.name, *line.details.get("cells", ())]
    rows[0] = []
    usable = [line for line in lines if line.ref and "scrollable" not in line.details.get("states", ())]
    names = {name: _likeness(target.name, name) for name in {line.name for line in usable}}

    def fits(line: Line) -> bool:
        return line.role == target.role if target.role else bool(re.search(roles or "button|link|clickable", line.role))

    def score(line: Line) -> float:
        cells = rows[line.details.get("row", 0)][:_MOST_CELLS]
        by_row = sum(max((_likeness(text, cell) for cell in cells), default=0) for text in target.texts_of("row"))
        # With no name near, a button with words is likelier than a menu's link or an icon.
        is_command = line.role == "button" and any(map(str.isalpha, line.name))
        likeness = names[line.name] * (names[line.name] >= _NEAR)
        return likeness + by_row + 0.1 * (fits(line) + (line.details.get("view") == IN_FRONT)) + 0.05 * is_command

    near = [line for line in usable if names[line.name] >= _NEAR]
    return sorted(near or [*filter(fits, usable)] or usable, key=score, reverse=True)[:_LISTED]


async def with_rows(reader: Reader, lines: Sequence[Line]) -> list[str]:
    """Each line, with the text by which `row` would tell it from the others."""
    reader.saw(lines)
    elements = {line.ref: reader.refs.element(line.ref) for line in lines}
    cells: dict[str, list[str]] = {}
    for frame in {element.frame for element in elements.values()}:
        own = {ref: element.id for ref, element in elements.items() if element.frame is frame}
        with contextlib.suppress(Refusal, *NO_ANSWER):
            cells |= zip(own, await frame.script.row_cells(ids=[*own.values()]), strict=True)

    def told(line: Line) -> str:
        others = [] if "cells" in line.details else [cell for cell in cells.get(line.ref, ()) if cell not in line.name]
        return (
            f"{line.text} in {quote(shortened(' | '.join(others), _LONGEST_ROW))}"
            if 0 < len(others) <= _MOST_CELLS
            else line.text
        )

    return [*map(told, unindented([*lines]))]


async def near_misses(page: Page, reader: Reader, redact: Redact, target: Target, roles: str) -> list[str]:
    with contextlib.suppress(*NO_ANSWER):
        now = await observe(page, reader.refs, redact, mark="rows")
        return await with_rows(reader, await asyncio.to_thread(nearest, now.lines, target, roles))
    return []

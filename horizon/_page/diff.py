"""Diffs of snapshots.

A hunk is context lines (a space first), then `-` lines, then `+` lines; `@@` stands between hunks. It has just enough
context for its context and `-` lines to occur once in the old snapshot. Where a few lines cannot do that, or at the
very top, `@@ N` says how many old lines come before it. A long context line is cut, and ends in an ellipsis.
Lines that appear right after an action's target need no context: `@@ REF` names the target.
A `-` line that ends in `… and N more lines` stands for those too.
"""

from __future__ import annotations

import bisect
import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from horizon._page.lines import Details, Line, quote
from horizon._wire.compact_text import folded

_MOST_CONTEXT = 3
_LONGEST_CONTEXT = 80
_LARGEST_EXACT_SEARCH = 40_000
_MOST_LOOKALIKES = 200
_POPUPS = ("menu", "listbox", "dialog", "alertdialog", "tooltip", "popup")
_CHOICES = ("option", "menuitem", "menuitemcheckbox", "menuitemradio")
_SHORTEST_FOLD = 3
_SHORTEST_REPEAT = 4
_SAID_AGAIN = ("textbox", "searchbox", "combobox", "spinbutton", "checkbox", "radio", "row", "alert", "status")


class Span(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


class DiffLine(NamedTuple):
    line: Line
    old_done: int
    new_done: int
    """An agent that has read the diff up to this line knows the page as `new[:new_done] + old[old_done:]`."""


def _anchors(old: Sequence[str], new: Sequence[str], span: Span) -> list[tuple[int, int]]:
    """The longest run, in order, of lines that occur once on each side."""
    in_old, in_new = Counter(old[span.old_start : span.old_end]), Counter(new[span.new_start : span.new_end])
    place = {new[j]: j for j in range(span.new_start, span.new_end) if in_new[new[j]] == 1}
    pairs = [(i, place[old[i]]) for i in range(span.old_start, span.old_end) if in_old[old[i]] == 1 and old[i] in place]
    tails: list[int] = []
    before: list[int] = []
    for index, (_, j) in enumerate(pairs):
        length = bisect.bisect_left(tails, j, key=lambda tail: pairs[tail][1])
        before.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    run, index = [], tails[-1] if tails else -1
    while index >= 0:
        run.append(pairs[index])
        index = before[index]
    return run[::-1]


def _changes(old: Sequence[str], new: Sequence[str], span: Span, anchored: bool = False) -> Iterator[Span]:
    i, old_end, j, new_end = span
    while i < old_end and j < new_end and old[i] == new[j]:
        i, j = i + 1, j + 1
    while i < old_end and j < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    if i == old_end and j == new_end:
        return
    if not anchored:
        for old_at, new_at in [*_anchors(old, new, Span(i, old_end, j, new_end)), (old_end, new_end)]:
            if i < old_at or j < new_at:
                yield from _changes(old, new, Span(i, old_at, j, new_at), anchored=True)
            i, j = old_at + 1, new_at + 1
    elif (old_end - i) * (new_end - j) > _LARGEST_EXACT_SEARCH:
        yield Span(i, old_end, j, new_end)
    else:
        for tag, a, b, c, d in SequenceMatcher(None, old[i:old_end], new[j:new_end], autojunk=False).get_opcodes():
            if tag != "equal":
                yield Span(i + a, i + b, j + c, j + d)


def as_context(line: Line) -> str:
    if line.role or len(line.words) <= _LONGEST_CONTEXT:
        return line.text
    return "  " * line.depth + quote(line.words[:_LONGEST_CONTEXT] + "…")


class _Placer:
    """Finds the context lines that make a hunk's place in the old snapshot unambiguous."""

    def __init__(self, old: Sequence[Line]) -> None:
        self._old = old
        # Two lines have equal keys exactly when `as_context` gives the same text, and keys are cheaper to make.
        self._keys = [
            line.text
            if line.role or len(words := line.words) <= _LONGEST_CONTEXT
            else (line.depth, words[:_LONGEST_CONTEXT])
            for line in old
        ]
        self._counts = Counter(self._keys)

    @functools.cached_property
    def _places(self) -> dict[object, list[int]]:
        places = defaultdict[object, list[int]](list)
        for index, key in enumerate(self._keys):
            places[key].append(index)
        return places

    def _occurs_once(self, start: int, end: int) -> bool:
        pattern = self._keys[start:end]
        offset = min(range(len(pattern)), key=lambda at: self._counts[pattern[at]])
        if self._counts[pattern[offset]] == 1:
            return True
        starts = [place - offset for place in self._places[pattern[offset]] if place >= offset]
        return (
            len(starts) <= _MOST_LOOKALIKES and sum(self._keys[at : at + end - start] == pattern for at in starts) == 1
        )

    def context(self, span: Span, floor: int) -> list[Line] | None:
        for start in range(span.old_start, max(floor, span.old_start - _MOST_CONTEXT) - 1, -1):
            if start < span.old_end and self._occurs_once(start, span.old_end):
                return [Line(f" {as_context(line)}", "context") for line in self._old[start : span.old_start]]
        return None


def _removals(old: Sequence[Line], span: Span, brief: bool) -> Iterator[tuple[int, int]]:
    """Groups the removed lines into ranges that get one line each. A closed menu or dialog is folded into one."""
    start = span.old_start
    while start < span.old_end:
        head, end = old[start], span.old_end if brief else start + 1
        while end < span.old_end and head.role in _POPUPS + _CHOICES:
            if old[end].depth <= head.depth and not (head.role in _CHOICES and old[end].role in _CHOICES):
                break
            end += 1
        end = end if end - start >= _SHORTEST_FOLD else start + 1
        yield start, end
        start = end


def _merged(old: Sequence[Line], spans: list[Span]) -> list[Span]:
    """Two views share a few lines by chance. Left out, those would tear the new view apart."""
    merged = spans[:1]
    for span in spans[1:]:
        last = merged[-1]
        shared = old[last.old_end : span.old_start]
        if len(shared) <= _MOST_CONTEXT and not any(line.ref for line in shared):
            merged[-1] = Span(last.old_start, span.old_end, last.new_start, span.new_end)
        else:
            merged.append(span)
    return merged


def diff(
    old: Sequence[Line], new: Sequence[Line], target: str | None = None, brief: bool = False, merged: bool = False
) -> list[DiffLine]:
    """`brief` folds every run of removed lines, to leave room for the added ones. `merged` joins near hunks."""
    spans = list(_changes([line.text for line in old], [line.text for line in new], Span(0, len(old), 0, len(new))))
    if not spans:
        return []
    spans = _merged(old, spans) if merged else spans
    placer, floor = _Placer(old), 0
    lines: list[DiffLine] = []
    for span in spans:
        removals = list(_removals(old, span, brief))
        spelled_out = next((start + 1 for start, end in removals if end > start + 1), span.old_end)
        context = placer.context(span._replace(old_end=spelled_out), floor)
        if span.old_start == span.old_end > 0 and old[span.old_start - 1].ref == target:
            context = [Line(f"@@ {target}", "context")]
        elif context is None:
            context = [Line(f"@@ {span.old_start}", "context")]
        elif lines:
            context.insert(0, Line("@@", "context"))
        lines += (DiffLine(line, span.old_start, span.new_start) for line in context)
        for start, end in removals:
            line = old[start]._replace(text=f"-{old[start].text}", ref="")
            if end > start + 1:
                line = Line(folded(line.text, end - start - 1), "fold")
            lines.append(DiffLine(line, end, span.new_start))
        for j in range(span.new_start, span.new_end):
            lines.append(DiffLine(new[j]._replace(text=f"+{new[j].text}"), span.old_end, j + 1))
        floor = span.old_end
    return lines


def _without_ref(line: Line) -> str:
    return line.text.replace(f"[ref={line.ref}]", "")


def repeated_runs(old: Sequence[Line], new: Sequence[Line]) -> list[tuple[int, int]]:
    """The start and length of each run of `new` that `old` had too, refs aside, such as a site's menus."""

    def keys(lines: Sequence[Line], side: str) -> list[str]:
        return [
            f"{side}{at}" if line.role in _SAID_AGAIN or line.focused else _without_ref(line)
            for at, line in enumerate(lines)
        ]

    spans = _changes(keys(old, "-"), keys(new, "+"), Span(0, len(old), 0, len(new)))
    edges = [0, *(edge for span in spans for edge in (span.new_start, span.new_end)), len(new)]
    runs = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end - start) for start, end in runs if end - start >= _SHORTEST_REPEAT]


def only_says(changes: Sequence[DiffLine], ref: str | None, asked: Details) -> bool:
    """Whether the one change is that the line of `ref` has gained the states, or the value, of `asked`."""
    if len(changes) != 2 or changes[1].line.ref != ref:
        return False
    before, after = (change.line for change in changes)
    states, gained = after.details.get("states", []), asked.get("states", [])
    if not set(gained) <= set(states) or after.details.get("value") != asked.get("value"):
        return False
    undone: Details = {**after.details, "states": [state for state in states if state not in gained]}
    undone.pop("value", None)
    if "value" in before.details:
        undone["value"] = before.details["value"]
    return before.text == f"-{after.with_details(undone).text}"

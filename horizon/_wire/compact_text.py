"""Shortens snapshots and diffs for a model, by leaving out what it has already read. The result keeps every line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

_LONGEST_REMOVAL = 2
# Page text cannot hold "[ref=", so this is the line's own.
_REF = re.compile(r"\[ref=(e\d+)\]")
_START_OF_TEXT = re.compile(r'(- *"\S+ \S+) .{16}')
_FOLD = re.compile(r" … and (\d+) more lines$")


def folded(line: str, count: int) -> str:
    """A line that also stands for the `count` lines after it."""
    return f"{line} … and {count} more lines"


def _count(line: str) -> int:
    return 1 + int(found[1]) if (found := _FOLD.search(line)) else 1


def _ref(line: str) -> str | None:
    return found[1] if (found := _REF.search(line)) and not _FOLD.search(line) else None


def _words(line: str) -> str:
    return line[1:].lstrip()


def _narrow(line: str) -> str:
    """Halves the indentation. One space costs a model no token, and a second one does."""
    return line[(len(line) - len(line.lstrip(" "))) // 2 :]


def _removals(lines: list[str]) -> Iterator[str]:
    for removed, group in groupby(lines, lambda line: line.startswith("-")):
        run = list(group)
        if removed and len(run) > _LONGEST_REMOVAL:
            run = [folded(_FOLD.sub("", run[0]), sum(map(_count, run)) - 1)]
        yield from run


def _short_hunk(hunk: list[str]) -> list[str]:
    head = [line for line in hunk if line[0] not in "-+"]
    gone, come = ([line for line in hunk if line[0] == sign] for sign in "-+")
    # A control that only moved to another depth is no news.
    same = _in_same_order(gone, come)
    gone, come = ([line for line in some if _words(line) not in same] for some in (gone, come))
    renewed, known = {*map(_ref, come)} - {None}, {*map(_ref, gone)} - {None}
    gone = [line for line in gone if _ref(line) not in renewed]
    if len(gone) == len(come) == 1 and (start := _START_OF_TEXT.match(gone[0])):
        gone = [f'{start[1]}…"']
    lines = [*_removals(gone), *come]
    if all(_ref(line) in known for line in lines):
        head = []
    elif gone and _FOLD.search(lines[0]):
        head = ["@@"]
    elif head and not gone and (after := _ref(head[-1])):
        head = [f"@@ {after}"]
    elif not head or not head[0].startswith("@@"):
        head = ["@@", *head]
    head = [line if line[0] == "@" else f" {_words(line)}" for line in head]
    depth = min((len(line) - len(_words(line)) for line in lines), default=0)
    return [*head, *(line[0] + _narrow(line[depth:]) for line in lines)]


def _in_same_order(gone: list[str], come: list[str]) -> set[str]:
    both = {_words(line) for line in gone if _ref(line)} & {*map(_words, come)}
    before, after = ([words for words in map(_words, some) if words in both] for some in (gone, come))
    return both if before == after else set()


def short_diff(diff: str) -> str:
    """A changed line that has a ref is given only as it is now, and a long removal by its first line."""
    pieces = (piece for piece in re.split(r"\n(?=@@)", diff) if re.search(r"^[-+]", piece, re.MULTILINE))
    hunks = [_short_hunk(piece.split("\n")) for piece in pieces]
    # Hunks that are located by their refs alone have no heading, so they must come first.
    hunks.sort(key=lambda hunk: bool(hunk) and hunk[0].startswith("@@"))
    return "\n".join(line for hunk in hunks for line in hunk).removeprefix("@@\n")


def short_snapshot(snapshot: str, repeated: Sequence[Sequence[int]]) -> str:
    """`repeated` has the start and the length of each run of lines that the last page had too."""
    lines = snapshot.split("\n")
    for start, length in reversed(repeated):
        if start + length <= len(lines):
            lines[start : start + length] = [f"{folded(lines[start], length - 1)} as before"]
    return "\n".join(map(_narrow, lines))

"""Leaves out of a model's text what the model has already read. A program's result keeps every line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

_LONGEST_REMOVAL = 5
# Page text cannot hold "[ref=", so this is the line's own.
_IDENTITY = re.compile(r"[-+] *(.*\[ref=e\d+\])")
_FOLD = re.compile(r" … and (\d+) more lines$")


def folded(line: str, count: int) -> str:
    """A line that also stands for the `count` lines after it."""
    return f"{line} … and {count} more lines"


def _count(line: str) -> int:
    return 1 + int(found[1]) if (found := _FOLD.search(line)) else 1


def _short_hunk(lines: list[str]) -> Iterator[str]:
    def identity(line: str) -> str | None:
        return found[1] if (found := _IDENTITY.match(line)) and not _FOLD.search(line) else None

    renewed = {identity(line) for line in lines if line.startswith("+")} - {None}
    kept = [line for line in lines if not (line.startswith("-") and identity(line) in renewed)]
    for removed, group in groupby(kept, lambda line: line.startswith("-")):
        run = list(group)
        if removed and len(run) > _LONGEST_REMOVAL:
            run = [folded(_FOLD.sub("", run[0]), sum(map(_count, run)) - 1)]
        yield from run


def short_diff(diff: str) -> str:
    """A line whose state changed is given only as it is now, and a long removal by its first line."""
    return "\n".join(line for hunk in re.split(r"\n(?=@@)", diff) for line in _short_hunk(hunk.split("\n")))


def short_snapshot(snapshot: str, repeated: Sequence[Sequence[int]]) -> str:
    """`repeated` has the start and the length of each run of lines that the last page had too."""
    lines = snapshot.split("\n")
    for start, length in reversed(repeated):
        if start + length <= len(lines):
            lines[start : start + length] = [f"{folded(lines[start], length - 1)} as on the last page; act by name"]
    return "\n".join(lines)

"""Applies a diff by the rules that docs/snapshots.md gives, and by nothing else."""

import re


def _fits(wanted, line):
    return wanted == line or (wanted.endswith('…"') and line.startswith(wanted[:-2]))


def _unfolded(gone):
    """With None for each line that a fold stands for, and where the first of those is."""
    lines = []
    for line in gone:
        first, count = re.fullmatch(r"(.*?)(?: … and (\d+) more lines)?", line).groups()
        lines += [first, *[None] * int(count or 0)]
    return lines, lines.index(None) if None in lines else len(lines)


def apply_diff(snapshot, diff):
    old = snapshot.split("\n") if snapshot else []
    pieces = re.split(r"^@@(?: (\w+))?\n", diff + "\n", flags=re.MULTILINE)
    new, done = [], 0
    for place, hunk in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        lines = [line for line in hunk.split("\n") if line]
        if not lines:
            continue
        context, gone, come = ([line[1:] for line in lines if line[0] == sign] for sign in " -+")
        gone, folded = _unfolded(gone)
        if place and place.isdigit():
            start = int(place)
        elif place:
            [start] = [at + 1 for at, line in enumerate(old) if f"[ref={place}]" in line]
        else:
            pattern = context + gone[:folded]
            starts = range(len(old) - len(pattern) + 1)
            [start] = [at + len(context) for at in starts if all(map(_fits, pattern, old[at:]))]
        assert all(line in (None, was) for line, was in zip(gone, old[start : start + len(gone)], strict=True))
        new += old[done:start] + come
        done = start + len(gone)
    return "\n".join(new + old[done:])

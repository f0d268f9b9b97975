"""Shortens a script's reply for a model. A script names its targets, so most refs in it would never be used."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from horizon._wire.compact_text import short_diff, short_snapshot

_CONTROL = re.compile(r'(?P<start>[-+ ]*\w+) (?P<name>"(?:[^"\\]|\\.)*") \[ref=(?P<ref>e\d+)\](?P<rest>.*)')
# Page text stands in strings, which are matched only to be kept.
_NEEDLESS = re.compile(r'("(?:[^"\\]|\\.)*")| \[(?:level=\d+|hover|focused)\]')
_SCROLLER = re.compile(r'^([+ ]*\w+) "" \[ref=e\d+\] \[scrollable\]$', re.MULTILINE)
_LONGEST_NAME = 80
_TEXT = re.compile(r'(?P<start>[+ ]*)"(?:[^"\\]|\\.){1,80}"')
_LEAST_PRINTED_CONTROLS = 8


def _named(line: str, namesakes: Collection[str]) -> re.Match[str] | None:
    """The parts of a control's line, if its name alone would find it."""
    found = _CONTROL.fullmatch(line)
    if found and len(found["name"]) <= _LONGEST_NAME and re.search(r"[^\W\d_]", found["name"]):
        return None if found["name"][1:-1].casefold() in namesakes else found
    return None


def _texts_in_runs(lines: Iterable[str]) -> Iterator[str]:
    """Puts each run of short texts on one line."""
    for start, group in groupby(lines, lambda line: (found := _TEXT.fullmatch(line)) and found["start"]):
        run = list(group)
        yield from run if start is None else [start + " ".join(line[len(start) :] for line in run)]


def _controls_in_runs(lines: list[str], namesakes: Collection[str]) -> Iterator[str]:
    """Puts each run of controls with one role and no state on one line, without their refs."""

    def start_of(line: str) -> str | None:
        found = _named(line, namesakes)
        return found["start"] if found and not found["rest"] else None

    for start, group in groupby(lines, start_of):
        run = list(group)
        if start and len(run) > 1:
            yield " ".join([start, *(one["name"] for one in map(_CONTROL.fullmatch, run) if one)])
        else:
            yield from run


def _without_ref(line: str, namesakes: Collection[str]) -> str:
    found = _named(line, namesakes)
    return f"{found['start']} {found['name']}{found['rest']}" if found else line


def _plain(text: str) -> str:
    return _NEEDLESS.sub(lambda found: found[1] or "", text)


def _by_names(text: str, namesakes: Collection[str]) -> str:
    lines = _SCROLLER.sub(r"\1", _plain(text)).split("\n")
    return "\n".join(_texts_in_runs(_without_ref(line, namesakes) for line in _controls_in_runs(lines, namesakes)))


def _without_redrawn(hunk: str, namesakes: Collection[str]) -> str:
    """A control that only got a new ref, or the focus, is no news."""
    lines = hunk.split("\n")
    gone, come = ([_without_ref(line, namesakes)[1:] for line in lines if line[:1] == sign] for sign in "-+")
    same = [one for one in gone if one in come]
    if same != [one for one in come if one in gone]:
        return hunk
    return "\n".join(line for line in lines if line[:1] not in "-+" or _without_ref(line, namesakes)[1:] not in same)


def diff_by_names(diff: str, namesakes: Collection[str]) -> str:
    """`namesakes` are names that several controls share, so they keep their refs. Each is spelled in lower case."""
    hunks = (_without_redrawn(hunk, namesakes) for hunk in re.split(r"\n(?=@@)", _plain(diff)))
    return _by_names(short_diff("\n".join(hunks)), namesakes)


def snapshot_by_names(snapshot: str, namesakes: Collection[str]) -> str:
    return _by_names(short_snapshot(snapshot, ()), namesakes)


def short_output(output: str, namesakes: Collection[str]) -> str:
    """Only a printed snapshot of some length is shortened."""
    output = output.removesuffix("\n")
    controls = {found["ref"]: found["name"] for found in map(_CONTROL.fullmatch, output.split("\n")) if found}
    if len(controls) < _LEAST_PRINTED_CONTROLS:
        return output
    # It may be of a page that the script has left since.
    counts = Counter(name[1:-1].casefold() for name in controls.values())
    return _by_names(output, {*namesakes, *(name for name, count in counts.items() if count > 1)})

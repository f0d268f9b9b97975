"""The patterns of expectations, and of a flow's targets.

In a pattern, `#` is a word with a digit in it, `#>0` is such a word but for a zero, and `*` is any text.
A backslash makes the next character plain. Case and spacing do not count.
"""

from __future__ import annotations

import functools
import re

_PART = re.compile(r"\\.|#>0|[#*]|[^\\#*]+|\\", re.DOTALL)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_AGE = r"(?:\d+|an?|a few) ?(?:s|m|h|d|(?:sec|min|hour|day|week|month|year)\w*) ago"
AGE = re.compile(rf"\b{_AGE}\b", re.IGNORECASE)
_TIME = re.compile(
    rf"\b(?:\d{{1,2}}:\d\d(?::\d\d)?(?: ?[ap]m)?|\d{{4}}-\d\d-\d\d|\d{{1,2}}[./]\d{{1,2}}[./]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}}(?:,? \d{{4}})?|\d{{1,2}} {_MONTH}(?: \d{{4}})?"
    rf"|{_AGE}|(?:just )?now$|yesterday|today)\b",
    re.IGNORECASE,
)
# Each time has one of these in it, and they are much quicker to seek.
_SIGN_OF_TIME = re.compile(r":\d|-\d|\.\d\d?[./]|/\d|ago|now|day|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_NUMBER = re.compile(r"\$\{\w+\}|\b(\w*\d(?:\w|[.,-](?=\w*\d))*)")
_PLAIN_NUMBER = re.compile(r"[\d.,]+")
_DURATION = re.compile(r" ?(?:[mµn]?s|sec\w*|min\w*|h|hours?)\b", re.IGNORECASE)
_WILDCARDS = {"#": r"[\w.,-]*\d[\w.,-]*", "#>0": r"[\w.,-]*[1-9][\w.,-]*", "*": ".*"}
# "Saved" is not in "Unsaved", nor "Order 1" in "Order 12". Scripts with no spaces between words match anywhere.
_IN_A_WORD = r"[\da-zß-öø-ɏα-ωа-џ]"
_SPLITS_NO_WORD = rf"(?!(?<={_IN_A_WORD}){_IN_A_WORD}|(?<=\d[.,])\d)"
# "10" is still in "10.00".
_SPLITS_NO_NUMBER = rf"(?!(?<=\d)(?:{_IN_A_WORD}|[.,](?!00?\b)\d))"


def escaped(text: str) -> str:
    return re.sub(r"[\\#*]", r"\\\g<0>", text)


def is_clock(text: str) -> bool:
    """Whether it says nothing but a time."""
    return has_time(text) and not re.search(r"[^\W\d]{4,}", _TIME.sub("", text))


def has_time(text: str) -> bool:
    return bool(_SIGN_OF_TIME.search(text.casefold()) and _TIME.search(text))


def _without_times(text: str) -> str:
    return _TIME.sub("*", text) if _SIGN_OF_TIME.search(text.casefold()) else text


def steadied(pattern: str) -> str:
    """Without what differs from run to run: times, ids and counts."""
    return _NUMBER.sub(lambda found: "#" if found[1] else found[0], _without_times(pattern))


def with_counts(pattern: str) -> str:
    """The same for the words of an outcome, in which a count of zero means something else than any other."""

    def number(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        if not _PLAIN_NUMBER.fullmatch(found[1]) or _DURATION.match(found.string, found.end()):
            return "#"
        return "#>0" if found[1].strip("0.,") else found[1]

    return _NUMBER.sub(number, _without_times(pattern))


def regex_of(pattern: str) -> str:
    """In the syntax that Python and JavaScript share."""
    parts = _PART.findall(re.sub(r"(?<!\\)\*[\s,*]*\*", "*", " ".join(pattern.split())))
    pieces = []
    for last, part in zip(["", *parts], parts, strict=False):
        piece = _WILDCARDS.get(part) or re.sub(r"[][\\^$.|?*+(){}/]", r"\\\g<0>", part.removeprefix("\\"))
        # One row, two rows.
        pieces.append(re.sub(r"^( [a-z]{3,}?)s?\b", r"\1s?", piece) if last == "#>0" else piece)
    return "".join(pieces)


def literal(pattern: str) -> str | None:
    """The one text that it matches, if it has no wildcard."""
    parts = _PART.findall(pattern)
    return None if _WILDCARDS.keys() & parts else "".join(part.removeprefix("\\") or part for part in parts)


@functools.lru_cache(maxsize=1024)
def _compiled(pattern: str, end: str = "") -> re.Pattern[str]:
    return re.compile(_SPLITS_NO_WORD + regex_of(pattern) + _SPLITS_NO_NUMBER + end, re.IGNORECASE)


def matches(pattern: str, text: str) -> bool:
    if pattern.isascii() and text.isascii() and not ("#" in pattern or "*" in pattern or "\\" in pattern):
        return pattern.lower().split() == text.lower().split()  # Compiling takes a thousand times as long.
    return _compiled(pattern).fullmatch(" ".join(text.split())) is not None


def found_in(pattern: str, text: str) -> list[str]:
    return _compiled(pattern).findall(" ".join(text.split()))


def occurs(pattern: str, text: str, *, as_whole_words: bool = False) -> bool:
    return _compiled(pattern, _SPLITS_NO_WORD if as_whole_words else "").search(" ".join(text.split())) is not None

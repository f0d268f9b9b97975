r"""The texts of a flow. `${name}` is a parameter. In a pattern, `#` is a word with a digit in it and `*` is any text.

A backslash makes the next character plain. Case and spacing do not count.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping

PARAMETER = re.compile(r"\$(\$)(?=\{)|\$\{([A-Za-z_]\w*)\}")
_PART = re.compile(r"\\.|[#*]|[^\\#*]+|\\", re.DOTALL)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_AGE = r"(?:\d+|an?|a few) ?(?:s|m|h|d|(?:sec|min|hour|day|week|month|year)\w*) ago"
AGE = re.compile(rf"\b{_AGE}\b", re.IGNORECASE)
_TIME = re.compile(
    rf"\b(?:\d{{1,2}}:\d\d(?::\d\d)?(?: ?[ap]m)?|\d{{4}}-\d\d-\d\d|\d{{1,2}}[./]\d{{1,2}}[./]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}}(?:,? \d{{4}})?|\d{{1,2}} {_MONTH}(?: \d{{4}})?"
    rf"|{_AGE}|(?:just )?now$|yesterday|today)\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\$\{\w+\}|(\w*\d(?:\w|[.,-](?=\w*\d))*)")


def names_in(text: str) -> set[str]:
    return {found[2] for found in PARAMETER.finditer(text) if found[2]}


def filled(text: str, values: Mapping[str, str]) -> str:
    return PARAMETER.sub(lambda found: found[1] or values[found[2]], text)


def templated(text: str, values: Mapping[str, str], *, as_pattern: bool = False) -> str:
    """Each value becomes its parameter where it is a whole word; a very short one only where it is the whole text."""

    def plain(part: str) -> str:
        part = part.replace("${", "$${")
        return escaped(part) if as_pattern else part

    names = {value: name for name, value in values.items() if value and (len(value) > 2 or value == text)}
    if not names:
        return plain(text)
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    parts = re.split(rf"(?<![^\W_])({either})(?![^\W_])", text)
    return "".join(f"${{{names[part]}}}" if index % 2 else plain(part) for index, part in enumerate(parts))


def escaped(text: str) -> str:
    return re.sub(r"[\\#*]", r"\\\g<0>", text)


def is_clock(text: str) -> bool:
    """Whether it says nothing but a time."""
    return bool(_TIME.search(text)) and not re.search(r"[^\W\d]{4,}", _TIME.sub("", text))


def has_time(text: str) -> bool:
    return _TIME.search(text) is not None


def steadied(pattern: str) -> str:
    """Without what differs from run to run: times, ids and counts."""
    return _NUMBER.sub(lambda found: "#" if found[1] else found[0], _TIME.sub("*", pattern))


def regex_of(pattern: str) -> str:
    """In the syntax that Python and JavaScript share."""
    wild = {"#": r"[\w.,-]*\d[\w.,-]*", "*": ".*"}
    parts = _PART.findall(re.sub(r"(?<!\\)\*[\s,*]*\*", "*", " ".join(pattern.split())))
    plain = (wild.get(part) or re.sub(r"[][\\^$.|?*+(){}/]", r"\\\g<0>", part.removeprefix("\\")) for part in parts)
    return "".join(plain)


def literal(pattern: str) -> str | None:
    """The one text that it matches, if it has no wildcard."""
    parts = _PART.findall(pattern)
    return None if {"#", "*"} & set(parts) else "".join(part.removeprefix("\\") or part for part in parts)


@functools.lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(regex_of(pattern), re.IGNORECASE)


def matches(pattern: str, text: str) -> bool:
    return _compiled(pattern).fullmatch(" ".join(text.split())) is not None


def occurs(pattern: str, text: str) -> bool:
    return _compiled(pattern).search(" ".join(text.split())) is not None

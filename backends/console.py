"""Formats a console call's arguments as one line. Each engine turns its own values into text with these."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable
from typing import TypedDict

_SPECIFIER = re.compile(r"%[sdifoOc]")
_PLAIN_KEY = re.compile(r"[\w$]+")

_DEEPEST_STACK = 6
_LONGEST_PLACE = 1_000


class CallFrame(TypedDict):
    """As both CDP and BiDi give it. Lines and columns count from 0."""

    url: str
    lineNumber: int
    columnNumber: int


class StackTrace(TypedDict):
    callFrames: list[CallFrame]


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _joined(parts: Iterable[str], more: bool) -> str:
    return ", ".join([*parts, "…"] if more else parts)


def object_text(members: Iterable[tuple[str, str]], more: bool) -> str:
    parts = (f"{key if _PLAIN_KEY.fullmatch(key) else quoted(key)}: {value}" for key, value in members)
    return f"{{{_joined(parts, more)}}}"


def list_text(items: Iterable[str], more: bool) -> str:
    return f"[{_joined(items, more)}]"


def line_of(arguments: list[str]) -> str:
    """The first argument may be a format, such as "%s failed"."""
    if len(arguments) < 2:
        return "".join(arguments)
    rest = iter(arguments[1:])

    def filled(specifier: re.Match[str]) -> str:
        given = next(rest, None)
        if given is None:
            return specifier[0]
        return "" if specifier[0] == "%c" else given  # %c takes a style.

    return " ".join([_SPECIFIER.sub(filled, arguments[0]), *rest])


def stack_of(frames: Iterable[CallFrame]) -> tuple[str, ...]:
    """The innermost frames, each as `url:line:column`."""
    places = (f"{one['url']}:{one['lineNumber'] + 1}:{one['columnNumber'] + 1}" for one in frames if one["url"])
    return tuple(place for place in itertools.islice(places, _DEEPEST_STACK) if len(place) <= _LONGEST_PLACE)


def stack_if_error(level: str, trace: StackTrace | None) -> tuple[str, ...]:
    return stack_of(trace["callFrames"]) if trace and level == "error" else ()

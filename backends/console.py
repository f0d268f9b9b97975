"""How a console call's arguments become one line. Each engine turns its own values into these texts."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

_SPECIFIER = re.compile(r"%[sdifoOc]")
_PLAIN_KEY = re.compile(r"[\w$]+")

_DEEPEST_STACK, _LONGEST_PLACE = 6, 1_000


class CallFrame(TypedDict):
    """As both CDP and BiDi give it. Lines and columns count from 0."""

    url: str
    lineNumber: int
    columnNumber: int


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def object_text(members: Iterable[tuple[str, str]], more: bool = False) -> str:
    parts = [f"{key if _PLAIN_KEY.fullmatch(key) else quoted(key)}: {value}" for key, value in members]
    return f"{{{', '.join([*parts, *['…'] * more])}}}"


def list_text(items: Iterable[str], more: bool = False) -> str:
    return f"[{', '.join([*items, *['…'] * more])}]"


def line_of(arguments: list[str]) -> str:
    """The first may be a format, such as "%s failed"."""
    rest: Iterator[str] = iter(arguments[1:])

    def filled(specifier: re.Match[str]) -> str:
        given = next(rest, None)
        return specifier[0] if given is None else "" if specifier[0] == "%c" else given

    return " ".join([_SPECIFIER.sub(filled, arguments[0]), *rest]) if len(arguments) > 1 else "".join(arguments)


def stack_of(frames: Iterable[CallFrame]) -> tuple[str, ...]:
    """The innermost frames, each as `url:line:column`."""
    places = (f"{one['url']}:{one['lineNumber'] + 1}:{one['columnNumber'] + 1}" for one in frames if one["url"])
    return tuple(place for place in itertools.islice(places, _DEEPEST_STACK) if len(place) <= _LONGEST_PLACE)

"""Finds the secrets whose values Horizon knows: configured ones, and what was typed into secret fields."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from horizon.capture import secret_spellings
from horizon.capture.secret_names import secrecy_of
from horizon.capture.text_replacement import Replacement, replaced

_WHOLE_VALUE = r"""(?:(?<![^=\n])|(?<=:")|(?<=: ")|(?<=value="))(?<!type=)(?<!type":")(?<!type": ")""", r'(?![^"&\r])'
# Not a part of a longer word, of a path or of a name, and not itself the name of something.
_WHOLE_WORD = r"(?:(?<![\w/.-])|(?<=%3[Dd])|(?<=%2[02]))", r"""(?![\w/-]|\.\w|\\?"?\s?[:=])"""
_FIELD_OR_PARAMETER = r'(?:(?<=value=")|(?<=\w=))(?<!ref=)', r'(?![^"&\s])'
_ONE_CHARACTER_VALUE = re.compile(r'value="(\w)"')
_LONGEST_WORD = 15
# Pages are full of these, so masking them in running text would show what was typed.
_PAGE_WORDS = {"admin", "login", "test", "user", "username", "welcome", "guest", "demo", "default", "root", "email"}


class KnownSecrets:
    """A set of secrets to search for, each with the text that replaces it."""

    def __init__(self, finders: Iterable[tuple[list[secret_spellings.SecretFinder], str]] = ()) -> None:
        self._finders = sorted(((one, new) for some, new in finders for one in some), key=lambda it: it[0].anchor)

    def __bool__(self) -> bool:
        return bool(self._finders)

    def find(self, text: str) -> Iterator[Replacement]:
        if self._finders:
            folded, absent = secret_spellings.fold(text), b"\0"
            for finder, new in self._finders:
                # What was typed key by key has many anchors that begin alike.
                if finder.anchor.startswith(absent):
                    continue
                if finder.anchor in folded:
                    yield from ((start, end, new) for start, end in finder.spans(text, folded))
                else:
                    absent = finder.anchor

    def replace(self, text: str) -> str:
        return replaced(text, self.find(text)) if self._finders else text


class TypedValues(NamedTuple):
    """What was typed into secret fields: the finished values, and the states on the way to those."""

    whole: tuple[str, ...] = ()
    partial: tuple[str, ...] = ()


def configured(references: dict[str, str]) -> KnownSecrets:
    """`references` maps values to references. Case is ignored, as pages and browsers change it."""

    def finders(value: str) -> list[secret_spellings.SecretFinder]:
        if len(value) < secret_spellings.SHORTEST:
            return secret_spellings.bounded(value, r"\b", r"\b", re.IGNORECASE)
        return secret_spellings.anywhere(value, re.IGNORECASE)

    return KnownSecrets((finders(value), reference) for value, reference in references.items())


@functools.lru_cache(maxsize=32)
def passwords(values: tuple[str, ...]) -> KnownSecrets:
    """Finds these passwords anywhere in a text, even inside a word. A short one counts only as a field's value.

    One character is what erasing a password leaves, and masking it would only show which it is.
    """

    def finders(value: str) -> list[secret_spellings.SecretFinder]:
        if len(value) < secret_spellings.SHORTEST:
            return secret_spellings.bounded(value, *_FIELD_OR_PARAMETER)
        return secret_spellings.anywhere(value)

    return KnownSecrets((finders(one), "[password]") for one in set(values) if len(one) > 1)


def in_boxes(text: str, codes: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The characters of these codes, where a snapshot shows each in a field of its own."""
    boxes = list(_ONE_CHARACTER_VALUE.finditer(text))
    joined = "".join(box[1] for box in boxes)
    for code in codes:
        if secret_spellings.SHORTEST <= len(code) <= len(joined):
            for found in re.finditer(re.escape(code), joined):
                yield from (box.span(1) for box in boxes[found.start() : found.end()])


def _of_typed(value: str) -> list[secret_spellings.SecretFinder]:
    if len(value) < secret_spellings.SHORTEST:
        return secret_spellings.bounded(value, *_WHOLE_VALUE)
    if not (value.isascii() and value.isalpha() and value[1:].islower() and len(value) <= _LONGEST_WORD):
        return secret_spellings.anywhere(value)
    is_common = value.lower() in _PAGE_WORDS or secrecy_of(value)
    return secret_spellings.anywhere(value, 0, *(_WHOLE_VALUE if is_common else _WHOLE_WORD))


@functools.lru_cache(maxsize=64)
def typed(values: TypedValues, mask: str) -> KnownSecrets:
    """What is short or half typed would match ordinary words, so it counts only as a field's whole value."""
    halves = (secret_spellings.bounded(value, *_WHOLE_VALUE) for value in set(values.partial) - set(values.whole))
    return KnownSecrets((finders, mask) for finders in (*map(_of_typed, set(values.whole)), *halves))

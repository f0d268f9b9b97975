"""Finds the words of assets/commitments.toml, and amounts of money, in a control's label."""

from __future__ import annotations

import functools
import re
import tomllib
import unicodedata
from collections.abc import Iterable

from horizon import assets

_CODES = "usd|eur|gbp|chf|cad|aud|sek|nok|dkk|pln|czk|brl|btc|eth|kr|zł|kc|euros?|dollars?"
_CURRENCY = rf"(?:[$€£¥₹₽₩₺₿]|(?<![^\W\d])(?:{_CODES})(?![^\W\d]))"
_NUMBER = r"\d(?:[\d.,'\s]{0,18}\d)?"
_AMOUNT = re.compile(rf"{_CURRENCY}\.?\s?{_NUMBER}|{_NUMBER}(?:,-|:-)?\s?{_CURRENCY}|\d(?:,-|:-)")
_WORD = re.compile(r"[^\W_]+")


def _plain(text: str) -> str:
    """Without case, accents, and characters that draw nothing."""
    signs = unicodedata.normalize("NFKD", text.casefold())
    return "".join(sign for sign in signs if unicodedata.category(sign) not in ("Mn", "Cf"))


def has_amount(text: str) -> bool:
    return _AMOUNT.search(_plain(text)) is not None


def spaced(text: str) -> str:
    """The text's words, each between spaces, which is the form that these patterns match."""
    return " ".join(["", *_WORD.findall(_plain(text)), ""])


def without_amounts(text: str) -> str:
    return _AMOUNT.sub(" ", _plain(text))


def _any_of(alternatives: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f" (?:{'|'.join(alternatives)})(?= )")


@functools.lru_cache(maxsize=64)
def phrases(given: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern for a policy's own phrases. A `*` stands for up to three words."""

    def spelled(phrase: str) -> str:
        words = re.findall(r"[^\W_]+|\*", _plain(phrase))
        return "".join(r"(?:[^ ]+ ){0,3}" if word == "*" else f"{word} " for word in words)

    return re.compile("|".join(f" {spelled(phrase)}" for phrase in given))


@functools.cache
def lists() -> dict[str, dict[str, re.Pattern[str]]]:
    """A pattern for each list in assets/commitments.toml, by table and name."""

    def pattern(entries: str) -> re.Pattern[str]:
        spelled = (_plain(entry.strip()).replace("-", r"\w*") for entry in entries.split(","))
        return _any_of(sorted(spelled, key=len, reverse=True))

    tables = tomllib.loads(assets.text("commitments.toml"))
    return {table: {name: pattern(entries) for name, entries in named.items()} for table, named in tables.items()}

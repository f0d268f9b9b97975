"""Tells from a control's words whether it commits the user."""

from __future__ import annotations

import functools
import re
import tomllib
import unicodedata

from horizon import assets
from horizon._guard.policy import Policy


def _plain(text: str) -> str:
    """Without case, accents, and characters that draw nothing."""
    signs = unicodedata.normalize("NFKD", text.casefold())
    return "".join(sign for sign in signs if unicodedata.category(sign) not in ("Mn", "Cf"))


@functools.lru_cache(maxsize=64)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    def spelled(phrase: str) -> str:
        words = re.findall(r"[^\W_]+|\*", _plain(phrase))
        return "".join(r"(?:[^ ]+ ){0,3}" if word == "*" else f"{word} " for word in words)

    return re.compile("|".join(f" {spelled(phrase)}" for phrase in phrases))


@functools.cache
def _built_in() -> dict[str, tuple[str, ...]]:
    return {name: tuple(phrases) for name, phrases in tomllib.loads(assets.text("commitments.toml")).items()}


def commitment_in(words: str, policy: Policy) -> str | None:
    """The class that the words belong to."""
    spaced = " ".join(["", *re.findall(r"[^\W_]+", _plain(words)), ""])
    classes = _built_in() | policy.commitments
    return next((name for name, phrases in classes.items() if phrases and _pattern(phrases).search(spaced)), None)

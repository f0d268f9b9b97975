"""Which names of fields, parameters and headers stand for a credential. A name is judged by how it ends."""

from __future__ import annotations

import functools
import itertools
import re
from typing import Literal

Secrecy = Literal["secret", "numeric", "if_opaque", "if_opaque_in_address"]
"""A `numeric` one is a secret also when it is a whole number. The last two are common in other senses."""


def _pairs(firsts: str, lasts: str) -> list[str]:
    return [f"{first} {last}" for first in firsts.split() for last in lasts.split()]


_ENDINGS: dict[Secrecy, list[str]] = {
    "numeric": [
        *("password", "passwd", "passcode", "otp", "totp", "pin", "cvv", "cvc"),
        *_pairs("password passwd", "confirm confirmation hash"),
        *_pairs("time verification mfa 2fa auth otp recovery backup security", "code"),
    ],
    "secret": [
        *("token", "secret", "passphrase", "authorization", "authentication", "cookie", "credential", "credentials"),
        *(
            "jwt",
            "csrf",
            "xsrf",
            "assertion",
            "saml response",
            "code verifier",
            "pass",
            "pwd",
            "sid",
            "auth",
            "session",
        ),
        *_pairs("api secret private access subscription session auth signing encryption client master app", "key"),
        *_pairs("session sess", "id"),
    ],
    "if_opaque": ["access", "refresh"],
    "if_opaque_in_address": ["code", "key", "sig", "signature"],
}
_SECRECY_OF = {ending.replace(" ", ""): secrecy for secrecy, endings in _ENDINGS.items() for ending in endings}
# These also end other words, as in `bypass` and `spin`.
_WHOLE_WORDS = {
    "otp",
    "totp",
    "pin",
    "pass",
    "pwd",
    "sid",
    "auth",
    "session",
    "access",
    "refresh",
    "code",
    "key",
    "sig",
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+")


@functools.lru_cache(maxsize=4096)
def secrecy_of(name: str) -> tuple[Secrecy, str] | None:
    """With the ending that decides."""
    words = [word.lower() for word in _WORD.findall(name[-80:])]
    if words and len(words[-1]) == 1 and words[-1].isdigit():  # As in `password2`.
        words.pop()
    joined = "".join(words)
    fitting = (end for end in _SECRECY_OF if joined.endswith(end) and (end not in _WHOLE_WORDS or end == words[-1]))
    ending = max(fitting, key=len, default=None)
    return None if ending is None else (_SECRECY_OF[ending], ending)


def _any_of(spellings: list[str]) -> str:
    """A tree of alternatives, so that most places fail on their first letter."""
    branches = []
    for first, group in itertools.groupby(sorted(spellings), key=lambda one: one[:1]):
        if not first:
            return ""
        branches.append({" ": "[_.-]?"}.get(first, first) + _any_of([one[1:] for one in group]))
    return f"(?:{'|'.join(branches)})"


def backwards(*kinds: Secrecy) -> str:
    """A pattern for the endings of these kinds, spelled backwards in lower case."""
    return _any_of([ending[::-1] for kind in kinds for ending in _ENDINGS[kind]])


def is_opaque(value: str) -> bool:
    """Whether it looks made by a machine, unlike a word, a slug, a date or a path."""
    if len(value) < 12 or " " in value or _DATE.match(value):
        return False
    return any(map(_is_jumbled, re.findall(r"[A-Za-z0-9]{5,}", value[:500])))


def _is_jumbled(piece: str) -> bool:
    """Letters and digits take turns in it, or capitals come too often for words."""
    runs = re.findall(r"[A-Za-z]+|\d+", piece)
    return len(runs) >= 3 or len(piece) >= 20 or (len(piece) >= 8 and len(_WORD.findall(piece)) * 3 > len(piece))

"""The words that make a field, a parameter or a header secret: in a page, in a record and in a flow's file."""

from __future__ import annotations

import functools
import itertools
import re
from typing import Literal

Secrecy = Literal["secret", "numeric", "if_opaque", "if_opaque_in_address"]
"""A `numeric` one is a secret also when it is a whole number. The last two are common in other senses."""


def _pairs(firsts: str, lasts: str) -> list[str]:
    return [f"{first} {last}" for first in firsts.split() for last in lasts.split()]


# The words that count both in a page's fields and in records.
_PASSWORDS = "password passwd"
_CODES = "otp totp pin"
_SECOND_FACTORS = "2fa mfa"
_KINDS_OF_CODE = "verification security auth"


def _either(words: str) -> str:
    return "|".join(words.split())


CARD_FIELDS = {
    "security_code": re.compile(
        r"\b(?:cv[vcn]\d?|csc)\b|(?:security|card) ?(?:code|verification)|prüf(?:nummer|ziffer)"
    ),
    "card_number": re.compile(r"(?:\bcc|card|karten) ?(?:number|num|no|nr|nummer)\b|\bpan\b"),
}
"""The labels of a payment card's fields, whose values a flow's file must not hold."""
FIELD_PATTERNS = {
    "password": _either(_PASSWORDS),
    "credential": rf"passw|passcode|one-?time|\b({_either(_CODES)}|{_either(_SECOND_FACTORS)})\b"
    rf"|({_either(_KINDS_OF_CODE)}|sms)\W?code",
    "number": "|".join([*(one.pattern for one in CARD_FIELDS.values()), "one time (code|pass)"]),
}
"""For assets/page/secrets/secret_fields.js, which looks for them anywhere in a field's name or id.

What is typed into such a field is masked wherever it turns up, so these take fewer words than `_ENDINGS`.
"""

# In a record only the named value is masked. Its name is judged by how it ends.
_ENDINGS: dict[Secrecy, list[str]] = {
    "numeric": [
        *f"{_PASSWORDS} {_CODES} passcode cvv cvc".split(),
        *_pairs(_PASSWORDS, "confirm confirmation hash"),
        *_pairs(f"{_KINDS_OF_CODE} {_SECOND_FACTORS} time otp recovery backup", "code"),
    ],
    "secret": [
        *("token", "secret", "passphrase", "authorization", "authentication", "cookie", "credential", "credentials"),
        *("jwt", "csrf", "xsrf", "assertion", "saml response", "code verifier"),
        *("pass", "pwd", "sid", "auth", "session"),
        *_pairs("api secret private access subscription session auth signing encryption client master app", "key"),
        *_pairs("session sess", "id"),
    ],
    "if_opaque": ["access", "refresh"],
    "if_opaque_in_address": ["code", "key", "sig", "signature"],
}
_SECRECY_OF = {ending.replace(" ", ""): secrecy for secrecy, endings in _ENDINGS.items() for ending in endings}
# These also end other words, as in `bypass` and `spin`.
_WHOLE_WORDS = f"{_CODES} pass pwd sid auth session access refresh code key sig".split()

COMMON_IN_FORMS = ("session", "pass", "auth", "cookie", "assertion", "authorization", "authentication", "credential")
"""These endings name a credential in a header, but in a form they have other senses."""
SESSION_NAME = re.compile(r"sess|sid|token|auth|remember|login", re.IGNORECASE)
"""The names of cookies and stored items that may keep someone signed in."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+")


@functools.lru_cache(maxsize=4096)
def secrecy_of(name: str) -> tuple[Secrecy, str] | None:
    """How secret a value of this name is, and the ending of the name that decides it."""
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

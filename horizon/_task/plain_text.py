"""Reduces a task's text to plain text: nothing that steers a terminal, and nothing that a reader cannot see."""

from __future__ import annotations

import re
import unicodedata

_BREAKS = re.compile("[\x0b\x0c\x85\u2028\u2029]")
# Unicode's default-ignorable characters, where they are not already controls or format characters.
_IGNORABLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
_UNSEEN = ("Cc", "Cf", "Co", "Cs")


def plain(text: str) -> str:
    text = _IGNORABLE.sub("", _BREAKS.sub("\n", text))
    unseen = {one for one in set(text) - set("\n\t") if unicodedata.category(one) in _UNSEEN}
    return text.translate(dict.fromkeys(map(ord, unseen)))


def cut_to_bytes(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")

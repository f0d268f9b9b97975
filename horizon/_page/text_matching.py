"""Compares a text that an agent gave with a page's. Letter case and spacing do not count."""

from __future__ import annotations

import re

# Inside a word these signs join its parts, so "A-2" is no word of "A-2.1", nor "2" of "A-2".
_WHOLE_WORDS = r"(?<!\w)(?<!\w[-./@:,'’]){}(?!\w)(?![-./@:,]\w)"
_TITLE_ENDING = re.compile(r"(?: \(\d+\))?[?:.…!]*$")


def folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def has_words(text: str, words: str) -> bool:
    """The name of an email address's domain is a word too."""
    wanted = re.escape(folded(words))
    return re.search(rf"{_WHOLE_WORDS.format(wanted)}|\w@{wanted}(?:\.[a-z]+)?(?![\w-]|\.\w)", folded(text)) is not None


def bare_title(title: str) -> str:
    """Without the count or the question mark in which it may end."""
    return _TITLE_ENDING.sub("", title)

"""Does a field hold what was written to it? Reformatted text does; cut or rejected text does not."""

from __future__ import annotations

import itertools
import re
import unicodedata
from decimal import Decimal

_SEPARATORS = re.compile(r"[\s\-–()./+,_:\u200b\ufeff]")
_NUMBER = re.compile(r"[^\w\s.,()+-]?\s?([+-]?\d[\d\s',.]*)\s?[^\w\s.,()+-]?")
_PARTS = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
_WORD_BREAK = re.compile(r"(?<=[^\W\d])[^\w]+(?=[^\W\d])")


def _numbers(text: str) -> set[Decimal]:
    """What the text may mean as a number, with a decimal point or a decimal comma."""
    found = _NUMBER.fullmatch(text.strip())
    digits = re.sub(r"[\s']", "", found[1]) if found else ""
    meanings = set()
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"[+-]?(\d+|\d{{1,3}}(\{group}\d{{3}})+)(\{point}\d*)?", digits):
            meanings.add(Decimal(digits.replace(group, "").replace(point, ".")))
    return meanings


def _substance(text: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", text)).casefold()


def holds(wanted: str, actual: str, before: str = "") -> bool:
    if wanted.split() == actual.split():
        return True
    if (meant := _numbers(wanted)) and (shown := _numbers(actual)):
        # A telephone mask may put a country code in front.
        prefixed = (
            actual.startswith("+") and not wanted.startswith("+") and _substance(actual).endswith(_substance(wanted))
        )
        return bool(meant & shown) or prefixed
    written, kept = _substance(wanted), _substance(actual)
    if not written:
        return not wanted.strip() and not any(sign.isalnum() for sign in actual)
    # Masks regroup digits; a break lost between two letters is text that the field rejected.
    if wanted.startswith(actual) or len(_WORD_BREAK.findall(actual)) < len(_WORD_BREAK.findall(wanted)):
        return False
    if kept == written:
        return True
    # A field may add a unit or a prefix, but not run on into a word or number, nor keep its old text.
    edges = {0, *itertools.accumulate(len(_substance(part)) for part in _PARTS.findall(actual))}
    start, old = kept.find(written), _substance(before)
    return {start, start + len(written)} <= edges and not (len(old) > 3 and old in kept.replace(written, "", 1))

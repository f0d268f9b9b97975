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


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\u00a0", " ")


def is_same(wanted: str, actual: str) -> bool:
    """But for the spaces at the ends of lines, which no display shows."""
    return [*map(str.rstrip, _plain(wanted).rstrip().split("\n"))] == [
        *map(str.rstrip, _plain(actual).rstrip().split("\n"))
    ]


def was_inserted(wanted: str, actual: str, before: str, *, alone: bool = False) -> bool:
    """Somewhere in what was there. Unless it is to stand `alone`, an editor may have closed a bracket after it."""
    text, held = _plain(wanted).rstrip(), _plain(actual)
    return held.count(text) > _plain(before).count(text) and not (alone and len(held) > len(before) + len(wanted))


def gained(wanted: str, screen: str, before: str) -> bool:
    """A terminal shows each line once more than it did, wherever it wraps them."""
    now, earlier = ("".join(text.split()) for text in (screen, before))
    lines = ["".join(line.split()) for line in wanted.split("\n") if line.strip()]
    return all(now.count(line) > earlier.count(line) for line in lines)


def moved_out(wanted: str, left: str, new_texts: list[str]) -> bool:
    """Each piece of the text now stands by itself beside the field, as a tag does, but for a last one still in it."""
    rest = wanted.removesuffix(left) if left.strip() else wanted
    if left.strip() and rest == wanted:
        return False
    shown = {*map(_bare, new_texts)}
    splits = ([rest], re.split(r"[,;\n]", rest), re.split(r"[,;\s]", rest))
    return any((pieces := {*map(_bare, split)} - {""}) and pieces <= shown for split in splits)


def _bare(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", text).casefold()


def holds(wanted: str, actual: str, before: str = "") -> bool:
    if "\n" in wanted.strip() or "\n" in actual.strip():
        return is_same(wanted, actual)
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

"""Does a field hold what was written to it? A reformatting does if it keeps the meaning, and in doubt does not."""

from __future__ import annotations

import itertools
import re
import unicodedata

from horizon._page.amounts import amount_of, is_same_amount

SHOWN_VALUE = 300
"""How much a reply tells of a text that is not the one written."""
_SEPARATORS = re.compile(r"[\s\-–()./+,_:\u200b\ufeff]")
_PARTS = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
_DIGITS = re.compile(r"\d+")
_DIGIT_BREAK = re.compile(r"(?<=\d)[\W_]+(?=\d)")
_MINUS = re.compile(r"(?<![\w)])[-−–](?=\d)")
_DATE = re.compile(r"(?<![\d./-])(?:\d{4}(?=[-./]\d\d?[-./]\d\d?\b)|\d\d?)([-./])\d\d?\1\d{1,4}(?![./-]?\d)")
_BLANKS = re.compile(r"(?i)_(?![^\W_])|(?<=[-./])\d{0,3}y{1,4}\b")
_NUMERIC = re.compile(r"\W*\d[\d\W]*")
_SHORTEST_CODE = 7
_WORD_BREAK = re.compile(r"(?<=[^\W\d])[^\w]+(?=[^\W\d])|(?<=\d)[.@](?=[^\W\d])|(?<=[^\W\d])[.@](?=\d)")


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


def _breaks(text: str) -> list[str]:
    """What stands between its digits."""
    return [one.strip(" ()") for one in _DIGIT_BREAK.findall(text)]


def _has_decimals(text: str) -> bool:
    return "," in (breaks := _breaks(text)) or breaks.count(".") == 1


def _is_code(text: str) -> bool:
    """A telephone, card or account number, whose digits may be grouped in any way."""
    is_long = sum(map(str.isdigit, text)) >= _SHORTEST_CODE
    return is_long and not (_has_decimals(text) or ":" in _breaks(text) or _DATE.search(text))


def _padless(text: str) -> str:
    """A date, a time or a range, without the zeros and spaces that a mask puts in."""
    text = _DIGIT_BREAK.sub(lambda found: found[0].strip() or " ", text.strip())
    text = _DATE.sub(lambda found: found[0].replace(found[1], "/"), text)
    return re.sub(r"(?<![\d.,])0(?=\d(?!\d))", "", text)


def _keeps_numbers(wanted: str, actual: str) -> bool:
    """Of two texts with the same digits."""
    if len(_MINUS.findall(wanted)) != len(_MINUS.findall(actual)):
        return False
    written, shown = _breaks(wanted), _breaks(actual)
    if written == shown and _DIGITS.findall(wanted) == _DIGITS.findall(actual):
        return True
    # A dot or a slash that has only moved makes another number of it.
    is_free = not written or (_is_code(wanted) and not {".", "/"} & {*written} & {*shown})
    return is_free and not _has_decimals(actual)


def _is_masked(wanted: str, actual: str) -> bool:
    """The same letters and digits, with other signs between them or a unit beside them."""
    # Masks regroup digits; a break lost between two letters is text that the field rejected.
    if wanted.startswith(actual) or len(_WORD_BREAK.findall(actual)) < len(_WORD_BREAK.findall(wanted)):
        return False
    written, kept = _substance(wanted), _substance(actual)
    start = kept.find(written)
    if start < 0 or _DIGITS.search(kept.replace(written, "", 1)) or not _keeps_numbers(wanted, actual):
        return False
    # A field may add a unit or a prefix, but not run on into a word.
    edges = {0, *itertools.accumulate(len(_substance(part)) for part in _PARTS.findall(actual))}
    return {start, start + len(written)} <= edges


def _has_gained_country_code(wanted: str, actual: str) -> bool:
    is_number = _is_code(wanted) and "+" not in wanted and actual.lstrip("( ").startswith("+")
    return is_number and re.fullmatch(rf"\d{{1,3}}{re.escape(_substance(wanted))}", _substance(actual)) is not None


def _has_blanks_left(wanted: str, actual: str) -> bool:
    """A mask shows what it still lacks, as in `555-____` or `10/03/26yy`."""
    return len(_BLANKS.findall(actual)) > len(_BLANKS.findall(wanted))


def _numbers_of(date: str) -> list[int]:
    """With the year in two digits."""
    return [int(one) % 100 for one in _DIGITS.findall(date)]


def _is_same_date(filled: re.Match[str], shown: re.Match[str]) -> bool:
    """Another format may have another order. Within one format, a day and a month must keep their places."""
    before, after = _numbers_of(filled[0]), _numbers_of(shown[0])
    is_year_first = filled[0][:4].isdigit()
    is_same_format = filled[1] == shown[1] and is_year_first == shown[0][:4].isdigit()
    day_and_month = slice(1, 3) if is_year_first else slice(2)
    first, second = before[day_and_month]
    # A number over 12 is the day, wherever it stands.
    is_swapped = first != second and max(first, second) <= 12 and after[day_and_month] == [second, first]
    return sorted(before) == sorted(after) and not (is_same_format and is_swapped)


def is_numeric(text: str) -> bool:
    """An amount, a date or a code, such as a field may read and write anew."""
    return amount_of(text) is not None or (_NUMERIC.fullmatch(text) is not None)


def survives(filled: str, shown: str, decimal_sign: str) -> bool:
    """Whether a field kept a numeric text as it lost the focus. It is then free to spell it in quite another way."""
    if (before := amount_of(filled)) and (after := amount_of(shown)):
        return is_same_amount(before, after, decimal_sign)
    if (date := _DATE.search(filled)) and (other := _DATE.search(shown)):
        return _is_same_date(date, other)
    return shown != "NaN" and any(map(str.isalnum, shown))


def holds(wanted: str, actual: str, before: str = "", decimal_sign: str = "") -> bool:
    """`decimal_sign` is that of the page's language, if it states one."""
    if "\n" in wanted.strip() or "\n" in actual.strip():
        return is_same(wanted, actual)
    if wanted.split() == actual.split():
        return True
    written, old = _substance(wanted), _substance(before)
    if not written:
        return not wanted.strip() and not any(sign.isalnum() for sign in actual)
    kept = _substance(actual)
    if len(old) > 3 and written in kept and old in kept.replace(written, "", 1):
        return False  # The old text is still there.
    if _has_blanks_left(wanted, actual):
        return False
    if _has_gained_country_code(wanted, actual):
        return True
    if (meant := amount_of(wanted)) and (shown := amount_of(actual)):
        return is_same_amount(meant, shown, decimal_sign)
    is_padded = bool(_breaks(wanted)) and _padless(wanted) == _padless(actual)
    return is_padded or _is_masked(wanted, actual)

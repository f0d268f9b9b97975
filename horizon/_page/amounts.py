"""Reads an amount as people write it, and says whether a field's spelling of it has the same value."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

_AMOUNT = re.compile(
    r"(?P<before>\W{0,3}?(?:[^\W\d_]{1,3}\.?)?\W{0,3}?)"
    r"(?P<number>[.,]?\d(?:[\d\s'’,.]{0,40}\d)?)"
    r"(?P<after>\W{0,3}(?:[^\W\d_]+(?:/[^\W\d_]+)?)?\W{0,3})"
)
_UNIT = re.compile(r"[^\W\d_]+|[^\w\s.,:()+\-−–]")
_NEGATIVE = re.compile(r"(?<![^\W\d])[-−–]\s?\D{0,4}0|^\W*\(\D*0\D*\)|0\s?[-−]$")
_GROUP_SIGNS = {".": r"[,\s'’]", ",": r"[.\s'’]"}
"""By the decimal sign."""


class Amount(NamedTuple):
    number: str
    readings: dict[str, Decimal]
    """Its value under each decimal sign that can read it."""
    units: set[tuple[str, str]]
    """Each with its side of the number."""
    currencies: set[str]

    @property
    def is_ambiguous(self) -> bool:
        return len({*self.readings.values()}) > 1


def amount_of(text: str) -> Amount | None:
    """None unless the text is one number, with at most a sign, a currency and a unit."""
    if not (found := _AMOUNT.fullmatch(text.strip())):
        return None
    number, around = found["number"], f"{found['before']}0{found['after']}"
    sign = -1 if _NEGATIVE.search(around) else 1
    readings = {}
    for point, group in _GROUP_SIGNS.items():
        # In India, all groups but the last have two digits.
        if re.fullmatch(rf"(\d*|(?!0)\d{{1,3}}({group}\d{{2,3}})*{group}\d{{3}})(\{point}\d+)?", number):
            readings[point] = sign * Decimal(re.sub(group, "", number).replace(point, "."))
    currencies = {one for one in around if unicodedata.category(one) == "Sc"}
    units = {(side, one) for side in ("before", "after") for one in _UNIT.findall(found[side].casefold())}
    units = {(side, one) for side, one in units if one not in currencies}
    return Amount(number, readings, units, currencies) if readings else None


def _has_same_value(wanted: Amount, shown: Amount, page_point: str) -> bool:
    if wanted.number == shown.number:
        return wanted.readings == shown.readings
    if not wanted.is_ambiguous:
        values = [shown.readings[page_point]] if shown.is_ambiguous and page_point else [*shown.readings.values()]
        return next(iter(wanted.readings.values())) in values
    # "100.000" is a hundred or a hundred thousand. The field's own spelling says which, or else the page's language.
    point = next(iter(shown.readings)) if len(shown.readings) == 1 else page_point or "."
    is_doubted = page_point not in ("", point) and not shown.number.startswith(wanted.number)
    return wanted.readings[point] == shown.readings[point] and not is_doubted


def is_same_amount(wanted: Amount, shown: Amount, page_point: str) -> bool:
    """`page_point` is the decimal sign of the page's language, or empty. A field may add a unit, but not change one."""
    keeps_units = wanted.units <= shown.units and (wanted.currencies <= shown.currencies or not shown.currencies)
    # The zeros at the start of a postcode or an account number are part of it.
    loses_zeros = re.fullmatch(r"0\d{2,}", wanted.number) and not shown.number.startswith("0")
    return keeps_units and not loses_zeros and _has_same_value(wanted, shown, page_point)

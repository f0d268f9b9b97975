"""Masks card numbers, IBANs and national ids. Each is known by its shape and check digits, so other numbers stay."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from horizon.capture.text_replacement import replaced

_SPACE = r"(?:[ \xa0+-]|%20)"
_GAP = r"(?:[ +]|%20)?"
_FOUR = rf"{_SPACE}\d{{4}}"
_IBAN_LENGTHS = range(15, 35)
_LONGEST = 60


def _digits(text: str) -> list[int]:
    return [int(sign) for sign in re.sub(_SPACE, "", text) if sign.isdigit()]


def _luhn(text: str) -> bool:
    return sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(_digits(text)[::-1])) % 10 == 0


def _iban(text: str) -> bool:
    signs = re.sub(_SPACE, "", text)
    return len(signs) in _IBAN_LENGTHS and int("".join(str(int(one, 36)) for one in signs[4:] + signs[:4])) % 97 == 1


def _spanish(text: str) -> bool:
    number = text[:-1].replace("-", "").translate(str.maketrans("XYZ", "012"))
    return text[-1] == "TRWAGMYFPDXBNJZSQVHLCKE"[int(number) % 23]


def _french(text: str) -> bool:
    number = re.sub(_SPACE, "", text).replace("2A", "19").replace("2B", "18")
    return 97 - int(number[:13]) % 97 == int(number[13:])


def _norwegian(text: str) -> bool:
    weights = ((3, 7, 6, 1, 8, 9, 4, 5, 2, 1), (5, 4, 3, 2, 7, 6, 5, 4, 3, 2, 1))
    return all(sum(a * b for a, b in zip(row, _digits(text), strict=False)) % 11 == 0 for row in weights)


_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_KINDS: list[tuple[str, str, Callable[[str], bool]]] = [
    ("IBAN", rf"[A-Z]{{2}}\d\d(?:{_SPACE}?[A-Z\d]{{4}}){{2,7}}(?:{_SPACE}?[A-Z\d]{{1,3}})?", _iban),
    # Issuers' numbers start with 2 to 6, which leaves out timestamps.
    ("card", rf"[2-6]\d{{3}}(?:\d{{9,15}}|{_FOUR * 3}(?:{_SPACE}\d{{3}})?|{_FOUR}\d\d{_FOUR}\d?)", _luhn),
    ("national id", rf"(?!000|666|9)\d{{3}}{_SPACE}(?!00)\d\d{_SPACE}(?!0000)\d{{4}}", bool),  # United States
    ("national id", rf"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?:{_GAP}\d\d){{3}}{_GAP}[A-D]", bool),  # United Kingdom
    ("national id", r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]", bool),  # Italy
    ("national id", r"[\dXYZ]\d{7}-?[A-Z]", _spanish),
    ("national id", _GAP.join(["[12]", r"\d\d", _MONTH, r"(?:\d\d|2[AB])", r"\d{3}", r"\d{3}", r"\d\d"]), _french),
    ("national id", rf"{_DAY}{_MONTH}\d\d{_GAP}\d{{5}}", _norwegian),
    ("national id", rf"(?:19|20)?\d\d{_MONTH}{_DAY}[-+]\d{{4}}", lambda text: _luhn(text[-11:])),  # Sweden
]
# In a snapshot, a line break before a number is written as a backslash and a letter. Addresses have escapes too.
_START, _END = r"(?:(?<!\w)(?<!\d\.)|(?<=\\[nrt])|(?<=%2[02]|%3[ADad]))", r"(?!\w|\.\d)"
_PATTERNS = [(name, re.compile(f"{_START}(?:{shape}){_END}", re.ASCII), holds) for name, shape, holds in _KINDS]

# Every kind has such a stretch, at most `_LEAD` characters from its start. Only there are the slow patterns tried.
_STRETCH = re.compile(r"[0-9][0-9A-Z \xa0+%-]{6,}")
_LEAD = 8
_ANY_SHAPE = re.compile(f"(?=[0-9A-Z]){_START}(?:{'|'.join(shape for _, shape, _ in _KINDS)}){_END}", re.ASCII)
# One number in ten passes Luhn's check, and records are full of ids. So there, a shape must be one of these...
_TELLING_SHAPE = re.compile(r"\d{3}-\d\d-\d{4}|[A-Z]{6}\w{10}|[A-Z]{2}(?: \d\d){3} [A-D]")
_ISSUED_CARD = re.compile(r"(?:[456]\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{17}")
_OTHER_NAME = re.compile(
    r"(?:(?:(?<![a-z])id|(?-i:I[dD])|order|invoice|tracking|sku|timestamp)s?(?:[ _-]?(?:no|nr|number))?\W{1,6}|\w-)\Z",
    re.IGNORECASE,
)
# ...or else come after such a name.
_PERSONAL_NAME = re.compile(
    r"card|karte|carte|iban|national|social|insurance|fiscal|sécu|personn|dselsn|tax.?id"
    r"|(?<![a-z])(?:cc|pan|ssn|nino|dni|ni[efr]|[fp]nr)(?![a-z])",
    re.IGNORECASE,
)


def _spans(
    text: str, pattern: re.Pattern[str], holds: Callable[[str], bool], start: int = 0
) -> Iterator[tuple[int, int]]:
    while found := pattern.search(text, start):
        # The match may have run on into the next number or word, or begun in the one before.
        ends = [found.end(), *reversed([found.start() + gap.start() for gap in re.finditer(_SPACE, found[0])])]
        spans = (text[found.start() : end] for end in ends)
        whole = next((span for span in spans if pattern.fullmatch(span) and holds(span)), "")
        start = found.start() + (len(whole) or 1)
        if whole:
            yield found.start(), start


def numbers_in(text: str) -> Iterator[tuple[str, str]]:
    """Each with its kind."""
    for kind, pattern, holds in _PATTERNS:
        yield from ((kind, text[start:end]) for start, end in _spans(text, pattern, holds))


def _is_meant(kind: str, number: str, before: str) -> bool:
    name = re.split(r"[,;&?]", before)[-1]
    if kind == "IBAN" or _PERSONAL_NAME.search(name):
        return True
    is_telling = _TELLING_SHAPE.fullmatch(number) or _ISSUED_CARD.fullmatch(re.sub(_SPACE, "", number))
    return bool(is_telling) and not _OTHER_NAME.search(name)


def spans_in_record(text: str) -> Iterator[tuple[int, int, str]]:
    """Each with its kind. This is fast, and spares the ids and times that pass a check by chance."""
    for stretch in _STRETCH.finditer(text):
        first, last = max(0, stretch.start() - _LEAD), stretch.end() + 2
        if _ANY_SHAPE.search(text, first, last):
            offset = max(0, first - _LONGEST)
            near = text[offset:last]
            for kind, pattern, holds in _PATTERNS:
                for start, end in _spans(near, pattern, holds, first - offset):
                    if _is_meant(kind, near[start:end], near[max(0, start - _LONGEST) : start]):
                        yield offset + start, offset + end, kind


def spans_near(text: str, place: int) -> Iterator[tuple[int, int]]:
    for _, pattern, holds in _PATTERNS:
        yield from _spans(text[: place + _LONGEST], pattern, holds, max(0, place - _LONGEST))


def redact(text: str) -> str:
    for kind, pattern, holds in _PATTERNS:
        text = replaced(text, [(start, end, f"[{kind}]") for start, end in _spans(text, pattern, holds)])
    return text

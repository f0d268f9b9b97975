"""Puts a PDF page's letters into lines. A PDF may draw them in any order, such as all labels before all amounts."""

from __future__ import annotations

import math
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_Point = tuple[float, float]

# These are shares of a letter's height.
_SAME_LINE = 0.45
_WORD_GAP = 0.15
_COLUMN_GAP = 0.8

_LEAST_PROSE_WORDS = 5
_LEAST_COLUMN_LINES = 5
_WIDEST = 250
_LEFTWARD, _RIGHTWARD = ("R", "AL"), ("L",)


class Letter(NamedTuple):
    """Measured along its own direction of writing, so that a turned page reads like any other."""

    text: str
    degrees: int = 0
    start: float = 0
    end: float = 0
    baseline: float = 0
    height: float = 0


@dataclass
class _Phrase:
    text: str
    degrees: int
    start: float
    end: float
    baseline: float
    height: float
    words: list[tuple[float, str]] = field(init=False)
    """Each with where one of its letters starts."""

    def __post_init__(self) -> None:
        self.words = [(self.start, self.text)]

    def extend(self, text: str, words: list[tuple[float, str]], *, is_apart: bool) -> None:
        self.text += " " * is_apart + text
        if not is_apart:
            (start, last), (_, first) = self.words.pop(), words[0]
            words = [(start, last + first), *words[1:]]
        self.words += words

    def is_level_with(self, other: Letter | _Phrase) -> bool:
        near = _SAME_LINE * max(self.height, other.height)
        return self.degrees == other.degrees and abs(self.baseline - other.baseline) <= near

    def gap_to(self, other: Letter | _Phrase) -> float:
        return max(other.start - self.end, self.start - other.end) / (max(self.height, other.height) or 1)

    @property
    def is_prose(self) -> bool:
        return sum(word.isalpha() for word in self.text.split()) >= _LEAST_PROSE_WORDS


def placed(text: str, direction: _Point, origin: _Point, box: tuple[float, float, float, float]) -> Letter:
    """`box` is left, bottom, right and top."""
    angle = math.atan2(direction[1], direction[0])
    cos, sin = math.cos(angle), math.sin(angle)
    corners = [(x, y) for x in box[::2] for y in box[1::2]]
    along, across = [x * cos + y * sin for x, y in corners], [y * cos - x * sin for x, y in corners]
    baseline = origin[1] * cos - origin[0] * sin
    return Letter(text, round(math.degrees(angle)) % 360, min(along), max(along), baseline, max(across) - min(across))


def _phrases(letters: Iterable[Letter]) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    space = ""
    for letter in letters:
        if letter.text.isspace():
            space = " "
            continue
        if phrases and (last := phrases[-1]).is_level_with(letter) and last.gap_to(letter) < _COLUMN_GAP:
            last.extend(letter.text, [(letter.start, letter.text)], is_apart=bool(space))
            last.start, last.end = min(last.start, letter.start), max(last.end, letter.end)
        else:
            phrases.append(_Phrase(*letter))
        space = ""
    return phrases


def _rows(phrases: Iterable[_Phrase]) -> list[list[_Phrase]]:
    """Neighbours in this order that are level with each other."""
    rows: list[list[_Phrase]] = []
    for phrase in phrases:
        if rows and rows[-1][0].is_level_with(phrase):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return rows


def _count(text: str, directions: tuple[str, ...]) -> int:
    return sum(unicodedata.bidirectional(letter) in directions for letter in text)


def _in_reading_order(words: list[str]) -> list[str]:
    """`words` stand from left to right, and some of them run the other way. Most letters decide the line's way."""
    whole = "".join(words)
    is_leftward = _count(whole, _LEFTWARD) >= _count(whole, _RIGHTWARD)
    runs: list[list[str]] = []
    is_in_run = False
    for word in words:
        is_against = bool(_count(word, _LEFTWARD)) != is_leftward and any(map(str.isalpha, word))
        if is_against and is_in_run:
            runs[-1].append(word)
        else:
            runs.append([word])
        is_in_run = is_against
    return (
        [word for run in reversed(runs) for word in run]
        if is_leftward
        else [word for run in runs for word in run[::-1]]
    )


def _cells(row: list[_Phrase]) -> list[_Phrase]:
    """From left to right, with those joined that only a word's gap parts."""
    cells: list[_Phrase] = []
    for phrase in sorted(row, key=lambda phrase: phrase.start):
        # A figure that is drawn over another must not lengthen it.
        if cells and -_WORD_GAP < (gap := cells[-1].gap_to(phrase)) < _COLUMN_GAP:
            cells[-1].extend(phrase.text, phrase.words, is_apart=gap > _WORD_GAP)
            cells[-1].end = phrase.end
        else:
            cells.append(phrase)
    for cell in cells:
        if not cell.text.isascii() and _count(cell.text, _LEFTWARD):
            cell.text = " ".join(_in_reading_order([word for _, word in sorted(cell.words)]))
    return cells


def _aligned(rows: list[list[_Phrase]]) -> Iterator[str]:
    """Each cell stands where it does on the page, or an amount beside an empty cell could be in either column."""
    left = min(row[0].start for row in rows)
    width = statistics.median((cell.end - cell.start) / len(cell.text) for row in rows for cell in row) or 1
    for row in rows:
        text = ""
        for cell in row:
            column = min(round((cell.start - left) / width), _WIDEST) if len(row) > 1 else 0
            text = (text and f"{text}  ").ljust(column) + cell.text
        yield text


def _lines(phrases: list[_Phrase]) -> Iterator[str]:
    rows = _rows(sorted(phrases, key=lambda phrase: -phrase.baseline))
    doubled = sum(sum(phrase.is_prose for phrase in row) > 1 for row in rows)
    # Columns of prose must not be read across. They are drawn in the order in which they are read.
    has_columns = doubled >= max(_LEAST_COLUMN_LINES, len(rows) / 4)
    rows = [_cells(row) for row in (_rows(phrases) if has_columns else rows)]
    if any(len(row) > 2 for row in rows):
        return _aligned(rows)
    return ("  ".join(cell.text for cell in row) for row in rows)


def text_from(letters: Iterable[Letter]) -> str:
    """From the top down, with two or more spaces for a wide gap. A stamp or a note that runs another way comes last."""
    by_direction: defaultdict[int, list[_Phrase]] = defaultdict(list)
    for phrase in _phrases(letters):
        by_direction[phrase.degrees].append(phrase)
    return "\n".join(line for some in sorted(by_direction.values(), key=len, reverse=True) for line in _lines(some))

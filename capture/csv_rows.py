"""Reads a CSV file as people save it, and writes one that a spreadsheet opens safely."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

ORDER_MARK = codecs.BOM_UTF8
"""Without it, Excel reads other letters than ASCII's wrongly."""
_DELIMITERS = ",;\t|"
_STATED_DELIMITER = re.compile(r'"?sep=(.)"?\r?\n')
# As a model's answer has it.
_FENCED = re.compile(r"\A\s*```\w*\r?\n(.*\n)```\s*\Z", re.DOTALL)
_SAMPLED_LINES = 50
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\s?[$€£¥]?\d[\d.,' \u00a0\u202f]*(?:[eE][+-]?\d+)?\s?[%$€£¥]?|-")


def _records(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Those that hold something, each with its line and without the empty cells at its end."""
    reader, records = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), []
    for cells in reader:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            records.append((reader.line_num, cells))
    return records


def _delimiter_of(text: str) -> str:
    """The one that splits the most lines. A decimal comma splits every line but the header."""
    sample = "".join(text.splitlines(keepends=True)[:_SAMPLED_LINES])

    def split_lines(delimiter: str) -> int:
        return sum(len(cells) > 1 for cells in csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter))

    return max(_DELIMITERS, key=split_lines)


def read_rows(text: str) -> list[dict[str, str]]:
    """By the header's names. Raises ValueError."""
    text = _FENCED.sub(r"\1", text)
    stated = _STATED_DELIMITER.match(text)
    try:
        records = _records(text, stated[1] if stated else _delimiter_of(text))[bool(stated) :]
    except csv.Error as error:
        raise ValueError(str(error)) from None
    if not records:
        return []
    # A title above the header has one cell, where most rows have several.
    is_wide = 2 * sum(len(cells) > 1 for _, cells in records) > len(records)
    start = next(at for at, (_, cells) in enumerate(records) if len(cells) > 1 or not is_wide)
    names = [name.strip() for name in records[start][1]]
    if doubled := [name for name, count in Counter(names).items() if count > 1 and name]:
        raise ValueError(f"two columns are named {doubled[0]!r}; rename one")
    rows = []
    for line, cells in records[start + 1 :]:
        if len(cells) > len(names):
            raise ValueError(
                f"line {line} has {len(cells)} cells, and the header {len(names)}; "
                "put quotes around a cell that holds the delimiter"
            )
        padded = zip(names, [*cells, *[""] * len(names)], strict=False)
        rows.append({name or f"column {at}": cell.strip() for at, (name, cell) in enumerate(padded, 1) if name or cell})
    return rows


def as_cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def csv_line(cells: Iterable[object], *, as_given: bool = False) -> str:
    """With its line end. `as_given` is for text that no spreadsheet will open."""
    file = io.StringIO()
    csv.writer(file).writerow(cells if as_given else map(as_cell, cells))
    return file.getvalue()


def file_content(lines: str) -> bytes:
    return (b"" if lines.isascii() else ORDER_MARK) + lines.encode()


def written_rows(rows: Sequence[Mapping[str, object] | Sequence[object]]) -> bytes:
    """In UTF-8, with commas. Dicts get a header with every key that one of them has."""
    names = [*dict.fromkeys(name for row in rows if isinstance(row, Mapping) for name in row)]
    records: list[Iterable[object]] = [
        [row.get(name) for name in names] if isinstance(row, Mapping) else row for row in rows
    ]
    return file_content("".join(map(csv_line, [names, *records] if names else records)))

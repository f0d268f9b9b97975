"""Keeps a table's rows on disk while they are read, as its columns are known only at the end. It all blocks."""

from __future__ import annotations

import itertools
import json
import tempfile
from collections.abc import Iterator, Sequence

from horizon.capture.csv_rows import ORDER_MARK, csv_line


class RowSpool:
    def __init__(self) -> None:
        self.count = 0
        self.size = 0
        """In bytes, about as a CSV."""
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `close` ends it.
        self._titles: dict[str, str] = {}
        """By key, in the order in which the rows hold them."""
        self._order: list[str] = []
        self._is_ascii = True

    def close(self) -> None:
        self._file.close()

    def add(self, columns: Sequence[tuple[str, str]], rows: Sequence[Sequence[str]]) -> None:
        """`columns` has the key and the title of each cell of these rows. A new one goes after the one before it."""
        place = 0
        for key, title in columns:
            if key not in self._titles:
                self._order.insert(place, key)
            self._titles[key] = title or self._titles.get(key, "")
            place = self._order.index(key) + 1
        keys = [key for key, _ in columns]
        cells = (dict(zip(keys, row, strict=True)) for row in rows)
        text = "".join(
            json.dumps([one.get(key, "") for key in self._titles], ensure_ascii=False) + "\n" for one in cells
        )
        self._is_ascii &= text.isascii()
        self.size += self._file.write(text.encode())
        self.count += len(rows)

    @property
    def names(self) -> list[str]:
        """One for each column, and no two the same."""
        names: dict[str, None] = {}
        for place, key in enumerate(self._order, 1):
            title = self._titles[key] or f"column {place}"
            numbered = (f"{title} {number}" for number in itertools.count(2))
            names[next(name for name in itertools.chain([title], numbered) if name not in names)] = None
        return [*names]

    def rows(self) -> Iterator[list[str]]:
        slots = [*self._titles]
        places = [slots.index(key) for key in self._order]
        self._file.seek(0)
        for line in self._file:
            cells = json.loads(line)
            yield [cells[place] if place < len(cells) else "" for place in places]

    def as_csv(self) -> Iterator[bytes]:
        names = self.names
        if not (self._is_ascii and "".join(names).isascii()):
            yield ORDER_MARK
        for row in itertools.chain([names], self.rows()):
            yield csv_line(row).encode()

    def as_json(self) -> Iterator[bytes]:
        names = self.names
        yield b"["
        for number, row in enumerate(self.rows()):
            record = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False)
            yield f"{',' * bool(number)}\n  {record}".encode()
        yield b"\n]\n"

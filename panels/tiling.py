"""The arithmetic of the board's grid: rows of cells, with gutters that can be dragged."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

GAP = 10
_PAGE_SHAPE = 1280 / 800
_BAR_HEIGHT = 44
_SMALLEST_SHARE = 0.3
"""The smallest that a row or a cell can be dragged to, as a part of an even share."""


class Cell(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Gutter(NamedTuple):
    """The gap behind cell number `after` in `row`. With no `row`, the gap below row number `after`."""

    row: int | None
    after: int


def shape_for(count: int, width: int, height: int) -> list[int]:
    """How many cells each row has, so that pages are shown largest. On a near tie, side by side wins."""

    def page_width(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min(width / columns, (height / rows - _BAR_HEIGHT) * _PAGE_SHAPE) * (1.2 if rows <= columns else 1)

    if not count:
        return []
    rows = math.ceil(count / max(range(1, count + 1), key=page_width))
    return [count // rows + (row < count % rows) for row in range(rows)]


def _spans(shares: list[float], length: int) -> list[tuple[int, int]]:
    edges = [round(edge / sum(shares) * (length + GAP)) for edge in accumulate(shares, initial=0.0)]
    return [(start, max(1, end - start - GAP)) for start, end in pairwise(edges)]


@dataclass
class Tiling:
    heights: list[float] = field(default_factory=list)
    widths: list[list[float]] = field(default_factory=list)

    def arrange(self, count: int, width: int, height: int) -> list[Cell]:
        """The sizes that the person chose last as long as the grid keeps its shape."""
        shape = shape_for(count, width, height)
        if shape != [len(row) for row in self.widths] or len(shape) != len(self.heights):
            self.heights = [1 / len(shape) for _ in shape]
            self.widths = [[1 / cells] * cells for cells in shape]
        return [
            Cell(x, y, across, down)
            for (y, down), row in zip(_spans(self.heights, height), self.widths, strict=True)
            for x, across in _spans(row, width)
        ]

    def gutter_at(self, x: float, y: float, width: int, height: int) -> Gutter | None:
        for row, (top, down) in enumerate(_spans(self.heights, height)):
            if top <= y < top + down:
                cells = enumerate(_spans(self.widths[row], width)[:-1])
                return next(
                    (Gutter(row, index) for index, (left, across) in cells if 0 <= x - left - across < GAP), None
                )
            if 0 <= y - top - down < GAP and row < len(self.heights) - 1:
                return Gutter(None, row)
        return None

    def drag(self, gutter: Gutter, to: float) -> None:
        """`to` is a share of the whole width, or height."""
        shares, index = self.heights if gutter.row is None else self.widths[gutter.row], gutter.after
        pair = shares[index] + shares[index + 1]
        least = min(_SMALLEST_SHARE / len(shares), pair / 2)
        shares[index] = min(max(to - sum(shares[:index]), least), pair - least)
        shares[index + 1] = pair - shares[index]

    def grow(self, cell: int, factor: float) -> None:
        for row, widths in enumerate(self.widths):
            if cell < len(widths):
                for shares, index in ((self.heights, row), (widths, cell)):
                    grown = [share * (factor if at == index else 1) for at, share in enumerate(shares)]
                    if min(grown) / sum(grown) >= _SMALLEST_SHARE / len(shares):
                        shares[:] = [share / sum(grown) for share in grown]
                return
            cell -= len(widths)

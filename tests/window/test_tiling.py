import itertools

from hypothesis import given
from hypothesis import strategies as some
from PySide6.QtCore import QRect

from horizon.panels.tiling import Gutter, Tiling, shape_for


def test_usual_counts_make_the_grids_that_one_expects():
    assert [shape_for(count, 1090, 820) for count in (1, 2, 3, 4, 9)] == [[1], [2], [2, 1], [2, 2], [3, 3, 3]]


@given(
    some.integers(2, 64), some.integers(600, 4000), some.integers(500, 2200), some.floats(-1, 2), some.integers(0, 63)
)
def test_cells_stay_apart_and_inside_however_they_are_resized(count, width, height, to, grown):
    tiling = Tiling()
    tiling.arrange(count, width, height)
    tiling.drag(Gutter(None if len(tiling.heights) > 1 else 0, 0), to)
    tiling.grow(grown % count, 1.3)
    cells = [QRect(*cell) for cell in tiling.arrange(count, width, height)]
    assert len(cells) == count
    assert all(QRect(0, 0, width, height).contains(cell) for cell in cells)
    assert not any(one.intersects(other) for one, other in itertools.combinations(cells, 2))

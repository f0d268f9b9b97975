"""Two virtual grids that nobody here wrote, filled with rows whose every cell is known."""

import json
from pathlib import Path

MODULES = Path(__file__).parent.parent / "libraries" / "node_modules"
COLUMNS = ["id", "name", "city", "amount", "delta", "code", "note", *(f"extra {number}" for number in range(7))]
_GRIDS = {
    "ag-grid": (
        ["ag-grid-community/dist/ag-grid-community.min.js"],
        """agGrid.createGrid(host, {rowData: data, ...options,
          columnDefs: columns.map((field, at) => ({field, headerName: field, width: 220, pinned: at == 0}))})""",
    ),
    "tabulator": (
        ["tabulator-tables/dist/js/tabulator.min.js", "tabulator-tables/dist/css/tabulator.min.css"],
        """new Tabulator(host, {data, height: 600, ...options,
          columns: columns.map((field, at) => ({field, title: field, width: 220, frozen: at == 0}))})""",
    ),
}
GRIDS = [*_GRIDS]


def grid_rows(count):
    """Every 40 rows, three in a run are the same."""

    def row(number):
        city = ["Oslo", "Bodø", "", "O'Hare, IL"][number % 4]
        plain = [str(number), f"Name {number % 311}", city, f"{number * 13.37:.2f}", str(50 - number % 100)]
        return [*plain, f"{number % 1000:05}", 'say "hi"' * (number % 7 == 0), *(f"{at}/{number}" for at in range(7))]

    return [row(number - (number % 40 if number % 40 < 3 else 0)) for number in range(count)]


def grid_page(grid, count, **options):
    """The markup, and the files beside it."""
    files, script = _GRIDS[grid]
    served = {Path(name).name: (MODULES / name).read_bytes() for name in files}
    tags = (f"<link rel=stylesheet href={n}>" if n.endswith(".css") else f"<script src={n}></script>" for n in served)
    data = [dict(zip(COLUMNS, row, strict=True)) for row in grid_rows(count)]
    given = f"const [columns, data, options] = {json.dumps([COLUMNS, data, options])};"
    return (
        f"{''.join(tags)}<h1>Orders</h1><div id=host style=height:600px></div><script>{given}{script}</script>",
        served,
    )

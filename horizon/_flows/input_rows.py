"""The CSV file whose rows give a flow its parameters. Everything here blocks, and raises Refusal."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from horizon._flows.file import values_for
from horizon._flows.model import Flow
from horizon._guard.project_files import text_of
from horizon._wire.results import Refusal, invalid
from horizon.capture.csv_rows import read_rows
from horizon.capture.secret_names import secrecy_of

MOST_ROWS = 50_000
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|totaal|totale)\W*", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|\D{1,3}")


class InputRow(NamedTuple):
    cells: dict[str, str]
    """By the file's own column names."""
    values: dict[str, str]
    """By the flow's parameters."""


def folded(name: str) -> str:
    """The column "Order number" is the parameter `order_number`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def telling_values(row: InputRow, flow: Flow) -> list[str]:
    """The values by which a person knows the row, in the file's order. None is a secret."""
    secret = {value for name, value in row.values.items() if name in flow.required or _names_a_secret(name)}
    return [cell for cell in row.cells.values() if cell and cell not in secret]


def _names_a_secret(name: str) -> bool:
    secrecy = secrecy_of(name)
    return secrecy is not None and secrecy[0] in ("secret", "numeric")


def rows_of(path: Path) -> list[dict[str, str]]:
    try:
        return read_rows(text_of(path))
    except ValueError as error:
        raise invalid(f"{path} cannot be read as CSV: {error}.") from None


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _parameters_by_column(path: Path, columns: list[str], flow: Flow, fixed: Mapping[str, str]) -> dict[str, str]:
    """A default is only the value that was recorded, so a parameter with no column must not fall back on it."""
    names = [*flow.parameters, *flow.required]
    if unknown := sorted(fixed.keys() - names):
        raise invalid(f"The flow has no parameter {unknown[0]}.")
    known = {folded(name): name for name in names}
    found = {column: column if column in names else known.get(folded(column), "") for column in columns}
    taken = [*found.values(), *fixed]
    faults = []
    if strays := [column for column, name in found.items() if not name]:
        faults.append(f"No parameter fits the column {_listed(strays)}. The flow has {', '.join(names) or 'none'}.")
    if missing := [name for name in names if name not in taken]:
        faults.append(f"There is no column for {_listed(missing)}. Add one, or give a value for all rows with --set.")
    if doubled := [name for name in names if taken.count(name) > 1]:
        faults.append(f"{_listed(doubled)} is given twice, by two columns or by a column and --set.")
    if faults:
        raise invalid(f"{path}: {' '.join(faults)}")
    return found


def _require_only_records(path: Path, rows: list[dict[str, str]]) -> None:
    """A sheet may have units below its header, and a total or a note at its end. Neither must be entered."""
    for number, others in ((1, rows[1:]), (len(rows), rows[:-1])):
        row = rows[number - 1]
        filled = [cell for cell in row.values() if cell]
        lacks = others and any(not cell and all(other.get(name) for other in others) for name, cell in row.items())
        is_apart = all(map(_UNIT.fullmatch, filled)) if number == 1 else len(filled) == 1 and len(row) > 2
        if lacks and (is_apart or any(map(_TOTAL.fullmatch, filled))):
            raise invalid(f"{path}, row {number}: this looks like a total, a note or units. Remove it, or fill it in.")


def input_rows(path: Path, flow: Flow, fixed: Mapping[str, str]) -> list[InputRow]:
    """`fixed` has the values that are the same for all rows. Every row is checked."""
    rows = rows_of(path)
    if len(rows) > MOST_ROWS:
        raise invalid(f"{path} has {len(rows)} rows, and a run takes {MOST_ROWS}. Split it.")
    if not rows:
        raise invalid(f"{path} has no rows below its header.")
    by_column = _parameters_by_column(path, [*dict.fromkeys(name for row in rows for name in row)], flow, fixed)
    _require_only_records(path, rows)
    made = []
    for number, cells in enumerate(rows, 1):
        try:
            made.append(InputRow(cells, values_for(flow, {**fixed, **{by_column[one]: cells[one] for one in cells}})))
        except Refusal as refusal:
            raise invalid(f"{path}, row {number}: {refusal}") from None
    return made

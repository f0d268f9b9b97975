"""The CSV file with a result for each row. Everything here blocks, and raises Refusal.

A row is written as `in_doubt` before it runs, and the file is replaced whole. So it is true whenever the run is killed.
"""

from __future__ import annotations

import stat
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from horizon._flows.input_rows import InputRow, folded, rows_of
from horizon._flows.model import Flow
from horizon._wire.atomic_write import replace_file
from horizon._wire.results import Refusal, invalid, refusing_os_errors, well_formed
from horizon.capture.csv_rows import as_cell, csv_line, file_content

STATES = ("passed", "diverged", "in_doubt")
_VERDICT = ("state", "step", "reason", "message")
_HIDDEN = "[hidden]"
_NEW_FILE = 0o644


def _apart(names: Sequence[str], taken: Sequence[str], prefix: str) -> dict[str, str]:
    """Each name's column, which gets the prefix if another has that name."""
    columns: dict[str, str] = {}
    for name in names:
        column = name
        while column.casefold() in {one.casefold() for one in (*taken, *columns.values())}:
            column = prefix + column
        columns[name] = column
    return columns


class RowResults:
    def __init__(self, path: Path, flow: Flow, rows: Sequence[InputRow]) -> None:
        self.path = path
        self.by_row: dict[int, dict[str, str]] = {}
        """By the row's index: its cells besides those of the input."""
        self._rows, self._secret = rows, {*map(folded, flow.required)}
        downloads = ["downloads"] * any(step.expect.download is not None for step in flow.step)
        self._outputs = _apart(flow.outputs, [*_VERDICT, *downloads], "output_")
        self._own = [*_VERDICT, *self._outputs.values(), *downloads]
        self._inputs = _apart([*rows[0].cells], self._own, "input_")
        self._lines: dict[int, str] = {}

    def _input_cells(self, index: int) -> list[str]:
        cells = self._rows[index].cells
        return [_HIDDEN if folded(name) in self._secret else cells[name] for name in self._inputs]

    def load(self) -> None:
        """Gives each earlier result to the row that has its cells, so the input may have been sorted or added to."""
        waiting: defaultdict[tuple[str, ...], deque[int]] = defaultdict(deque)
        for index in range(len(self._rows)):
            waiting[tuple(as_cell(cell).strip() for cell in self._input_cells(index))].append(index)
        for number, saved in enumerate(rows_of(self.path), 1):
            if not {*self._inputs.values(), "state"} <= saved.keys() or saved["state"] not in STATES:
                raise invalid(f"{self.path} does not hold results of these rows. Give --out another name.")
            if alike := waiting[tuple(as_cell(saved[column]) for column in self._inputs.values())]:
                self._keep(alike.popleft(), {name: saved.get(name, "") for name in self._own})
            # A refused row that has been mended is a new row. Any other would be entered a second time.
            elif saved["state"] != "diverged":
                raise invalid(
                    f"Result {number} of {self.path} is {saved['state']}, but no row has its cells any more, so it "
                    "might be entered twice. Undo the change to that row, or remove both the row and its result."
                )

    def _keep(self, index: int, result: dict[str, str] | None) -> None:
        if result is None:
            del self.by_row[index], self._lines[index]
            return
        self.by_row[index] = result
        self._lines[index] = csv_line([*self._input_cells(index), *(result.get(name, "") for name in self._own)])

    def write(self, index: int, verdict: Mapping[str, str] | None, outputs: Mapping[str, str] | None = None) -> None:
        """With no verdict, the row has no result again. After a failed write, it has the one in the file."""
        earlier = self.by_row.get(index)
        named = {self._outputs[name]: text for name, text in (outputs or {}).items()}
        self._keep(index, None if verdict is None else {**verdict, **named})
        try:
            self._save()
        except Refusal:
            self._keep(index, earlier)
            raise

    def _save(self) -> None:
        lines = (self._lines[one] for one in sorted(self._lines))
        text = well_formed("".join([csv_line([*self._inputs.values(), *self._own]), *lines]))
        with refusing_os_errors(f"{self.path} cannot be written"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else _NEW_FILE
            replace_file(self.path, file_content(text), mode, durable=True)

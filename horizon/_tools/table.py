"""The tool that turns a table into rows."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import re
import time
from typing import Self

from pydantic import Field, model_validator

from horizon._arguments import Counted, Locating, Short, Shown
from horizon._flows.recorder import TABLE
from horizon._history.record import FlowCall
from horizon._json import Json, if_set
from horizon._page.lines import Line
from horizon._page.load_waits import before_reading, may_draw_more
from horizon._page.locating.locator import await_target
from horizon._page.paging import PagedLines
from horizon._page.reader import DEFAULT_BYTES
from horizon._page.tables import Table, find_table
from horizon._step_model.target import Target, Unlisted
from horizon._steps.call import Call
from horizon._steps.observing import PACE_SECONDS
from horizon._steps.table_reading import Bounds, TableReader
from horizon._tools.declaration import MaxBytes, OnPanel, Timeout, Tool
from horizon._tools.reading import scope_of
from horizon._wire.protocol import LONGEST_TIMEOUT_MILLIS
from horizon._wire.results import Refusal, invalid, with_page
from horizon.capture.csv_rows import csv_line
from horizon.capture.row_spool import RowSpool
from horizon.capture.truncation import shortened

_MOST_ROWS = 1_000_000
_LARGEST_REPLY = 20 << 20
_LARGEST_FILE = 1 << 30
_PREVIEW_ROWS = 3
_PREVIEW_CELL = 40
_PREVIEW_LINE = 240
_GUESSED = "Some cards lack a part, and nothing says which. Their values may stand a column too far left."
_TARGET_SECONDS = 10


class TableArguments(OnPanel):
    ref: Shown[Short | None] = None
    selector: Locating[Short | None] = None
    next: Counted[Short | None] = Field(None, description="name of the next-page control")
    max_rows: Shown[int | None] = Field(None, ge=1, le=_MOST_ROWS)
    to: Shown[Short | None] = Field(None, description=".csv or .json")
    overwrite: Shown[bool] = False
    cursor: Counted[Short | None] = None
    max_bytes: Unlisted[Shown[MaxBytes]] = DEFAULT_BYTES
    timeout_millis: Unlisted[Shown[Timeout]] = LONGEST_TIMEOUT_MILLIS

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        self.require_one("ref", "selector", or_none=True)
        if self.to and not self.to.lower().endswith((".csv", ".json")):
            raise ValueError("to names a .csv or a .json file")
        return self


async def _find(call: Call, given: TableArguments) -> Table:
    page = call.page
    await before_reading(page)
    if given.selector:
        await await_target(page, call.reader, call.redact, _TARGET_SECONDS, Target(selector=given.selector), "")
    scope = await scope_of(call, given.ref, given.selector)
    while (table := await find_table(page, scope)) is None and may_draw_more(page, shows_waiting=False):
        await asyncio.sleep(PACE_SECONDS)
    if table is None:
        place = "That is not in a table, and holds no" if scope else "The page shows no"
        raise Refusal("no_such_element", f"{place} table, grid or run of like cards. Take a snapshot.")
    return table


def _lines(spool: RowSpool) -> list[Line]:
    texts = (csv_line(row, as_given=True).removesuffix("\r\n") for row in itertools.chain([spool.names], spool.rows()))
    return [Line(text, "", text) for text in texts]


def _preview(spool: RowSpool) -> str:
    rows = [spool.names, *itertools.islice(spool.rows(), _PREVIEW_ROWS)]
    lines = (csv_line([shortened(cell, _PREVIEW_CELL) for cell in row], as_given=True).rstrip("\r\n") for row in rows)
    return "\n".join(shortened(line, _PREVIEW_LINE) for line in lines)


@Tool(
    changes=lambda given: not given.cursor,
    queued=False,
    destructive=True,
    open_world=True,
    effect="redraws",
    recorded=lambda _, given: [] if given.cursor else [FlowCall(TABLE, {})],
    returns="`rows` (their number), `complete`, `pages`; the CSV in `page.text`, or with `to` the `path` and the first "
    "few rows; `page.footer`. Not complete: `reason`, and the count in `page.stated`. See [Tables](tables.md).",
)
async def browser_table(call: Call, given: TableArguments) -> Json:
    """All rows of a table, grid or cards as CSV. Scrolls, and follows page numbers."""
    if given.cursor:
        return call.reader.resume(call.page, given.cursor, given.max_bytes)
    path = call.project_files.writable(given.to, given.overwrite) if given.to else None
    table = await _find(call, given)
    next_name = given.next or ""
    if re.fullmatch(r"e\d+", next_name):
        if (subject := call.subject_of(next_name)) is None:
            raise invalid("That ref is unknown. Give next as the control's name.")
        next_name = subject.name
    give_up = time.monotonic() + call.deadline.for_wait(call.patience_millis(given.timeout_millis))
    bounds = Bounds(given.max_rows or _MOST_ROWS, _LARGEST_FILE if path else _LARGEST_REPLY, give_up)
    with contextlib.closing(await asyncio.to_thread(RowSpool)) as spool:
        reading = await TableReader(call, spool, next_name, bounds).read(table, rewinds=not given.max_rows)
        result: Json = {
            "rows": spool.count,
            "complete": not reading.stop,
            **if_set(pages=reading.pages > 1 and reading.pages),
        }
        result = with_page(result, if_set(footer=reading.facts.get("footer")))
        if stop := reading.stop:
            result |= {"reason": stop.code, "hint": str(stop)}
            result = with_page(result, {**stop.page, **if_set(stated=reading.facts.get("stated"))})
        if reading.has_guessed:
            result["hint"] = f"{result.get('hint', '')} {_GUESSED}".lstrip()
        if path is None:
            lines = await asyncio.to_thread(_lines, spool)
            return call.reader.deliver(call.page, PagedLines("text", lines, {}), result, given.max_bytes)
        # Last night's whole file is worth more than a part of tonight's.
        if stop and stop.code != "max_rows" and await asyncio.to_thread(path.exists):
            result["hint"] += " The file was left as it was."
        else:
            content = spool.as_json() if path.suffix.lower() == ".json" else spool.as_csv()
            await asyncio.to_thread(call.project_files.write, path, content, given.overwrite)
            result["path"] = str(path)
        return with_page(result, {"text": await asyncio.to_thread(_preview, spool)})

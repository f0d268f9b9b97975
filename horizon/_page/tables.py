"""Finds a table in any frame of a page, and judges whether the rows that were read are all that it has."""

from __future__ import annotations

from dataclasses import dataclass

from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.frames import Element, Frame
from horizon._page.page import Page
from horizon._page.script_api import TableFacts

_SAME_SHARE = 0.75
FAULTS = {
    "lost_place": "The table changed while it was read, so its later rows are missing. Read it again.",
    "undrawn_rows": "The grid has room for rows that it did not draw.",
    "like_rows": "The grid shifts its rows and numbers none, so a long run of like rows may be miscounted.",
    "blank_rows": "Some rows stayed blank, and may not have loaded.",
    "missing_cells": "Some columns were not drawn, or a cell stood under none.",
    "columns_apart": "Its pinned columns are a table of their own, and are missing. Read that by its ref.",
}
"""What the page script's sweep may report."""


@dataclass(frozen=True)
class Table:
    element: Element
    like: Json
    """By this it is found again on another page."""


async def find_table(page: Page, scope: Element | None = None, like: Json | None = None) -> Table | None:
    """The one that `scope` is, holds or lies in; or the one `like` an earlier; or the page's largest."""

    async def question(frame: Frame) -> Json:
        return await frame.with_closed_roots(lambda: frame.script.find_table(like=like))

    if scope:
        found = await scope.script.find_table()
        return Table(scope.sibling(found["id"]), found["like"]) if found["size"] else None
    best = max((await ask_all(page, question)).flattened(), key=lambda answer: answer.value["size"])
    found = best.value
    return Table(Element(best.frame, best.document, found["id"]), found["like"]) if found["size"] else None


def stated_rows(facts: TableFacts) -> int | None:
    return facts["stated"].get("rows", next(iter(facts["declared"]), None))


def position(facts: TableFacts) -> int:
    """The number of its first row, or else of its page. 0 if the page gives neither."""
    return int(facts["stated"].get("from") or facts["stated"].get("page") or facts["pager"]["page"])


def _rows_on_counter(facts: TableFacts) -> int:
    """As 25 for "26 to 50 of 300". 0 if it has no such counter."""
    stated = facts["stated"]
    return min(stated["to"], stated["rows"]) - stated["from"] + 1 if "to" in stated else 0


def starts_later(facts: TableFacts) -> bool:
    # Such a counter tells how far the grid is scrolled, and the sweep scrolls back by itself.
    if facts["isVirtual"] and 0 < _rows_on_counter(facts) < facts["drawn"]:
        return False
    return position(facts) > 1 if position(facts) else facts["pager"]["hasPrevious"]


def lacks_rows(facts: TableFacts) -> bool:
    """Whether it draws fewer rows than its counter says that it shows."""
    return not facts["isVirtual"] and facts["drawn"] < _rows_on_counter(facts)


def shows_same_rows(one: TableFacts, other: TableFacts) -> bool:
    """A few rows may differ, as live values do."""
    same = sum(a == b for a, b in zip(one["hashes"], other["hashes"], strict=False))
    return one["drawn"] == other["drawn"] and same >= _SAME_SHARE * len(one["hashes"])


def overlaps(before: TableFacts, after: TableFacts) -> bool:
    """Whether a page opens with the rows that the one before ended on."""
    last, first = before["hashes"], after["hashes"]
    return position(before) != position(after) and any(last[-n:] == first[:n] for n in range(1, len(last) + 1))


def shortfall(first: TableFacts, last: TableFacts, rows: int, rows_of_last_page: int) -> str:
    """Why `rows` are not the whole table, by what its first and its last page say. Empty if nothing says so."""
    stated, pager = last["stated"], last["pager"]
    if starts_later(first):
        return "It began on a later page than the first. Go to the first, and read it again."
    counts = [facts["stated"]["rows"] for facts in (first, last) if "rows" in facts["stated"]]
    if len(set(counts)) > 1:
        return f"The page's count changed from {counts[0]} to {counts[1]} rows meanwhile. Read it again."
    is_counted = counts == [rows, rows]
    has_more_pages = stated.get("page", 0) < stated.get("pages", 0) or pager["page"] < pager["lastPage"]
    if not is_counted and "maybeNext" in pager and not (first["pager"]["isNamed"] or pager["hasEnded"]):
        return "It may have more pages. If `page.next` turns them, give that as next."
    if has_more_pages and not is_counted:
        return "It has more pages, and no control that turns them was found. Give its name as next."
    if counts and not is_counted:
        return f"The page states {counts[0]} rows."
    # A grid in pages may declare the rows of all, or those of the one that it shows.
    if last["declared"] and not {rows, rows_of_last_page} & {*last["declared"]}:
        return f"The grid declares {last['declared'][0]} rows."
    return ""

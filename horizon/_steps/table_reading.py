"""Reads a table from its first page to its last. Each turn of a page is a click of its own through the gate."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from horizon._json import Json, if_set, only
from horizon._page.connection import NO_ANSWER
from horizon._page.load_waits import before_reading, come_to_rest, may_draw_more
from horizon._page.rejection import work_among
from horizon._page.script_api import PagerControl, TableFacts
from horizon._page.script_refusals import PageRefusal
from horizon._page.tables import (
    FAULTS,
    Table,
    find_table,
    lacks_rows,
    overlaps,
    position,
    shortfall,
    shows_same_rows,
    starts_later,
    stated_rows,
)
from horizon._steps.call import Call
from horizon._steps.inner_calls import call_until_answered
from horizon._steps.no_answer import unanswered
from horizon._steps.observing import until
from horizon._wire.results import Refusal
from horizon.capture.request import Request
from horizon.capture.row_spool import RowSpool

_SWEEP_MILLIS = 400
_DRAWING_SECONDS = 10
_SAME_ROWS_SECONDS = 2
_REPLY_BYTES = 500
_MOST_FOOTERS = _OPENING_ROWS = 5
_STALE_ROWS = "The pager moved on, but the rows stayed the same. The next page may have failed to load."
_OUT_OF_TIME = "The call's time ran out. In a script, table() has ten minutes."


@dataclass
class Bounds:
    rows: int
    bytes: int
    give_up: float


@dataclass
class Reading:
    """What is known besides the rows."""

    pages: int = 0
    stop: Refusal | None = None
    """Why it is not complete."""
    has_guessed: bool = False
    """A card's value may stand in its neighbour's column."""
    facts: Json = field(default_factory=dict)
    """The page's own words."""


@dataclass
class _PageRows:
    count: int = 0
    opening: list[list[str]] = field(default_factory=list)
    drawn: int = 0
    position: int = 0
    repeated: int = 0
    """How many of them the page before had too."""


def _incomplete(message: str, page: Json | None = None) -> Refusal:
    return Refusal("incomplete", message, page)


class TableReader:
    def __init__(self, call: Call, spool: RowSpool, next_name: str, bounds: Bounds) -> None:
        self._call, self._spool, self._next_name, self._bounds = call, spool, next_name, bounds
        self._reading = Reading()
        # A pager renames its buttons. The outer reader learns their new names, and the agent's does not.
        self._reader = call.reader.aside(tells_owner=False).aside(tells_owner=True)
        self._reader.tab_id = call.page.id
        self._may_scroll = "scroll" in call.policy.allowed_actions
        self._fault, self._began_later = "", False
        self._this, self._last = _PageRows(), _PageRows()
        self._table: Table

    async def _facts_now(self) -> TableFacts | None:
        """None while the table is not there. A new document, or a redrawing, may have replaced its element."""
        page = self._call.page
        if page.dialog:
            raise Refusal("dialog_open", "The page opened a dialog.", page.dialog_facts())
        if not page.load.is_parsed:
            return None
        with contextlib.suppress(PageRefusal):
            facts = await self._table.element.script.table_facts(next=self._next_name)
            if facts["drawn"]:
                return facts
        if (found := await find_table(page, like=self._table.like)) is None:
            return None
        self._table = found
        with contextlib.suppress(PageRefusal):
            return await found.element.script.table_facts(next=self._next_name)
        return None

    async def _facts_when(self, is_ready: Callable[[TableFacts], bool]) -> TableFacts | None:
        """If they are not ready in time, the last that there were."""
        last = None

        async def ready() -> TableFacts | None:
            nonlocal last
            last = await self._facts_now()
            return last if last and is_ready(last) else None

        return await until(self._call, ready, min(time.monotonic() + _DRAWING_SECONDS, self._bounds.give_up)) or last

    async def _click(self, control: PagerControl) -> None:
        call, page = self._call, self._call.page
        ref = self._reader.introduce(self._table.element.sibling(control["id"]), control["role"], control["name"]).ref
        arguments = {"action": "click", "ref": ref, "max_bytes": min(_REPLY_BYTES, call.policy.max_observation_bytes)}
        reply, inner = await call_until_answered(call, "browser_act", arguments, self._reader)
        words = only(reply.get("page", {}), "error_messages", "covered_by", "needs_approval", "dialog")
        if error := reply.get("error"):
            raise Refusal(error["code"], f"The page was not turned. {error['message']}", words)
        status = (
            page.requests.document.status if page.requests.document and page.url != inner.record.steps[0].url else 0
        )
        if reply.get("rejected") or (status or 0) >= 400:
            raise Refusal("rejected", "The next page was refused, or failed to load.", words)
        await before_reading(call.page)

    async def _turn(self, control: PagerControl, *before: TableFacts) -> TableFacts:
        """`before` are the facts of the page that is left. A virtual grid's differ between its top and its end."""
        page = self._call.page
        commits, failed = page.load.commits, [*page.requests.failed]
        await self._click(control)
        patience = time.monotonic() + _SAME_ROWS_SECONDS

        def is_old(now: TableFacts) -> bool:
            return any(shows_same_rows(now, one) for one in before)

        def has_turned(now: TableFacts) -> bool:
            if not now["isBusy"] and now["drawn"] and not is_old(now) and not lacks_rows(now):
                # A page that polls is never quiet.
                return page.requests.are_quiet or time.monotonic() > patience
            if now["isBusy"] or not page.requests.are_quiet:
                return False
            # A counter may move long before the rows do. They get all the time, unless nothing more can come.
            may_come = page.load.commits == commits and position(now) != position(before[-1])
            return time.monotonic() > patience and (not may_come or self._has_failed(failed))

        if (facts := await self._facts_when(has_turned)) is None:
            raise _incomplete(
                "The table is not on the next page. A sign-in may have run out.", self._call.page.address()
            )
        # Two pages may be truly alike. Then the rows were at least drawn anew.
        is_stale = facts["drawing"] == before[-1]["drawing"] or self._has_failed(failed) or not page.requests.are_quiet
        if is_old(facts) and position(facts) != position(before[-1]) and is_stale:
            raise _incomplete(_STALE_ROWS)
        return facts

    def _has_failed(self, earlier: list[Request]) -> bool:
        """Whether a request for data has failed besides those."""
        return any(one.kind == "fetch" and one not in earlier for one in work_among(self._call.page.requests.failed))

    async def _rewind(self, facts: TableFacts) -> TableFacts:
        while starts_later(facts) and (control := facts["pager"].get("first") or facts["pager"].get("previous")):
            self._require_room()
            before, facts = facts, await self._turn(control, facts)
            if position(facts) >= position(before) and (position(before) or shows_same_rows(facts, before)):
                break
        return facts

    async def _turn_on(self, top: TableFacts, end: TableFacts) -> TableFacts:
        """A new record pushes a page's last row on to the next page. Only a look back tells that from two like rows."""
        facts = await self._turn(end["pager"]["next"], top, end)
        if (
            not overlaps(end, facts)
            or shows_same_rows(end, facts)
            or end["isVirtual"]
            or "previous" not in facts["pager"]
        ):
            return facts
        again = await self._turn(facts["pager"]["previous"], facts)
        if again["hashes"][-2:] != end["hashes"][-2:] or "next" not in again["pager"]:
            raise _incomplete(FAULTS["lost_place"])
        return await self._turn(again["pager"]["next"], again)

    def _require_room(self) -> None:
        self._call.panel.control.require_free(self._call.agent)
        if self._spool.size > self._bounds.bytes:
            raise Refusal("limit_reached", f"It stopped at {self._bounds.bytes >> 20} MB. With `to` it may have more.")
        if time.monotonic() > self._bounds.give_up:
            raise Refusal("limit_reached", _OUT_OF_TIME)

    def _keep(self, columns: list[tuple[str, str]], rows: list[list[str]]) -> None:
        """Blocks. A file is redacted as a reply is, since an agent can read it."""
        redact = self._call.redact
        if redact(whole := "\n".join(cell for row in rows for cell in row)) != whole:
            rows = [[*map(redact, row)] for row in rows]
        self._spool.add([(key, redact(title)) for key, title in columns], rows)

    def _new_rows(self, part: Json, facts: TableFacts) -> list[list[str]]:
        """A control such as "Load more" shows the rows of the page before again, with more after them."""
        rows, this, last = part["rows"], self._this, self._last
        if rows and not this.count:
            this.opening, this.drawn, this.position = rows[:_OPENING_ROWS], facts["drawn"], position(facts)
            filled = [[[*filter(None, row)] for row in one.opening[: len(last.opening)]] for one in (this, last)]
            if last.count and filled[0] == filled[1]:
                if this.position == last.position and (this.drawn > last.drawn or part["isVirtual"]):
                    this.repeated = last.count
                elif part["isVirtual"]:
                    # What it draws depends on how it is scrolled, so the turn itself could not tell this.
                    raise _incomplete(_STALE_ROWS)
        skipped, this.count = max(0, this.repeated - this.count), this.count + len(rows)
        return list(rows[skipped:])

    async def _sweep(self, facts: TableFacts, *, probes: bool, goes_on: bool) -> bool:
        """Takes the rows of this page that it has not taken yet. Returns whether it scrolled."""
        element, spool = self._table.element, self._spool
        await element.script.begin_sweep(may_scroll=self._may_scroll, probes=probes, goes_on=goes_on)
        while True:
            room = self._bounds.rows - spool.count
            part = await element.document_script.sweep_rows(millis=_SWEEP_MILLIS, most=room + _OPENING_ROWS)
            rows = self._new_rows(part, facts)
            await asyncio.to_thread(self._keep, part["columns"], rows[:room])
            self._fault = self._fault or part["fault"]
            self._reading.has_guessed |= part["hasGuessed"]
            if len(rows) > room:
                raise self._at_most_rows()
            if part["isDone"]:
                self._reading.facts["footer"] = [" | ".join(row) for row in part["footer"] if row][:_MOST_FOOTERS]
                return bool(part["hasScrolled"])
            self._require_room()

    def _at_most_rows(self) -> Refusal:
        start = " It began on the page that was shown, not the first." * self._began_later
        return Refusal("max_rows", f"It stopped at {self._spool.count} rows, and there are more.{start}")

    async def _read_page(self, facts: TableFacts) -> TableFacts:
        """Returns the facts at its end. A list may load more rows each time that its end is seen."""
        page, pager, spool = self._call.page, facts["pager"], self._spool
        is_paged = "next" in pager or pager["hasEnded"] or pager["page"] > 0
        self._last, self._this, failed = self._this, _PageRows(), [*page.requests.failed]
        older = {*page.requests.in_flight}
        has_scrolled = await self._sweep(facts, probes=not is_paged, goes_on=False)
        while has_scrolled and not (is_paged or self._fault or spool.count == stated_rows(facts)):
            self._require_room()
            await come_to_rest(page, time.monotonic())
            facts, before = await self._facts_when(lambda now: not now["isBusy"]) or facts, spool.count
            await self._sweep(facts, probes=True, goes_on=True)
            if spool.count > before:
                continue
            asked = work_among(one for key, one in page.requests.in_flight.items() if key not in older)
            if any(one.holds_up_drawing for one in asked) or self._has_failed(failed):
                raise _incomplete("A request at the table's end failed or has no answer, so it may have more rows.")
            break
        if self._fault:
            raise _incomplete(FAULTS[self._fault])
        if facts["isBusy"] and spool.count != stated_rows(facts):
            raise _incomplete("The page was still loading.")
        return (await self._facts_now() or facts) if has_scrolled else facts

    async def _read_pages(self, rewinds: bool) -> None:
        call, reading, spool = self._call, self._reading, self._spool
        facts = await self._facts_when(
            lambda now: not now["isBusy"] and (now["drawn"] > 0 or not may_draw_more(call.page, shows_waiting=False))
        )
        if facts is None:
            raise _incomplete("The table went away.")
        facts = await self._rewind(facts) if rewinds else facts
        first, seen, self._began_later = facts, set[object](), starts_later(facts)
        while True:
            reading.facts["stated"], before = facts["stated"]["words"], spool.count
            # A pager that never ends shows the last page again, or the first.
            is_again = (mark := (*facts["hashes"], facts["drawn"], position(facts))) in seen
            seen.add(mark)
            top, facts = facts, facts if is_again else await self._read_page(facts)
            if reading.pages and facts["drawn"] and spool.count == before and spool.count != stated_rows(facts):
                raise _incomplete("Turning the page brought no new rows, and no count says that these are all.")
            reading.pages += spool.count > before
            has_all = (
                spool.count == facts["stated"].get("rows") and facts["pager"]["page"] == facts["pager"]["lastPage"]
            )
            if "next" not in facts["pager"] or has_all or spool.count == before:
                break
            self._require_room()
            if spool.count >= self._bounds.rows:
                raise self._at_most_rows()
            facts = await self._turn_on(top, facts)
        if why := shortfall(first, facts, spool.count, spool.count - before):
            raise _incomplete(why, if_set(next=facts["pager"].get("maybeNext", {}).get("name")))
        if self._next_name and reading.pages < 2 and not facts["pager"]["isNamed"] and stated_rows(facts) is None:
            raise _incomplete("No control has the name that next gives, and no count says that these rows are all.")

    async def read(self, table: Table, *, rewinds: bool) -> Reading:
        """With `rewinds` it goes to the first page first. Whatever stops it, the rows so far stand."""
        self._table, reading = table, self._reading
        try:
            await self._read_pages(rewinds)
        except PageRefusal:
            reading.stop = _incomplete(FAULTS["lost_place"])
        except Refusal as refusal:
            reading.stop = refusal
        except NO_ANSWER as error:
            reading.stop = self._call.page.refusal() if self._call.page.blocked else unanswered(error)
        if not (self._call.page.blocked or self._call.panel.control.user_active):
            with contextlib.suppress(PageRefusal, *NO_ANSWER):
                await self._table.element.document_script.end_sweep()
        return reading

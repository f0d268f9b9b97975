"""Tools that read a page. None claims the panel."""

from __future__ import annotations

import asyncio
import time
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Address, Counted, Items, Locating, Short, Shown
from horizon._documents.files import is_pdf, pdf_content, plain_text
from horizon._documents.pdf import page_ranges, pdf_text
from horizon._history.captions import wait_caption
from horizon._history.record import FlowCall, TargetLabel
from horizon._json import Json, if_set
from horizon._page import search, waits
from horizon._page.embedded_files import embedded_among
from horizon._page.excerpts import with_text, within
from horizon._page.frames import Element
from horizon._page.lines import Line
from horizon._page.load_waits import before_reading
from horizon._page.locating.locator import locate
from horizon._page.markdown import as_markdown
from horizon._page.paging import PagedLines
from horizon._page.reader import DEFAULT_BYTES
from horizon._page.snapshot import Mark, as_text, observe, observe_drawn, read_links, unindented, walk_to_read
from horizon._step_model.target import Target
from horizon._steps.call import Call
from horizon._tools import documents
from horizon._tools.declaration import MaxBytes, OnPanel, Timeout, Tool
from horizon._wire.results import Refusal, invalid, with_page

_ANSWER_SECONDS = 15
_DOWNLOAD_MILLIS = 3_000


async def scope_of(call: Call, ref: str | None, selector: str | None = None) -> Element | None:
    if ref:
        return search.by_ref(call.page, call.reader, ref, as_seen=False)
    return await locate(call.page, call.reader, call.redact, Target(selector=selector)) if selector else None


def _loading(call: Call) -> Json:
    return if_set(loading=not call.page.load.is_readable)


class Snapshot(OnPanel):
    find: Counted[Short | None] = Field(None, description="only lines with this text, and their rows")
    within: Counted[Short | None] = Field(None, description='a section, or "dialog"')
    full: Shown[bool] = False
    since: Counted[Short | None] = Field(None, description="observation_id to diff against")
    ref: Shown[Short | None] = None
    selector: Locating[Short | None] = None
    interactive: Shown[bool] = Field(False, description="only lines with refs")
    max_bytes: Shown[MaxBytes] = DEFAULT_BYTES
    cursor: Counted[Short | None] = None

    @model_validator(mode="after")
    def _one_scope(self) -> Self:
        self.require_one("ref", "selector", or_none=True)
        return self


@Tool(
    read_only=True,
    open_world=True,
    returns="`observation_id`, and `page.snapshot`, `page.diff` or `unchanged`; `truncated`, `cursor` and `lines_left` "
    "when cut; `total` with `find`. See [Snapshots](snapshots.md).",
)
async def browser_snapshot(call: Call, given: Snapshot) -> Json:
    """The page as lines with refs to act on: whole at first, then only what changed."""
    if given.cursor:
        return call.reader.resume(call.page, given.cursor, given.max_bytes)
    await before_reading(call.page)
    page, reader = call.page, call.reader
    async with asyncio.timeout(_ANSWER_SECONDS):
        scope = await scope_of(call, given.ref, given.selector)
        mark: Mark = "rows" if given.find else ""
        now = await (
            observe(page, reader.refs, call.redact, scope, mark)
            if scope
            else observe_drawn(page, reader.refs, call.redact, mark)
        )
    if scope or given.interactive or given.find or given.within:
        lines = within(now.marked_lines, given.within) if given.within else now.marked_lines
        fields = if_set(observation_id=reader.latest)
        if given.find:
            fields["total"], lines = await asyncio.to_thread(with_text, lines, given.find, call.redact)
        if given.interactive:
            lines = unindented([line for line in lines if line.ref])
        result = reader.with_news(now, {**fields, **_loading(call)}, whole=False)
        return reader.deliver(page, PagedLines("snapshot", lines, fields), result, given.max_bytes)
    return reader.report(page, now, _loading(call), given.max_bytes, full=given.full, since=given.since, name_base=True)


class Query(OnPanel):
    selector: Locating[Short | None] = None
    role: Shown[Short | None] = None
    name: Counted[Short | None] = None
    text: Counted[Short | None] = None
    styles: Shown[Items[Short] | None] = Field(None, description="CSS properties")
    max_results: Shown[int] = Field(20, ge=1, le=500)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.given("selector", "role", "name", "text"):
            raise ValueError("give selector, role, name or text")
        return self


@Tool(
    read_only=True,
    open_world=True,
    returns="`total`; `page.nodes`, each with `ref`, `role`, `name`, `state`, `visible` and `bounds` in the viewport, "
    "and the `styles` that were asked for. "
    "`name` and `text` match a part, in any case. Only `selector` finds hidden elements.",
)
async def browser_query(call: Call, given: Query) -> Json:
    """Find elements, and give them refs and bounds."""
    await before_reading(call.page)
    wanted = given.model_dump(include={"selector", "role", "name", "text"}, exclude_none=True)
    async with asyncio.timeout(_ANSWER_SECONDS):
        found = await search.find(call.page, call.reader, given.max_results, visible=not given.selector, **wanted)
        nodes = await search.describe(call.reader, found.matches)
        if given.styles:
            for node, match in zip(nodes, found.matches, strict=True):
                node["styles"] = await match.element.script.styles(names=given.styles)
    result: Json = {"total": found.total, **if_set(truncated=found.total > len(nodes))}
    if not found.answer.whole:
        result["hint"] = "A frame was not read in time."
    elif limit := found.answer.limit:
        result["hint"] = f"Some frames were not read: the page has {limit}."
    return {**result, "page": {"nodes": nodes}}


class Read(OnPanel):
    format: Shown[Literal["text", "markdown", "links"]] = "text"
    within: Counted[Short | None] = None
    ref: Shown[Short | None] = None
    download_id: Shown[Short | None] = None
    file_path: Shown[Short | None] = None
    pages: Shown[Short | None] = Field(None, description='"1-3"')
    max_bytes: Shown[MaxBytes] = DEFAULT_BYTES
    cursor: Counted[Short | None] = None

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        self.require_one("download_id", "file_path", "ref", or_none=True)
        if self.given("download_id", "file_path") and self.within:
            raise ValueError("a file takes no within")
        if self.given("download_id", "file_path", "pages") and self.format == "links":
            raise ValueError("only a page has links to list")
        if self.pages is not None:
            page_ranges(self.pages)
        return self


async def _deliver_file(call: Call, given: Read, text: str, fields: Json) -> Json:
    def lines() -> list[Line]:
        # The whole is redacted first, as a secret may span lines or the end of a reply.
        return [Line(line, "", line) for line in call.redact(text).split("\n")]

    paged = PagedLines("text", await asyncio.to_thread(lines), fields)
    return call.reader.deliver(call.page, paged, fields, given.max_bytes)


async def _read_pdf(call: Call, given: Read, content: bytes, fields: Json) -> Json:
    read = await pdf_text(content, given.pages, documents.seconds_for_pdf(call))
    return await _deliver_file(call, given, read.text, {**fields, "page_count": read.page_count})


async def _read_file(call: Call, given: Read, path: Path, fields: Json) -> Json:
    if await asyncio.to_thread(is_pdf, path):
        return await _read_pdf(call, given, await asyncio.to_thread(pdf_content, path), fields)
    text = await asyncio.to_thread(plain_text, path)
    if given.pages:
        raise invalid("Only a PDF has pages, and this is text. Leave `pages` out.")
    return await _deliver_file(call, given, text, fields | if_set(hint=not text and "The file is empty."))


async def _read_page(call: Call, given: Read) -> Json:
    await before_reading(call.page)
    page, reader = call.page, call.reader
    async with asyncio.timeout(_ANSWER_SECONDS):
        scope = await scope_of(call, given.ref)
        lines = await (
            read_links(page, reader.refs, scope, given.within)
            if given.format == "links"
            else walk_to_read(page, reader.refs, scope, given.within, given.format == "text" or "markdown")
        )
    embedded = embedded_among(lines)
    if given.pages and len(embedded) != 1:
        raise invalid("`pages` needs one PDF: give its download_id, its file_path, or the ref of an embedded one.")
    if given.pages or (embedded and embedded[0].ref == given.ref):
        return await _read_pdf(call, given, await documents.embedded_pdf(call, embedded[0]), {})
    if given.format != "links":
        lines = await documents.with_embedded_pdfs(call, lines) if embedded else lines
        lines = await asyncio.to_thread(as_text if given.format == "text" else as_markdown, lines, call.redact)
    paged = PagedLines("links" if given.format == "links" else "text", lines, {})
    return reader.deliver(page, paged, with_page(_loading(call), page.address()), given.max_bytes)


@Tool(
    read_only=True,
    open_world=True,
    returns="`page.text` or `page.links`, paged as a snapshot is; a PDF's `page_count`. "
    "Refusal: `unreadable_file`, with a `reason`. See [Documents](documents.md).",
)
async def browser_read(call: Call, given: Read) -> Json:
    """The page's text or links, or a PDF, CSV or text file."""
    if given.cursor:
        return call.reader.resume(call.page, given.cursor, given.max_bytes)
    if given.file_path:
        return await _read_file(call, given, await asyncio.to_thread(documents.named_file, call, given.file_path), {})
    if given.download_id:
        entry = call.panel.downloads.get(given.download_id)
    elif given.given("ref", "within") or given.format == "links" or not (opened := await documents.opened_pdf(call)):
        return await _read_page(call, given)
    else:
        entry = opened
    path = await documents.downloaded_file(call, entry, _DOWNLOAD_MILLIS)
    return await _read_file(call, given, path, {"download_id": entry.id})


class Wait(OnPanel):
    selector: Locating[Short | None] = None
    text: Counted[Short | None] = None
    url: Address[Short | None] = Field(None, description="a part; * is a wildcard")
    state: Shown[Literal["present", "visible", "hidden"]] = "visible"
    timeout_millis: Shown[Timeout] = 10_000

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        self.require_one("selector", "text", "url")
        return self


def _as_expectation(call: Call, given: Wait) -> list[FlowCall]:
    return [FlowCall("wait", {"text": given.text})] if given.text and given.state != "hidden" else []


@Tool(
    queued=False,
    read_only=True,
    open_world=True,
    effect="redraws",
    caption=wait_caption,
    recorded=_as_expectation,
    returns="`elapsed_millis`, and `page.nodes` or `page.url`. Refusals: `wait_timeout`, "
    "`wait_navigation_invalidated`, "
    "`wait_ownership_lost` (your claim ended, or the person took over), `wait_handoff_pending`, "
    "`wait_superseded` (by your next wait on the panel, or a change of tab).",
)
async def browser_wait(call: Call, given: Wait) -> Json:
    """Wait for an element, a text or an address."""
    panel, page, control, began = call.panel, call.page, call.panel.control, time.monotonic()
    call.record.subject = TargetLabel("", given.text) if given.text and given.state != "hidden" else None
    owned, was_active = control.owner == call.agent, control.user_active

    def check() -> None:
        if is_superseded() or panel.page is not page:
            raise Refusal("wait_superseded", "A newer wait, or a change of tab, ended this wait.")
        if control.handoff:
            raise Refusal("wait_handoff_pending", "The person has been asked to take over. Wait with browser_handoff.")
        if owned and (control.owner != call.agent or (control.user_active and not was_active)):
            raise Refusal("wait_ownership_lost", "The panel is no longer yours to steer. See browser_panel.")

    wanted = given.model_dump(include={"selector", "text"}, exclude_none=True)
    try:
        with panel.readers.waiting(call.agent) as is_superseded:
            # Even the shortest wait looks once.
            async with asyncio.timeout(max(call.deadline.for_wait(given.timeout_millis), 0.25)):
                if given.url:
                    await waits.for_url(page, given.url, given.state == "hidden", check)
                else:
                    matches = await waits.for_elements(page, call.reader, given.state, check, **wanted)
    except TimeoutError:
        message = "That did not happen in time. Take a snapshot to see what did."
        raise Refusal("wait_timeout", message, elapsed_millis=round((time.monotonic() - began) * 1000)) from None
    facts = {"url": page.address()["url"]} if given.url else {"nodes": await search.describe(call.reader, matches)}
    return {"elapsed_millis": round((time.monotonic() - began) * 1000), "page": facts}

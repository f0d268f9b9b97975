"""Takes snapshots: reads a page and all its frames into lines, links or plain text."""

from __future__ import annotations

import functools
import time
from typing import Any, Literal

from horizon._json import Json
from horizon._page.all_frames import Answer, ask_all, ask_below
from horizon._page.excerpts import within
from horizon._page.frames import Element, Frame
from horizon._page.line_redaction import Redact, redacted
from horizon._page.lines import NO_DETAILS, Details, Line, make_line, with_state
from horizon._page.observation import Announcement, Observation
from horizon._page.page import Page
from horizon._page.refs import Refs
from horizon._page.script_api import Reading

Mark = Literal["", "view", "rows"]
"""Asks for each line's `view` and `row`. With "view", a long page has rows only where it is in view."""

_LATE = "not read in time"
_OPAQUE = "not read: no child_frames"
_READABLE = "see browser_read"
_FIRST_DRAWING_SECONDS = 3.0
_LOOK_MILLIS = 200
_BLOCK_MARKS = {"listitem": "- ", "img": "Image: "}


async def _walk(
    page: Page, scope: Element | None, *, reading: Reading = False, links: bool = False, mark: Mark = ""
) -> Answer:
    async def question(frame: Frame) -> Json:
        special = functools.partial(frame.script.walk, reading=reading, links=links)
        return await frame.with_closed_roots(special if reading or links else lambda: frame.walk(mark))

    if scope:
        return await ask_below(scope.frame, await scope.script.walk(reading=reading, links=links, mark=mark), question)
    answer = await ask_all(page, question)
    page.note_title(answer.value["title"])
    return answer


def _frame_details(answer: Answer, element_id: int, details: Details) -> Details:
    if answer.inner.get(element_id):
        return details
    if answer.frame.opaque:
        return with_state(details, _OPAQUE)
    limit = answer.unasked.get(element_id)
    return with_state(details, f"not read: {limit}" if limit else _LATE)


def why_unread(details: Details) -> str:
    """The sentence that stands in plain text for a frame or part that was not read. Empty if it was read."""
    why = next((state for state in details.get("states", ()) if state.startswith("not read")), "")
    sentences = {_LATE: "[A frame was not read in time.]", _OPAQUE: "[This backend cannot read a frame.]"}
    return sentences.get(why) or (why and f"[A part was {why}.]")


def line_from(answer: Answer, row: list[Any], refs: Refs, depth: int = 0) -> Line:
    _, role, name, number, details = row
    ref = refs.issue(answer.frame, answer.document, number, role, name) if number else ""
    return make_line(depth, role, name, ref, details or NO_DETAILS)


def _pdf_in(page: Page, inner: Answer | None) -> str | None:
    """The address of the PDF that a frame stands for. A browser leaves such a frame empty, or draws a button in it."""
    if inner is None:
        return None
    return inner.value["pdf"] or (None if inner.value["lines"] else page.framed_pdfs.get(inner.frame.id or ""))


def _lines(page: Page, answer: Answer, refs: Refs, base: int = 0) -> list[Line]:
    rows, marks, lines = answer.value["lines"], answer.value.get("marks"), []
    made: list[Line | None] = answer.value.get("made") or [None] * len(rows)
    for index, (row, line) in enumerate(zip(rows, made, strict=True)):
        if line is None or line.depth != base + row[0]:
            line = made[index] = line_from(answer, row, refs, base + row[0])
        if marks and any(marks[index]):
            line = line._replace(details={**line.details, "view": marks[index][0], "row": marks[index][1]})
        if line.role != "iframe":
            is_readable = line.role == "document" and line.ref
            lines.append(line.with_details(with_state(line.details, _READABLE)) if is_readable else line)
        elif url := _pdf_in(page, inner := answer.inner.get(row[3])):
            details = with_state({**line.details, "url": url}, _READABLE)
            lines.append(make_line(line.depth, "document", line.name, line.ref, details))
        else:
            lines.append(line.with_details(_frame_details(answer, row[3], line.details)))
            lines += _lines(page, inner, refs, base + row[0] + 1) if inner else ()
    return lines


async def observe(
    page: Page, refs: Refs, redact: Redact = str, scope: Element | None = None, mark: Mark = ""
) -> Observation:
    answer = await _walk(page, scope, mark=mark)
    lines = redacted(_lines(page, answer, refs), redact)
    if not scope:
        refs.forget_old(page, lines)
    announced = tuple(
        Announcement(f"{one.document}/{serial}", words, showing)
        for one in answer.flattened()
        for serial, words, showing in one.value["said"]
    )
    facts = {"focused": _focused(answer, refs), "announced": announced, "blank": answer.value["blank"]}
    now = Observation(answer.document, **page.address(), lines=lines, **facts)
    if not scope and answer.frame is page.top:
        page.note_seen(now)
    return now


def _focused(answer: Answer, refs: Refs) -> str:
    while inner := answer.inner.get(answer.value["focus"]):
        answer = inner
    return refs.known(Element(answer.frame, answer.document, answer.value["focus"])) or ""


async def observe_unless_blank(page: Page, refs: Refs, redact: Redact, mark: Mark, seconds: float) -> Observation:
    """Many applications draw seconds after their document is parsed, so this waits for that."""
    give_up = time.monotonic() + min(seconds, _FIRST_DRAWING_SECONDS)
    while (now := await observe(page, refs, redact, mark=mark)).blank and time.monotonic() < give_up:
        await page.top.script.changed(millis=_LOOK_MILLIS)
    return now


async def observe_drawn(page: Page, refs: Refs, redact: Redact, mark: Mark = "") -> Observation:
    """Only a document's first snapshot waits for a blank page."""
    seconds = 0 if page.load.was_read else _FIRST_DRAWING_SECONDS
    page.load.note_read()
    return await observe_unless_blank(page, refs, redact, mark, seconds)


def unindented(lines: list[Line]) -> list[Line]:
    return [line._replace(text=line.text.lstrip(), depth=0) for line in lines]


async def read_links(page: Page, refs: Refs, scope: Element | None, section: str | None = None) -> list[Line]:
    lines = _lines(page, await _walk(page, scope, links=True), refs)
    lines = within(lines, section) if section else lines
    return unindented([line for line in lines if line.role == "link" or why_unread(line.details)])


async def walk_to_read(
    page: Page, refs: Refs, scope: Element | None, section: str | None = None, reading: Reading = True
) -> list[Line]:
    """The lines for `as_text`, or for `as_markdown`. Only frames and embedded documents have refs."""
    lines = _lines(page, await _walk(page, scope, reading=reading), refs)
    return within(lines, section) if section else lines


def as_text(walked: list[Line], redact: Redact) -> list[Line]:
    lines = []
    for _, role, name, _, _, details in walked:
        if unread := why_unread(details):
            lines.append(Line(unread, "", unread))
        elif name or "joint" in details:
            start = f"{'#' * min(details['level'], 6)} " if role == "heading" else _BLOCK_MARKS.get(role, "")
            marked: Details = {"marked": start + details["marked"]} if "marked" in details else {}
            lines.append(Line("", "", start + name, details=details | marked))
    return [Line(line.words, "", line.words) for line in redacted(lines, redact)]

"""Reads a page, frames and all, into lines."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from horizon._page.frames import Answer, Element, Frame, ask_all, ask_below
from horizon._page.lines import Line, make_line, with_focus_mark
from horizon._page.page import Page
from horizon._page.refs import Refs
from horizon._wire.results import Json

Clean = Callable[[str], str]
UNREAD = " [not read in time]"
_OPAQUE = " [not read: no child_frames]"
_MOST_REFS = 200_000
_FIRST_DRAWING_SECONDS = 3.0
_LOOK_MILLIS = 200
_BLOCK_MARKS = {"listitem": "- ", "img": "Image: "}


class Announcement(NamedTuple):
    key: str
    words: str
    showing: bool


@dataclass(frozen=True)
class Observation:
    document: str
    url: str
    title: str
    lines: list[Line]
    focused: str = ""
    announced: tuple[Announcement, ...] = ()
    blank: bool = False
    """It has scripts, and has drawn nothing yet."""

    @property
    def marked_lines(self) -> list[Line]:
        return with_focus_mark(self.lines, self.focused)


async def _walk(page: Page, scope: Element | None, **options: bool) -> Answer:
    async def question(frame: Frame) -> Json:
        await frame.reveal_closed_roots()
        value: Json = await (frame.ask("walk", **options) if options else frame.walk())
        return value

    if scope:
        return await ask_below(scope.frame, await scope.ask("walk", **options), question)
    answer = await ask_all(page, question)
    page.title = answer.value["title"]
    return answer


def _rows(answer: Answer, base: int = 0) -> Iterator[tuple[Answer, int, str, str, int, str]]:
    for depth, role, name, element_id, tail in answer.value["lines"]:
        inner = answer.inner.get(element_id) if role == "iframe" else None
        mark = _OPAQUE if answer.frame.opaque else UNREAD
        yield answer, base + depth, role, name, element_id, tail + mark if role == "iframe" and not inner else tail
        if inner:
            yield from _rows(inner, base + depth + 1)


def _lines(answer: Answer, refs: Refs, clean: Clean = str) -> list[Line]:
    """Running text may later be cut anywhere, so it is cleaned while it is whole."""
    return [
        make_line(depth, role, name, refs.issue(its.frame, its.document, number, role, name) if number else "", tail)
        if role
        else make_line(depth, "", clean(name), "", "")
        for its, depth, role, name, number, tail in _rows(answer)
    ]


def line_from(answer: Answer, row: list[Any], refs: Refs) -> Line:
    _, role, name, number, tail = row
    return make_line(0, role, name, refs.issue(answer.frame, answer.document, number, role, name), tail)


async def observe(page: Page, refs: Refs, clean: Clean = str, scope: Element | None = None) -> Observation:
    answer = await _walk(page, scope)
    lines = _lines(answer, refs, clean)
    if len(refs) > _MOST_REFS and not scope:
        shown = {line.ref for line in lines}
        refs.keep(lambda ref, element: ref in shown or element.frame.page is not page)
    announced = tuple(
        Announcement(f"{one.document}/{serial}", words, showing)
        for one in answer.flattened()
        for serial, words, showing in one.value["said"]
    )
    facts = {"focused": _focused(answer, refs), "announced": announced, "blank": answer.value["blank"]}
    return Observation(answer.document, **page.address(), lines=lines, **facts)


def _focused(answer: Answer, refs: Refs) -> str:
    while inner := answer.inner.get(answer.value["focus"]):
        answer = inner
    return refs.known(Element(answer.frame, answer.document, answer.value["focus"])) or ""


async def observe_drawn(page: Page, refs: Refs, clean: Clean) -> Observation:
    """Many applications draw seconds after their document is parsed. Its first observation waits for that."""
    waits, page.observed_at = page.observed_at != page.commits, page.commits
    give_up = time.monotonic() + _FIRST_DRAWING_SECONDS
    while (now := await observe(page, refs, clean)).blank and waits and time.monotonic() < give_up:
        await page.top.ask("changed", millis=_LOOK_MILLIS)
    return now


def unindented(lines: list[Line]) -> list[Line]:
    return [line._replace(text=line.text.lstrip()) for line in lines]


async def read_links(page: Page, refs: Refs, scope: Element | None) -> list[Line]:
    lines = _lines(await _walk(page, scope, links=True), refs)
    return unindented([line for line in lines if line.role == "link" or line.text.endswith((UNREAD, _OPAQUE))])


async def read_text(page: Page, clean: Clean, scope: Element | None) -> list[Line]:
    lines = []
    for _, _, role, name, _, tail in _rows(await _walk(page, scope, reading=True)):
        if tail.endswith(UNREAD):
            lines.append("[A frame was not read in time.]")
        elif tail.endswith(_OPAQUE):
            lines.append("[This backend cannot read a frame.]")
        elif role == "heading":
            lines.append(f"{'#' * min(int(tail.strip(' []').removeprefix('level=')), 6)} {name}")
        elif name:
            lines.append(_BLOCK_MARKS.get(role, "") + name)
    return [Line(text, "", text) for text in map(clean, lines)]

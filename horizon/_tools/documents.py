"""Finds the file that browser_read or browser_screenshot means: a download, a project's file, or an embedded PDF."""

from __future__ import annotations

import asyncio
from pathlib import Path

from horizon._browsing.downloads import DownloadEntry
from horizon._documents.files import checked_pdf, is_pdf
from horizon._documents.pdf import LARGEST_PDF, pdf_text
from horizon._documents.refusals import unreadable
from horizon._guard.urls import check_url
from horizon._json import Json, if_set
from horizon._page.embedded_files import embedded_among, fetch_embedded
from horizon._page.lines import Line
from horizon._steps.call import Call
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, Unsupported
from horizon.backends.tasks import wait_at_most

_FETCH_MILLIS = 20_000
_IN_PAGE_MILLIS = 5_000
_MOST_IN_PAGE = 3
_PAGES_IN_PAGE = 3


def seconds_for_pdf(call: Call) -> float:
    return call.deadline.for_wait(60_000)


def named_file(call: Call, name: str) -> Path:
    """A panel's download or screenshot, or a file of the project's that is not hidden. Blocks."""
    path, panels = call.saved_file(name), call.workspace.panels.values()
    is_saved = any(path.parent == panel.folder / kind for panel in panels for kind in ("downloads", "screenshots"))
    return path if is_saved and not path.name.startswith(".") else call.project_files.existing(name)


async def downloaded_file(call: Call, entry: DownloadEntry, millis: int) -> Path:
    await wait_at_most(entry.ended.wait(), call.deadline.for_wait(millis))
    if entry.state != "completed" or entry.path is None:
        reason = "unfinished" if entry.state == "in_progress" else "not_downloaded"
        raise unreadable(reason, if_set(problem=entry.problem), download_id=entry.id)
    return entry.path


async def opened_pdf(call: Call) -> DownloadEntry | None:
    """The PDF that the tab has just been sent to, which an ordinary browser would now show."""
    opened = call.panel.downloads.opened
    if opened is None or opened.over is not call.page.top:
        return None
    entry = opened.entry
    is_named_so = entry.source.suggested_name.lower().endswith(".pdf")
    return entry if is_named_so or (entry.path and await asyncio.to_thread(is_pdf, entry.path)) else None


def beside_downloads(call: Call) -> Json:
    """For a reply about the page, which could be taken for the file that the last step asked for."""
    if not (entries := call.panel.downloads.of_latest_action):
        return {}
    return {"hint": f"This is the page, not download {entries[-1].id}. browser_read reads that by its download_id."}


async def embedded_pdf(call: Call, line: Line, millis: int = _FETCH_MILLIS) -> bytes:
    element, url = call.reader.refs.element(line.ref), line.details["url"]
    try:
        async with asyncio.timeout(call.deadline.for_wait(millis)):
            content = await fetch_embedded(
                call.page, element, url, LARGEST_PDF, lambda url: check_url(url, call.policy)
            )
    except Unsupported as error:
        raise Refusal("unsupported_backend", str(error)) from None
    except (BackendError, TimeoutError) as error:
        raise unreadable("not_fetched", {"problem": str(error) or "It did not come in time."}) from None
    return checked_pdf(content)


async def _start_of(call: Call, line: Line) -> list[Line]:
    def part(role: str, words: str = "", deeper: int = 0) -> Line:
        return Line("", role, words, depth=line.depth + deeper)

    try:
        content = await embedded_pdf(call, line, _IN_PAGE_MILLIS)
        read = await pdf_text(content, None, call.deadline.for_wait(_IN_PAGE_MILLIS), _PAGES_IN_PAGE)
    except Refusal as refusal:
        return [part("note", f"[Embedded file {line.ref} was not read. {refusal}]")]
    return [part("note", f"[Embedded PDF, ref {line.ref}:]"), part("code"), part("", read.text, 1)]


async def with_embedded_pdfs(call: Call, lines: list[Line]) -> list[Line]:
    """The first pages of each stand in its place, as a frame's text does."""
    embedded = embedded_among(lines)
    first = embedded[:_MOST_IN_PAGE]
    starts = await asyncio.gather(*(_start_of(call, line) for line in first))
    added = {
        line.ref: [Line("", "note", f"[Embedded file: read ref {line.ref}.]", depth=line.depth)] for line in embedded
    }
    added |= {line.ref: start for line, start in zip(first, starts, strict=True)}
    return [one for line in lines for one in (line, *added.get(line.ref, ()))]

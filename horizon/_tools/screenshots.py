"""The screenshot tool."""

from __future__ import annotations

import asyncio
import base64
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Short, Shown
from horizon._browsing.downloads import DownloadEntry
from horizon._documents.files import is_pdf, pdf_content
from horizon._documents.pdf import pdf_picture
from horizon._history.record import FlowCall
from horizon._json import Json, if_set, only
from horizon._page import search
from horizon._page.embedded_files import embedded_among
from horizon._page.lines import Line
from horizon._page.screenshot import photograph, print_page
from horizon._page.snapshot import walk_to_read
from horizon._steps.call import Call
from horizon._tools import documents
from horizon._tools.declaration import Side, Timeout, Tool
from horizon._tools.navigation import Source, as_navigation, go
from horizon._wire.results import Refusal, invalid
from horizon.backends.contract import Size
from horizon.capture.files import save_bytes
from horizon.capture.pictures import png_size, small_jpeg


class Screenshot(Source):
    ref: Shown[Short | None] = None
    format: Shown[Literal["png", "pdf"]] = "png"
    page: Shown[int | None] = Field(None, ge=1, le=1_000_000, description="of a PDF")
    full_page: Shown[bool] = False
    annotate: Shown[bool] = Field(False, description="draw the refs")
    inline: Shown[bool] = Field(False, description="also return the image")
    width: Shown[Side | None] = None
    height: Shown[Side | None] = None
    wait_millis: Shown[int] = Field(0, ge=0, le=30_000)
    timeout_millis: Shown[Timeout] = 30_000

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        self.require_one("url", "html", "file_path", "ref", or_none=True)
        if self.ref and self.full_page:
            raise ValueError("give ref or full_page, not both")
        if self.format == "pdf" and (self.ref or self.annotate or self.inline):
            raise ValueError("a pdf is of the whole page, and takes no ref, annotate or inline")
        return self


async def save_picture(call: Call, content: bytes, name: str) -> str:
    """Returns its path, in the panel's folder."""
    return str(await asyncio.to_thread(save_bytes, content, call.panel.folder / "screenshots", name))


async def _saved(call: Call, given: Screenshot, png: bytes, fields: Json) -> Json:
    result = {"path": await save_picture(call, png, "screenshot.png"), **png_size(png)._asdict(), "scale": 1, **fields}
    if given.inline:
        jpeg, scale = await asyncio.to_thread(small_jpeg, png)
        result |= {
            "inline_scale": scale,
            "image": {"media_type": "image/jpeg", "data": base64.b64encode(jpeg).decode()},
        }
    return result


async def _of_pdf(call: Call, given: Screenshot, content: bytes, fields: Json) -> Json:
    if given.format == "pdf":
        raise invalid("That is a PDF already. Leave `format` out for a picture of a page of it.")
    number = given.page or 1
    picture = await pdf_picture(content, number, documents.seconds_for_pdf(call))
    if call.workspace.redactors.for_person(picture.text) != picture.text:
        raise Refusal("action_not_allowed", "That page of the PDF shows a secret. browser_read gives its text.")
    return await _saved(call, given, picture.png, {**fields, "pdf_page": number, "page_count": picture.page_count})


async def _of_download(call: Call, given: Screenshot, entry: DownloadEntry) -> Json:
    path = await documents.downloaded_file(call, entry, given.timeout_millis)
    if not await asyncio.to_thread(is_pdf, path):
        message = "That is a file, which is downloaded and not shown. browser_read reads a CSV or text file."
        raise Refusal("invalid_input", message, download_id=entry.id)
    return await _of_pdf(call, given, await asyncio.to_thread(pdf_content, path), {"download_id": entry.id})


def _named_pdf(call: Call, name: str) -> bytes | None:
    """Blocks."""
    return pdf_content(documents.named_file(call, name)) if is_pdf(call.saved_file(name)) else None


async def _embedded_at(call: Call, ref: str) -> Line | None:
    if call.reader.name_of(ref)[0] not in ("document", "iframe"):
        return None
    lines = await walk_to_read(call.page, call.reader.refs, call.reader.refs.element(ref))
    return next((line for line in embedded_among(lines) if line.ref == ref), None)


def _not_shown(call: Call) -> Json:
    """Says what a picture of the page could be taken for, and is not."""
    if embedded := embedded_among(call.page.seen.lines if call.page.seen else []):
        return {"hint": f"An embedded PDF is not drawn in its page. Pass its ref, {embedded[0].ref}, to see it."}
    return documents.beside_downloads(call)


def _recorded(call: Call, given: Screenshot) -> list[FlowCall]:
    """A PDF file is drawn without the browser, so the tab goes nowhere."""
    return [] if (given.file_path or "").lower().endswith(".pdf") else as_navigation(call, given)


@Tool(
    changes=lambda given: bool(given.given("url", "html", "file_path", "width", "height")),
    open_world=True,
    recorded=_recorded,
    returns="`path`, `width`, `height`, `scale`; `clipped` past 16,384 pixels. With `inline`, a JPEG of at most 1,568 "
    "pixels a side in `image` (an MCP image block), and its `inline_scale`. `width` and `height` resize the panel. "
    "Of [a PDF](documents.md#pictures-of-a-pdf), `pdf_page` and `page_count`.",
)
async def browser_screenshot(call: Call, given: Screenshot) -> Json:
    """Save a PNG of the viewport, the full page, a ref, or a url, html or file."""
    if given.file_path and (content := await asyncio.to_thread(_named_pdf, call, given.file_path)):
        return await _of_pdf(call, given, content, {})
    panel, url = call.panel, given.address(call)
    result: Json = {}
    if given.width or given.height:
        await panel.resize(Size(given.width or panel.tabs.viewport.width, given.height or panel.tabs.viewport.height))
    if url:
        before = call.page.top
        result = only(await go(call, url, "load", given.timeout_millis), "state", "status", "page")
        if opened := panel.downloads.opened:
            return await _of_download(call, given, opened.entry)
        if call.page.top is before and result["state"] not in ("load", "dialog"):
            message = "The tab still shows the page before, so no picture was taken. See `state`."
            raise Refusal("navigation_failed", message, result.get("page"), **only(result, "state", "status"))
    elif not given.ref and (entry := await documents.opened_pdf(call)):
        return await _of_download(call, given, entry)
    await asyncio.sleep(call.deadline.for_wait(given.wait_millis))
    page, reader = call.page, call.reader
    subject = search.by_ref(page, reader, given.ref) if given.ref else None
    if given.ref and (line := await _embedded_at(call, given.ref)):
        return await _of_pdf(call, given, await documents.embedded_pdf(call, line), {})
    if given.page:
        raise invalid("`page` needs a PDF: give its url, its file_path, or the ref of an embedded one.")
    result |= _not_shown(call)
    if given.format == "pdf":
        pdf = await print_page(page, panel.secrets())
        return {"path": await save_picture(call, pdf, "page.pdf"), **result}
    png, clipped = await photograph(page, reader.refs, subject, given.full_page, given.annotate, panel.secrets())
    return await _saved(call, given, png, {**if_set(clipped=clipped), **result})

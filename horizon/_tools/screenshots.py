"""The screenshot tool."""

from __future__ import annotations

import asyncio
import base64
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Short, Shown
from horizon._json import Json, if_set, only
from horizon._page import search
from horizon._page.screenshot import photograph, print_page
from horizon._steps.call import Call
from horizon._tools.declaration import Side, Timeout, Tool
from horizon._tools.navigation import Source, as_navigation, go
from horizon.backends.contract import Size
from horizon.capture.files import save_bytes
from horizon.capture.pictures import png_size, small_jpeg


class Screenshot(Source):
    ref: Shown[Short | None] = None
    format: Shown[Literal["png", "pdf"]] = "png"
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


@Tool(
    changes=lambda given: bool(given.given("url", "html", "file_path", "width", "height")),
    open_world=True,
    recorded=as_navigation,
    returns="`path`, `width`, `height`, `scale`; `clipped` past 16,384 pixels. With `inline`, a JPEG of at most 1,568 "
    "pixels a side in `image` (an MCP image block), and its `inline_scale`. `width` and `height` resize the panel.",
)
async def browser_screenshot(call: Call, given: Screenshot) -> Json:
    """Save a PNG of the viewport, the full page or a ref. Can load a url, html or file first."""
    panel, url = call.panel, given.address(call)
    result: Json = {}
    if given.width or given.height:
        await panel.resize(Size(given.width or panel.tabs.viewport.width, given.height or panel.tabs.viewport.height))
    if url:
        went = await go(call, url, "load", given.timeout_millis)
        result = only(went, "state", "status", "page")
    await asyncio.sleep(call.deadline.for_wait(given.wait_millis))
    page, reader = call.page, call.reader
    if given.format == "pdf":
        pdf = await print_page(page, panel.secrets())
        return {"path": await save_picture(call, pdf, "page.pdf"), **result}
    subject = search.by_ref(page, reader, given.ref) if given.ref else None
    png, clipped = await photograph(page, reader.refs, subject, given.full_page, given.annotate, panel.secrets())
    path = await save_picture(call, png, "screenshot.png")
    result = {"path": path, **png_size(png)._asdict(), "scale": 1, **if_set(clipped=clipped), **result}
    if given.inline:
        jpeg, scale = await asyncio.to_thread(small_jpeg, png)
        result |= {
            "inline_scale": scale,
            "image": {"media_type": "image/jpeg", "data": base64.b64encode(jpeg).decode()},
        }
    return result

"""Fetches the file of an embedded document, as its page would."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

from horizon._page.frames import Element
from horizon._page.lines import Line
from horizon._page.page import Page
from horizon.backends.contract import BackendError


def embedded_among(lines: list[Line]) -> list[Line]:
    """The documents that may be PDFs."""
    return [line for line in lines if line.role == "document" and line.ref]


def _content_of_data(url: str) -> bytes:
    kind, _, data = url.partition("#")[0].partition(",")
    try:
        return base64.b64decode(unquote_to_bytes(data) + b"==") if kind.endswith(";base64") else unquote_to_bytes(data)
    except ValueError:
        raise BackendError("Its data: address is damaged.") from None


async def fetch_embedded(page: Page, element: Element, url: str, most_bytes: int, check: Callable[[str], str]) -> bytes:
    """`url` is the one in its line, and `check` the policy's. It stops past `most_bytes`. Raises BackendError."""
    if url == "data:" or url.endswith("…"):
        url = await element.script.embedded_address()
    if url.startswith("data:"):
        return await asyncio.to_thread(_content_of_data, url)
    if url.startswith("blob:"):
        if (content := await element.document_script.blob_content(url=url, most=most_bytes)) is None:
            raise BackendError("The page has revoked its blob: address, or forbids fetching it.")
        return await asyncio.to_thread(base64.b64decode, content)
    fetched = await page.unless_blocked(page.tab.fetch(element.frame.id, check(url), most_bytes))
    if fetched.status >= 400:
        raise BackendError(f"The server answered with status {fetched.status}.")
    return fetched.content

"""Fetches a file for a frame. The frame's private world asks for it, and the answer is taken before the page gets it.

So the same-origin rule does not hide it. Network.loadNetworkResource would do that too, but it has no bound, and a
server's challenge to it opens a prompt that nobody can see.
"""

from __future__ import annotations

import asyncio
import base64
import json
import secrets
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError, Fetched

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

Evaluate = Callable[[str], Coroutine[Any, Any, object]]
_CHUNK_BYTES = 1 << 20
_MOST_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)


async def _body(browser: Session, request_id: str, most_bytes: int) -> bytes:
    stream = (await browser.send("Fetch.takeResponseBodyAsStream", requestId=request_id))["stream"]
    content = bytearray()
    try:
        while len(content) <= most_bytes:
            chunk = await browser.send("IO.read", handle=stream, size=_CHUNK_BYTES)
            content += base64.b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
            if chunk["eof"]:
                break
    finally:
        browser.post("IO.close", handle=stream)
    return bytes(content)


def _redirected(url: str, location: str) -> str:
    try:
        return urljoin(url, location)
    except ValueError:
        raise BackendError("A redirect leads to no address.") from None


class Fetches:
    def __init__(self) -> None:
        self.awaited: dict[str, asyncio.Future[cdp.RequestPaused]] = {}
        """By the fragment that marks its address, where each request's paused response goes."""

    async def _response(self, evaluate: Evaluate, url: str) -> cdp.RequestPaused:
        mark = f"#{secrets.token_hex(8)}"
        paused = self.awaited[mark] = asyncio.Future()
        address = json.dumps(url.partition("#")[0] + mark)
        asking = asyncio.create_task(evaluate(f"fetch({address}, {{credentials: 'include'}}).then(() => 0, () => 0)"))
        try:
            either: list[asyncio.Future[Any]] = [paused, asking]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not paused.done():
                asking.result()
                raise BackendError("The page's security policy or its service worker kept the request back.")
            return paused.result()
        finally:
            del self.awaited[mark]
            asking.cancel()

    async def fetch(self, browser: Session, evaluate: Evaluate, url: str, most_bytes: int) -> Fetched:
        """`evaluate` awaits an expression in the frame's private world."""
        for _ in range(_MOST_REDIRECTS):
            response = await self._response(evaluate, url)
            try:
                if not (status := response.get("responseStatusCode")):
                    raise BackendError(response.get("responseErrorReason"))
                headers = {one["name"].lower(): one["value"] for one in response.get("responseHeaders") or ()}
                if status not in _REDIRECTS:
                    return Fetched(status, await _body(browser, response["requestId"], most_bytes))
                url = _redirected(url, headers.get("location", ""))
            finally:
                browser.post("Fetch.failRequest", requestId=response["requestId"], errorReason="Aborted")
        raise BackendError("There were too many redirects.")

"""Fetches a file for a frame, outside its page, where the same-origin rule would hide the answer."""

from __future__ import annotations

import base64

from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError, Fetched

_CHUNK_BYTES = 1 << 20


async def fetch(session: Session, frame: str, url: str, most_bytes: int) -> Fetched:
    options = {"disableCache": False, "includeCredentials": True}
    loaded = (await session.send("Network.loadNetworkResource", frameId=frame, url=url, options=options))["resource"]
    status, stream = loaded.get("httpStatusCode", 0), loaded.get("stream")
    if stream is None:
        if status < 400:
            raise BackendError(loaded.get("netErrorName", "No answer came."))
        return Fetched(status, b"")
    content = bytearray()
    try:
        while len(content) <= most_bytes:
            chunk = await session.send("IO.read", handle=stream, size=_CHUNK_BYTES)
            content += base64.b64decode(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode()
            if chunk["eof"]:
                break
    finally:
        session.post("IO.close", handle=stream)
    return Fetched(status, bytes(content))

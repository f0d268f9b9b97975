"""The text and the pictures of a PDF's pages. A PDF is untrusted, so a bounded process of its own opens it."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from typing import IO, NamedTuple

import psutil

from horizon._documents.refusals import unreadable
from horizon._json import Json
from horizon._wire.results import Refusal, invalid, well_formed
from horizon.backends.picture_coding import encoded

LARGEST_PDF = 50 << 20
_MOST_PAGES = 100
_SECONDS = 20.0
_MOST_MEMORY = 1 << 30
_LOOK_SECONDS = 0.02
_WORKER = [sys.executable, "-P", "-m", "horizon._documents.pdf_worker"]
_RANGE = re.compile(r"\s*([0-9]{1,7})\s*(?:(-)\s*([0-9]{1,7})?\s*)?")

Ranges = list[tuple[int, int | None]]
"""The first and the last page of each. None runs to the end."""


class PdfText(NamedTuple):
    text: str
    page_count: int


class PdfPicture(NamedTuple):
    png: bytes
    text: str
    page_count: int


def page_ranges(pages: str) -> Ranges:
    """Raises ValueError."""
    ranges: Ranges = []
    for part in pages.split(","):
        found = _RANGE.fullmatch(part)
        if not found or int(found[1]) < 1 or int(found[3] or found[1]) < int(found[1]):
            raise ValueError('pages counts from 1, and is such as "2", "1-3", "4-" or "1,5-6"')
        ranges.append((int(found[1]), None if found[2] and not found[3] else int(found[3] or found[1])))
    return ranges


def _start(content: bytes, request: Json, output: IO[bytes]) -> subprocess.Popen[bytes]:
    with tempfile.TemporaryFile() as given:
        given.write(content)
        given.seek(0)
        return subprocess.Popen([*_WORKER, json.dumps(request)], stdin=given, stdout=output, stderr=subprocess.DEVNULL)


def _memory_of(worker: subprocess.Popen[bytes]) -> int:
    """On Windows, a virtual environment's Python is a launcher whose child does the work."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(worker.pid)
        return sum(one.memory_info().rss for one in (process, *process.children()))
    return 0


def _run(content: bytes, request: Json) -> Json:
    """Memory is watched from outside, as only Linux would enforce a limit."""
    give_up = time.monotonic() + request["seconds"]
    with tempfile.TemporaryFile() as output, _start(content, request, output) as worker:
        while worker.poll() is None:
            if (is_late := time.monotonic() > give_up) or _memory_of(worker) > _MOST_MEMORY:
                worker.kill()
                message = f"The PDF takes too much {'time' if is_late else 'memory'} to read. Try other `pages`."
                raise Refusal("limit_reached", message)
            time.sleep(_LOOK_SECONDS)
        output.seek(0)
        return {"fault": "broken"} if worker.returncode else dict(json.load(output))


async def _ask(content: bytes, ranges: Ranges, most: int, seconds: float, pictured: bool = False) -> Json:
    if len(content) > LARGEST_PDF:
        raise Refusal("limit_reached", f"A PDF may have up to {LARGEST_PDF >> 20} MB. Ask the person to split it.")
    request = {"ranges": ranges, "most": most, "seconds": min(seconds, _SECONDS), "pictured": pictured}
    answer = await asyncio.to_thread(_run, content, request)
    if answer.get("fault") == "range":
        raise invalid(f"The PDF has no such page: its last is page {answer['count']}.")
    if "fault" in answer or all(page.get("broken") for page in answer["pages"]):
        raise unreadable(answer.get("fault", "broken"))
    return answer


def _written(page: Json, count: int) -> str:
    start = f"[Page {page['number']} of {count}"
    if page["text"]:
        return f"{start}]\n{well_formed(page['text'])}"
    if page.get("broken"):
        return f"{start} is damaged.]"
    if page["drawn"]:
        return f"{start} has no text, and may be a scan. browser_screenshot shows it.]"
    return f"{start} is blank.]"


async def pdf_text(content: bytes, pages: str | None, seconds: float, most: int = _MOST_PAGES) -> PdfText:
    """It stops after `most` pages, or once half the time is up, and then says how to go on. Raises Refusal."""
    answer = await _ask(content, page_ranges(pages or "1-"), most, seconds)
    count, read, following = answer["count"], answer["pages"], answer["next"]
    if not following and not any(page["text"] for page in read) and any(page.get("drawn") for page in read):
        raise unreadable("no_text", page_count=count)
    parts = [_written(page, count) for page in read]
    if following:
        parts.append(f'[Not read yet: pass pages "{following}-" to go on.]')
    return PdfText("\n".join(parts), count)


def _png(picture: Json) -> bytes:
    from av import VideoFrame

    frame = VideoFrame.from_bytes(base64.b64decode(picture["rgbx"]), picture["width"], picture["height"], "rgba")
    return encoded("png", frame.reformat(format="rgb24"))


async def pdf_picture(content: bytes, number: int, seconds: float) -> PdfPicture:
    """Raises Refusal."""
    answer = await _ask(content, [(number, number)], 1, seconds, pictured=True)
    [page] = answer["pages"]
    return PdfPicture(await asyncio.to_thread(_png, page["picture"]), well_formed(page["text"]), answer["count"])

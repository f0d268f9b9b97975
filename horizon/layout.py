"""Layout captures of your own pages, at several widths. Public.

for entry in capture("http://127.0.0.1:5173", "shots", [375, 1280]):
    print(entry["path"], entry["horizontal_overflow"])
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from horizon._layout.capturing import capture_widths
from horizon._layout.options import LONGEST_SIDE, CaptureOptions
from horizon._wire.home import Home
from horizon._wire.results import Refusal

__all__ = ["Refusal", "capture"]


def capture(
    url: str,
    out: str | os.PathLike[str],
    widths: Iterable[int],
    *,
    height: int = 800,
    max_height: int = LONGEST_SIDE,
    timeout_seconds: float = 60,
    measure: bool = True,
    require_images: bool = False,
    require_fonts: Iterable[str] = (),
    home: str | os.PathLike[str] | None = None,
) -> list[dict[str, Any]]:
    """Save a full-page PNG for each width in the folder `out`, and return each one's `path` and facts. Blocks.

    A font is written FAMILY:WEIGHT:STYLE. Raises Refusal, which has a `code`; then nothing is saved.
    """
    options = CaptureOptions.checked(
        url=url,
        out=out,
        widths=widths,
        height=height,
        max_height=max_height,
        timeout_seconds=timeout_seconds,
        measure=measure,
        require_images=require_images,
        require_fonts=require_fonts,
    )
    work = capture_widths(options, Home.find(home))
    if not _in_a_loop():
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _in_a_loop() -> bool:
    """As in a notebook, where a second loop cannot run."""
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False

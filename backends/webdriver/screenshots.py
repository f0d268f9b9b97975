"""Scales and crops a driver's screenshots, which are PNGs of the screen in device pixels. Everything here blocks."""

from __future__ import annotations

import base64
from fractions import Fraction
from typing import TYPE_CHECKING

from horizon.backends.contract import BackendError, Box, Size, Unsupported
from horizon.backends.events import Picture
from horizon.backends.picture_coding import decoded, encoded, resized, scaled

if TYPE_CHECKING:
    from av import VideoFrame

_ROUNDING_PIXELS = 2


def _read(screenshot: str, viewport: Size) -> tuple[VideoFrame, Size]:
    """The image, and its size in CSS pixels. A phone's is taller than the viewport, as it shows the browser's bars."""
    import av  # Slow to import.

    try:
        frame = decoded("png", base64.b64decode(screenshot))
    except (av.FFmpegError, ValueError):
        raise BackendError("The driver's screenshot is no PNG.") from None
    height = max(1, round(frame.height * viewport.width / frame.width))
    return frame, viewport if abs(height - viewport.height) <= _ROUNDING_PIXELS else Size(viewport.width, height)


def live_picture(screenshot: str, viewport: Size, largest: Size) -> Picture:
    frame, shown = _read(screenshot, viewport)
    scale = min(1, largest.width / frame.width, largest.height / frame.height)
    return Picture(encoded("mjpeg", scaled(frame, scale, "yuvj420p")), *shown)


def png_of(screenshot: str, viewport: Size, part: Box | None) -> bytes:
    """`part` is in the viewport's coordinates."""
    import av

    frame, shown = _read(screenshot, viewport)
    if part is None:
        return encoded("png", resized(frame, shown, "rgb24"))
    left, top, right, bottom = part.x, part.y, part.x + part.width, part.y + part.height
    if shown != viewport or min(left, top) < -1 or right > shown.width + 1 or bottom > shown.height + 1:
        raise Unsupported("This backend lacks full_page_screenshots: it pictures the screen alone. Scroll instead.")
    ratio = frame.width / shown.width
    graph = av.filter.Graph()
    crop = f"min(iw\\,{part.width * ratio}):min(ih\\,{part.height * ratio}):{left * ratio}:{top * ratio}"
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 1))
    graph.link_nodes(source, graph.add("crop", crop), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return encoded("png", resized(graph.vpull(), Size(round(part.width), round(part.height)), "rgb24"))

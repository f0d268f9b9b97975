"""Scales and crops a driver's screenshots, which are PNGs of the screen in device pixels. Everything here blocks."""

from __future__ import annotations

import base64
from fractions import Fraction
from typing import TYPE_CHECKING

from horizon.backends.contract import BackendError, Box, Size, Unsupported
from horizon.backends.events import Picture

if TYPE_CHECKING:
    from av import VideoFrame

_QUANTISER = "4"
_ROUNDING_PIXELS = 2


def _decoded(screenshot: str, viewport: Size) -> tuple[VideoFrame, Size]:
    """The image, and its size in CSS pixels. A phone's is taller than the viewport, as it shows the browser's bars."""
    import av  # Slow to import.

    try:
        [frame] = av.CodecContext.create("png", "r").decode(av.Packet(base64.b64decode(screenshot)))
    except (av.FFmpegError, ValueError):
        raise BackendError("The driver's screenshot is no PNG.") from None
    height = max(1, round(frame.height * viewport.width / frame.width))
    return frame, viewport if abs(height - viewport.height) <= _ROUNDING_PIXELS else Size(viewport.width, height)


def _encoded(frame: VideoFrame, size: Size, codec: str, layout: str, **options: str) -> bytes:
    import av

    encoder = av.CodecContext.create(codec, "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.time_base, encoder.options = layout, Fraction(1, 1), options
    sized = frame.reformat(*size, layout, interpolation="AREA")
    return b"".join(map(bytes, [*encoder.encode(sized), *encoder.encode(None)]))


def live_picture(screenshot: str, viewport: Size, largest: Size) -> Picture:
    frame, shown = _decoded(screenshot, viewport)
    scale = min(1, largest.width / frame.width, largest.height / frame.height)
    size = Size(max(1, round(frame.width * scale)), max(1, round(frame.height * scale)))
    return Picture(_encoded(frame, size, "mjpeg", "yuvj420p", qmin=_QUANTISER, qmax=_QUANTISER), *shown)


def png_of(screenshot: str, viewport: Size, part: Box | None) -> bytes:
    """`part` is in the viewport's coordinates."""
    import av

    frame, shown = _decoded(screenshot, viewport)
    if part is None:
        return _encoded(frame, shown, "png", "rgb24")
    left, top, right, bottom = part.x, part.y, part.x + part.width, part.y + part.height
    if shown != viewport or min(left, top) < -1 or right > shown.width + 1 or bottom > shown.height + 1:
        raise Unsupported("This backend lacks full_page_screenshots: it pictures the screen alone. Scroll instead.")
    ratio = frame.width / shown.width
    graph = av.filter.Graph()
    crop = f"min(iw\\,{part.width * ratio}):min(ih\\,{part.height * ratio}):{left * ratio}:{top * ratio}"
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 1))
    graph.link_nodes(source, graph.add("crop", crop), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return _encoded(graph.vpull(), Size(round(part.width), round(part.height)), "png", "rgb24")

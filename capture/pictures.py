"""Measures and shrinks pictures. Everything here blocks, and PyAV is slow to import."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING

from horizon.backends.contract import Box, Size
from horizon.backends.picture_coding import decoded, encoded, scaled
from horizon.capture import drawing

if TYPE_CHECKING:
    import av

_LONGEST_SIDE = 1568
_LARGEST_KEPT = 300_000
_LONGEST_KEPT_SIDE = 1280


def png_size(png: bytes) -> Size:
    return Size(*struct.unpack(">II", png[16:24]))


def _as_jpeg(frame: av.VideoFrame, scale: float, bars: Sequence[Box] = ()) -> bytes:
    small = scaled(frame, scale, "yuvj444p")
    for bar in bars:
        drawing.fill(small, Box(*(side * scale for side in bar)), drawing.BLACK)
    return encoded("mjpeg", small)


def small_jpeg(png: bytes) -> tuple[bytes, float]:
    """A JPEG that a model can take, and its scale."""
    scale = min(1, _LONGEST_SIDE / max(png_size(png)))
    return _as_jpeg(decoded("png", png), scale), round(scale, 4)


def fit_to_keep(jpeg: bytes, viewport: Size, bars: Sequence[Box]) -> bytes:
    """A picture of the viewport with bars over these places of it, and small enough to keep thousands."""
    if not bars and len(jpeg) <= _LARGEST_KEPT:
        return jpeg
    frame = decoded("mjpeg", jpeg)
    bars = [Box(*(side * frame.width / viewport.width for side in bar)) for bar in bars]
    return _as_jpeg(frame, min(1, _LONGEST_KEPT_SIDE / max(frame.width, frame.height)), bars)

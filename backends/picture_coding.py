"""Decodes, scales and encodes single pictures. Everything here blocks, and PyAV is slow to import."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Literal

from horizon.backends.contract import Size

if TYPE_CHECKING:
    from av import VideoFrame

Codec = Literal["png", "mjpeg"]

_JPEG_QUALITY = {"qmin": "4", "qmax": "4"}


def decoded(codec: Codec, content: bytes) -> VideoFrame:
    import av

    [frame] = av.CodecContext.create(codec, "r").decode(av.Packet(content))
    return frame


def resized(frame: VideoFrame, size: Size, pixel_format: str) -> VideoFrame:
    return frame.reformat(*size, pixel_format, interpolation="AREA")


def scaled(frame: VideoFrame, scale: float, pixel_format: str) -> VideoFrame:
    size = Size(*(max(1, round(side * scale)) for side in (frame.width, frame.height)))
    return resized(frame, size, pixel_format)


def encoded(codec: Codec, frame: VideoFrame) -> bytes:
    import av

    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height = frame.width, frame.height
    encoder.pix_fmt, encoder.time_base = frame.format.name, Fraction(1, 1)
    if codec == "mjpeg":
        encoder.options = dict(_JPEG_QUALITY)
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))

"""Measures and shrinks screenshots."""

from __future__ import annotations

import struct
from fractions import Fraction

from horizon.backends.contract import Size

_LONGEST_SIDE = 1568
_QUANTISER = "4"


def png_size(png: bytes) -> Size:
    return Size(*struct.unpack(">II", png[16:24]))


def small_jpeg(png: bytes) -> tuple[bytes, float]:
    """A JPEG that a model can take, and its scale. Blocks."""
    import av  # Slow to import, and most runs never need it.

    size = png_size(png)
    scale = min(1, _LONGEST_SIDE / max(size))
    [frame] = av.CodecContext.create("png", "r").decode(av.Packet(png))
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height = (max(1, round(side * scale)) for side in size)
    encoder.pix_fmt, encoder.time_base = "yuvj444p", Fraction(1, 1)
    encoder.options = {"qmin": _QUANTISER, "qmax": _QUANTISER}
    small = frame.reformat(encoder.width, encoder.height, encoder.pix_fmt, interpolation="AREA")
    return b"".join(map(bytes, [*encoder.encode(small), *encoder.encode(None)])), round(scale, 4)

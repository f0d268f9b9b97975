"""Compares two pictures of a page. Everything here blocks."""

from __future__ import annotations

import struct
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from horizon.backends.picture_coding import decoded, encoded
from horizon.capture.pictures import png_size

if TYPE_CHECKING:
    import av

_LARGEST_FILE = 64 * 1024 * 1024
_MOST_PIXELS = 64_000_000
_TOLERANCE = 24
"""How much a colour channel may differ, out of 255. The edges of letters differ by less between two runs."""
_CHANGED = f"255*gt(val,{_TOLERANCE})"


class NoPicture(Exception):
    pass


def read_png(path: Path) -> av.VideoFrame:
    import av

    if path.stat().st_size > _LARGEST_FILE:
        raise NoPicture("is over 64 MiB")
    try:
        width, height = png_size(content := path.read_bytes())
        if content.startswith(b"\x89PNG") and width * height > _MOST_PIXELS:
            raise NoPicture("has over 64 million pixels")
        return decoded("png", content)
    except (av.FFmpegError, ValueError, struct.error):
        raise NoPicture("is no PNG") from None


def _filtered(frames: list[av.VideoFrame], size: str, *filters: tuple[str, str]) -> av.VideoFrame:
    """Each frame is padded to `size`. The first filter takes them all."""
    import av

    graph = av.filter.Graph()
    sources = [
        graph.add_buffer(width=one.width, height=one.height, format="gbrp", time_base=Fraction(1)) for one in frames
    ]
    chain = [*(graph.add(*one) for one in filters), graph.add("buffersink")]
    for number, source in enumerate(sources):
        source.link_to(padded := graph.add("pad", f"{size}:color=magenta"))
        padded.link_to(chain[0], 0, number)
    graph.link_nodes(*chain).configure()
    for source, frame in zip(sources, frames, strict=True):
        (planar := frame.reformat(format="gbrp")).pts = 0
        source.push(planar)
        source.push(None)
    result = graph.pull()
    assert isinstance(result, av.VideoFrame)
    return result


def compare(old: av.VideoFrame, png: bytes) -> tuple[float, bytes, bool]:
    """The share of pixels that differ, the new picture with those in red, and whether both have one size."""

    new = decoded("png", png)
    width, height = max(old.width, new.width), max(old.height, new.height)
    size = f"{width}:{height}"
    any_channel = ":".join(f"{out}{source}=1" for out in "rgb" for source in "rgb")
    mask = _filtered(
        [old, new],
        size,
        ("blend", "all_mode=difference"),
        ("lutrgb", f"r='{_CHANGED}':g='{_CHANGED}':b='{_CHANGED}'"),
        ("colorchannelmixer", any_channel),
        ("format", "gbrp"),
    )
    plane = mask.planes[0]
    rows = bytes(plane)
    changed = sum(
        rows.count(255, start, start + width) for start in range(0, height * plane.line_size, plane.line_size)
    )
    pale = _filtered([new], size, ("lutrgb", "r=170+val/3:g=170+val/3:b=170+val/3"))
    red = _filtered([mask], size, ("lutrgb", "r=230:g=20:b=60"))
    marked = _filtered([pale, red, mask], size, ("maskedmerge", ""), ("format", "rgb24"))
    ratio = float(f"{changed / (width * height):.3g}")
    return ratio, encoded("png", marked), (old.width, old.height) == (new.width, new.height)

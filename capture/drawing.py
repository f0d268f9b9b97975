"""Draws on a decoded picture: bars over secrets, and a video's pointer and target. Everything here blocks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from horizon.backends.contract import Box

if TYPE_CHECKING:
    import av

Colour = tuple[int, int, int]
"""A colour as its Y, U and V values."""
BLACK, WHITE, ACCENT = (0, 128, 128), (235, 128, 128), (92, 198, 124)
_ARROW = 16


class AgentPointer(NamedTuple):
    """The agent's pointer and target, in the CSS pixels of a viewport of this `width`."""

    x: float
    y: float
    target: Box | None
    width: int


class CoveredPicture(NamedTuple):
    """A picture of a viewport of this `width`, and the places in it that are to be blacked out, in CSS pixels."""

    jpeg: bytes
    width: int
    bars: Sequence[Box] = ()


def fill(frame: av.VideoFrame, box: Box, colour: Colour) -> None:
    for plane, value in zip(frame.planes, colour, strict=False):
        across, down, pixels = plane.width / frame.width, plane.height / frame.height, memoryview(plane)
        left, right = max(0, math.floor(box.x * across)), min(plane.width, math.ceil((box.x + box.width) * across))
        row = bytes([value]) * (right - left)
        for line in range(max(0, math.floor(box.y * down)), min(plane.height, math.ceil((box.y + box.height) * down))):
            start = line * plane.line_size + left
            pixels[start : start + len(row)] = row


def _outline(frame: av.VideoFrame, box: Box, thick: int) -> None:
    left, top, width, height = box.x - 2 * thick, box.y - 2 * thick, box.width + 4 * thick, box.height + 4 * thick
    for along in (top, top + height - thick):
        fill(frame, Box(left, along, width, thick), ACCENT)
    for along in (left, left + width - thick):
        fill(frame, Box(along, top, thick, height), ACCENT)


def _pointer(frame: av.VideoFrame, x: float, y: float, scale: float) -> None:
    size = round(_ARROW * scale)
    for colour, rim in ((WHITE, 2), (ACCENT, 0)):
        for line in range(-rim, size + rim):
            # A triangle with its tip at the top left, whose lower edge rises to the right.
            width = max(0, min(line, (size - line) * 2.4))
            fill(frame, Box(x - rim, y + line, width + 2 * rim, 1), colour)


def cover(frame: av.VideoFrame, covered: CoveredPicture) -> None:
    frame.make_writable()
    for bar in covered.bars:
        fill(frame, Box(*(side * frame.width / covered.width for side in bar)), BLACK)


def point(frame: av.VideoFrame, pointing: AgentPointer) -> None:
    scale = frame.width / pointing.width
    frame.make_writable()
    if pointing.target:
        _outline(frame, Box(*(side * scale for side in pointing.target)), max(2, round(2 * scale)))
    _pointer(frame, pointing.x * scale, pointing.y * scale, max(scale, 0.6))

"""Reads pictures."""

import io

import av


def colour(picture, x, y):
    with av.open(io.BytesIO(picture)) as container:
        plane = next(container.decode()).reformat(format="rgb24").planes[0]
    start = y * plane.line_size + x * 3
    return tuple(bytes(plane)[start : start + 3])

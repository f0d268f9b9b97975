"""Reads pictures."""

import io

import av


def colours(picture, points):
    with av.open(io.BytesIO(picture)) as container:
        plane = next(container.decode()).reformat(format="rgb24").planes[0]
    pixels, starts = bytes(plane), (y * plane.line_size + x * 3 for x, y in points)
    return [tuple(pixels[start : start + 3]) for start in starts]


def colour(picture, x, y):
    return colours(picture, [(x, y)])[0]

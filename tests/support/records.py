"""Reads what Horizon records."""

import contextlib
import json
from pathlib import Path

import av
from jsonschema import Draft6Validator
from referencing import Registry, Resource

_SCHEMAS = Registry().with_resources(
    (path.name, Resource.from_contents(json.loads(path.read_bytes())))
    for path in (Path(__file__).parent / "har_schema").glob("*.json")
)


def records(path, kind=None, part=""):
    """Those of an NDJSON file that are of this kind and have `part` in their address."""
    found = [json.loads(line) for line in Path(path).read_bytes().splitlines(keepends=True) if line.endswith(b"\n")]
    return [record for record in found if kind in (None, record.get("kind")) and part in record.get("url", "")]


def har_entries(path):
    """The entries of a file that the HAR 1.2 schema accepts."""
    har = json.loads(Path(path).read_bytes())
    Draft6Validator({"$ref": "har.json#"}, registry=_SCHEMAS).validate(har)
    assert har["log"]["version"] == "1.2"
    return har["log"]["entries"]


def colour_at(frame, across=0.5, down=0.5):
    plane = frame.reformat(format="rgb24").planes[0]
    place = int(frame.height * down) * plane.line_size + int(frame.width * across) * 3
    channels = tuple(channel > 127 for channel in bytes(plane)[place : place + 3])
    return {(1, 0, 0): "red", (0, 1, 0): "lime", (0, 0, 1): "blue", (1, 1, 1): "white", (0, 0, 0): "black"}.get(
        channels
    )


def video_frames(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def video_seconds(path):
    with av.open(str(path)) as container:
        return container.duration / av.time_base


def shown_last(path):
    """In a file that is still being written."""
    with contextlib.suppress(ValueError, EOFError, IndexError):
        return colour_at(video_frames(path)[-1])
    return None

"""Writes a WebM file that can be played even if its writer is killed. Everything here blocks."""

from __future__ import annotations

import contextlib
import errno
import shutil
from fractions import Fraction
from pathlib import Path

import av

from horizon.backends.contract import Size
from horizon.capture import drawing
from horizon.capture.drawing import AgentPointer, CoveredPicture

_MILLISECONDS = Fraction(1, 1000)
# Short clusters, each flushed: a file whose writer was killed lacks only the last.
_MUXING = {"cluster_time_limit": "400", "flush_packets": "1"}
_KEYFRAME_MILLIS = 5000
FRAME_MILLIS = 4
"""How long a frame stays is unknown as it is written. Given no length, or 1 ms, Chromium seeks to the wrong frame."""
_LEAST_FREE_BYTES = 32 * 1024 * 1024
_HEAD_AND_TAIL_BYTES = 1024
_FRAMING_BYTES = 64


class FileLimit(Exception):
    pass


def _add_stream(container: av.container.OutputContainer, size: Size) -> av.VideoStream:
    # VP8 takes less than half of VP9's time a frame, for files of pages that are about as small.
    stream = container.add_stream("libvpx")
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = size.width, size.height, "yuv420p"
    stream.time_base = stream.codec_context.time_base = _MILLISECONDS
    return stream


class VideoFile:
    def __init__(self, path: Path, size: Size, quality: int, compression_level: int, largest_file: int) -> None:
        self._path = path
        self._size = size
        self._room = largest_file - _HEAD_AND_TAIL_BYTES
        self._decoder = av.CodecContext.create("mjpeg", "r")
        self._fitter: tuple[tuple[int, int, str], av.filter.Graph] | None = None
        self._frame: av.VideoFrame | None = None
        self._next_keyframe = 0
        self._container = av.open(str(path), "w", format="webm", options=_MUXING)
        self._stream = _add_stream(self._container, size)
        codec = self._stream.codec_context
        codec.thread_count, codec.gop_size, codec.bit_rate = 1, 1000, 100_000_000
        quantiser = str(round(63 - (quality - 1) * 61 / 99))
        speed = str(compression_level - 12)
        codec.options = {"deadline": "realtime", "cpu-used": speed, "qmin": quantiser, "qmax": quantiser}

    def _fitted(self, picture: av.VideoFrame) -> av.VideoFrame:
        """The file keeps one size, so a page of another shape gets bars."""
        shape = picture.width, picture.height, picture.format.name
        if self._fitter is None or self._fitter[0] != shape:
            graph, (width, height) = av.filter.Graph(), self._size
            scale = min(width / picture.width, height / picture.height)
            inner = [
                full if side * scale > full - 4 else max(2, round(side * scale / 2) * 2)
                for side, full in zip(shape[:2], self._size, strict=True)
            ]
            graph.link_nodes(
                graph.add_buffer(width=shape[0], height=shape[1], format=picture.format, time_base=_MILLISECONDS),
                graph.add("scale", f"{inner[0]}:{inner[1]}:flags=area:out_range=tv"),
                graph.add("format", "yuv420p"),
                graph.add("pad", f"{width}:{height}:-1:-1:0x14161c"),
                graph.add("setsar", "1"),
                graph.add("buffersink"),
            ).configure()
            self._fitter = shape, graph
        self._fitter[1].vpush(picture)
        return self._fitter[1].vpull()

    def _blank(self) -> av.VideoFrame:
        picture = av.VideoFrame(*self._size, "gray")
        picture.planes[0].update(b"\xff" * picture.planes[0].buffer_size)
        return self._fitted(picture)

    def add(self, covered: CoveredPicture | None, millis: int, pointing: AgentPointer | None = None) -> None:
        """With no picture, the last one is held. Raises FileLimit or OSError, and has then written nothing."""
        if covered:
            with contextlib.suppress(av.InvalidDataError):
                picture = self._decoder.decode(av.Packet(covered.jpeg))[0]
                if covered.bars:
                    drawing.cover(picture, covered)
                if pointing:
                    drawing.point(picture, pointing)
                self._frame = self._fitted(picture)
        if shutil.disk_usage(self._path.parent).free < _LEAST_FREE_BYTES:
            raise OSError(errno.ENOSPC, "The disk is almost full")
        self._frame = frame = self._frame or self._blank()
        frame.pts, frame.time_base = millis, _MILLISECONDS
        # Seeking starts from a keyframe, and a page that stands still needs no new one.
        is_key = bool(covered) and millis >= self._next_keyframe
        if is_key:
            self._next_keyframe = millis + _KEYFRAME_MILLIS
        frame.pict_type = av.video.frame.PictureType.I if is_key else av.video.frame.PictureType.NONE
        for packet in self._stream.encode(frame):
            self._room -= packet.size + _FRAMING_BYTES
            if self._room < 0:
                raise FileLimit
            packet.duration = FRAME_MILLIS
            self._container.mux(packet)

    def close(self) -> None:
        self._container.close()


def copy_finished(source: Path, target: Path) -> float:
    """Copy a video, even one cut off or still being written, as a file in which players can seek. Gives its seconds."""
    seconds = 0.0
    with av.open(str(source)) as reading, av.open(str(target), "w", format="webm") as writing:
        original = reading.streams.video[0]
        stream = _add_stream(writing, Size(original.width, original.height))
        with contextlib.suppress(av.InvalidDataError, av.EOFError):
            for packet in reading.demux():
                if packet.pts is not None:
                    seconds = (packet.pts + FRAME_MILLIS / 2) / 1000
                    packet.stream = stream
                    writing.mux(packet)
    return seconds

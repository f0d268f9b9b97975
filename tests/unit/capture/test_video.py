import asyncio
import itertools
import random
import shutil
import threading
from fractions import Fraction
from types import SimpleNamespace

import av
import pytest

from horizon.backends.contract import Size
from horizon.backends.events import Picture
from horizon.capture.drawing import CoveredPicture
from horizon.capture.video import VideoRecording, VideoSettings, frame_size, read_step_frames
from horizon.capture.video_file import VideoFile
from tests.support.records import video_frames, video_seconds

SIZE = Size(320, 200)


def jpeg(seed):
    small = av.VideoFrame(32, 20, "gray")
    small.planes[0].update(random.Random(seed).randbytes(small.planes[0].buffer_size))
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = *SIZE, "yuvj420p", Fraction(1)
    return b"".join(map(bytes, [*encoder.encode(small.reformat(*SIZE, "yuvj420p")), *encoder.encode(None)]))


async def started(path, fps=30):
    video = VideoRecording(path, SIZE, VideoSettings(75, 4, fps, 1920, 10**9), lambda: None)
    video.put(Picture(jpeg(0), *SIZE))
    await video.start()
    return video


async def feed(video, until):
    pictures = itertools.cycle([Picture(jpeg(seed), *SIZE) for seed in (1, 2)])
    async with asyncio.timeout(20):
        while not until():
            video.put(next(pictures))
            await asyncio.sleep(0.005)


def test_frames_are_scaled_down_and_never_up():
    sizes = [frame_size(Size(*viewport), 1920) for viewport in ((7680, 4320), (100, 7680), (801, 601))]
    assert sizes == [(1920, 1080), (24, 1920), (800, 600)]


def test_quality_and_compression_each_change_the_size(tmp_path):
    def size(quality, compression_level):
        file = VideoFile(path := tmp_path / "v.webm", SIZE, quality, compression_level, 10**9)
        for number in range(6):
            file.add(CoveredPicture(jpeg(number), SIZE.width), number * 100)
        file.close()
        return path.stat().st_size

    assert size(1, 4) < size(50, 4) < size(100, 4)
    assert size(50, 10) < size(50, 0)


async def test_the_frame_rate_is_a_ceiling(tmp_path):
    video = await started(tmp_path / "v.webm", fps=4)
    await feed(video, lambda: video.seconds > 1)
    await video.stop()
    assert 3 <= len(video_frames(video.path)) <= 4 * video.seconds + 2


async def test_each_steps_picture_is_a_frame_whatever_the_rate_and_its_place_is_noted(tmp_path):
    video = await started(tmp_path / "v.webm", fps=1)
    for number in range(1, 11):
        video.put_step(number, Picture(jpeg(number), *SIZE), [])
        video.put(Picture(jpeg(99), *SIZE))
    await video.stop()
    noted, frames = read_step_frames(video.path), video_frames(video.path)
    shown = [[frame for frame in frames if frame.time <= second][-1] for second in noted.values()]
    assert list(noted) == [*range(1, 11)]
    assert len({bytes(frame.planes[0]) for frame in shown}) == 10


async def test_a_slow_encoder_drops_frames_and_keeps_the_clock(tmp_path, monkeypatch):
    free, add = threading.Event(), VideoFile.add
    monkeypatch.setattr(VideoFile, "add", lambda *given: (free.wait(), add(*given)))
    video = await started(tmp_path / "v.webm")
    await feed(video, lambda: video.status()["frames_dropped"] >= 5)
    free.set()
    await video.stop()
    assert len(video_frames(video.path)) == video.status()["frames_encoded"] <= 3
    assert video_seconds(video.path) == pytest.approx(video.seconds, abs=0.01)


async def test_a_full_disk_finishes_the_file(tmp_path, monkeypatch):
    video = await started(tmp_path / "v.webm")
    await feed(video, lambda: video.status()["frames_encoded"] >= 3)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    await feed(video, lambda: video.state == "stopped")
    assert video.status()["stop_reason"] == "disk_full"
    assert len(video_frames(video.path)) == video.status()["frames_encoded"]
    assert video_seconds(video.path) > 0


async def test_a_page_that_gives_no_picture_is_blank(tmp_path, monkeypatch):
    monkeypatch.setattr("horizon.capture.video._FIRST_PICTURE_SECONDS", 0)
    video = VideoRecording(tmp_path / "v.webm", SIZE, VideoSettings(75, 4, 10, 1920, 10**9), lambda: None)
    await video.start()
    video.put(Picture(b"no JPEG", *SIZE))
    await video.stop()
    assert {(frame.width, frame.height) for frame in video_frames(video.path)} == {SIZE}
    assert "stop_reason" not in video.status()

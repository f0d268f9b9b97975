import itertools
import time
from pathlib import Path

import pytest

from tests.support.app import eventually
from tests.support.driver import refusal
from tests.support.engines_at_once import on_all_engines_at_once
from tests.support.passing_config import passing_config
from tests.support.records import colour_at, shown_last, video_frames, video_seconds

NOISE = """<canvas id=c width=320 height=200 style="width:100%"></canvas><script>
const pen = c.getContext('2d'), dots = pen.createImageData(320, 200);
setInterval(() => { dots.data.set(dots.data.map(() => Math.random() * 256)); pen.putImageData(dots, 0, 0) }, 50)
</script>"""


def painted(colour):
    return f"<html style='background:{colour}'>"


def record_for(driver, seconds):
    until = driver.must("video", operation="status")["seconds"] + seconds
    eventually(lambda: driver.must("video", operation="status")["seconds"] >= until)


def check_a_recording_with_a_pause(driver):
    before = time.monotonic()
    path = driver.must("video", operation="start")["path"]
    assert refusal(driver.call("video", operation="start")) == "invalid_input"
    record_for(driver, 1.2)
    paused = driver.must("video", operation="pause")
    pause_began = time.monotonic()
    assert driver.must("panel")["video_capture"]["state"] == paused["state"] == "paused"
    for colour in ("lime", "blue"):
        driver.value(f"document.documentElement.style.background = '{colour}'; new Promise(r => setTimeout(r, 400))")
    assert driver.must("video", operation="status")["seconds"] == paused["seconds"]
    pause = time.monotonic() - pause_began
    driver.must("video", operation="resume")
    eventually(lambda: shown_last(path) == "blue")
    driver.value("document.documentElement.style.background = 'white'")
    status = driver.must("video", operation="stop")

    frames = video_frames(path)
    assert [colour for colour, _ in itertools.groupby(map(colour_at, frames))] == ["red", "blue", "white"]
    assert 1.2 < video_seconds(path) <= time.monotonic() - before - pause
    assert abs(video_seconds(path) - status["seconds"]) < 0.02
    assert (status["state"], status["frames_encoded"]) == ("stopped", len(frames))
    assert (frames[0].width, frames[0].height) == (800, 600)
    assert driver.must("video", operation="status") == status
    assert refusal(driver.call("video", operation="resume")) == "invalid_input"


@pytest.fixture(scope="module")
def paused_recordings(_kept_panels, site):
    def check(backend):
        with _kept_panels.browsing(site, backend) as browse:
            check_a_recording_with_a_pause(browse(painted("red")))

    return on_all_engines_at_once(check)


def test_a_still_page_is_held_and_a_pause_is_skipped(paused_recordings, backend):
    paused_recordings[backend].result()


@pytest.mark.mostly_waits
def test_a_hidden_panel_is_recorded_through_navigation_a_resize_and_a_new_tab(new_panel, site):
    driver = new_panel(visible=False)
    driver.go(site.page(painted("red")))
    path = driver.must("video", operation="start", max_width=640)["path"]
    assert driver.value("[innerWidth, innerHeight]") == [1280, 800]
    driver.go(site.page(painted("lime")).replace(site.origin, site.other))
    eventually(lambda: shown_last(path) == "lime")
    driver.must("resize", width=600, height=4000)
    driver.must("tabs", operation="new", url=site.page(painted("blue")))
    eventually(lambda: shown_last(path) == "blue")
    driver.must("close")

    frames = video_frames(path)
    assert {(frame.width, frame.height) for frame in frames} == {(640, 400)}
    assert [colour_at(frames[0]), colour_at(frames[0], 0.1), colour_at(frames[-1], 0.1)] == ["red", "red", "black"]
    assert video_seconds(path) > 0


def test_omitted_settings_come_from_the_configuration_and_the_limit_finishes_the_file(app, browse):
    driver = browse(NOISE)
    with passing_config(app):
        app.configure("[browser.video]\nmax_width = 400\nmax_file_bytes = 300_000\nquality = 1\n")
        path = driver.must("video", operation="start", quality=90)["path"]
    status = eventually(lambda: (now := driver.must("video", operation="status"))["state"] == "stopped" and now)
    assert (status["stop_reason"], status["width"]) == ("file_limit", 400)
    assert len(video_frames(path)) == status["frames_encoded"] > 0
    assert video_seconds(path) > 0
    assert 150_000 < Path(path).stat().st_size <= 300_000
    assert refusal(driver.call("video", operation="start", fps=31)) == "invalid_input"
    assert refusal(driver.call("video", operation="stop", fps=5)) == "invalid_input"
    driver.go("about:blank")

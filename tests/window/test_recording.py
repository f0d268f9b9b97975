"""The record, capture and export buttons, and the network drawer."""

import json

import av
from PySide6.QtCore import QPoint

from horizon.capture.exchanges import _STEP_BYTES
from tests.support.engines import on_one_engine
from tests.support.traffic import write_requests
from tests.window.desk import named, until, words_in

TRAFFIC = """<button onclick="fetch('/status/404');
  fetch('/download/a.txt', { headers: { Authorization: 'Bearer hush-1234' } });
  socket = new WebSocket(`ws://${location.host}/socket`); socket.onopen = () => socket.send('<b>ping')">Go</button>"""


def column(table, number):
    return [table.rows.index(row, number).data() for row in range(table.rows.rowCount())]


@on_one_engine
def test_a_button_records_video_and_a_command_exports_the_report(sit):
    seat = sit("<marquee>moving</marquee>")
    desk, recording = seat.desk, seat.panel.recording
    desk.push("Record video", seat.tile)
    until(lambda: recording.video and recording.video.status()["frames_encoded"] > 2)
    assert not seat.panel.control.user_active
    desk.command("pause recording")
    until(lambda: recording.video.state == "paused")
    desk.window.close()
    assert "1 recording" in words_in(named(desk.window, "Quit Horizon?"))
    desk.keys("Escape")
    desk.push("Stop recording", seat.tile)
    until(lambda: "Saved the video" in words_in(desk.window))
    with av.open(recording.video.path) as video:
        assert next(video.decode(video=0)).width
    desk.command("session report")
    until(lambda: "The report is ready" in words_in(desk.window))
    assert list(seat.panel.folder.rglob("index.html"))


def test_the_drawer_lists_filters_details_and_exports(sit):
    seat = sit(TRAFFIC)
    desk, drawer = seat.desk, seat.desk.window.drawer
    desk.push("Network", seat.tile)
    desk.push("Start capture", drawer)
    named(drawer, "Stop")
    until(lambda: seat.panel.recording.network.status()["records_written"])
    seat.driver.click("Go")
    until(lambda: {"101", "200", "404"} <= set(column(drawer.network.table, 0)))

    def show(words, part, wanted):
        desk.enter("Filter", words)
        until(
            lambda: (
                drawer.network.summary.text().startswith("1 of")
                and words.split()[0] in column(drawer.network.table, 2)[0]
            )
        )
        desk.click(drawer.network.table.viewport(), QPoint(200, 10))
        desk.push(part, drawer.network.details)
        until(lambda: wanted in drawer.network.details.text.toPlainText())

    show("download -status/404", "Body", "Content of a.txt")
    show("download", "Headers", "Content-Disposition")
    assert "hush-1234" not in drawer.network.details.text.toPlainText()
    show("socket", "Frames (2)", "↓ <b>ping")

    desk.push("Mask credentials", drawer)
    assert seat.panel.recording.masking
    desk.push("Stop masking")
    assert not seat.panel.recording.masking
    desk.push("Export HAR", drawer)
    until(lambda: "Saved the capture" in words_in(desk.window))
    [har] = seat.panel.folder.rglob("*.har")
    assert len(json.loads(har.read_bytes())["log"]["entries"]) >= 3
    desk.push("Stop", drawer)
    named(drawer, "Start capture")
    desk.push("Mask credentials", drawer)
    assert seat.panel.recording.masking
    desk.push("Close the drawer")
    until(lambda: not drawer.isVisible())


@on_one_engine
def test_the_drawer_holds_more_rows_than_it_reads_at_once_and_says_when_its_file_is_gone(sit):
    seat = sit("Page", in_place=True)
    desk, drawer = seat.desk, seat.desk.window.drawer
    seat.driver.must("network", operation="start")
    seat.driver.must("network", operation="stop")
    write_requests(path := seat.panel.recording.network.path, 30_000)
    assert path.stat().st_size > _STEP_BYTES
    desk.keys("Ctrl+Shift+E")
    until(lambda: drawer.network.summary.text() == "30,000 requests", 60)
    bar = drawer.network.table.verticalScrollBar()
    assert bar.value() == bar.maximum() > 29_000
    desk.enter("Filter", "item/27777")
    until(lambda: column(drawer.network.table, 2) == ["shop.example/item/27777"] if bar.maximum() == 0 else False)
    path.unlink()
    drawer.network.filter.clear()
    until(lambda: "cannot be read" in words_in(drawer))
    desk.keys("Ctrl+Shift+E")

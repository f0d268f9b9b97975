"""Checks the live view at the screen's scale. Qt takes its scale once, so this is also a program: HOME URL."""

import logging
import sys
from pathlib import Path

from PySide6.QtGui import QImage

from horizon.panels.startup import start_qt
from tests.window.desk import Desk, qt_loop, spin, until

TARGET = "Page<script>onclick = (event) => (window.hit = [event.clientX, event.clientY])</script>"


def assert_sharp_and_true(seat):
    """`seat` shows `TARGET`."""
    for size in ((900, 560), (1400, 860)):
        seat.desk.window.resize(*size)
        until(lambda: seat.desk.window.size().toTuple() == size)  # noqa: B023
        spin(50)
        slack = 1 + 1 / seat.view.from_page().m11()
        for x, y in ((8, 9), (1270, 790)):
            seat.desk.click(seat.view, seat.at(x, y))
            seat.expect(f"Math.hypot(window.hit?.[0] - {x}, window.hit?.[1] - {y}) <= {slack}", True)
    ratio = seat.view.devicePixelRatioF()
    assert seat.value("[innerWidth, innerHeight, devicePixelRatio]") == [1280, 800, ratio]
    # The browser sends a pixel for each one of the screen's.
    until(
        lambda: QImage.fromData(seat.panel.live_view.latest.jpeg).width() >= seat.view.page_rect().width() * ratio - 2
    )


def main(home, url):
    logging.basicConfig(level=logging.ERROR)
    with qt_loop(start_qt()):
        desk = Desk(Path(home))
        try:
            seat = desk.open(url)
            desk.window.reveal(seat.panel)
            assert_sharp_and_true(seat)
            print(seat.view.devicePixelRatioF())
        finally:
            desk.close()


if __name__ == "__main__":
    main(*sys.argv[1:])

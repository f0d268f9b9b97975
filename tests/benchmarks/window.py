"""The window: frames a second, click to pixel, idle cost, a step beside nine moving panels, drawer and timeline.

Give the names of some parts to run only those.
"""

import asyncio
import base64
import contextlib
import gc
import itertools
import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace

import av
import psutil
from playwright.async_api import async_playwright
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtTest import QTest

from horizon.backends.chromium.installation import locate
from horizon.panels.startup import start_qt
from tests.benchmarks.speed import QUIET
from tests.support.display import Display
from tests.support.site import Site
from tests.support.traffic import write_requests
from tests.window.desk import LEFT, NONE, Desk, finish, named, qt_loop, spin, until

CLICKS, STEPS, SECONDS = 40, 60, 5
WORDS = "<p>Some words, so that a frame has something to hold. " * 30
MOVING = f"""<div style="position:fixed;width:200px;height:200px;background:teal;animation:go 2s linear infinite"></div>
<style>@keyframes go {{ to {{ translate: 900px 500px }} }}</style>{WORDS}"""
FLIPPING = f"""<div id=lamp style="height:100px;background:black"></div>{WORDS}
<script>onmousedown = () => (lamp.style.background = lamp.style.background === "black" ? "white" : "black")</script>"""
COUNTING = "<button onclick='count.textContent++'>Add</button><p id=count>0</p>" + WORDS


class Paints(QObject):
    """Calls back with each new image that a view paints."""

    def __init__(self, view, painted):
        super().__init__(view)
        self._painted, self._last = painted, None
        view.installEventFilter(self)

    def eventFilter(self, view, event):
        if event.type() != QEvent.Type.Paint or view.shown is self._last:
            return False
        view.paintEvent(event)
        self._last = view.shown
        self._painted(view.shown.image)
        return True


def frames(desk, site):
    for backend in desk.app.engines:
        seat, painted = desk.open(site.page(MOVING), backend=backend), []
        spin(2000)
        Paints(seat.view, lambda _, painted=painted: painted.append(1))
        spin(SECONDS * 1000)
        print(f"frames a second, one {backend} panel: {len(painted) / SECONDS:.1f}")
        desk.clear()


async def _time_flip(lamp, click):
    lit = lamp["lit"]
    began = time.perf_counter()
    await click()
    while lamp["lit"] == lit:
        lamp["seen"].clear()
        await asyncio.wait_for(lamp["seen"].wait(), 10)
    millis = (lamp["at"] - began) * 1000
    await asyncio.sleep(0.15)
    return millis


def _lamp():
    lamp = {"lit": False, "at": 0, "seen": asyncio.Event()}

    def see(brightness):
        lamp.update(lit=brightness > 127, at=time.perf_counter())
        lamp["seen"].set()

    return lamp, see


async def _click_to_pixel(desk, seat, url):
    """The two take turns, so that they meet the same load. The bare loop decodes, but paints nothing."""
    (ours, see_ours), (bare, see_bare) = _lamp(), _lamp()
    Paints(seat.view, lambda image: see_ours(image.pixelColor(40, 40).red()))
    at = seat.view.mapTo(desk.window, seat.view.page_rect().center().toPoint())
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=locate(None).path, args=QUIET)
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        await page.goto(url)
        session, codec = await page.context.new_cdp_session(page), av.CodecContext.create("mjpeg", "r")

        async def on_frame(frame):
            [picture] = codec.decode(av.Packet(base64.b64decode(frame["data"])))
            plane = picture.reformat(format="bgra").planes[0]
            see_bare(memoryview(plane)[40 * plane.line_size + 160])
            await session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        async def click_bare():
            for kind in ("mousePressed", "mouseReleased"):
                await session.send(
                    "Input.dispatchMouseEvent", {"type": kind, "x": 640, "y": 400, "button": "left", "clickCount": 1}
                )

        async def click_ours():
            QTest.mouseClick(desk.window.windowHandle(), LEFT, NONE, at)

        session.on("Page.screencastFrame", on_frame)
        await session.send("Page.startScreencast", {"format": "jpeg", "quality": 80})
        await asyncio.sleep(1)
        pairs = [(await _time_flip(ours, click_ours), await _time_flip(bare, click_bare)) for _ in range(CLICKS)]
        await browser.close()
    return map(statistics.median, zip(*pairs, strict=True))


def clicks(desk, site):
    seat = desk.open(url := site.page(FLIPPING))
    until(lambda: seat.view.shown)
    ours, bare = finish(_click_to_pixel(desk, seat, url))
    print(f"click to pixel: {ours:.0f} ms; a bare screencast loop: {bare:.0f} ms; ratio {ours / bare:.2f}")


def idle(desk, site):
    def used(processes):
        return sum(sum(one.cpu_times()[:2]) for one in processes if one.is_running())

    for _ in range(4):
        desk.open(site.page(WORDS))
    spin(8000)
    app = psutil.Process()
    browsers = [one for one in app.children(recursive=True) if one.name() != "Xvfb"]
    before = used([app]), used(browsers)
    spin(2 * SECONDS * 1000)
    own, theirs = ((used(some) - was) / (2 * SECONDS) for some, was in zip(([app], browsers), before, strict=True))
    print(f"idle with four still panels: {own + theirs:.1%} of a core, of which the window's process {own:.1%}")


def steps(desk, site):
    def time_steps(words):
        async def run():
            millis = []
            for _ in range(STEPS):
                began = time.perf_counter()
                assert (await client.call("browser_act", panel_id=seat.panel.id, action="click", ref=ref))["verified"]
                millis.append((time.perf_counter() - began) * 1000)
            return millis

        spin(2000)
        millis = finish(run())
        print(f"an agent's click, {words}: median {statistics.median(millis):.0f} ms, slowest {max(millis):.0f} ms")

    seat = desk.open(site.page(COUNTING))
    client, ref = seat.driver.client.client, seat.driver.ref("Add")
    time_steps("its panel alone")
    others = [desk.open(site.page(MOVING)) for _ in range(9)]
    time_steps("while nine moving panels show")
    print(f"the window's process, with these ten panels: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    for other in others:
        desk.window.person.show(other.panel, False)
    time_steps("with those nine hidden")


@contextlib.contextmanager
def pauses(subject):
    """Gives a function that does some work, and prints the longest time for which the window's thread was busy."""
    ticks = []

    def longest_pause(words, work):
        ticks[:] = [began := time.perf_counter()]
        work()
        pause = max(later - earlier for earlier, later in itertools.pairwise([*ticks, time.perf_counter()]))
        print(f"{subject} {words} in {time.perf_counter() - began:.2f} s; longest pause {pause * 1000:.0f} ms")

    heartbeat = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    heartbeat.start()
    yield longest_pause
    heartbeat.stop()


def drawer(desk, _):
    seat, table = desk.open(), desk.window.drawer.network.table
    for operation in ("start", "stop"):
        seat.driver.must("network", operation=operation)
    write_requests(seat.panel.recording.network.path, 100_000)

    def load():
        desk.keys("Ctrl+Shift+E")
        until(lambda: len(table.rows.rows) == 100_000, 120)

    def scroll():
        for row in range(0, 100_000, 1000):
            table.verticalScrollBar().setValue(row)
            table.viewport().repaint()
            spin(0)

    def sift():
        desk.enter("Filter", "item/7777")
        until(lambda: len(table.rows.rows) == 11)

    with pauses("the drawer") as longest_pause:
        longest_pause("reads 100,000 rows", load)
        longest_pause("paints 100 screens of them", scroll)
        longest_pause("filters them", sift)
    desk.keys("Ctrl+Shift+E")


def timeline(desk, site):
    """One real step, repeated as records: ten scripts of 500 steps, and 5,000 single steps."""
    seat, line, records = desk.open(site.page(COUNTING)), desk.window.timeline, []
    history, pane = desk.app.history, line.pane
    history.on_finished.append(records.append)
    seat.driver.act("click", selector="button")
    history.on_finished.remove(records.append)
    part, call = records[-2:]

    def repeat(run):
        step = replace(part, run=run, began=time.time())
        history.finish(step, "verified")
        history.finish(replace(call, parts=[step], run=run, began=step.began, effect="none", diff=""), "verified")

    for number in range(10):
        run = replace(part, action="script_run", details={"id": str(number)}, given=None, subject=None)
        run.outcome, run.began = "running", time.time()
        history.progress(run)
        for index in range(1000):
            repeat(run if index < 500 else None)
            if index == 499:
                history.finish(run, "done")
        spin()
    finish(seat.panel.recording.flush())
    gc.collect()  # Real steps come a hundred times as slowly, and their garbage goes bit by bit.
    spin(500)

    def look_back():
        desk.keys("Ctrl+Shift+L")
        until(lambda: not line.view.after.image.isNull())

    def open_session():
        desk.keys("Esc", "Ctrl+Shift+Y")
        until(lambda: named(desk.window, "Sessions").model().rowCount())
        desk.keys("Return")
        until(lambda: line.is_open, 60)

    def scroll():
        assert len(pane.model.steps) > 10_000
        pane.model.unfolded.update(one for one in pane.model.entries if one.fold)
        pane.catch_up()
        bar = pane.list.verticalScrollBar()
        for screen in range(100):
            bar.setValue(bar.maximum() * screen // 99)
            pane.list.viewport().repaint()
            spin(0)

    def sift():
        for letter in "open":
            pane.filter.insert(letter)
            until(lambda: pane.model.is_filtered)
            spin()
        pane.filter.clear()
        spin()

    with pauses("the timeline") as longest_pause:
        for words, opening in (("opens 10,000 live steps", look_back), ("opens them from History", open_session)):
            longest_pause(words, opening)
            longest_pause("paints 100 screens of them", scroll)
            longest_pause("moves 50 steps by the arrow key", lambda: desk.keys(*["Left"] * 50))
            longest_pause("filters them", sift)
            longest_pause("has a full garbage collection", gc.collect)
    desk.keys("Esc")


def main():
    os.environ.update(Display(until_unused=True).environment)
    with qt_loop(start_qt()), Site() as site, tempfile.TemporaryDirectory() as folder:
        desk = Desk(folder, (1600, 880))
        try:
            # Idling comes before anything starts Firefox.
            for part in (idle, clicks, steps, drawer, timeline, frames):
                if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                    part(desk, site)
                    desk.clear()
        finally:
            desk.close()


if __name__ == "__main__":
    main()

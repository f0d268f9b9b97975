"""What recording costs, on each engine: a flood of WebSocket frames, a video's length, and a step's slowdown."""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from aiohttp import web

from horizon.backends.engines import ENGINES
from tests.benchmarks.pages import TODO
from tests.support.app import RunningApp, eventually
from tests.support.driver import Driver
from tests.support.records import video_seconds
from tests.support.site import Site

RATE = 5_000
FIELD = ".new-todo, #new-todo"


def frames(app, driver, site, options):
    total = RATE * options.seconds

    async def flood(request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        began = time.monotonic()
        for number in range(total):
            if number % 20 == 0:
                await asyncio.sleep(began + number / RATE - time.monotonic())
            await socket.send_str(json.dumps({"n": number, "text": "x" * 100}))
        await socket.close()
        return socket

    def status():
        return driver.must("network", operation="status")

    process = psutil.Process(app.process.pid)
    driver.go(site.page("<p>Feed"))
    path = driver.must("network", operation="start")["path"]
    began = time.monotonic()
    driver.value(f"void (window.feed = new WebSocket('{site.route(flood).replace('http', 'ws')}'))")
    own, browsers = [], []
    while not status()["websockets_closed"] and time.monotonic() - began < 4 * options.seconds:
        own.append(process.memory_info().rss / 1e6)
        browsers.append(sum(child.memory_info().rss for child in process.children(recursive=True)) / 1e6)
        time.sleep(1)
    took = time.monotonic() - began
    dropped = driver.must("network", operation="stop")["records_dropped"]
    with Path(path).open("rb") as file:
        found = [json.loads(line["payload"]) for line in map(json.loads, file) if "payload" in line]
    whole = found == [{"n": number, "text": "x" * 100} for number in range(total)]

    def course(sizes):
        return " / ".join(f"{sizes[len(sizes) * third // 3 - 1]:.0f}" for third in (1, 2, 3))

    verdict = "whole and in order" if whole else "NOT WHOLE"
    return (
        f"{len(found)} of {total} in {took:.0f} s, {verdict}, {dropped} dropped; "
        f"MB after each third: app {course(own)}, browser {course(browsers)}"
    )


def length(app, driver, site, options):
    """Half of the time the page moves, and half of it it stands still."""
    driver.go(site.page("<marquee id=moving style='font-size: 200px'>Horizon</marquee>"))
    driver.must("video", operation="start")
    began = time.monotonic()
    time.sleep(options.seconds / 2)
    driver.value("moving.remove()")
    time.sleep(options.seconds / 2)
    clock = time.monotonic() - began
    status = driver.must("video", operation="stop")
    seconds = video_seconds(status["path"])
    counts = f"{status['frames_encoded']} frames, {status['frames_dropped']} dropped"
    return f"{seconds:.2f} s for {clock:.2f} s by the clock ({seconds / clock - 1:+.1%}), {counts}"


def slowdown(app, driver, site, options):
    """Rounds take turns, so that other load falls on all. A median would hide the steps that meet a picture."""
    url = options.url or site.page(TODO)
    millis = {(): [], ("video",): [], ("video", "network"): []}
    for _ in range(5):
        for tools, times in millis.items():
            driver.go(url)
            driver.value("localStorage.clear()")
            driver.go(url)
            eventually(lambda: driver.value(f"!!document.querySelector('{FIELD}')"))
            for tool in tools:
                driver.must(tool, operation="start")
            for number in range(15):
                began = time.perf_counter()
                assert driver.act("fill", selector=FIELD, value=f"Task {number}", submit=True)["verified"]
                times.append((time.perf_counter() - began) * 1000)
            for tool in tools:
                driver.must(tool, operation="stop")
    plain, video, both = map(statistics.mean, millis.values())
    return (
        f"mean {plain:.0f} ms; with video {video:.0f} ms ({video / plain - 1:+.0%}); "
        f"with a capture too {both:.0f} ms ({both / plain - 1:+.0%})"
    )


def main():
    benchmarks = {benchmark.__name__: benchmark for benchmark in (frames, length, slowdown)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=benchmarks)
    parser.add_argument("--backend", choices=ENGINES)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--url", help="a TodoMVC to use for the slowdown")
    options = parser.parse_args()
    for backend in [options.backend] if options.backend else ENGINES:
        with tempfile.TemporaryDirectory() as folder, Site() as site, RunningApp(Path(folder)) as app:
            app.configure(f'[browser]\nbackend = "{backend}"\n')
            driver = Driver.create(app.start().client())
            for name in [options.only] if options.only else benchmarks:
                print(f"{backend}, {name}: {benchmarks[name](app, driver, site, options)}", flush=True)


if __name__ == "__main__":
    main()

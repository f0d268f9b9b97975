"""A real site's traffic: endless requests, large scripts, a flood of console lines, and a long soak."""

import argparse
import asyncio
import contextlib
import json
import tempfile
import threading
import time
from collections import deque
from pathlib import Path

import psutil
from aiohttp import web

from horizon.backends.engines import ENGINES
from horizon.capture.masking import Masker
from tests.support.app import RunningApp, eventually
from tests.support.driver import Driver
from tests.support.site import Site

SCRIPT = Path(__file__).parent.parent / "libraries/node_modules/@xterm/xterm/lib/xterm.js"
FETCH = """async (count) => {
  const run = async () => { while (count-- > 0) await (await fetch(`/status/200?n=${count}`)).text() };
  await Promise.all(Array.from({length: 6}, run));
}"""
POLLING = """<button onclick="clicks.textContent++">Count</button><p id=clicks>0</p><script>
const poll = async () => (await fetch('/status/200?' + Date.now())).text();
setInterval(async () => console.log('polled', {at: Date.now(), text: await poll()}), 50);
const socket = new WebSocket(location.origin.replace('http', 'ws') + '/socket');
setInterval(() => socket.send(JSON.stringify({at: Date.now()})), 50);
</script>"""


class Bench:
    def __init__(self, app, site, options):
        self.site, self.options = site, options
        self.process = psutil.Process(app.process.pid)
        self.page = Driver.create(app.client(), url=site.page("<p>Busy"))
        self.other = Driver.create(
            app.client(agent="other"), url=site.page("<p>Quiet").replace(site.origin, site.other)
        )

    def run(self, expression):
        return self.page.must("evaluate", expression=expression, timeout_millis=600_000)

    def memory(self):
        """The app's and its browser's, in MB."""
        browser = 0
        for child in self.process.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                browser += child.memory_full_info().pss
        return f"{self.process.memory_info().rss / 1e6:.0f}+{browser / 1e6:.0f}"

    @contextlib.contextmanager
    def others_waits(self):
        """How long each snapshot of another panel takes meanwhile."""
        waits, over = [], threading.Event()

        def look():
            while not over.wait(0.05):
                began = time.monotonic()
                self.other.snapshot()
                waits.append(time.monotonic() - began)

        self.other.snapshot()
        (looking := threading.Thread(target=look)).start()
        try:
            yield waits
        finally:
            over.set()
            looking.join()

    def requests(self):
        course = [self.memory()]
        for _ in range(4):
            for _ in range(10):
                self.run(f"({FETCH})({self.options.requests // 40})")
            course.append(self.memory())
        return f"{self.options.requests} requests; MB of app+browser after each quarter: {', '.join(course)}"

    def captured_requests(self):
        self.page.must("network", operation="start", max_file_bytes=2**30)
        said = self.requests()
        status = self.page.must("network", operation="stop")
        return f"{said}; {status['http_requests']} captured, {status['records_dropped']} records dropped"

    def scripts(self):
        script = (SCRIPT.read_text() * 4)[:1_000_000]
        began = time.thread_time()
        Masker().text(script, set())
        rate = 1 / (time.thread_time() - began)

        async def serve(_):
            await asyncio.sleep(0.2)
            return web.Response(text=script, content_type="text/javascript")

        addresses = json.dumps([self.site.route(serve) for _ in range(6)])
        self.page.must("network", operation="start", include_http_bodies=True)
        before = sum(self.process.cpu_times()[:2])
        with self.others_waits() as waits:
            self.run(f"void await Promise.all({addresses}.map(async (url) => (await fetch(url)).text()))")
            status = self.page.must("network", operation="stop")
        took = sum(self.process.cpu_times()[:2]) - before
        return (
            f"masking at {rate:.0f} MB a second; six of 1 MB took {took:.1f} s of the app's time, "
            f"{status['bodies_unavailable']} unavailable; longest wait of another panel {max(waits):.2f} s"
        )

    def console(self):
        before, began = self.memory(), time.monotonic()
        with self.others_waits() as waits:
            self.run(f"for (let n = 1; n <= {self.options.lines}; n++) console.log('line', n, {{of: 'many'}})")
            eventually(lambda: self.page.must("console", after_sequence=self.options.lines - 1)["page"]["lines"], 120)
            told = self.page.must("console")
        return (
            f"{self.options.lines} lines in {time.monotonic() - began:.0f} s, {told.get('dropped')} dropped; MB of "
            f"app+browser {before}, then {self.memory()}; longest wait of another panel {max(waits):.2f} s"
        )

    def soak(self):
        self.page.go(self.site.page(POLLING))
        self.page.must("network", operation="start", include_http_bodies=True)
        course, wrong = [], 0
        for _ in range(6):
            until = time.monotonic() + self.options.minutes * 10
            while time.monotonic() < until:
                wrong += not self.page.click("Count").get("verified")
                time.sleep(2)
            course.append(self.memory())
        status = self.page.must("network", operation="stop")
        return (
            f"{self.options.minutes:g} minutes, {status['http_requests']} requests, {wrong} clicks not verified; "
            f"MB of app+browser after each sixth: {', '.join(course)}; {self.process.num_fds()} files"
        )


def main():
    names = ("requests", "captured_requests", "scripts", "console", "soak")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=names, nargs="+", default=names)
    parser.add_argument("--backend", choices=ENGINES)
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    for backend in [options.backend] if options.backend else ENGINES:
        for name in options.only:
            with tempfile.TemporaryDirectory() as folder, Site() as site, RunningApp(Path(folder)) as app:
                site.requests = deque(maxlen=1)
                app.configure(f'[browser]\nbackend = "{backend}"\n')
                print(f"{backend}, {name}: {getattr(Bench(app.start(), site, options), name)()}", flush=True)


if __name__ == "__main__":
    main()

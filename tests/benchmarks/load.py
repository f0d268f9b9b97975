"""Eight agents on sixteen panels in four workspaces, on both engines, opening and closing panels as they go."""

import argparse
import collections
import contextlib
import itertools
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from horizon.backends.engines import ENGINES
from tests.support.app import RunningApp
from tests.support.driver import Driver, shown
from tests.support.site import Site

PAGE = """<input aria-label=Text oninput="o.textContent = location.hash + ' ' + value"><p id=o></p>"""
ACTIONS_A_PANEL = 33


class Load:
    def __init__(self, app, url, options):
        self.app, self.url, self.options = app, url, options
        self.counts, self.slowest, self.began = collections.Counter(), 0.0, time.monotonic()
        self._lock = threading.Lock()

    @property
    def over(self):
        enough = self.counts["actions"] >= self.options.actions
        return enough and time.monotonic() - self.began >= self.options.minutes * 60

    def count(self, what):
        with self._lock:
            self.counts[what] += 1

    def lifetimes(self, client, backend):
        """Yields after each action. Each reply must show this panel's own id and this action's own text."""
        while True:
            page = Driver.create(client, backend=backend)
            page.go(f"{self.url}#{page.panel_id}")
            ref = page.ref("Text")
            for number in range(ACTIONS_A_PANEL):
                began = time.monotonic()
                result = page.act("fill", ref=ref, value=f"step {number}")
                self.slowest = max(self.slowest, time.monotonic() - began)
                self.count("actions")
                if not result.get("verified") or f'"#{page.panel_id} step {number}"' not in shown(result):
                    self.count("wrong")
                    print(backend, result)
                yield
            page.must("close")
            self.count("panels")

    def agent(self, number):
        client = self.app.client(f"load-{number % 4}", agent=f"agent-{number}")
        for panel in itertools.cycle([self.lifetimes(client, backend) for backend in ENGINES]):
            if self.over:
                return
            next(panel)

    def report(self):
        process, browsers = psutil.Process(self.app.process.pid), []
        for child in process.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                browsers.append(child.memory_full_info().pss)
        print(
            f"{time.monotonic() - self.began:4.0f} s {dict(self.counts)}: {process.memory_info().rss / 1e6:.0f} MB, "
            f"{process.num_fds()} files, {process.num_threads()} threads; "
            f"{len(browsers)} processes, {sum(browsers) / 1e6:.0f} MB; slowest action {self.slowest:.1f} s",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--actions", type=int, default=10_400)
    options = parser.parse_args()
    with Site() as site, tempfile.TemporaryDirectory() as folder, RunningApp(Path(folder)) as app:
        load = Load(app.start(), site.page(PAGE), options)
        with ThreadPoolExecutor(8) as threads:
            agents = [threads.submit(load.agent, number) for number in range(8)]
            while wait(agents, timeout=60).not_done:
                load.report()
        load.report()
        for agent in agents:
            agent.result()


if __name__ == "__main__":
    main()

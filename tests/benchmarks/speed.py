"""An agent's calls on each engine: a to-do step, a large page, one ten times as large, and the egress proxy's cost."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from playwright.async_api import async_playwright

from horizon._guard.egress import EgressProxy
from horizon.backends import dead_end_proxy
from horizon.backends.chromium.switches import ordinary_switches
from horizon.backends.engines import ENGINES
from tests.benchmarks.pages import TODO, manual
from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.engines import BareEngine
from tests.support.site import Site

# Horizon's own switches, under which a bare Chromium reaches loopback alone.
QUIET = [
    switch
    for switch in ordinary_switches(Path(), dead_end_proxy.port())
    if not switch.startswith(("--user-data-dir", "--proxy-bypass-list"))
]


def millis(work, rounds):
    """The median. `work` is given the round's number."""
    times = []
    for number in range(rounds):
        began = time.perf_counter()
        work(number)
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def large_page(app, page, url):
    process = psutil.Process(app.process.pid)
    before = process.memory_info().rss
    page.go(url)
    snapshot = millis(lambda _: page.snapshot(), 3)
    ref = page.ref("Search")
    step = millis(lambda number: page.must("act", action="fill", ref=ref, value=f"word {number}"), 5)
    grown = (process.memory_info().rss - before) / 1e6
    return f"snapshot {snapshot:.0f} ms, step {step:.0f} ms, Horizon grew {grown:.0f} MB"


def calls(site, backend):
    with tempfile.TemporaryDirectory() as folder, RunningApp(Path(folder)) as app:
        app.configure("[policy]\nmax_observation_bytes = 16_000_000")
        page = Driver.create(app.start().client(), backend=backend)
        page.go(site.page(TODO))
        ref = page.ref("New")
        step = millis(lambda number: page.must("act", action="fill", ref=ref, value=f"Item {number}", submit=True), 20)
        print(f"{backend}: to-do step {step:.0f} ms")
        for sections in (1_000, 10_000):
            print(f"{backend}: {sections * 17:,} elements: {large_page(app, page, site.page(manual(sections)))}")


async def proxy_cost(site, url=None):
    """Horizon's browsers cannot go round the proxy, so a bare Chromium loads the page with and without it."""
    styles = {f"{number}.css": "p { margin: 1em }" * 500 for number in range(12)}
    url = url or site.page("".join(f"<link rel=stylesheet href={name}>" for name in styles) + manual(1_000), styles)
    egress, times = EgressProxy(), {"direct": [], "proxied": []}
    listener = await egress.open(BareEngine(None), print)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=ENGINES["chromium"].find(None).path, args=QUIET)
        for _ in range(21):
            for way, found in times.items():
                proxy = {"server": f"socks5://127.0.0.1:{listener.port}", "bypass": "<-loopback>"}
                page = await browser.new_page(proxy=proxy if way == "proxied" else None)
                began = time.perf_counter()
                await page.goto(url)
                found.append((time.perf_counter() - began) * 1000)
                await page.close()
    await egress.close()
    direct, proxied = map(statistics.median, times.values())
    print(f"loading a large page: {direct:.0f} ms direct, {proxied:.0f} ms through the proxy, {proxied / direct:.2f}x")


def main():
    with Site() as site:
        for backend in ENGINES:
            calls(site, backend)
        asyncio.run(proxy_cost(site))


if __name__ == "__main__":
    main()

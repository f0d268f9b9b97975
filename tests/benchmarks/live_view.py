"""Frames a second and CPU of each engine's live view, on a moving page and on a still one.

python -m tests.benchmarks.live_view [--backend NAME] [--pixel-ratio 2] [--panels 4]

CPU is in cores, and counts this process and all of the browser's. It leaves out decoding and painting.
"""

import argparse
import asyncio
import contextlib
import time

import psutil

from horizon.backends.contract import Size
from horizon.backends.engines import ENGINES
from horizon.backends.events import Picture
from tests.support.engines import bare_engine
from tests.support.site import Site

VIEWPORT = Size(1280, 800)
SETTLE_SECONDS = 3
STILL = "<input autofocus value=Caret>" + "<p>The quick brown fox jumps over the lazy dog, again and again.</p>" * 40
MOVING = f"""{STILL}<div id=box style="position:fixed;top:200px;width:200px;height:200px;background:teal"></div>
    <script>(function move(at) {{ box.style.left = at / 3 % 1000 + 'px'; requestAnimationFrame(move) }})(0)</script>"""


def cpu_seconds():
    used = {}
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            used[process.pid] = sum(process.cpu_times()[:2])
    return used


async def measure(tabs, seconds):
    """Frames a second for each tab, and cores in all."""
    await asyncio.sleep(SETTLE_SECONDS)
    frames = []
    for tab in tabs:
        tab.emit = lambda event: frames.append(isinstance(event, Picture))
    before, began = cpu_seconds(), time.monotonic()
    await asyncio.sleep(seconds)
    used, passed = sum(now - before.get(pid, 0) for pid, now in cpu_seconds().items()), time.monotonic() - began
    return sum(frames) / len(tabs) / passed, used / passed


async def run(name, site, options):
    largest = Size(*(round(side * options.pixel_ratio) for side in VIEWPORT))
    async with bare_engine(name, options.pixel_ratio) as engine:
        tabs = [await (await engine.open_context()).open_tab(VIEWPORT) for _ in range(options.panels)]
        for page, html in (("moving", MOVING), ("still", STILL)):
            for tab in tabs:
                await tab.navigate(site.page(html))
                await asyncio.sleep(1)  # A tab refuses to stream while it moves to another process.
                await tab.stream(largest)
            rate, cores = await measure(tabs, options.seconds)
            for tab in tabs:
                await tab.stream(None)
            _, unwatched = await measure(tabs, options.seconds)
            print(f"{name:<10}{page:<8}{rate:>10.1f}{cores:>8.2f}{unwatched:>18.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=list(ENGINES))
    parser.add_argument("--pixel-ratio", type=float, default=1.0)
    parser.add_argument("--panels", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=5.0)
    options = parser.parse_args()
    print(f"{'engine':<10}{'page':<8}{'frames/s':>10}{'cores':>8}{'cores, unwatched':>18}")
    with Site() as site:
        for name in [options.backend] if options.backend else ENGINES:
            asyncio.run(run(name, site, options))


if __name__ == "__main__":
    main()

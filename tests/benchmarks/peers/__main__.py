"""Installs the pinned peers, gives them and Horizon the same work over MCP, and prints the table of the docs."""

import argparse
import asyncio
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from aiohttp import web

from tests.benchmarks.peers.products import MODULES, PEERS, Horizon
from tests.benchmarks.peers.tokens import tokens

FIELD = "textbox|searchbox"


async def measure(product, origin):
    """The figures of one start of one product."""
    millis, texts = defaultdict(list), defaultdict(list)

    async def timed(figure, work, shows=""):
        began = time.perf_counter()
        text = await work
        millis[figure].append((time.perf_counter() - began) * 1000)
        assert shows in text, f"{product.name} does not show {shows!r}"
        return text

    async def first_look(stack):
        await stack.enter_async_context(product.connected())
        await product.visit(f"{origin}/manual/about.html")
        return await product.read()

    async with contextlib.AsyncExitStack() as stack:
        await timed("Cold start to the first snapshot", first_look(stack), "About these documents")
        listed = [[one.name, one.description, one.input_schema] for one in (await product.client.list_tools()).tools]
        texts["Tool list"].append(json.dumps(listed, separators=(",", ":")))

        await product.visit(f"{origin}/todomvc/react/index.html")
        async with asyncio.timeout(20):
            while "What needs to be done?" not in (page := await product.read()):
                await asyncio.sleep(0.5)
        await asyncio.sleep(1)  # Let the start's work die down.
        field, step = product.ref_in(page, FIELD, "What needs to be done?"), "TodoMVC step"
        for item in ("Feed the cat", "Pay the rent", "Mend the bike", "Write home", "Wash up"):
            texts[step].append(await timed(step, product.fill(field, item, submit=True), item))
        for view in ("Completed", "Active", "Completed", "All"):
            texts[step].append(await timed(step, product.click(product.ref_in(await product.read(), "link", view))))

        whole, step = "Whole snapshot of the large page", "Step on that page"
        for number in range(3):
            await timed("opening", product.visit(f"{origin}/manual/library/stdtypes.html?{number}"))
            page = await timed(whole, product.read(), "Integer string conversion length limitation")
            field = product.ref_in(page, FIELD, "Quick search")
            await product.fill(field, "list")
            changed = await timed(step, product.fill(field, "dictionary views"), "dictionary views")
        texts[whole], texts[step] = [page], [changed]
    millis["That snapshot with opening the page"] = [*map(sum, zip(millis.pop("opening"), millis[whole], strict=True))]
    return {
        **{f"{figure}, ms": median(found) for figure, found in millis.items()},
        **{f"{figure}, tokens": tokens(found) for figure, found in texts.items()},
    }


async def compare(options):
    site = web.Application()
    site.router.add_static("/manual", options.manual, follow_symlinks=True)
    site.router.add_static("/todomvc", MODULES / "todomvc/examples")
    await (runner := web.AppRunner(site)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    runs = defaultdict(list)
    for kind in (Horizon, *PEERS) * options.runs:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            product = kind(Path(folder), options.backend)
            runs[kind].append(await measure(product, f"http://127.0.0.1:{runner.addresses[0][1]}"))
    await runner.cleanup()
    return runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--backend", default="chromium", help="Horizon's")
    parser.add_argument("--manual", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    options = parser.parse_args()
    if not (options.manual / "library/stdtypes.html").exists():
        sys.exit("Install Python 3.11's manual (python3.11-doc on Debian), or name its HTML folder with --manual.")
    subprocess.run(["npm", "ci", "--silent"], cwd=MODULES.parent, check=True)
    runs = asyncio.run(compare(options))
    print("| Figure |", *(f"{kind.name} |" for kind in runs), "Ratio |")
    print("| --- " * (len(runs) + 2) + "|")
    for figure in runs[Horizon][0]:
        rounds = zip(*([run[figure] for run in found] for found in runs.values()), strict=True)
        ratio = median(own / min(others) for own, *others in rounds)
        cells = (f"{median(run[figure] for run in found):,.0f} |" for found in runs.values())
        print(f"| {figure} |", *cells, f"{ratio:.2f} |")


if __name__ == "__main__":
    main()

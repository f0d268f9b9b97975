"""`browser_table` writes a virtual grid into a CSV: the time, the reply's size, and the growth of the app's memory."""

import argparse
import csv
import itertools
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from horizon.backends.engines import ENGINES
from horizon.client import render
from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.grids import COLUMNS, GRIDS, grid_page, grid_rows
from tests.support.site import Site

SAMPLE_SECONDS = 0.1


def wrong_cells(path, count):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = itertools.zip_longest(csv.reader(file), [COLUMNS, *grid_rows(count)], fillvalue=())
        return sum(one != other for pair in rows for one, other in itertools.zip_longest(*pair))


def export(app, site, grid, count):
    driver, process = Driver.create(app.start().client()), psutil.Process(app.process.pid)
    driver.go(site.page(*grid_page(grid, count)))
    driver.must("wait", text="Name 3")
    sizes, began = [process.memory_info().rss], time.monotonic()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(driver.must, "table", to="orders.csv")
        while wait([call], SAMPLE_SECONDS).not_done:
            sizes.append(process.memory_info().rss)
    took, result = time.monotonic() - began, call.result()
    wrong = wrong_cells(result["path"], count)
    verdict = f"{wrong} WRONG CELLS" if wrong else "every cell right"
    return (
        f"{took:.1f} s, {verdict}, {'complete' if result['complete'] else 'NOT COMPLETE: ' + result['hint']}; "
        f"a reply of {len(render(result).encode())} bytes; the app grew by {(max(sizes) - sizes[0]) / 1e6:.1f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=ENGINES)
    parser.add_argument("--grid", choices=GRIDS)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000, 20_000])
    options = parser.parse_args()
    backends, grids = [options.backend] if options.backend else ENGINES, [options.grid] if options.grid else GRIDS
    for backend, grid, count in itertools.product(backends, grids, options.rows):
        # A new app for each, as one would reuse the memory that an earlier export has freed.
        with tempfile.TemporaryDirectory() as folder, Site() as site, RunningApp(Path(folder)) as app:
            app.configure(f'[browser]\nbackend = "{backend}"\n')
            print(f"{backend}, {grid}, {count} rows: {export(app, site, grid, count)}", flush=True)


if __name__ == "__main__":
    main()

"""A long job on a page whose 500 rows all change at each step: the app's memory, and the cost of saving the flow."""

import argparse
import itertools
import tempfile
from pathlib import Path

import psutil

from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.site import Site

BATCH = 20
SAMPLES = 4
PAGE = """<h1>Orders</h1><button>Next</button><p id=said></p><table id=orders></table><script>
let turn = 0;
const word = () => Array.from({length: 7}, () => 'aeioulmnrst'[Math.floor(Math.random() * 11)]).join('');
const texts = (at) => [`Order ${turn * 500 + at}`, `${word()} ${word()}`, (Math.random() * 900).toFixed(2)];
const ats = [...Array(500).keys()];
const rebuild = (more) => orders.innerHTML = ats.map((at) => `<tr><td>${texts(at).join('<td>')}${more}`).join('');
const retext = () => ats.map((at) => texts(at).map((text, cell) => orders.rows[at].cells[cell].firstChild.data = text));
rebuild(''); CHANGE;
onclick = () => { said.textContent = `Page ${++turn}`; CHANGE };
</script>"""
# How the rows change, and what each step clicks. Rebuilt rows get new refs, and their button has 499 look-alikes.
PAGES = {
    "text": ("retext()", "button"),
    "controls": ("rebuild('<td><a href=#open>Open</a> <button>Edit</button>')", "tr:nth-child(20) button"),
}


def by_calls(driver, selector, count):
    for _ in range(count):
        assert driver.must("act", action="click", selector=selector)["verified"]


def by_steps(driver, selector, count):
    for done in range(0, count, BATCH):
        steps = [{"action": "click", "selector": selector}] * min(BATCH, count - done)
        assert driver.must("act", steps=steps)["verified"]


def by_script(driver, selector, count):
    result = driver.must("script", code=f"for _ in range({count}): click(selector={selector!r})")
    while result["state"] == "running":
        result = driver.must("script", resume_request_id=result["request_id"])
    assert result["state"] == "done", result


WAYS = {"calls": by_calls, "steps": by_steps, "script": by_script}


def job(app, site, page, way, count):
    driver, process = Driver.create(app.start().client()), psutil.Process(app.process.pid)
    change, selector = PAGES[page]
    driver.go(site.page(PAGE.replace("CHANGE", change)))

    def seconds():
        return sum(process.cpu_times()[:2])

    sizes, began = [process.memory_info().rss], seconds()
    for _ in range(SAMPLES):
        WAYS[way](driver, selector, count // SAMPLES)
        sizes.append(process.memory_info().rss)
    worked = seconds()
    saved = driver.must("flow", operation="save", path="job.toml")
    return (
        f"{', '.join(f'{size / 1e6:.0f}' for size in sizes)} MB; processor time: {worked - began:.0f} s for the job, "
        f"{seconds() - worked:.1f} s to save {saved['steps']} steps"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", choices=PAGES, nargs="+", default=PAGES)
    parser.add_argument("--way", choices=WAYS, nargs="+", default=WAYS)
    parser.add_argument("--steps", type=int, default=600)
    options = parser.parse_args()
    for page, way in itertools.product(options.page, options.way):
        with tempfile.TemporaryDirectory() as folder, Site() as site, RunningApp(Path(folder)) as app:
            print(f"{page}, {way}: {job(app, site, page, way, options.steps)}", flush=True)


if __name__ == "__main__":
    main()

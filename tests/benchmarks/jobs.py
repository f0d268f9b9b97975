"""One whole job over MCP: forty records through a form. Horizon verifies each step; the Playwright script does not."""

import argparse
import asyncio
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from aiohttp import web

from tests.benchmarks.peers.products import MODULES, Horizon, PlaywrightMcp
from tests.benchmarks.peers.tokens import tokens
from tests.support.site import Site

RECORDS, MOST_STEPS = 40, 100
FORM = """<h1>Guests</h1><form><label>Guest <input name=guest></label> <label>Nights <input name=nights></label>
<label>Room <select name=room><option>Single<option>Double</select></label>
<label><input type=checkbox name=breakfast> Breakfast</label> <button>Add</button></form><ol></ol><script>
const [form, list] = document.querySelectorAll("form, ol");
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await fetch("%s", { method: "POST", body: new URLSearchParams(new FormData(form)) });
  list.insertAdjacentElement("afterbegin", document.createElement("li")).textContent = await answer.text();
  form.reset();
})</script>"""
HORIZON = f"""for n in range({RECORDS}):
    fill("Guest", f"Guest {{n}}")
    fill("Nights", n + 1)
    select("Room", "Double")
    check("Breakfast")
    click("Add", expect=f"Added Guest {{n}}")"""
PLAYWRIGHT = f"""async (page) => {{ for (let n = 0; n < {RECORDS}; n++) {{
  await page.getByLabel("Guest").fill(`Guest ${{n}}`);
  await page.getByLabel("Nights").fill(`${{n + 1}}`);
  await page.getByLabel("Room").selectOption("Double");
  await page.getByLabel("Breakfast").check();
  await page.getByRole("button", {{ name: "Add" }}).click();
  await page.getByText(`Added Guest ${{n}}`, {{ exact: true }}).waitFor();
}} }}"""


def steps_for(number):
    return [
        {"action": "fill", "name": "Guest", "value": f"Guest {number}"},
        {"action": "fill", "name": "Nights", "value": str(number + 1)},
        {"action": "select", "name": "Room", "value": "Double"},
        {"action": "check", "name": "Breakfast"},
        {"action": "click", "name": "Add"},
    ]


STEPS = [step for number in range(RECORDS) for step in steps_for(number)]
WAYS = {
    "Playwright MCP, a script": (PlaywrightMcp, "browser_run_code_unsafe", [{"code": PLAYWRIGHT}]),
    "Horizon, a script": (Horizon, "browser_script", [{"code": HORIZON}]),
    "Horizon, `steps`": (
        Horizon,
        "browser_act",
        [{"steps": STEPS[first : first + MOST_STEPS]} for first in range(0, len(STEPS), MOST_STEPS)],
    ),
}


async def work(product, url, tool, calls):
    """The seconds that the calls took, and their replies."""
    async with product.connected():
        await product.visit(url)
        panel = {"panel_id": product.panel} if isinstance(product, Horizon) else {}
        began = time.perf_counter()
        replies = [await product.call(tool, **panel, **arguments) for arguments in calls]
        return time.perf_counter() - began, "".join(replies)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--backend", default="chromium", help="Horizon's")
    options = parser.parse_args()
    subprocess.run(["npm", "ci", "--silent"], cwd=MODULES.parent, check=True)
    saved, seconds, replies = [], defaultdict(list), defaultdict(list)

    async def save(request):
        saved.append(dict(await request.post()))
        return web.Response(text=f"Added {saved[-1]['guest']}")

    wanted = [
        {"guest": f"Guest {n}", "nights": str(n + 1), "room": "Double", "breakfast": "on"} for n in range(RECORDS)
    ]
    with Site() as site:
        url = site.page(FORM % site.route(save))
        for way, (kind, tool, calls) in [*WAYS.items()] * options.runs:
            saved.clear()
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                took, said = asyncio.run(work(kind(Path(folder), options.backend), url, tool, calls))
            assert saved == wanted, f"{way}: the server has other records. {said[:500]}"
            seconds[way].append(took)
            replies[way].append(said)
    print("| Way | Calls | Tokens written | Tokens read | Seconds | Ratio |", "| --- " * 6 + "|", sep="\n")
    for way, (_, _, calls) in WAYS.items():
        ratio = median(own / plain for own, plain in zip(seconds[way], next(iter(seconds.values())), strict=True))
        counts = f"{len(calls)} | {tokens([json.dumps(calls)]):,.0f} | {tokens(replies[way]):,.0f}"
        print(f"| {way} | {counts} | {median(seconds[way]):.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()

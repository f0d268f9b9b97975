"""Counts the commitments that are missed, and the controls that are stopped needlessly, in a real browser.

python -m tests.commitments.rates [tuning | held_out]
"""

import asyncio
import json
import sys
from pathlib import Path

from horizon._guard.commitment_classifier import ControlFacts, commitment_of
from horizon._page.page import Page
from horizon.backends.contract import Size
from horizon.policy import Policy
from tests.support.engines import bare_engine


async def wrongly_judged(name, backend="chromium"):
    """The cases, those that were missed, and those that were stopped needlessly."""
    cases = [json.loads(line) for line in (Path(__file__).parent / f"{name}.jsonl").read_text("utf-8").splitlines()]
    missed, needless = [], []
    async with bare_engine(backend) as bare:
        page = Page("t1", await (await bare.open_context()).open_tab(Size(1280, 800)))
        for case in cases:
            await page.tab.evaluate(f"void (document.body.innerHTML = {json.dumps(case['html'])})", "String", 10)
            [found] = (await page.top.script.find(most=1, selector="[data-target]"))["found"]
            activated = await page.top.element(found["line"][3]).script.activated()
            stopped = any(commitment_of(ControlFacts(**one["control"]), Policy()) for one in activated["controls"])
            if stopped != bool(case["commitment"]):
                (needless if stopped else missed).append(case["html"])
    return cases, missed, needless


def main(name="tuning"):
    cases, missed, needless = asyncio.run(wrongly_judged(name))
    committing = sum(bool(case["commitment"]) for case in cases)
    print(f"Missed {len(missed)} of {committing}; stopped {len(needless)} of {len(cases) - committing} needlessly.")
    if name == "tuning":  # Whoever reads the others can no longer measure with them.
        print(*(f"missed: {html}" for html in missed), *(f"needless: {html}" for html in needless), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""How much slower the probe makes a page's own calls, in a bare Chromium."""

from statistics import median

from playwright.sync_api import sync_playwright

from horizon._page.bundle import page_scripts
from horizon.backends.engines import ENGINES
from tests.benchmarks.speed import QUIET
from tests.support.site import Site

WORK = {
    "20,000 timers": "await Promise.all(Array.from({length: 20000}, () => new Promise(done => setTimeout(done))))",
    "1,000 fetches of a data: address": "for (let n = 0; n < 1000; n++) await (await fetch('data:,a')).text()",
    "addEventListener on 20,000 elements": "for (const one of elements) one.addEventListener('click', print)",
}
TIMED = """async () => {
  const elements = Array.from({length: 20000}, () => document.createElement('p')), began = performance.now();
  WORK;
  return performance.now() - began;
}"""


def main():
    with Site() as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=ENGINES["chromium"].find(None).path, args=QUIET)
        bare, probed = pages = browser.new_page(), browser.new_page()
        probed.add_init_script(page_scripts().probe)
        for page in pages:
            page.goto(site.page(""))
        for name, work in WORK.items():
            script = TIMED.replace("WORK", work)
            print(f"{name}: {median(probed.evaluate(script) / bare.evaluate(script) for _ in range(11)):.2f}x")


if __name__ == "__main__":
    main()

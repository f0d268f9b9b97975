"""Takes the pictures in docs/images: scripted agents work the demo's shop in the real window.

Run `python -m tests.readme_pictures`, with the font Inter installed.
"""

import os
import tempfile
from pathlib import Path

from horizon import assets
from horizon.panels.startup import start_qt
from tests.support.display import Display
from tests.support.site import Site
from tests.window.desk import Desk, qt_loop, spin, until

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SEARCH = "fill('Search plants', 'fern', submit=True)\n"
TO_CHECKOUT = "click('Add Rubber plant')\nclick('Basket (1)')\n"
DELIVERY = "fill('Full name', 'Demo Customer')\nselect('Country', 'Portugal')\ncheck('Wrap it as a gift')\n"


def open_shop(desk, url, agent, label, script=""):
    seat = desk.open(url, agent=agent, label=label)
    desk.window.reveal(seat.panel)
    seat.driver.must("wait", text="Boston fern")
    if script:
        seat.driver.must("script", code=script)
    return seat.driver


def save(desk, name):
    spin(500)  # For the activity's pace, and the pointer's glide.
    desk.window.grab().save(str(IMAGES / f"{name}.png"))


def one_agent(desk, url):
    desk.window.set_theme("light")
    shop = open_shop(desk, url, desk.agent("Claude Code", "storefront"), "Plant order")
    shop.act("fill", selector="input[name=words]", value="fern", submit=True)
    for plant in ("Boston fern", "Blue star fern"):
        shop.must("act", action="click", name=f"Add {plant}")
    save(desk, "demo")

    shop.must("act", action="click", name="Basket (2)")
    shop.must("script", code=DELIVERY + "click('Continue')")
    shop.must("act", action="fill", name="Street", value="1 Greenhouse Lane")
    shop.must("act", action="click", name="Apply voucher")
    desk.keys("Ctrl+Shift+L", "Left", "Left")
    until(lambda: not desk.window.timeline.view.after.image.isNull())
    save(desk, "timeline")
    desk.keys("Esc")


def three_agents(desk, url):
    desk.window.set_theme("dark")
    claude, codex, cursor = (desk.agent(name, "shop-checks") for name in ("Claude Code", "Codex", "Cursor"))
    search = open_shop(desk, url, claude, "Search", SEARCH)
    checkout = open_shop(desk, url, codex, "Checkout", TO_CHECKOUT + DELIVERY)
    orders = open_shop(desk, url, claude, "Sign-in", TO_CHECKOUT + DELIVERY + "fill('Street', 'A')\nclick('Continue')")
    voucher = open_shop(desk, url, cursor, "Voucher", TO_CHECKOUT)
    orders.must("handoff", reason="Please sign in, so that I can check the order history.", wait=False)
    voucher.must("act", action="click", name="Apply voucher")
    checkout.must("act", action="fill", name="Street", value="1 Greenhouse Lane")
    search.must("act", action="click", name="Add Boston fern")
    save(desk, "panels")


def main():
    os.environ.update(Display(2400, 1500, until_unused=True).environment, QT_SCALE_FACTOR="1.5")
    files = {file.name: file.read_bytes() for file in (assets.ROOT / "demo").iterdir()}
    with qt_loop(start_qt()), Site() as site, tempfile.TemporaryDirectory() as folder:
        desk, url = Desk(folder, (1600, 880)), site.page(files["index.html"], files).replace(site.origin, site.other)
        try:
            one_agent(desk, url)
            three_agents(desk, url)
        finally:
            desk.close()


if __name__ == "__main__":
    main()

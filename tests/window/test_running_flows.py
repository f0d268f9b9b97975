"""The person runs a flow from the window."""

from pathlib import Path

from tests.support.order_desk import OrderDesk
from tests.window.desk import choose_file, finish, named, until, words_in


def test_a_flow_runs_in_a_profile_with_its_ticks_and_tells_its_outputs(desk, site, tmp_path):
    orders = OrderDesk(site)
    (tmp_path / ".git").mkdir()
    seat = desk.open(agent=desk.agent(workspace="orders", project=tmp_path), profile="work")
    path = Path(orders.record(seat.driver, tmp_path))
    desk.window.reveal(seat.panel)
    desk.command("run a flow")
    choose_file(desk, path)
    desk.click(named(desk.window, "urgent"))
    desk.enter("number", "B-2")
    desk.push("No profile")
    desk.choose("work (Chromium)")
    desk.push("Run")
    until(lambda: "passed its" in (said := words_in(desk.window)) or "stopped." in said, 40)
    assert "receipt: R2" in words_in(desk.window)
    assert orders.orders[1] == ("B-2", "Paid", False, "L", "first.txt")
    finish(desk.app.close_panel(desk.app.panels[-1]))

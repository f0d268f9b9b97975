"""A running script, as the person sees it."""

from tests.support.engines import on_one_engine
from tests.window.desk import finish, until, words_in


@on_one_engine
def test_the_person_sees_a_scripts_steps_and_stops_it(sit):
    seat = sit("<button onclick='count.textContent++'>More</button><p id=count>0")
    running = seat.driver.client.begin(
        "browser_script", panel_id=seat.panel.id, code="click('More')\nclick('More')\nwait('Never')\nclick('More')"
    )
    until(lambda: seat.tile.script.isVisible() and "2 steps verified" in words_in(seat.tile.script))
    seat.desk.push("Stop", seat.tile.script)
    result = finish(running)
    assert (result["state"], result["line"], result["reason"]) == ("stopped", 3, "stopped_by_person")
    until(seat.tile.script.isHidden)
    seat.expect("count.textContent", "2")

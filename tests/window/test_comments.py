"""Point and comment."""

import json
from pathlib import Path

from horizon.capture.pictures import png_size
from tests.support.engines import on_one_engine
from tests.window.desk import finish, named, until, words_in

PAGE = """<style>button, .card { display: block; width: 200px; height: 60px; margin: 40px }</style>
<button id=buy onclick="this.append('!')"><b>Buy</b></button><div class=card>Prices</div><div class=card>Terms</div>
<div style="height: 3000px"></div>"""
# As a development build leaves them: a stack into the built script, whose map leads to line 12 of the source.
BUILT = """buy.__reactFiber$x = {_debugOwner: {type: function Basket() {}},
  _debugStack: {stack: `Error\\n at jsx (${location}react.js:1:1)\\n at Basket (${location}app.js:2:3)`}};
//# sourceMappingURL=app.json"""
MAP = {"version": 3, "sources": ["src/Basket.jsx"], "mappings": "AAAA;AAWA"}


def comment(seat, pick, words):
    seat.desk.keys("Ctrl+Shift+C")
    named(seat.view, "Pick an element")
    pick()
    seat.desk.type(words)
    seat.desk.keys("Return")


@on_one_engine
def test_a_note_reaches_the_agent_and_its_pin_stays_until_the_reply(sit):
    seat = sit(PAGE + "<script src=app.js></script>", {"app.js": BUILT, "app.json": json.dumps(MAP)})
    waiting = seat.driver.client.begin("browser_notes", panel_id=seat.panel.id, operation="wait")
    comment(seat, lambda: seat.click("b"), "Make it <green>")
    told = finish(waiting)
    [note], [element] = told["notes"], told["page"]["notes"]
    assert note["text"] == "Make it <green>"
    assert png_size(Path(note["path"]).read_bytes()) == (248, 108)
    assert (element["name"], element["selector"], element["component"]) == ("Buy", "#buy", "Basket")
    assert element["source"].endswith("src/Basket.jsx:12")
    # The page heard nothing, and the agent was not held off.
    assert '"Buy!"' in seat.driver.must("act", action="click", ref=element["ref"])["page"]["snapshot"]

    pin = named(seat.view, f"Note {note['note_id'][1:]}")
    seat.value("scrollTo(0, 1500)")
    until(pin.isHidden)
    seat.driver.go(seat.panel.page.url)
    seat.value("scrollTo(0, 0)")
    until(pin.isVisible)
    seat.driver.must("notes", operation="resolve", note_id=note["note_id"], reply="It is green now")
    assert seat.driver.must("notes")["notes"] == []
    seat.desk.click(pin)
    until(lambda: "It is green now" in words_in(seat.desk.window))
    seat.desk.push("Dismiss")
    until(lambda: not seat.view.marks.pins)


def test_a_dragged_box_names_what_it_holds_and_every_reply_counts_it_until_it_is_read(sit):
    seat = sit(PAGE)
    corners = seat.spot(".card + .card", -0.05, -0.2), seat.spot(".card + .card", 1.05, 1.2)
    comment(seat, lambda: seat.desk.drag(seat.view, *corners), "Too wide")
    until(lambda: seat.driver.must("snapshot").get("notes_waiting") == 1)
    assert seat.driver.call("act", action="click", ref="e99999")["notes_waiting"] == 1
    told = seat.driver.must("notes")
    [element] = told["page"]["notes"]
    assert seat.value(f"document.querySelector({json.dumps(element['selector'])}).textContent") == "Terms"
    assert "notes_waiting" not in {**told, **seat.driver.must("snapshot")}
    assert seat.driver.must("notes", operation="wait", timeout_millis=10)["timed_out"]
    seat.desk.click(named(seat.view, f"Note {element['note_id'][1:]}"))
    seat.desk.push("Remove note")
    assert seat.driver.must("notes")["notes"] == []

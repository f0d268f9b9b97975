"""Looking back: a step's pictures and cause, runs under one row, waiting, and a past session in the same view."""

import os
import subprocess
import sys

from PySide6.QtCore import QPoint, QRectF

from horizon.panels.timeline.row_painter import stop_place
from tests.support.engines import on_one_engine
from tests.window.desk import finish, named, until, words_in
from tests.window.test_teaching import rows

# Each click paints the page in a colour of its own, so a picture tells which step it is of.
LAMP = """<title>Lamp</title><body style='background:#00f'>
<button style='position:absolute;left:100px;top:200px;width:150px;height:40px'
  onclick='document.body.style.background = ["#f00", "#0f0", "#ff0", "#0ff"][count.textContent++ % 4]'>Next</button>
<p id=count>0</p><button disabled>Off</button><button onclick='this.after("Ordered")'>Place order</button>
<form onsubmit='event.preventDefault(); console.log("saving"); fetch("/status/500?token=abc", {method: "POST"})
  .then(() => problem.textContent = "Error: the name could not be saved")'>
<label>Name <input></label><button>Save</button><p id=problem role=alert></form>"""
BLUE, RED, GREEN, YELLOW = (0, 0, 255), (255, 0, 0), (0, 255, 0), (255, 255, 0)


def colours(view):
    until(lambda: not (view.before.image.isNull() or view.after.image.isNull()))
    corners = (one.image.pixelColor(one.image.rect().bottomRight() - QPoint(5, 5)) for one in (view.before, view.after))
    return [tuple(255 * (part > 127) for part in colour.getRgb()[:3]) for colour in corners]


def listed(pane):
    return [pane.model.index(row).data() for row in range(pane.model.rowCount())]


def row_of(pane, words):
    return until(lambda: next((pane.model.index(at) for at, row in enumerate(listed(pane)) if words in row), None))


def choose(desk, words, at=None):
    pane = desk.window.activity
    place = pane.list.visualRect(row_of(pane, words))
    desk.click(pane.list.viewport(), at(place).center() if at else place.center())


def test_each_step_can_be_looked_back_at_live_and_from_history(desk, site, backend, quick_refusal):
    seat = desk.open(site.page(LAMP), agent=desk.agent(workspace=f"timeline-{backend}"), backend=backend)
    desk.window.reveal(seat.panel)
    driver, pane, view = seat.driver, desk.window.activity, desk.window.timeline.view
    driver.call("act", action="click", name="Next")
    # Steps that follow each other at once would not all have pictures.
    until(lambda: not seat.panel.recording.pictures.owed)
    driver.must("script", code="click('Next')\nsleep(0.15)\nclick('Next')")
    driver.call("act", action="click", name="Off")
    driver.call("act", action="fill", name="Name", value="<b>Ann</b>")
    assert driver.call("act", action="click", name="Save")["rejected"]
    driver.go(site.page("<title>Later</title>Another page"))

    def look_back():
        choose(desk, "Clicked “Save”, Rejected, Lamp")
        assert view.isVisible() and not seat.view.isVisible()
        said = view.happened.toPlainText()
        assert "The page said: Error: the name could not be saved" in said
        assert f"500\tPOST {site.origin}/status/500" in said and "abc" not in said
        desk.keys("Left")
        assert "Filled “Name”" in words_in(view) and "claude in Lamp" in words_in(view)
        desk.keys("Down")
        assert "Could not click “Off”" in words_in(view) and "The page had disabled it." in view.happened.toPlainText()
        assert not any("Clicked “Next”" in row for row in listed(pane)[: row_of(pane, "Ran a script").row() + 1])
        assert sum("Clicked “Next”" in row for row in listed(pane)) == 1
        for pair, count in (([GREEN, YELLOW], 3), ([RED, GREEN], 2), ([BLUE, RED], 1)):
            desk.keys("Left")
            assert colours(view) == pair
            assert view.changed.toPlainText().endswith(f"Gone\t{count - 1}\nNew\t{count}")
        frame = view.before.frame()
        scale = frame.width() / 1280
        assert view.before.target() == QRectF(100 * scale, 200 * scale, 150 * scale, 40 * scale).translated(
            frame.topLeft()
        )
        desk.keys("A")
        until(lambda: view.after.frame().width() > 1.5 * frame.width() and view.before.isHidden())
        desk.keys("A")
        choose(desk, "Ran a script, Done, 2 steps")
        assert colours(view) == [RED, YELLOW] and sum("Clicked “Next”" in row for row in listed(pane)) == 1
        desk.keys("Esc")
        assert seat.view.isVisible() and not view.isVisible()

    row_of(pane, "Opened “Later”")
    look_back()
    live = listed(pane)
    choose(desk, "Filled “Name”")
    desk.keys("Shift+Down", "Shift+Down")
    desk.push("Save 4 steps as a flow…")
    saved = [one.partition(" · ")[0] for one in rows(desk.window) if one[0].isdigit()]
    assert saved[1:] == ["2. Click “Next”", "3. Click “Next”", "4. Type “<b>Ann</b>” in “Name”"]
    desk.tidy()
    desk.keys("Esc")  # Wherever the focus is.
    assert seat.view.isVisible()

    desk.keys("Ctrl+Shift+Y")
    desk.enter("Search the history", f"timeline-{backend} later")
    until(lambda: named(desk.window, "Sessions").model().rowCount() == 2)  # With its day's heading.
    desk.keys("Return")
    until(view.isVisible)
    assert "Clicked “Save”" in words_in(view) and "Lamp" in words_in(pane)
    assert listed(pane)[:6] == live[:6]
    look_back()
    assert "History" not in words_in(pane)


def test_waiting_is_one_calm_row_and_a_run_is_stopped_from_its_row(desk, scripted_site, approving, armed_at_once):
    seat = desk.open(scripted_site.page("Lamp", "Next", "Place order"), agent=desk.agent(workspace="waits"))
    desk.window.reveal(seat.panel)
    driver, pane = seat.driver, desk.window.activity
    asked = driver.click("Place order", timeout_millis=0)
    row_of(pane, "Waiting for you to approve “Place order”, Waiting")
    assert seat.view.overlay.entry is None and not any("lick" in row for row in listed(pane))
    until(named(seat.tile, "Approve").isEnabled)
    desk.push("Approve")
    assert driver.must("act", resume_request_id=asked["request_id"])["verified"]
    row_of(pane, "Clicked “Place order”, Verified")
    assert [row.split(", ")[1].partition(" “")[0] for row in listed(pane)[:3]] == [
        "Clicked",
        "Approved",
        "Asked you to approve",
    ]

    desk.keys("Ctrl+Shift+O")
    for _ in range(3):
        driver.act("click", selector="button")
    assert row_of(pane, "Waiting for you, Waiting, 3 tries").row() == 0
    desk.keys("Ctrl+Return")
    row_of(pane, "Waited for you")

    running = driver.client.begin("browser_script", panel_id=seat.panel.id, code="click('Next')\nwait('Never')")
    row_of(pane, "Running a script, 1 step")
    choose(desk, "Running a script", stop_place)
    assert finish(running)["reason"] == "stopped_by_person"
    row_of(pane, "Ran a script, Stopped, 1 step")
    assert not any(pane.model.look_of(one).tone == "bad" for one in pane.model.steps)


@on_one_engine
def test_a_run_over_a_csv_shows_each_rows_result_and_is_stopped_from_its_row(desk, site, backend, tmp_path):
    page = site.page("""<form onsubmit='event.preventDefault(); if (who.value != "Cy") said.textContent = "Booked"'>
        <label>Name <input id=who required minlength=2 pattern='[A-Za-z]+'></label><button>Book</button><p id=said>""")
    (tmp_path / "rows.csv").write_text("name\nAda\n42\nCy\nDi\n")
    (tmp_path / "book.toml").write_text(f"""version = 2
        timeout_millis = 60000
        parameters = {{ name = "Al" }}
        step = [
          {{ action = "navigate", url = "{page}" }},
          {{ action = "fill", role = "textbox", name = "Name", value = "${{name}}" }},
          {{ action = "click", role = "button", name = "Book", expect = {{ text = ["Booked"] }} }},
        ]""")
    words = ["flow", "run", "book.toml", "--rows", "rows.csv", "--out", "out.csv", "--backend", backend]
    command = subprocess.Popen(
        [sys.executable, "-m", "horizon", *words, "--workspace", "rows"],
        cwd=tmp_path,
        env={**os.environ, "HORIZON_HOME": str(desk.home.state)},
    )
    try:
        pane, view = desk.window.activity, desk.window.timeline.view
        choose(desk, "Replaying “book” for each row, 2 of 4 rows, 1 failed")
        row_of(pane, "Row 3: Cy, 2 of 3 steps")
        choose(desk, "Replaying “book”", stop_place)
        until(lambda: command.poll() is not None)
    finally:
        command.kill()
        command.wait()
    row_of(pane, "Replayed “book” for each row, Stopped, 3 of 4 rows, 1 failed, 1 in doubt")
    until(lambda: "Stopped" in words_in(view))
    told = [line.partition(" – ")[0] for line in view.changed.toPlainText().splitlines()[1:]]
    assert told == ["Failed\tRow 2: 42", "In doubt\tRow 3: Cy", "Passed\tRow 1: Ada"]
    states = [line.split(",")[1] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert states == ["passed", "diverged", "in_doubt"]

"""The person records a flow by doing the job."""

import tomllib

from tests.support.engines import on_one_engine
from tests.window.desk import choose_file, finish, named, until, words_in

PAGE = """<style>li button { display: none } li:hover button { display: inline }</style><p id=idle>Chores</p>
<button id=sync onclick="fetch('/status/204', { method: 'POST' })">Sync</button>
<form onsubmit="list.innerHTML += `<li>${chore.value} <button>Drop</button>`; reset(); return false">
<input id=chore aria-label=Chore></form><input id=word type=password aria-label=Word>
<label id=urgent><input type=checkbox> Urgent</label>
<ul id=list onclick="event.target.closest('button')?.parentNode.remove()"></ul>"""


def test_what_the_person_does_is_saved_and_runs_from_the_window(sit, tmp_path):
    seat = sit(PAGE)
    desk, path = seat.desk, tmp_path / "chores.toml"
    desk.command("record a flow")
    seat.click("#chore")
    for words in ("Dusk", "Sweep"):
        desk.type(words)
        desk.keys(*["Backspace", "t"] * (words == "Dusk"), "Return")
    seat.click("#word")
    desk.type("open-sesame")
    seat.click("#idle")
    seat.click("#urgent input")
    seat.click("#sync")
    seat.expect("urgent.control.checked", True)
    desk.move(seat.view, seat.spot("li", 0.02))
    seat.expect("document.querySelector('li button').checkVisibility()", True)
    seat.click("li button")
    seat.expect("list.innerText.replace('Drop', '').trim()", "Sweep")
    desk.push("Save flow…", seat.tile)
    choose_file(desk, path)
    until(path.exists)
    steps = [(step["action"], step.get("value") or step.get("row")) for step in tomllib.loads(path.read_text())["step"]]
    assert steps[1:5] == [("fill", "Dust"), ("fill", "Sweep"), ("fill", "${password}"), ("check", None)]
    assert steps[5] == ("click", None) and 'expect.request = "POST /status/#"' in path.read_text()
    until(lambda: "Left out: inputs with no effect (1)" in words_in(desk.window))
    assert steps[-1] == ("click", ["Dust"]) and "sesame" not in path.read_text()

    desk.command("run a flow")
    choose_file(desk, path)
    named(desk.window, "password")
    desk.enter("password", "any-word")
    desk.push("Run")
    until(lambda: "chores.toml" in (said := words_in(desk.window)) and ("passed" in said or "stopped" in said), 40)
    assert f"passed its {len(steps)} steps" in words_in(desk.window)
    finish(desk.app.close_panel(desk.app.panels[-1]))


GESTURES = """<style>p { width: 200px; padding: 20px; user-select: none }</style>
<p id=file ondblclick="this.after('Opened')">Report</p><p id=token onmousedown="held = true">Token</p>
<p id=bin onmouseup="if (held) this.after('Dropped')">Bin</p><script>held = false</script>"""


@on_one_engine
def test_a_press_that_turns_out_to_be_a_double_click_or_a_drag_is_one_step(sit, tmp_path):
    seat = sit(GESTURES)
    desk, path = seat.desk, tmp_path / "gestures.toml"
    desk.command("record a flow")
    seat.click("#file", count=2)
    seat.expect("document.body.innerText.includes('Opened')", True)
    desk.drag(seat.view, seat.spot("#token"), seat.spot("#bin"))
    seat.expect("document.body.innerText.includes('Dropped')", True)
    load = seat.panel.page.load
    commits = load.commits
    desk.command("reload")
    until(lambda: load.commits > commits and not load.in_progress)
    desk.push("Save flow…", seat.tile)
    choose_file(desk, path)
    until(path.exists)
    _, double, drag, reload = tomllib.loads(path.read_text())["step"]
    assert (double["action"], double["count"], double["expect"]["shows"]) == ("click", 2, ["Opened"])
    assert (drag["action"], drag["name"], drag["to"]["name"], reload["action"]) == ("drag", "Token", "Bin", "reload")

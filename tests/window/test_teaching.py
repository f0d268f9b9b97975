"""The person records a flow by doing the job."""

import time
import tomllib

from aiohttp import web
from PySide6.QtCore import Qt

from horizon.panels.flows import ask_to_save_steps, can_save_steps
from tests.support.engines import on_one_engine
from tests.window.desk import choose_file, finish, named, sheets, until, words_in

PAGE = """<style>li button { display: none } li:hover button { display: inline }</style><p id=idle>Chores</p>
<button id=sync onclick="fetch('/status/204', { method: 'POST' })">Sync</button>
<form onsubmit="list.innerHTML += `<li>${chore.value} <button>Drop</button>`; reset(); return false">
<input id=chore aria-label=Chore></form><input id=word type=password aria-label=Word>
<label id=urgent><input type=checkbox> Urgent</label>
<ul id=list onclick="event.target.closest('button')?.parentNode.remove()"></ul>"""


def rows(inside, name="Steps of the flow"):
    """As a screen reader has them."""
    steps = named(inside, name).steps
    until(lambda: steps.is_current)
    return [steps.index(at).data(Qt.ItemDataRole.AccessibleTextRole) for at in range(steps.rowCount())]


def record(seat):
    """The page moves as the strip comes."""
    seat.desk.command("record a flow")
    rows(seat.tile, "Recorded steps")


def write(desk, path, button="Save…"):
    said = "\n".join(rows(desk.window))
    desk.push(button)
    choose_file(desk, path)
    until(lambda: path.exists() and not sheets(desk.window))
    return said


def save(seat, path):
    seat.desk.push("Save flow…", seat.tile)
    return write(seat.desk, path)


def test_what_the_person_does_is_saved_and_runs_from_the_window(sit, tmp_path):
    seat = sit(PAGE)
    desk, path = seat.desk, tmp_path / "chores.toml"
    record(seat)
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
    said = save(seat, path)
    assert "Click “Chores” · Left out. It had no effect." in said and "sesame" not in said
    steps = [(step["action"], step.get("value") or step.get("row")) for step in tomllib.loads(path.read_text())["step"]]
    assert steps[1:5] == [("fill", "Dust"), ("fill", "Sweep"), ("fill", "${password}"), ("check", None)]
    assert steps[5] == ("click", None) and 'expect.request = "POST /status/#"' in path.read_text()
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
    record(seat)
    seat.click("#file", count=2)
    seat.expect("document.body.innerText.includes('Opened')", True)
    desk.drag(seat.view, seat.spot("#token"), seat.spot("#bin"))
    seat.expect("document.body.innerText.includes('Dropped')", True)
    load = seat.panel.page.load
    commits = load.commits
    desk.command("reload")
    until(lambda: load.commits > commits and not load.in_progress)
    save(seat, path)
    _, double, drag, reload = tomllib.loads(path.read_text())["step"]
    assert (double["action"], double["count"], double["expect"]["shows"]) == ("click", 2, ["Opened"])
    assert (drag["action"], drag["name"], drag["to"]["name"], reload["action"]) == ("drag", "Token", "Bin", "reload")


ORDERS = """<h1>Order a plant</h1><form onsubmit="order(); return false"><p><label>Plant <input id=plant></label>
<p><label>Note <input id=note></label><p><label>Till password <input id=word type=password></label>
<p><button id=send>Order</button></form><p id=said></p><p>Total: <b id=total>0</b></p>
<script>heard = false; said.onpointerdown = total.onpointerdown = () => heard = true
async function order() {
  const body = JSON.stringify({ plant: plant.value, note: note.value, word: word.value })
  const answer = await (await fetch("SERVER", { method: "POST", body })).json()
  said.textContent = answer.said; total.textContent = answer.total
}</script>"""


class Shop:
    def __init__(self, site):
        self.orders, self.is_open = [], True
        self.page = ORDERS.replace("SERVER", site.route(self._order))

    async def _order(self, request):
        """It answers 200 to what it will not take, too."""
        order = await request.json()
        if not self.is_open:
            return web.json_response({"said": "We are shut until Monday", "total": 0})
        self.orders.append(order)
        said = f"Order {len(self.orders)} placed for {order['plant']}" + f", note: {order['note']}" * bool(
            order["note"]
        )
        return web.json_response({"said": said, "total": 3 * len(order["plant"])})


def replay(desk, path, backend, *parameters):
    agent = desk.agent("replayer", project=path.parent)
    result = agent.call("browser_flow", operation="run", path=str(path), backend=backend, parameters=[*parameters])
    agent.call("browser_close", panel_id=result["panel_id"])
    return result


def test_a_proof_and_an_output_are_read_where_the_person_points_and_again_in_a_replay(sit, backend, tmp_path):
    seat = sit("""<p id=said>Nothing yet</p><p>Total: <b id=total>0</b></p>
        <button id=add onclick="said.textContent = 'Order 1 placed'; total.textContent = 12">Add</button>
        <script>heard = false; said.onpointerdown = total.onpointerdown = () => heard = true</script>""")
    desk, path = seat.desk, tmp_path / "read.toml"
    record(seat)
    seat.click("#add")
    seat.expect("total.textContent", "12")
    until(lambda: len(rows(seat.tile, "Recorded steps")) == 2)
    for command, selector, field, offered in (
        ("point at proof", "#said", "Text", "Order 1 placed"),
        ("point at an output", "#total", "Name", "total"),
    ):
        desk.command(command)
        desk.click(seat.view.element_picker, seat.spot(selector, 0.05))
        assert named(desk.window, field).text() == offered
        desk.keys("Return")
        until(lambda: not sheets(desk.window))
    assert not seat.value("heard")
    assert "Read “12” as total" in save(seat, path)
    result = replay(desk, path, backend)
    assert (result["state"], result["page"]["outputs"], result.get("unproven")) == ("passed", {"total": "12"}, None)


@on_one_engine
def test_a_taught_flow_is_edited_before_it_is_saved_and_then_does_the_job(sit, site, backend, tmp_path):
    shop, path = Shop(site), tmp_path / "order.toml"
    seat = sit(shop.page)
    desk = seat.desk
    record(seat)
    for name, text in (("#plant", "Fern"), ("#note", "by Friday"), ("#word", "open-sesame")):
        seat.click(name)
        desk.type(text)
    seat.click("#send")
    seat.expect("said.textContent", "Order 1 placed for Fern, note: by Friday")
    until(lambda: len(rows(seat.tile, "Recorded steps")) == 5)
    assert [one.partition(" · ")[0] for one in rows(seat.tile, "Recorded steps")[1:]] == [
        "2. Type “Fern” in “Plant”",
        "3. Type “by Friday” in “Note”",
        "4. Type •••••• in “Till password”",
        "5. Click “Order”",
    ]

    desk.keys("F6", "Down", "Down", "Return")
    assert named(desk.window, "Name").text() == "plant"
    desk.enter("Value", "Fe")
    desk.keys("Return")
    until(lambda: "does not use that value" in words_in(desk.window))
    desk.enter("Value", "Fern")
    desk.keys("Return")
    until(lambda: not sheets(desk.window))
    desk.keys("Delete", "Delete", "Down", "Delete")
    assert rows(seat.tile, "Recorded steps")[1:3] == [
        "2. Type “Fern” in “Plant” · parameter plant",
        "Type “by Friday” in “Note” · Dropped",
    ]

    desk.push("Point at proof")
    desk.click(seat.view.element_picker, seat.spot("#said", 0.05))
    assert named(desk.window, "Text").text() == "Order 1 placed for Fern, note: by Friday"
    desk.enter("Text", "Order 1 placed for Fern")
    desk.keys("Return")
    until(lambda: not sheets(desk.window))
    desk.command("point at an output")
    desk.keys("Tab", "Tab", "Tab", "Tab", "Return")
    assert named(desk.window, "Name").text() == "total"
    desk.keys("Return")
    until(lambda: not sheets(desk.window))
    assert not seat.value("heard")
    assert "Read “12” as total" in save(seat, path)
    assert not seat.panel.flow.teaching
    text = path.read_text()
    assert "sesame" not in text and "Friday" not in text

    result = replay(desk, path, backend, "plant=Monstera", "password=other-word")
    assert (result["state"], result["page"]["outputs"], result.get("unproven")) == ("passed", {"total": "24"}, None)
    assert shop.orders[1:] == [{"plant": "Monstera", "note": "", "word": "other-word"}]
    ask_to_save_steps(desk.window, result["panel_id"], 0, time.time())
    assert "Read “24” as total" in rows(desk.window)[-1] and "other-word" not in str(rows(desk.window))
    desk.keys("Escape")
    shop.is_open = False
    path.write_text(f"timeout_millis = 1000\n{text}")
    result = replay(desk, path, backend, "plant=Aloe", "password=other-word")
    assert (result["state"], result["step"], result["reason"]) == ("diverged", 4, "effect_missing")


@on_one_engine
def test_a_stretch_of_a_closed_panel_is_saved_from_where_it_began(desk, site, backend, tmp_path):
    shop, path, records = Shop(site), tmp_path / "stretch.toml", []
    desk.app.history.on_finished.append(records.append)
    seat = desk.open(site.page("<p>Elsewhere"), desk.agent("worker"), backend=backend)
    driver, panel_id = seat.driver, seat.panel.id
    driver.call("resize", width=800, height=500)
    driver.go(site.page(shop.page))
    driver.call("act", action="fill", name="Plant", value="Fern")
    driver.call("script", code='fill("Till password", "open-sesame"); fill("Note", "say open-sesame"); click("Order")')
    driver.call("flow", operation="start")
    driver.call("act", action="fill", name="Plant", value="Too late")
    driver.call("close")
    desk.app.history.on_finished.remove(records.append)
    times = [one.began for one in records if one.action in ("fill", "click")]

    assert can_save_steps(desk.window, panel_id) and not can_save_steps(desk.window, "p0")
    ask_to_save_steps(desk.window, "p0", 0, 1)
    until(lambda: "can no longer be saved" in words_in(desk.window))
    ask_to_save_steps(desk.window, panel_id, times[0], times[3])
    assert "sesame" not in write(desk, path) + path.read_text()
    actions = [step["action"] for step in tomllib.loads(path.read_text())["step"]]
    assert actions == ["resize", "navigate", "fill", "fill", "fill", "click"]
    assert replay(desk, path, backend, "password=other-word")["state"] == "passed"
    assert shop.orders[1:] == [{"plant": "Fern", "note": "say other-word", "word": "other-word"}]

"""Who has the controls: the person interrupts, holds, pauses, and is asked."""

import sqlite3
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from tests.support.driver import refusal, shown
from tests.support.pictures import colours
from tests.window.desk import finish, named, until, words_in
from tests.window.no_browser import without_a_browser

SECRET = 'tr0ub "4dor&é'
SIGN_IN = """<input id=user aria-label=Name><input id=word type=password aria-label=Password>
<button id=show onclick="word.outerHTML = '<input id=plain>'; plain.value = held; echo.textContent = `It is ${held}`;
  fetch('/status/200?said=' + encodeURIComponent(held),
    { method: 'POST', body: JSON.stringify({ said: held }) })">Show</button>
<p id=echo></p><script>word.oninput = () => (held = word.value)</script>"""


def test_moving_the_pointer_is_no_takeover_but_a_click_is(sit, quick_hand_back):
    seat = sit("<button onclick='this.append(1)'>Go</button><script>onmousemove = () => (window.moved = true)</script>")
    seat.desk.move(seat.view, seat.at(400, 300))
    seat.expect("window.moved", True)
    assert seat.driver.click("Go")["verified"]
    seat.desk.click(seat.view, seat.at(400, 300))
    assert refusal(seat.driver.click("Go1")) == "user_active"
    assert seat.tile.header.chip.words == "You"
    seat.desk.keys("Ctrl+Return")
    assert seat.driver.click("Go1")["verified"]


def test_the_agent_yields_in_the_middle_of_steps(sit):
    seat = sit("<button onclick='count.append(1)'>Go</button><p id=count></p>", in_place=True)
    steps = [{"action": "click", "selector": "button"}] * 50
    running = seat.driver.client.begin("browser_act", panel_id=seat.panel.id, steps=steps)
    seat.expect("count.textContent.length > 0", True)
    seat.desk.type("x")
    result = finish(running)
    assert refusal(result) == "user_active"
    assert seat.value("count.textContent.length") == len(result["steps"]) - 1 < 50


def test_take_over_holds_until_handed_back(desk, scripted_site, monkeypatch):
    monkeypatch.setattr("horizon._core.control.USER_ACTIVE_SECONDS", 0)
    seat = desk.open(scripted_site.page("Start", "Go"))
    seat.desk.push("Take over", seat.tile)
    assert refusal(seat.driver.click("Go")) == "user_active"
    assert seat.driver.must("panel")["owner"] == "claude"
    seat.desk.push("Hand back", seat.tile)
    assert seat.driver.click("Go")["verified"]


def test_one_button_pauses_every_agent(desk, scripted_site):
    seat = desk.open(scripted_site.page("Start", "Go"))
    seat.desk.push("Pause agents")
    assert refusal(seat.driver.click("Go")) == "user_active"
    assert refusal(seat.desk.agent("other", "elsewhere").call("browser_create")) == "user_active"
    seat.desk.push("Resume agents")
    assert seat.driver.click("Go")["verified"]


def test_done_gives_the_agent_the_note_and_the_diff(sit, quick_hand_back):
    seat = sit("<button onclick='this.after(\"Solved\")'>Puzzle</button>" + "<p>Unchanged words" * 5)
    seat.driver.snapshot()
    asking = seat.driver.client.begin("browser_handoff", panel_id=seat.panel.id, reason="<i>Solve</i> it & tell me")
    until(lambda: "claude needs you\n<i>Solve</i> it & tell me" in words_in(seat.tile.banner))
    assert "Needs you" in seat.desk.window.windowTitle()
    seat.click("button")
    seat.expect("document.body.innerText.includes('Solved')", True)
    seat.desk.enter("Note for the agent", "It was easy")
    seat.desk.push("Done", seat.tile)
    answer = finish(asking)
    assert (answer["state"], answer["note"]) == ("done", "It was easy")
    assert '+"Solved"' in answer["page"]["diff"]
    assert not seat.driver.must("panel")["user_active"]
    until(lambda: not seat.tile.banner.isVisible())


@without_a_browser
def test_a_request_waits_no_longer_than_asked_and_can_be_declined(desk):
    seat = desk.open()
    asked = seat.driver.must("handoff", reason="Pay", timeout_millis=50)
    assert asked["state"] == "pending"
    assert refusal(seat.driver.act("reload")) == "handoff_pending"
    seat.desk.push("Decline", seat.tile)
    assert seat.driver.must("handoff", resume_request_id=asked["request_id"])["state"] == "declined"


def test_a_password_never_reaches_the_agent_even_when_the_page_shows_it(sit, site):
    seat = sit(SIGN_IN)
    seat.driver.must("network", operation="start", include_http_bodies=True)
    seat.driver.snapshot()
    asked = seat.driver.must("handoff", reason="Sign in", wait=False)
    seat.click("#user")
    seat.desk.type("quentin")
    seat.click("#word")
    seat.desk.type(SECRET)
    seat.click("#show")
    seat.expect("echo.textContent", f"It is {SECRET}")
    seat.desk.keys("Ctrl+Return")
    answer = seat.driver.must("handoff", resume_request_id=asked["request_id"])
    watched = seat.driver.must(
        "network_watch", include_payload=True, event_kinds=["http_request"], url_patterns=["said"]
    )
    seat.driver.must("network", operation="stop")
    assert "It is [password]" in shown(answer)
    assert watched["page"]["records"]
    for told in (answer, watched, seat.driver.snapshot(), seat.driver.must("read")):
        assert "4dor" not in str(told)
    picture = Path(seat.driver.must("screenshot")["path"]).read_bytes()
    for shows_it in ("plain", "echo"):
        x, y = seat.value(f"[{shows_it}.offsetLeft + 10, {shows_it}.offsetTop + 8]")
        assert set(colours(picture, [(x + more, y) for more in range(20)])) == {(0, 0, 0)}
    assert refusal(seat.driver.call("evaluate", expression="[...plain.value]")) == "action_not_allowed"
    seat.value("plain.remove()")
    assert seat.driver.value("echo.textContent") == "It is [password]"
    with sqlite3.connect(seat.desk.home.state / "audit.sqlite3") as audit:
        everything = "\n".join(audit.iterdump())
    assert "hand_back" in everything
    assert "4dor" not in everything
    assert "quentin" not in everything


def test_a_password_is_struck_though_its_field_cannot_be_read_afterwards(sit):
    seat = sit("""<input id=word type=password><p id=echo></p><script>addEventListener('input', event => {
        event.stopImmediatePropagation(); echo.textContent = word.value }, true)</script>""")
    seat.click("#word")
    seat.desk.type(SECRET)
    seat.expect("echo.textContent", SECRET)
    seat.desk.keys("Ctrl+Return")
    assert '"[password]"' in seat.driver.snapshot()
    assert refusal(seat.driver.call("evaluate", expression="[...word.value]")) == "action_not_allowed"


@without_a_browser
def test_a_request_outlasts_its_agent_s_connection(desk):
    first = desk.agent()
    seat = desk.open(agent=first)
    asked = seat.driver.must("handoff", reason="Sign in", wait=False)
    finish(first.client.close())
    until(lambda: seat.panel.control.owner is None)
    waiting = desk.agent().begin("browser_handoff", panel_id=seat.panel.id, resume_request_id=asked["request_id"])
    until(lambda: seat.panel.control.owner)
    desk.window.reveal(seat.panel)
    desk.push("Done", seat.tile)
    assert finish(waiting)["state"] == "done"


@without_a_browser
def test_a_request_elsewhere_is_a_badge_and_a_notification_and_moves_nothing(desk, notices, monkeypatch):
    window, mine = desk.window, desk.open()
    window.reveal(mine.panel)
    desk.keys("Ctrl+L")
    monkeypatch.setattr(window, "isActiveWindow", lambda: False)
    other = desk.open(agent=desk.agent("codex", "billing"), visible=False)
    other.driver.must("handoff", reason="Approve the bill", wait=False)
    until(lambda: notices)
    assert notices == [("codex needs you", "Approve the bill")]
    assert [row.words for row in window.sidebar.workspace_list.rows if row.waiting] == ["billing"]
    assert window.focusWidget() is named(mine.tile, "Address", QLineEdit)
    desk.push("Needs you")
    until(other.tile.banner.isVisible)

"""The moment at which the controls change hands, and what goes with them."""

from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from tests.support.driver import refusal, shown
from tests.window.desk import finish, named, until, words_in
from tests.window.no_browser import without_a_browser

SLOW_FIELD = """<input id=field aria-label=Words><p id=echo></p><script>field.oninput = () => {
  for (const until = performance.now() + 80; performance.now() < until; );
  clearTimeout(window.due);
  window.due = setTimeout(async () => { await fetch('/delay/200'); echo.textContent = `Saved ${field.value}` }, 200);
}</script>"""
WORDS = "Place order and pay $1,249.99 with the Visa card that ends in 4242, and accept the terms of sale"


def test_the_agent_resumes_only_after_the_last_key_has_taken_effect(sit):
    seat = sit(SLOW_FIELD)
    seat.driver.snapshot()
    asking = seat.driver.client.begin("browser_handoff", panel_id=seat.panel.id, reason="Write")
    until(seat.tile.banner.isVisible)
    seat.click("#field")
    seat.desk.type("my word")
    seat.desk.keys("Ctrl+Return")
    assert '"Saved my word"' in shown(finish(asking))


@without_a_browser
def test_a_takeover_ends_with_a_note_that_the_agent_hears_once(desk):
    seat = desk.open()
    seat.desk.push("Take over", seat.tile)
    seat.desk.enter("Note for the agent", "Use the blue one")
    seat.desk.push("Hand back", seat.tile)
    assert seat.driver.must("snapshot")["note"] == "Use the blue one"
    assert "note" not in seat.driver.must("snapshot")


def test_an_approval_in_a_small_panel_is_one_click_from_its_whole_words(desk, scripted_site):
    desk.home.config.write_text('[workspaces.small.policy]\napprove = "commitments"\n')
    agent = desk.agent(workspace="small")
    seat, *others = [desk.open(agent=agent) for _ in range(5)]
    seat.driver.go(scripted_site.page("Shop", WORDS))
    desk.window.reveal(seat.panel)
    desk.window.resize(1024, 640)
    try:
        clicking = agent.begin("browser_act", panel_id=seat.panel.id, action="click", name=WORDS)
        named(seat.tile, "Review")
        buttons = {one.accessibleName() for one in seat.tile.findChildren(QAbstractButton) if one.isVisible()}
        assert "Approve" not in buttons
        desk.push("Review", seat.tile)
        named(seat.tile, "Approve")
        [label] = [one for one in seat.tile.banner.findChildren(QLabel) if one.isVisible() and WORDS in one.text()]
        until(lambda: label.height() >= label.heightForWidth(label.width()))
        desk.enter("Note for the agent", "Too dear")
        desk.push("Deny", seat.tile)
        denied = finish(clicking)
        assert (refusal(denied), denied["note"]) == ("approval_denied", "Too dear")
        until(others[0].tile.isVisible)
        captions = [entry.caption.partition(" “")[0] for entry in desk.app.activity.entries]
        assert {"Asked you to approve", "Denied"} <= set(captions)
    finally:
        desk.window.resize(1400, 860)
        desk.home.config.unlink()


def test_a_closed_window_keeps_agents_running_and_returns_when_one_needs_the_person(desk, scripted_site):
    seat = desk.open(scripted_site.page("Start", "Go"))
    desk.window.close()
    until(lambda: "Still at work: 1 agent" in words_in(desk.window))
    desk.push("Keep running")
    assert not desk.window.isVisible()
    # Qt notes the loss of the focus late. A window that has it back before then never counts as active again.
    until(lambda: QApplication.focusWindow() is None and not desk.window.windowHandle().isExposed())
    assert seat.driver.click("Go")["verified"]
    seat.driver.must("handoff", reason="Look", wait=False)
    until(desk.window.windowHandle().isExposed)
    assert seat.tile.banner.isVisible() and "Look" in words_in(seat.tile.banner)
    # An X server with no window manager may drop one request for the focus.
    until(lambda: desk.window.come_forward(None) or desk.window.isActiveWindow())

"""A small window, the way to what needs the person, and browsing and commenting by keyboard."""

from PySide6.QtWidgets import QAbstractButton, QApplication

from horizon.backends import events
from horizon.backends.inputs import Wheel
from horizon.panels import commands
from horizon.panels.command_palette import matching
from tests.support.driver import refusal
from tests.window.desk import RIGHT, Seat, finish, named, sheets, spin, until, words_in

AT = "position:absolute;box-sizing:border-box;border:0;"
FRAMED = f"""<p>Shop</p><div style="height:3000px"></div>
<div id=bar style="position:fixed;z-index:1;left:0;top:0;width:100%;height:60px;background:#ddd">Menu</div>
<iframe src="{{other}}/framed.html" style="{AT}left:100px;top:300px;width:400px;height:300px"></iframe>"""
IN_A_BOX = f"""<div style="{AT}left:10px;top:50px;width:300px;height:200px;overflow:auto"><div style="height:900px">
<button style="{AT}left:20px;top:100px;width:120px;height:40px">Place order</button></div></div>
<script>onmessage = ({{data}}) => document.querySelector("div").scrollTo(0, data)</script>"""


def test_an_approval_s_outline_stays_on_what_shows_of_its_target(sit, approving):
    seat = sit(FRAMED, {"framed.html": IN_A_BOX})
    desk, overlay = seat.desk, seat.view.overlay
    asking = seat.driver.client.begin("browser_act", panel_id=seat.panel.id, action="click", name="Place order")

    def outlined(box):
        until(lambda: overlay.pinned == box)

    outlined((130, 450, 120, 40))
    seat.view.setFocus()
    desk.keys("Tab")
    seat.tile.person.send(Wheel(800, 400, 0, 100))
    seat.expect("scrollY", 100)
    outlined((130, 350, 120, 40))
    for script, box in (
        ("frames[0].postMessage(110, '*')", (130, 250, 120, 30)),  # Cut by the box that scrolls it.
        ("frames[0].postMessage(400, '*')", None),
        ("frames[0].postMessage(0, '*')", (130, 350, 120, 40)),
        ("scrollTo(0, 440)", None),  # Under the fixed bar.
        ("scrollTo(0, 0)", (130, 450, 120, 40)),
    ):
        seat.value(script)
        outlined(box)
    desk.push("Deny")
    assert refusal(finish(asking)) == "approval_denied"
    outlined(None)


def test_back_forward_tabs_and_routes(sit, site):
    seat = sit("<title>Elsewhere</title>Elsewhere")
    desk, panel, window = seat.desk, seat.panel, seat.desk.window
    first, url = panel.page, site.page("<title>App</title><a href=#/cart>Cart</a>")
    buttons = [named(seat.tile, name, QAbstractButton) for name in ("Back", "Forward")]

    def ways(*wanted):
        until(lambda: tuple(button.isEnabled() for button in buttons) == wanted)
        offered = [one.words for one in matching(commands.everything(window), "")]
        assert ("Back" in offered, "Forward" in offered) == wanted

    seat.driver.must("tabs", operation="new", url=url)
    ways(False, False)
    seat.click("a")
    ways(True, False)
    until(lambda: seat.tile.header.address.after_host.endswith("/#/cart"))
    seat.value("history.pushState(0, '', '#/in?access_token=Zx81kQ0pLm55Tt7vBn2c')")
    until(lambda: seat.tile.header.address.after_host.endswith("#/in?access_token=*masked*"))
    desk.keys("Alt+Left")
    ways(True, True)
    desk.keys("Alt+Left")
    ways(False, True)
    until(lambda: seat.tile.header.address.text() == url)
    seat.click("html", button=RIGHT)
    menu = until(QApplication.activePopupWidget)
    assert [one.isEnabled() for one in menu.actions() if one.text() in ("Back", "Forward")] == [False, True]
    menu.close()

    desk.keys("Ctrl+Tab")
    until(lambda: panel.page is first and not buttons[1].isEnabled())
    desk.keys("Ctrl+Shift+Tab")
    ways(False, True)

    addresses, earlier = [page.url for page in panel.tabs.all], list(desk.app.panels)
    window.person.close_panel(panel)
    until(lambda: window.person.history.closed and window.person.history.closed[-1][1].url == url)
    desk.keys("Ctrl+Shift+T")
    again = until(lambda: (tile := window.current_tile) and tile.panel not in earlier and tile.panel)
    until(lambda: [page.url for page in again.tabs.all] == addresses and again.page.url == url)
    window.person.close_panel(again)
    until(lambda: again.closed)


def test_a_comment_is_placed_by_keyboard_and_the_page_hears_nothing(sit):
    page = """<h1>Prices</h1><button><b>Buy</b></button> <button>Sell</button><p hidden>Gone</p>
    <p>Terms</p><iframe src="{other}/framed.html"></iframe><script>keys = 0; onkeydown = () => keys++</script>"""
    seat = sit(page, {"framed.html": "<a href=#>Help</a>"})
    for moves, words in ((("Tab", "Down", "Right"), "Sell"), (("Shift+Tab",), "Help")):
        seat.desk.keys("Ctrl+Shift+C", *moves, "Return")
        seat.desk.type("Too small")
        until(lambda: sheets(seat.desk.window))
        seat.desk.keys("Return")
        told = seat.driver.must("notes", operation="wait")
        assert (told["notes"][-1]["text"], told["page"]["notes"][-1]["name"]) == ("Too small", words)
    assert seat.value("keys") == 0
    for _ in range(2):
        until(lambda: seat.view.marks.pins)
        seat.desk.command("open note too small")
        seat.desk.keys("Return")
    assert not seat.panel.notes.all


def test_a_small_window_folds_and_one_key_visits_all_that_waits(desk, scripted_site, approving, armed_at_once):
    window, shop = desk.window, desk.agent(workspace="shop")
    order, doubt, *_ = [desk.open(agent=shop) for _ in range(3)]
    handoff = desk.open(agent=desk.agent("codex", "billing"), visible=False)
    order.driver.go(scripted_site.page("Shop", "Place order"))
    window.reveal(order.panel)

    def out():
        return window.sidebar.isVisible(), window.activity.isVisible()

    try:
        window.resize(900, 600)
        until(lambda: out() == (False, False))
        desk.push("Activity", window.top_bar)
        assert out() == (False, True)
        desk.keys("Ctrl+Shift+B")
        assert out() == (True, False)
        desk.keys("Ctrl+Shift+G")
        assert "Nothing needs you" in words_in(window)

        handoff.driver.must("handoff", reason="Sign in", wait=False)
        doubt.driver.go(scripted_site.page("Sure?"))
        doubt.panel.page.tab.emit(events.DialogOpened("confirm", "Delete it?"))
        until(lambda: doubt.panel.page.dialog)
        doubt.panel.control.in_doubt = True
        asking = shop.begin("browser_act", panel_id=order.panel.id, action="click", name="Place order")
        named(order.tile, "Review")
        for words in ("needs", "approve", "waiting", "handoff"):
            assert "Go to what needs you" in [one.words for one in matching(commands.everything(window), words)]

        desk.command("approve")
        assert out() == (False, False) and order.tile.width() > 850
        until(named(order.tile, "Approve").isEnabled)
        for place in (order.tile.banner.note, handoff.tile.banner.note, doubt.tile.banner):
            assert window.focusWidget() is place and place.isVisible()
            desk.keys("Return", "Ctrl+Shift+G")
        assert window.focusWidget() is named(doubt.tile, "Cancel")
        assert order.panel.approvals.pending and doubt.panel.control.in_doubt and handoff.panel.control.handoff
        desk.keys("Return", "Ctrl+Shift+G", "Tab", "Return")
        assert refusal(finish(asking)) == "approval_denied"
        until(lambda: doubt.panel.page.tab.dialog_answers == [False])
        desk.keys("Ctrl+Shift+G", "Ctrl+Shift+G", "Tab", "Return")
        until(lambda: not doubt.panel.control.in_doubt)
    finally:
        window.resize(1400, 860)
    until(lambda: out() == (True, True))


def test_the_completion_list_shows_its_rows_whole(desk, scripted_site):
    known = [scripted_site.page(f"Item {number}") + "?colour=blue&size=large#/details" for number in range(3)]
    desk.window.opener.new_panel()
    tile = until(lambda: desk.window.current_tile)
    address, seat = tile.header.address, Seat(desk, tile.panel)
    until(address.hasFocus)
    address.suggestions.know(known)
    address.setFixedWidth(120)
    desk.type("blue")
    offered = address.suggestions.list
    until(offered.isVisible)
    spin()
    assert offered.viewport().rect().contains(offered.visualRect(offered.model().index(2, 0)))
    assert offered.viewport().width() >= offered.sizeHintForColumn(0)
    desk.pick(offered, offered.visualRect(offered.model().index(1, 0)).center())
    until(lambda: seat.panel.page.url == known[1])

"""Panels, workspaces, the agent's trace, and the finish."""

import itertools
import socket

import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLineEdit, QPlainTextEdit, QWidget

from horizon.backends import events
from horizon.panels.kit import theme
from horizon.panels.notifications import notify
from tests.window.desk import Seat, finish, named, sheets, spin, until, words_in
from tests.window.no_browser import without_a_browser


def shown_tiles(desk):
    spin()
    tiles = [tile for tile in desk.window.board.tiles if tile.isVisible()]
    return sorted(tiles, key=lambda tile: (tile.y(), tile.x()))


def persons_panel(desk):
    return Seat(desk, until(lambda: desk.app.panels)[0])


def test_the_empty_window_connects_an_agent_with_one_copy(desk):
    assert "Horizon" in desk.window.windowTitle()
    desk.push("Copy", desk.window.welcome)
    assert QApplication.clipboard().text().startswith("claude mcp add horizon")
    desk.push("Connect an agent", desk.window.sidebar)
    [dialog] = sheets(desk.window)
    desk.push("Codex", dialog)
    desk.push("Copy", dialog)
    assert QApplication.clipboard().text().startswith("[mcp_servers.horizon]")
    desk.keys("Escape")
    assert not sheets(desk.window)


@without_a_browser
def test_an_empty_window_turns_to_a_new_panel_which_fills_its_middle(desk):
    desk.window.turn_to(desk.app.workspace("name:empty"))
    seat = desk.open()
    until(seat.view.isVisible)
    assert seat.view.page_rect().contains(seat.view.mapFrom(desk.window, desk.window.rect().center()))
    assert seat.tile.header.chip.words == "claude"
    assert not seat.view.hasFocus()


@without_a_browser
def test_panels_tile_resize_reorder_maximise_hide_and_return(desk):
    agent = desk.agent()
    seats = [desk.open(agent=agent, label=label) for label in "ABCD"]
    a, b, c, d = tiles = [seat.tile for seat in seats]
    board = desk.window.board
    assert shown_tiles(desk) == tiles
    assert not any(one.geometry().intersects(other.geometry()) for one, other in itertools.combinations(tiles, 2))

    width, gutter = a.width(), QPoint(a.geometry().right() + 5, 100)
    desk.drag(board, gutter, gutter + QPoint(80, 0))
    assert a.width() == pytest.approx(width + 80, abs=6)

    desk.drag(board, a.pos() + QPoint(10, 20), d.geometry().center())
    assert shown_tiles(desk) == [b, c, d, a]
    desk.keys("Ctrl+Shift+PgUp")
    assert shown_tiles(desk) == [b, c, a, d]

    desk.keys("Ctrl+Shift+M")
    assert shown_tiles(desk) == [a]
    assert a.geometry() == board.rect()
    desk.push("Show all panels", a)
    desk.keys("Ctrl+Shift+H")
    assert shown_tiles(desk) == [b, c, d]
    assert seats[0].driver.must("panel")["visible"] is False
    desk.command("hidden panel a")
    assert shown_tiles(desk) == [b, c, a, d]
    assert {seat.panel.page.tab.viewport for seat in seats} == {(1280, 800)}

    desk.keys("Ctrl+W")
    desk.push("Close panel", named(desk.window, "Close this panel?"))
    until(lambda: len(board.tiles) == 3)
    assert desk.window.focusWidget() is desk.window  # Not some other page.


def test_the_person_picks_an_engine_and_their_panel_follows_its_size_until_an_agent_comes(
    desk, site, backend, quick_hand_back
):
    desk.window.turn_to(desk.app.workspace("name:tests"))
    desk.push("Choose a browser")
    desk.choose(f"New {backend.title()} panel")
    seat = persons_panel(desk)
    assert seat.panel.opened.backend == backend
    until(seat.tile.header.address.hasFocus)
    assert "Where to?" in words_in(seat.tile)
    desk.type(site.page("<title>Mine</title>"))
    desk.keys("Return")
    until(lambda: seat.panel.page.title == "Mine")
    seat.expect("[innerWidth, innerHeight]", size := list(seat.view.size().toTuple()))

    desk.keys("Ctrl+Return")
    assert "error" not in desk.agent().call("browser_evaluate", panel_id=seat.panel.id, expression="1")
    desk.keys("Ctrl+Shift+A")
    spin(250)
    assert seat.view.width() > size[0] == seat.value("innerWidth")
    desk.command("fit the page")
    seat.expect("innerWidth", seat.view.width())
    desk.keys("Ctrl+Shift+A")


def test_the_agent_is_drawn_by_the_window_and_listed_with_its_verdict(sit, quick_refusal):
    html = (
        """<button style='position:absolute;left:100px;top:200px;width:150px;height:40px'
        onclick='this.after("Basket: 1")'>Add to <b>basket</button><button disabled>Off</button>"""
        + "<p>Some words" * 5
    )
    seat = sit(html)
    desk, elements = seat.desk, seat.value("document.all.length")
    seat.driver.click("Add to basket")
    trace, pane = seat.view.overlay, desk.window.activity
    assert (trace.entry.caption, trace.entry.verdict) == ("Clicked “Add to basket”", "verified")
    assert QRectF(*trace.entry.aim.box) == QRectF(100, 200, 150, 40)
    until(lambda: QRectF(100, 200, 150, 40).contains(trace.pointer))  # It glides there.
    assert seat.value("document.all.length") == elements
    until(lambda: (pane.model.index(0).data() or "").startswith("claude, Clicked “Add to basket”, Verified, "))
    desk.click(pane.list.viewport(), QPoint(80, 20))
    assert "Basket: 1" in desk.window.timeline.view.changed.toPlainText()
    desk.keys("Esc")

    seat.driver.click("Off")
    until(lambda: pane.model.index(0).data().startswith("claude, Could not click “Off”, Failed, "))
    seat.click("button")
    until(lambda: pane.model.index(0).data().startswith("You, Clicked “Add to basket”, "))


def test_a_hidden_panel_streams_nothing(desk, site):
    seat = desk.open(site.page("<marquee>moving</marquee>"))
    until(lambda: seat.view.shown)
    seat.driver.must("visibility", visible=False)
    spin(400)
    last = seat.panel.live_view.latest
    spin(400)
    assert seat.panel.live_view.latest is last
    desk.push("Show 1 hidden panel")
    until(lambda: seat.panel.live_view.latest is not last)


@without_a_browser
def test_the_palette_goes_with_the_panel_that_it_is_about(desk):
    seat = desk.open()
    until(seat.tile.isVisible)
    desk.keys("Ctrl+K")
    assert sheets(desk.window)
    seat.driver.must("close")
    until(lambda: not sheets(desk.window))


def test_a_notification_carries_its_words_as_text(desk, tmp_path, monkeypatch):
    (program := tmp_path / "notify-send").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/told\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    notify(desk.window, "-u needs you", "<a href=x>$(pay)</a>")
    told = until(lambda: (tmp_path / "told").exists() and (tmp_path / "told").read_text().splitlines())
    assert told[1:] == ["--", "-u needs you", "&lt;a href=x&gt;$(pay)&lt;/a&gt;"]


@without_a_browser
def test_workspaces_are_made_renamed_and_removed(desk):
    def listed():
        return [row.words for row in desk.window.sidebar.workspace_list.rows if not row.panel]

    desk.keys("Ctrl+Shift+N")
    desk.type(" <b>shop ")
    desk.keys("Return")
    assert listed() == ["<b>shop"]
    desk.command("rename")
    desk.type("Store")
    desk.keys("Return")
    agent = desk.agent(workspace="<b>shop")
    seat = desk.open(agent=agent)
    assert listed() == ["Store"]
    assert until(seat.tile.isVisible)
    desk.command("remove workspace")
    desk.push("Remove")
    until(lambda: not listed() and not desk.app.panels)
    desk.open(agent=agent)
    until(lambda: listed() == ["<b>shop"])


def test_a_failed_load_a_bad_address_and_a_crash_each_say_so(desk, site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        desk.command(f"127.0.0.1:{deaf.getsockname()[1]}")
        seat = persons_panel(desk)
        until(lambda: "Connection refused" in words_in(seat.tile))
    seat.tile.go("javascript:alert(1)")
    assert "not a web address" in words_in(desk.window)
    seat.tile.go(url := site.page("<title>Back again</title>"))
    until(lambda: seat.panel.page.title == "Back again" and not seat.tile.placeholder.isVisible())
    seat.panel.page.tab.emit(events.Crashed())
    until(lambda: "This page crashed" in words_in(seat.tile))
    desk.push("Reload", seat.tile.placeholder)
    until(lambda: seat.panel.page.url == url and not seat.tile.placeholder.isVisible())


def test_a_missing_browser_is_said_in_the_window(desk, tmp_path):
    desk.home.config.write_text(f"[browser]\nchromium_path = '{tmp_path / 'none'}'")
    try:
        finish(desk.window.opener.open(desk.app.workspace("name:tests"), None, backend="chromium", profile="own"))
        assert "none" in words_in(desk.window)
    finally:
        desk.home.config.unlink()


def test_themes_follow_the_system_unless_one_is_chosen(desk, monkeypatch):
    def is_dark():
        return desk.window.grab().toImage().pixelColor(400, 5).lightness() < 80

    hints = QApplication.styleHints()
    assert not is_dark()
    # Xvfb has no desktop that could switch.
    monkeypatch.setattr(type(hints), "colorScheme", lambda _: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert is_dark()
    desk.command("light theme")
    assert not is_dark()
    monkeypatch.undo()
    desk.command("system theme")


@pytest.mark.parametrize("look", theme.LOOKS.values(), ids=list(theme.LOOKS))
def test_text_stands_out_from_its_ground(look):
    def luminance(name):
        parts = [
            part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
            for part in QColor(look[name]).getRgbF()
        ]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    inks = ["text", "muted", "accent", "attention", "good", "bad", *(name for name in look if "agent" in name)]
    for pair in [
        *itertools.product(inks, ("card", "window")),
        ("on_accent", "accent"),
        ("attention", "attention_soft"),
    ]:
        assert max(map(luminance, pair)) / min(map(luminance, pair)) >= 4.5, pair


def test_every_control_has_a_name_and_f6_reaches_every_region(desk):
    seat, window = desk.open(), desk.window
    seat.driver.must("handoff", reason="Look", wait=False)
    desk.keys("Ctrl+Shift+E")
    kinds = QAbstractButton, QLineEdit, QPlainTextEdit, QAbstractItemView
    controls = [one for one in window.findChildren(QWidget) if isinstance(one, kinds) and one.isVisible()]
    assert [one for one in controls if not (one.accessibleName() and one.focusPolicy() & Qt.FocusPolicy.TabFocus)] == []
    reached = []
    for _ in range(7):
        desk.keys("F6")
        reached.append(window.focusWidget().accessibleName())
    assert set(reached) == {"Workspaces", "New panel", "Address", "Note for the agent", "Page", "Filter", "Activity"}
    desk.keys("Ctrl+Shift+E")


@without_a_browser
def test_closing_asks_first_while_an_agent_is_at_work(desk):
    desk.open()
    desk.window.close()
    assert "1 agent" in words_in(named(desk.window, "Quit Horizon?"))
    desk.keys("Return")  # On Cancel.
    assert desk.window.isVisible()
    assert not (desk.app.stopping.is_set() or sheets(desk.window))


def test_removing_a_workspace_makes_room_for_another(desk, monkeypatch):
    monkeypatch.setattr("horizon._core.app.MOST_WORKSPACES", 1)
    desk.window.turn_to(only := desk.app.workspace("name:the only one"))
    late = desk.agent(workspace="late")
    assert "Remove one" in late.call("browser_list")["error"]["message"]
    finish(desk.app.remove_workspace(only))
    assert late.call("browser_list")["panels"] == []

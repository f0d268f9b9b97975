"""History, in the real window."""

import json
import os
import time
from pathlib import Path

from PySide6.QtWidgets import QAbstractButton

from horizon._person import Day
from horizon.panels.history import HistorySheet
from tests.window.desk import named, sheets, until, words_in


def searched(desk, typed):
    """The sheet, and the words of its lines."""
    sheet = named(desk.window, "History", HistorySheet)
    desk.enter("Search the history", typed)
    until(lambda: sheet._is_whole and sheet._finding.done())
    model = sheet.list.model()
    return sheet, [model.index(number).data() for number in range(model.rowCount())]


def test_a_past_session_is_found_by_any_page_opened_and_pruned(desk, scripted_site, monkeypatch):
    opened = []
    monkeypatch.setattr("horizon.panels.tile.downloads.QDesktopServices.openUrl", lambda url: opened.append(url.path()))
    first, cellar = scripted_site.page("Quince <jam>"), scripted_site.page("Cellar", "Go") + "cellar.html"
    agent = desk.agent("cook")
    seat, other = desk.open(first, agent), desk.open(first, agent)
    seat.driver.go(cellar)
    seat.driver.call("act", steps=[{"action": "click", "name": "Go"}, {"action": "click", "ref": "e99"}])
    seat.driver.go(scripted_site.page("Goodbye"))
    seat.driver.must("close")

    desk.push("History")
    sheet, (day, line) = searched(desk, "cellar cook")
    size = sum(file.stat().st_size for file in seat.panel.folder.rglob("*.*"))
    assert day == f"Today · {size / 1000:.1f} kB" and line.endswith(f"1 verified, 1 failed · {size / 1000:.1f} kB")
    assert line.startswith(f"Quince <jam> · Cellar · {cellar}")
    desk.push("Report", sheet)
    [page] = until(lambda: opened)
    assert json.dumps("Go") in Path(page).read_text()

    sheet, _ = searched(desk, "cook")
    assert [isinstance(one, Day) for one in sheet.list.lines] == [True, False, False]
    assert sheet.list.chosen.row.key == other.panel.id and not named(sheet, "Delete", QAbstractButton).isEnabled()
    desk.keys("Down", "Down", "Return")
    until(lambda: desk.window.timeline.is_open)
    assert not sheets(desk.window) and "Quince <jam>" in words_in(desk.window.timeline.pane)
    desk.window.timeline.close()

    for file in (*seat.panel.folder.glob("*/*"), *other.panel.folder.glob("*/*")):
        os.utime(file, (time.time() - 40 * 86_400,) * 2)
    desk.push("History")
    searched(desk, "quince")
    desk.push("Prune…")
    asking = named(desk.window, "Prune the history")
    assert "This deletes 1 session, and frees" in words_in(asking) and "Open panels are spared" in words_in(asking)
    desk.enter("Days", "41")
    assert "No closed session" in words_in(asking) and not named(asking, "Delete", QAbstractButton).isEnabled()
    desk.enter("Days", "39")
    desk.push("Delete", asking)
    until(lambda: not seat.panel.folder.exists())
    sheet, (_, line) = searched(desk, "cook")
    assert "open" in line and other.panel.folder.exists()
    desk.click(sheet.list.viewport(), sheet.list.visualRect(sheet.list.currentIndex()).center())
    until(lambda: desk.window.timeline.is_open)
    desk.window.timeline.close()

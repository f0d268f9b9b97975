"""What a person expects of a browser."""

import shlex

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from horizon.panels.drawer.details import curl_command
from horizon.panels.history import HistorySheet
from tests.support.engines import on_one_engine
from tests.window.desk import named, sheets, until, words_in

FAR = """<p>one <b>nee</b>dle</p><p hidden>needle</p><iframe srcdoc="NEEDLE"></iframe>
<p id=last style="margin-top: 3000px">a needle"""


@pytest.fixture
def opened(monkeypatch):
    files = []
    monkeypatch.setattr("horizon.panels.tile.downloads.QDesktopServices.openUrl", lambda url: files.append(url.path()))
    return files


def test_find_counts_what_is_drawn_and_scrolls_to_each(sit):
    seat = sit(FAR)
    seat.desk.keys("Ctrl+F")
    seat.desk.type("needle")
    until(lambda: seat.tile.find_bar.count.text() == "1 of 3" and len(seat.view.marks.matches) >= 2)
    seat.desk.keys("Return")
    seat.expect("scrollY > 2000", True)
    until(lambda: [is_current for _, is_current in seat.view.marks.matches] == [True])
    seat.desk.keys("Escape")
    until(lambda: not seat.view.marks.matches)


def test_zoom_holds_for_its_panel_alone_and_clicks_still_land(sit, backend, quick_hand_back):
    seat = sit("<button style='margin: 300px; background: red; width: 60px' onclick='this.append(1)'>Go</button>")
    other = seat.desk.open(seat.panel.page.url, seat.desk.agent(workspace="elsewhere"), backend=backend)
    seat.desk.window.reveal(seat.panel)
    for width in (1152, 1024):
        seat.desk.keys("Ctrl++")
        seat.expect("innerWidth", width)
    until(lambda: seat.view.shown.viewport.width() == 1024)
    assert other.value("innerWidth") == 1280
    other.driver.must("close")
    until(lambda: seat.colour(312, 318) == (255, 0, 0))
    seat.click("button")
    seat.expect("document.body.innerText.trim()", "Go1")
    seat.desk.keys("Ctrl+Return")
    seat.driver.go(seat.panel.page.url)
    assert seat.value("innerWidth") == 1024 and seat.driver.click("Go")["verified"]
    seat.desk.keys("Ctrl+0")
    seat.expect("innerWidth", 1280)


def test_middle_and_ctrl_clicks_open_tabs_behind_and_ctrl_w_closes_them(sit):
    seat = sit("<a href=next.html>Next</a>", {"next.html": "<title>Next</title>"})
    first, tabs = seat.panel.page, seat.panel.tabs
    seat.click("a", button=Qt.MouseButton.MiddleButton)
    until(lambda: [page.title for page in tabs.all[1:]] == ["Next"])
    seat.click("a", held=Qt.KeyboardModifier.ControlModifier)
    until(lambda: [page.title for page in tabs.all[1:]] == ["Next", "Next"])
    assert seat.panel.page is first and seat.value("[innerWidth, innerHeight]") == [1280, 800]
    for left in (2, 1):
        seat.desk.keys("Ctrl+W")
        until(lambda left=left: len(tabs.all) == left)
    seat.desk.keys("Ctrl+W")
    until(lambda: "claude is working there" in words_in(seat.desk.window))
    seat.desk.keys("Escape")
    assert not seat.panel.closed


def test_errors_are_a_badge_that_opens_the_console(sit):
    seat = sit("Page<script>console.log('plain <b>'); console.error('first')</script><script>missing()</script>")
    seat.desk.push("Console, 2 errors", seat.tile)
    console = seat.desk.window.drawer.console
    until(lambda: all(words in console.text.toPlainText() for words in ("plain <b>", "first", "missing")))
    seat.desk.push("Errors", seat.desk.window.drawer)
    assert "plain <b>" not in console.text.toPlainText()
    seat.desk.push("All", seat.desk.window.drawer)


def test_a_permission_is_the_persons_to_give(sit):
    seat = sit("""<button id=tell>Tell</button><button id=where>Where</button><script>
        tell.onclick = () => Notification.requestPermission().then(said => (window.said = said));
        where.onclick = () => {
          navigator.geolocation.watchPosition(() => {}, error => (window.said = error.code));
          where.after('Asked');
        };
        </script>""")
    seat.driver.click("Where")
    assert not sheets(seat.tile)
    seat.click("#tell")
    until(lambda: "wants to show notifications" in words_in(seat.tile))
    seat.desk.push("Allow", seat.tile)
    seat.expect("window.said", "granted")
    seat.click("#where")
    until(lambda: "wants to know your location" in words_in(seat.tile))
    seat.desk.push("Block", seat.tile)
    seat.expect("window.said", 1)


def test_a_copy_button_reaches_the_clipboard_only_for_the_person(sit):
    seat = sit("""<script>count = 0</script>
        <button onclick="navigator.clipboard.writeText(`copy ${++count}`)">Copy</button>""")
    QApplication.clipboard().setText("mine")
    assert "clipboard" in seat.driver.click("Copy")["evidence"]
    assert QApplication.clipboard().text() == "mine"
    seat.click("button")
    until(lambda: QApplication.clipboard().text() == "copy 2")


def test_the_address_completes_from_history(desk, scripted_site):
    seat = desk.open(scripted_site.page("Orchard") + "orchard.html")
    seat.driver.go(scripted_site.page("First"))
    desk.window.reveal(seat.panel)
    desk.keys("Ctrl+L")
    desk.type("orch")
    offered = until(QApplication.activePopupWidget)
    desk.pick(offered, QPoint(20, 12))
    until(lambda: seat.panel.page.title == "Orchard")


def test_a_document_opens_and_a_program_only_shows_its_folder(desk, site, opened):
    seat = desk.open(site.page("<a href=/download/a.txt>Text</a> <a href=/download/b.sh>Script</a>"))
    desk.window.reveal(seat.panel)
    for link, button in (("Text", "Open"), ("Script", "Show folder")):
        seat.driver.click(link)
        desk.push(button, seat.tile)
    assert [file.rpartition("/")[2] for file in opened] == ["d1.txt", "downloads"]


@on_one_engine
def test_the_drawer_spreads_json_and_copies_a_request(sit):
    seat = sit("Here", {"a.json": '{"a":[1.50,{}],"b":"x,y"}'})
    desk = seat.desk
    seat.driver.must("network", operation="start", include_http_bodies=True)
    seat.driver.value("""void await (await fetch('a.json', {method: 'POST', body: "it's $(true)"})).text()""")
    desk.keys("Ctrl+Shift+E")
    network = desk.window.drawer.network
    until(lambda: [row.state for row in network.table.rows.rows] == ["done"])
    desk.click(network.table.viewport(), QPoint(200, 10))
    desk.push("Body", network)
    until(lambda: '{\n  "a": [\n    1.50,\n    {}\n  ],\n  "b": "x,y"\n}' in network.details.text.toPlainText())
    desk.push("Copy as cURL", network)
    assert shlex.split(QApplication.clipboard().text())[-2:] == ["--data-raw", "it's $(true)"]


def test_a_header_that_curl_would_read_from_a_file_is_left_out():
    request = {"url": "http://a.example/", "method": "GET", "headers": [["@/etc/passwd", "x"]]}
    assert "passwd" not in curl_command({"http_request": request})


def test_the_activity_names_panels_and_can_be_filtered(desk, scripted_site):
    agent = desk.agent(workspace="filtered")
    seats = [desk.open(scripted_site.page("Start"), agent, label=label) for label in ("Shop", "Bank")]
    desk.window.reveal(seats[0].panel)
    desk.push("Pause agents")
    model = desk.window.activity.model
    until(lambda: model.entries and model.entries[0].caption == "Paused all agents")
    desk.enter("Filter the activity", "bank")
    assert {entry.panel_id for entry in model.entries} == {seats[1].panel.id}
    desk.window.activity.filter.clear()


def test_a_past_session_is_reopened_and_deleted(desk, scripted_site):
    seat = desk.open(scripted_site.page("Quince <jam>", "Go"))
    seat.driver.click("Go")
    seat.driver.must("close")
    desk.keys("Ctrl+Shift+T")
    [again] = until(lambda: [panel for panel in desk.app.panels if panel.page.title == "Quince <jam>"])
    desk.push("History")
    desk.type(f"quince {seat.panel.id} claude")
    sheet = named(desk.window, "History", HistorySheet)
    until(lambda: len(sheet.list.lines) == 2 and sheet.list.chosen.row.key == seat.panel.id)
    desk.push("Delete", sheet)
    desk.push("Delete", named(desk.window, "Delete “Quince <jam>”?"))
    until(lambda: "Nothing matches." in words_in(desk.window))
    until(lambda: not seat.panel.folder.exists())
    assert not again.closed

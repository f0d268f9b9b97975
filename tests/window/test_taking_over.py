"""A panel is as usable as a browser tab."""

import os
import re
import subprocess
import sys

from PySide6.QtCore import QDate, QPoint, QPointF, Qt, QTime
from PySide6.QtGui import QInputMethodEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QCalendarWidget, QFileDialog, QListWidget, QTimeEdit

from tests.support.display import Display
from tests.support.site import PASSWORD, USERNAME
from tests.window.desk import NONE, RIGHT, finish, named, sheets, spin, until, words_in
from tests.window.sharpness import TARGET, assert_sharp_and_true

Held = Qt.KeyboardModifier
FIELD = "<textarea id=f style='width:600px;height:200px'></textarea><input id=next>"
SELECTED = "String(getSelection()).trim()"


def test_the_page_shows_and_follows_a_click(sit):
    seat = sit("<body style='height:100vh;background:red' onclick=\"this.style.background='blue'\">")
    until(lambda: seat.colour() == (255, 0, 0))
    seat.click("body")
    until(lambda: seat.colour() == (0, 0, 255))


def test_the_picture_is_sharp_and_clicks_land_true_at_every_scale(sit):
    assert_sharp_and_true(sit(TARGET))


def test_the_same_at_2x(new_home, site, pytestconfig):
    command = [sys.executable, "-m", "tests.window.sharpness", new_home, site.page(TARGET)]
    with Display() as display:
        desktop = {**display.environment, "DBUS_SESSION_BUS_ADDRESS": "disabled:", "QT_SCALE_FACTOR": "2"}
        ran = subprocess.run(
            command, env=os.environ | desktop, cwd=pytestconfig.rootpath, capture_output=True, text=True
        )
    assert (ran.returncode, ran.stdout) == (0, "2.0\n"), ran.stderr[-3000:]
    assert not re.search("^(Traceback|ERROR|CRITICAL)|RuntimeWarning", ran.stderr, re.MULTILINE), ran.stderr[-3000:]


def test_punctuation_altgr_and_emoji(sit):
    seat = sit(FIELD, in_place=True)
    seat.click("#f")
    seat.desk.type("""a.b,c'd"e#$%&(-)+/\\[]{}<>`~ éßж""")
    seat.desk.type("@€", Held.GroupSwitchModifier)
    seat.desk.type("|ł", Held.ControlModifier | Held.AltModifier)  # As Windows reports AltGr.
    seat.desk.type("/=1", Held.ShiftModifier)  # On German and French keyboards.
    seat.desk.type("😀")
    seat.expect("f.value", """a.b,c'd"e#$%&(-)+/\\[]{}<>`~ éßж@€|ł/=1😀""")


def test_editing_keys_and_tab_go_to_the_page(sit):
    seat = sit(FIELD, in_place=True)
    seat.click("#f")
    seat.desk.type("gone")
    seat.desk.keys("Ctrl+A")
    seat.desk.type("abcd")
    seat.desk.keys("Left", "Shift+Left", "Backspace", "End", "Return", "Tab")
    seat.desk.type("x")
    seat.expect("[f.value, next.value]", ["abd\n", "x"])


def test_an_input_method_shows_its_preedit_and_commits_once(sit):
    seat = sit(FIELD, in_place=True)
    seat.click("#f")
    seat.expect("document.activeElement.id", "f")
    for typed, chosen in (("nihao", "你好"), ("にほん", "日本")):
        QApplication.sendEvent(seat.view, QInputMethodEvent(typed, []))
        assert seat.view.preedit == typed
        commit = QInputMethodEvent()
        commit.setCommitString(chosen)
        QApplication.sendEvent(seat.view, commit)
    seat.expect("f.value", "你好日本")
    assert seat.view.preedit == ""
    candidates = seat.view.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle)
    assert abs(candidates.left() - seat.spot("#f", 0).x()) <= 2


def test_selecting_by_double_click_triple_click_and_drag(sit):
    seat = sit(
        "<p style='font:40px monospace'><span id=a>alpha</span> <span id=b>beta</span> gamma</p><p>other", in_place=True
    )
    for word, count, selected in (("#b", 2, "beta"), ("#a", 3, "alpha beta gamma")):
        seat.click(word, count=count)
        seat.expect(SELECTED, selected)
    seat.desk.click(seat.view, seat.at(900, 600))
    seat.desk.drag(seat.view, seat.spot("#a", 0.02), seat.spot("#b", 0.98))
    seat.expect(SELECTED, "alpha beta")


def test_copy_cut_and_paste_use_the_system_clipboard(sit):
    seat, clipboard = sit(f"<p><span id=word>copied</span></p>{FIELD}", in_place=True), QApplication.clipboard()
    seat.click("#word", count=2)
    seat.desk.keys("Ctrl+C")
    until(lambda: clipboard.text() == "copied")
    clipboard.setText("two\r\nlines ✓")
    seat.click("#f")
    seat.desk.keys("Ctrl+V")
    seat.expect("f.value", "two\nlines ✓")
    seat.desk.keys("Ctrl+A", "Ctrl+X")
    until(lambda: clipboard.text() == "two\nlines ✓")
    seat.expect("f.value", "")


def test_a_page_that_handles_the_clipboard_itself_has_its_way(sit):
    seat = sit(
        f"""{FIELD}<script>
        f.onpaste = (e) => {{ e.preventDefault(); f.value = `[${{e.clipboardData.getData("text/plain")}}]` }};
        f.oncopy = (event) => {{ event.preventDefault(); event.clipboardData.setData("text/plain", "its own") }};
        </script>""",
        in_place=True,
    )
    QApplication.clipboard().setText("given")
    seat.click("#f")
    seat.desk.keys("Ctrl+V")
    seat.expect("f.value", "[given]")
    seat.desk.keys("Ctrl+C")
    until(lambda: QApplication.clipboard().text() == "its own")


def test_a_wheel_notch_glides(sit):
    seat = sit("<body style='height:5000px'>Page<script>turns = 0; onwheel = () => turns++</script>")
    at = QPointF(seat.at(300, 300))
    phase = Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        seat.view, QWheelEvent(at, at, QPoint(), QPoint(0, -360), Qt.MouseButton.NoButton, NONE, phase, False)
    )
    seat.expect("Math.abs(scrollY - 300) < 3 && turns > 1", True)


def test_the_cursor_takes_the_shape_that_the_page_asks_for(sit):
    seat = sit(
        "<p><a href=/x>link</a> <span>words</span><div style='cursor:col-resize;height:50px'></div>"
        "<iframe src={other}/inner.html></iframe>",
        {"inner.html": "<body style='cursor:grab;height:100vh'>"},
    )
    shapes = Qt.CursorShape
    wanted = {
        "a": shapes.PointingHandCursor,
        "span": shapes.IBeamCursor,
        "div": shapes.SplitHCursor,
        "iframe": shapes.OpenHandCursor,
    }
    for selector, shape in wanted.items():
        seat.desk.move(seat.view, seat.spot(selector))
        until(lambda: seat.view.cursor().shape() == shape)  # noqa: B023
    assert not seat.panel.control.user_active


def test_the_context_menu_yields_to_a_page_s_own(sit, site):
    seat = sit(
        "<p><a href=/status/200>link</a><p id=own oncontextmenu='window.asked = true; return false'>own", in_place=True
    )
    seat.click("#own", button=RIGHT)
    seat.expect("window.asked", True)
    seat.click("a", button=RIGHT)
    seat.desk.choose("Copy link address")
    assert QApplication.clipboard().text() == f"{site.origin}/status/200"
    assert QApplication.activePopupWidget() is None


def test_a_select_opens_the_window_s_list_also_in_a_frame(sit):
    seat = sit(
        "<iframe src={other}/inner.html style='margin:100px;border:0'></iframe>"
        "<script>onmessage = (e) => (window.got = e.data)</script>",
        {
            "inner.html": "<body style='margin:0'><select style='width:300px;height:150px' "
            "onchange='parent.postMessage(value, \"*\")'>"
            "<option>Ant<optgroup label=Big><option disabled>Bear<option value=c>&lt;b&gt;Cow</optgroup>"
            "<option>Dog</select>"
        },
    )
    seat.click("iframe")
    options = named(seat.desk.window, "Options", QListWidget)
    assert [options.item(row).text() for row in range(options.count())] == ["Ant", "Big", "Bear", "<b>Cow", "Dog"]
    corner = seat.view.mapTo(seat.desk.window, seat.spot("iframe", 0, 1))
    assert (options.parentWidget().pos() - corner).manhattanLength() < 10
    seat.desk.click(options.viewport(), options.visualItemRect(options.item(3)).center())
    seat.expect("window.got", "c")
    seat.desk.keys("Space")
    named(seat.desk.window, "Options")
    seat.desk.keys("Down", "Return")
    seat.expect("window.got", "Dog")


def test_date_and_colour_pickers(sit):
    seat = sit(
        "<input id=day type=date value=2030-05-17><input id=due type=datetime-local><input id=ink type=color>"
        "<style>input { width: 300px; height: 40px }</style>"
        "<script>changes = 0; document.body.onchange = () => changes++</script>",
        in_place=True,
    )
    desk = seat.desk
    seat.click("#day", 0.96)
    assert named(desk.window, "Date", QCalendarWidget).selectedDate() == QDate(2030, 5, 17)
    desk.keys("Right", "Return")
    seat.expect("day.value", "2030-05-18")
    seat.click("#due", 0.96)
    named(desk.window, "Date", QCalendarWidget).setSelectedDate(QDate(2031, 1, 2))
    named(desk.window, "Time", QTimeEdit).setTime(QTime(13, 5))
    desk.push("Set")
    seat.expect("due.value", "2031-01-02T13:05")
    seat.click("#ink")
    desk.enter("Colour", "#1a2b3c")
    desk.keys("Return")
    seat.expect("[ink.value, changes]", ["#1a2b3c", 3])


def test_dialogs_are_asked_in_the_panel(sit):
    seat = sit(
        '<button onclick=\'window.said = [confirm("<b>Sure?"), prompt("Name", "Ann")]\'>Go</button>', in_place=True
    )
    seat.click("button")
    until(lambda: "<b>Sure?" in words_in(seat.tile))
    seat.desk.push("Cancel")
    assert named(seat.tile, "Answer").text() == "Ann"
    seat.desk.type("Bo")
    seat.desk.keys("Return")
    until(lambda: not seat.panel.page.dialog)
    seat.expect("window.said", [False, "Bo"])


def test_an_agent_s_dialog_takes_no_focus_and_goes_whoever_answers(sit):
    seat = sit("<button onclick='alert(1)'>Go</button>", in_place=True)
    seat.desk.keys("Ctrl+L")
    for answer in (lambda: seat.driver.must("dialog", accept=True), lambda: seat.desk.keys("F6", "Return")):
        seat.driver.click("Go")
        until(lambda: sheets(seat.tile))
        assert seat.tile.header.address.hasFocus()
        answer()
        until(lambda: not (sheets(seat.tile) or seat.panel.page.dialog))


def test_only_the_person_s_click_opens_a_file_dialog(sit, tmp_path):
    (tmp_path / "notes.txt").write_text("x")
    seat = sit("<input id=file type=file aria-label=Upload>", in_place=True)
    assert seat.driver.click("Upload")["file_chooser"]
    assert seat.tile.findChild(QFileDialog) is None
    seat.click("#file", 0.1)
    dialog = until(lambda: seat.tile.findChild(QFileDialog))
    dialog.focusWidget().setText(str(tmp_path / "notes.txt"))
    dialog.accept()
    seat.expect("file.files[0]?.name", "notes.txt")
    seat.desk.window.activateWindow()  # No window manager does it here.
    until(seat.desk.window.isActiveWindow)


def test_a_download_shows_and_can_be_saved(sit, tmp_path):
    seat = sit("<a href=/download/plan.txt>get</a>", in_place=True)
    seat.click("a")
    seat.desk.push("Save as…", seat.tile)
    assert seat.tile.downloads.name.text() == "plan.txt"
    dialog = until(lambda: seat.tile.findChild(QFileDialog))
    dialog.focusWidget().setText(str(saved := tmp_path / "kept.txt"))
    dialog.accept()
    until(lambda: saved.exists() and saved.read_text() == "Content of plan.txt")
    seat.desk.window.activateWindow()
    until(seat.desk.window.isActiveWindow)
    seat.desk.push("Dismiss", seat.tile)


def test_a_popup_is_a_tab_of_its_panel(sit):
    seat = sit(
        "<title>First</title><body style='background:red'><a href=two.html target=_blank style='float:right'>open</a>",
        {"two.html": "<title>Second</title><body style='background:blue'>"},
    )
    seat.click("a")
    tabs = named(seat.tile, "Tabs")
    until(lambda: tabs.accessibleTabName(1) == "Second" and seat.colour() == (0, 0, 255))
    seat.desk.click(tabs, tabs.tabRect(0).center())
    until(lambda: seat.colour() == (255, 0, 0))
    seat.desk.click(tabs.tabButton(1, tabs.ButtonPosition.RightSide))
    until(lambda: not tabs.isVisible())


def test_the_address_bar_back_forward_and_reload(sit, site):
    seat, second = sit("<title>One</title>"), site.page("<title>Two</title>")
    desk, first = seat.desk, seat.panel.page.url
    desk.keys("Ctrl+L")
    desk.type(second.removeprefix("http://"))
    spin()  # With no screen, Qt gives the suggestions' popup the focus, and does so late.
    desk.keys("Return")
    until(lambda: seat.panel.page.title == "Two")
    for button, url in (("Back", first), ("Forward", second)):
        until(named(seat.tile, button).isEnabled)
        desk.push(button, seat.tile)
        until(lambda: seat.tile.header.address.text() == url and not seat.panel.page.load.in_progress)  # noqa: B023
    commits = seat.panel.page.load.commits
    desk.keys("F5")
    until(lambda: seat.panel.page.load.commits > commits)


def test_a_server_s_challenge_gets_a_sign_in_prompt(sit, site):
    seat = sit("Page", in_place=True)
    earlier = finish(seat.desk.app.audit.last_event_id())
    seat.tile.go(f"{site.origin}/basic/")
    for password, words in (("wrong", "“Staff”"), (PASSWORD, "did not accept")):
        until(lambda: words in words_in(seat.tile))  # noqa: B023
        seat.desk.enter("User name", USERNAME)
        seat.desk.enter("Password", password)
        seat.desk.keys("Return")
    until(lambda: seat.panel.page.requests.document.status == 200 and not seat.panel.page.load.in_progress)
    assert "Signed in" in seat.driver.snapshot()
    assert not sheets(seat.tile)
    assert PASSWORD not in str(seat.driver.must("audit", after_event_id=earlier, limit=1000))

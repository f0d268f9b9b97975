"""The real window and app inside the test's process, and a person to work them."""

import asyncio
import contextlib
import json
import time

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QLineEdit, QMenu, QWidget

from horizon._page.bundle import ENCODE
from horizon._person import Person
from horizon._server.process import running
from horizon._wire.home import Home
from horizon.client import AsyncClient
from horizon.panels.event_loop import QtEventLoop
from horizon.panels.kit.sheet import Sheet
from horizon.panels.kit.toast import Toast
from horizon.panels.startup import open_window
from tests.support.driver import Driver

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NONE = Qt.KeyboardModifier.NoModifier


def _run(loop):
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def spin(millis=5):
    """Qt's loop is the app's too, so all work goes on meanwhile."""
    loop = QEventLoop()
    QTimer.singleShot(millis, loop.quit)
    _run(loop)


def _pause_after(seconds):
    """A look takes a core from the work that is waited for, so a long wait has fewer."""
    return min(5 + int(seconds * 25), 30)


def until(look, seconds=20):
    began = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - began
        assert waited < seconds, f"Still false after {seconds} seconds"
        spin(_pause_after(waited))
    return found


def finish(work):
    task, loop = asyncio.ensure_future(work), QEventLoop()
    ending = asyncio.ensure_future(asyncio.wait([task], timeout=60))
    ending.add_done_callback(lambda _: loop.quit())
    _run(loop)
    assert task.done(), "Still at work after 60 seconds"
    spin(0)  # The window catches up.
    return task.result()


def named(inside, name, kind=QWidget):
    """The visible widget with this accessible name."""

    def look():
        return next(
            (one for one in inside.findChildren(kind) if one.isVisible() and one.accessibleName() == name), None
        )

    return until(look)


def words_in(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def choose_file(desk, path):
    dialog = until(lambda: next((one for one in desk.window.findChildren(QFileDialog) if one.isVisible()), None))
    dialog.fileSelected.emit(str(path))
    dialog.close()
    desk.window.activateWindow()
    until(desk.window.isActiveWindow)


def sheets(inside):
    return [sheet for sheet in inside.findChildren(Sheet) if sheet.isVisible()]


@contextlib.contextmanager
def qt_loop(qt):
    loop = QtEventLoop(qt)
    asyncio._set_running_loop(loop)
    try:
        yield loop
    finally:
        spin()
        asyncio._set_running_loop(None)
        loop.close()


class Agent:
    """A client on the real socket, which keeps the window running while it waits."""

    def __init__(self, client):
        self.client = client

    def call(self, tool, **arguments):
        return finish(self.client.call(tool, **arguments))

    def begin(self, tool, **arguments):
        return asyncio.ensure_future(self.client.call(tool, **arguments))


class Desk:
    def __init__(self, folder, size=(1400, 860)):
        self.home, self.agents = Home.find(folder), []
        self._running = running(self.home, has_window=True)
        self.app = finish(self._running.__aenter__())
        self.window = finish(open_window(Person(self.app)))
        self._size = size
        self.bring_forward()

    def bring_forward(self):
        self.window.resize(*self._size)
        self.window.activateWindow()
        until(lambda: self.window.isActiveWindow() and not self.window.layout_saver.restoring)

    def close(self):
        for agent in self.agents:
            finish(agent.client.close())
        finish(self._running.__aexit__(None, None, None))
        self.window.deleteLater()
        spin()

    def agent(self, name="claude", workspace="tests", **options):
        self.agents.append(Agent(AsyncClient(workspace, agent=name, home=self.home.state, start=False, **options)))
        return self.agents[-1]

    def open(self, url=None, agent=None, **arguments):
        """An agent's panel."""
        driver = Driver.create(agent or self.agent(), **arguments)
        seat = Seat(self, next(panel for panel in self.app.panels if panel.id == driver.panel_id), driver)
        if url:
            driver.go(url)
        return seat

    def tidy(self):
        for passing in [*sheets(self.window), *self.window.findChildren(Toast)]:
            passing.deleteLater()
        self.window.drawer.network.filter.clear()
        if self.window.drawer.isVisible():
            spin()
            self.push("Close the drawer")
        spin()

    def clear(self):
        self.tidy()
        self.app.pause_agents(False)
        finish(asyncio.gather(*map(self.app.remove_workspace, list(self.app.workspaces.values()))))
        self.window.refresh()

    # As the window system does it: Qt finds the widget, the shortcut and the double click.

    def move(self, widget, at):
        for step in (at - QPoint(1, 0), at):  # Qt drops a move to where the pointer already is.
            QTest.mouseMove(self.window.windowHandle(), widget.mapTo(self.window, step))

    def click(self, widget, at=None, button=LEFT, count=1, held=NONE):
        def place_now():
            return widget.mapTo(self.window, widget.rect().center() if at is None else at)

        def is_at_rest_and_clear():
            spin(1)
            earlier = place_now()
            spin()
            return place_now() == earlier and widget.isAncestorOf(self.window.childAt(earlier))

        until(is_at_rest_and_clear)
        place = place_now()
        for number in range(count):
            # Without a delay of its own, QTest keeps clicks too far apart to count as a double one.
            QTest.mousePress(self.window.windowHandle(), button, held, place, 1 if number else 600)
            QTest.mouseRelease(self.window.windowHandle(), button, held, place, 1)

    def drag(self, widget, start, end):
        handle, start, end = self.window.windowHandle(), *(widget.mapTo(self.window, at) for at in (start, end))
        QTest.mouseMove(handle, start)
        QTest.mousePress(handle, LEFT, NONE, start)
        for share in (0.3, 0.7, 1):
            QTest.mouseMove(handle, start + (end - start) * share)
            spin(20)
        QTest.mouseRelease(handle, LEFT, NONE, end)

    def push(self, name, inside=None):
        button = named(inside or self.window, name, QAbstractButton)
        until(button.isEnabled)
        self.click(button)

    def keys(self, *chords):
        for chord in chords:
            both = QKeySequence(chord)[0]
            QTest.keyClick(self.window.windowHandle(), both.key(), both.keyboardModifiers())
            spin()

    def type(self, text, held=NONE):
        for character in text:
            for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
                event = QKeyEvent(kind, ord(character.upper()[0]), held, character)
                QApplication.sendEvent(self.window.focusWidget(), event)

    def enter(self, name, text, inside=None):
        field = named(inside or self.window, name, QLineEdit)
        field.setFocus()
        field.selectAll()
        self.type(text)

    def command(self, words):
        self.keys("Ctrl+K")
        self.type(words)
        self.keys("Return")

    def pick(self, popup, at):
        QTest.mouseClick(popup.viewport(), LEFT, NONE, at)
        spin()

    def choose(self, words):
        menu = until(QApplication.activePopupWidget)
        assert isinstance(menu, QMenu)
        [action] = [one for one in menu.actions() if one.text().partition("\t")[0] == words]
        QTest.mouseClick(menu, LEFT, NONE, menu.actionGeometry(action).center())
        spin()


class Seat:
    """One panel, as the person has it. Its `driver` is its agent's."""

    def __init__(self, desk, panel, driver=None):
        self.desk, self.panel, self.driver = desk, panel, driver
        self.tile = desk.window.board_of(desk.app.workspaces[panel.workspace_key]).tile_of(panel)
        self.view = self.tile.view

    def value(self, expression):
        """Past the gate, which would refuse an agent while the person is at work."""
        return json.loads(finish(self.panel.page.tab.evaluate(expression, ENCODE, 10)))

    def expect(self, expression, wanted):
        # Asking the page while the person's input is on its way would only slow that.
        until(lambda: not (sender := self.tile.person._input._sender) or sender.done())
        deadline = time.monotonic() + 10
        while (found := self.value(expression)) != wanted and time.monotonic() < deadline:
            spin(20)
        assert found == wanted, f"{expression} is {found!r}"

    def at(self, x, y):
        until(lambda: self.view.shown and self.view.isVisible())
        return self.view.from_page().map(QPointF(x, y)).toPoint()

    def spot(self, selector, across=0.5, down=0.5):
        box = self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        return self.at(box["x"] + box["width"] * across, box["y"] + box["height"] * down)

    def click(self, selector, across=0.5, **how):
        self.desk.click(self.view, self.spot(selector, across), **how)

    def colour(self, x=20, y=20):
        """The nearest pure colour of what the window shows at a point of the page."""
        at = self.at(x, y) * self.view.devicePixelRatioF()
        return tuple(255 * (part > 127) for part in self.view.grab().toImage().pixelColor(at).getRgb()[:3])

"""Starts Qt and opens the window: as a program of its own, or in an app that already runs."""

from __future__ import annotations

import asyncio
import os
import sys
from typing import Any

from PySide6.QtCore import QMessageLogContext, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from horizon._person import Person, run_with_window
from horizon.backends.contract import Engine
from horizon.panels.event_loop import QtEventLoop, run_beside
from horizon.panels.kit import theme
from horizon.panels.window import Window

_SHARPEST = 2.0


def start_qt() -> QApplication:
    """If the display cannot be opened, exits with one line of advice, where Qt would abort."""
    said: list[str] = []

    def on_message(kind: QtMsgType, _: QMessageLogContext, words: str) -> None:
        said.append(words)
        if kind == QtMsgType.QtFatalMsg:
            if any("could not connect to display" in one or "wl_display" in one for one in said):
                display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
                cause = f"The display {display} cannot be opened. Check DISPLAY and XAUTHORITY"
            else:
                cause = (
                    "Qt cannot load its plugin for this desktop. `horizon doctor` names what is missing; install that"
                )
            print(f"horizon: {cause}, or use `horizon serve`.", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(on_message)
    qt = QApplication(["horizon"])
    qt.setApplicationName("Horizon")
    qt.setQuitOnLastWindowClosed(False)
    qInstallMessageHandler(None)
    theme.prepare(qt)
    Engine.pixel_ratio = min(max(screen.devicePixelRatio() for screen in qt.screens()), _SHARPEST)
    return qt


async def open_window(person: Person, url: str | None = None, for_agent: bool = False) -> Window:
    window = Window(person, await person.load_layout())
    window.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, for_agent)
    window.show()
    if not for_agent:
        window.activateWindow()
    if url:
        window.opener.new_panel(url)
    person.app.tasks.spawn(window.layout_saver.restore(), "bring back the panels")
    return window


async def open_beside(app: Any) -> None:
    """For an app that began with no window. Its panels, and its agents' calls, go on as they are."""
    run_beside(start_qt())
    await open_window(Person(app))


def main(url: str | None) -> int:
    qt = start_qt()

    loop: asyncio.AbstractEventLoop = QtEventLoop(qt)
    asyncio.set_event_loop(loop)
    try:
        return loop.run_until_complete(run_with_window(lambda person, for_agent: open_window(person, url, for_agent)))
    finally:
        loop.close()

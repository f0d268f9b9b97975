"""Desktop notifications. They tell the person that an agent needs them, and never take the focus."""

from __future__ import annotations

import html
import shutil

from PySide6.QtCore import QProcess, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

_SHOWN_MILLIS = 15_000


def notify(window: QWidget, title: str, words: str) -> None:
    QApplication.alert(window)
    if program := shutil.which("notify-send"):
        # Notification servers read markup in the body, and notify-send reads backslash escapes.
        body = html.escape(words.replace("\0", ""), quote=False).replace("\\", "\\\\")
        QProcess.startDetached(program, ["--app-name=Horizon", "--", title, body])
    elif QSystemTrayIcon.isSystemTrayAvailable():
        tray = QSystemTrayIcon(window.windowIcon(), window)
        tray.show()
        tray.showMessage(title, words, window.windowIcon(), _SHOWN_MILLIS)
        QTimer.singleShot(_SHOWN_MILLIS, tray, tray.deleteLater)

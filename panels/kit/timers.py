"""Timers. Each ends with its owner, and waits for `start`."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def timer(owner: QObject, millis: int, run: Callable[[], object], *, repeats: bool = False) -> QTimer:
    made = QTimer(owner, singleShot=not repeats, interval=millis)
    made.timeout.connect(run)
    return made

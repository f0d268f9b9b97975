"""Commands, and menus made of them. The same command serves a key, a menu and the palette."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from horizon.panels.kit import icons

SEPARATOR = None


class Command(NamedTuple):
    words: str
    icon: str
    run: Callable[[], object]
    keys: str = ""
    enabled: bool = True
    also: str = ""
    """Other words by which the palette finds it."""


def spelled(keys: str) -> str:
    """A shortcut, as this operating system writes it."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def show_menu(owner: QWidget, commands: Iterable[Command | None], at: QPoint | None = None) -> None:
    """Shows it at a point of the screen, or else below its owner."""
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for command in commands:
        if command is SEPARATOR:
            menu.addSeparator()
            continue
        action = menu.addAction(f"{command.words.replace('&', '&&')}\t{spelled(command.keys)}".rstrip())
        if command.icon:
            action.setIcon(icons.icon(command.icon))
        action.setEnabled(command.enabled)
        action.triggered.connect(lambda _=False, run=command.run: run())
    if at is None:
        at = owner.mapToGlobal(QPoint(owner.width() - menu.sizeHint().width(), owner.height() + 4))
    menu.popup(at)

"""The page's context menu."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QWidget

from horizon._person import Menu, PanelCommands
from horizon.backends.contract import Ways
from horizon.backends.inputs import holding, stroke
from horizon.backends.origins import origin_of
from horizon.panels.kit.menus import SEPARATOR, Command, show_menu
from horizon.panels.kit.toast import toasting_refusals
from horizon.panels.view.keyboard import SHORTCUT_MODIFIER


def show_context_menu(
    view: QWidget, at: QPoint, menu: Menu, ways: Ways, person: PanelCommands, clipboard: Callable[[str], None]
) -> None:
    def open_tab(address: str) -> None:
        with toasting_refusals(view):
            person.open_tab(address)

    def for_address(what: str, address: str) -> list[Command | None]:
        if not address:
            return []
        return [
            Command(f"Open {what} in new tab", "add", lambda: open_tab(address), enabled=bool(origin_of(address))),
            Command(f"Copy {what} address", "copy", lambda: QApplication.clipboard().setText(address)),
            SEPARATOR,
        ]

    def select_all() -> None:
        for given in holding([SHORTCUT_MODIFIER], stroke("a")):
            person.send(given)

    commands = [
        *for_address("link", menu.link),
        *for_address("image", menu.image),
        Command("Cut", "", lambda: clipboard("cut"), "Ctrl+X", menu.editable and menu.selection),
        Command("Copy", "", lambda: clipboard("copy"), "Ctrl+C", menu.selection),
        Command("Paste", "", lambda: clipboard("paste"), "Ctrl+V", menu.editable),
        Command("Select all", "", select_all, "Ctrl+A"),
        SEPARATOR,
        Command("Back", "back", person.back, enabled=ways.back),
        Command("Forward", "forward", person.forward, enabled=ways.forward),
        Command("Reload", "reload", person.reload),
    ]
    show_menu(view, commands, at)

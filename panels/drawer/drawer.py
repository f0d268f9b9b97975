"""The drawer itself: it switches between the network and the console."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QSizePolicy

from horizon.backends.tasks import Tasks
from horizon.panels.drawer.console import ConsolePart
from horizon.panels.drawer.network import NetworkPart
from horizon.panels.kit.choices import ChoiceRow
from horizon.panels.kit.widgets import Button, LineLabel, column, row
from horizon.panels.tile.address_bar import name_of
from horizon.panels.tile.tile import Tile

_ROOM_FOR_A_NAME = 900


class Drawer(QFrame):
    def __init__(self, tasks: Tasks, choose: Callable[[str], None]) -> None:
        """`choose` is given the part that the person wants, or nothing to shut it."""
        super().__init__()
        self.setObjectName("card")
        self.network, self.console, self._name = NetworkPart(tasks), ConsolePart(), LineLabel(weight=600)
        self._choice = ChoiceRow({"network": "Network", "console": "Console"}, choose)
        self._choice.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        close = Button("Close the drawer", "close", lambda: choose(""))
        heading = row(self._choice, 4, self._name, 4, self.network.tools, self.console.tools, close, spacing=2)
        for tools in (self.network.tools, self.console.tools):
            heading.setStretchFactor(tools, 1)
        layout = column(heading, self.network, self.console, spacing=4, margins=(8, 6, 6, 8))
        for part in (self.network, self.console):
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)
        self.setMinimumSize(1, 150)

    def show_tile(self, tile: Tile | None, part: str = "") -> None:
        """With no tile or no part it is shut."""
        self.setVisible(bool(tile and part))
        for name, one in (("network", self.network), ("console", self.console)):
            one.show_tile(tile if name == part else None)
            for widget in (one, one.tools):
                widget.setVisible(name == part)
            if name == part:
                self._choice.choose(part)
                self.setFocusProxy(one)
        self._name.setText(name_of(tile.panel)[:30] if tile else "")
        self._name.setVisible(self.width() >= _ROOM_FOR_A_NAME)

"""The bar above the panels: the workspace's name and state, and the commands that are used most."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from horizon._person import Policy
from horizon.panels import commands
from horizon.panels.kit.menus import show_menu
from horizon.panels.kit.widgets import STRETCH, Button, LineLabel, row
from horizon.panels.kit.wording import counted
from horizon.panels.policy_editor import PolicyEditor
from horizon.panels.shortcuts import Keys
from horizon.panels.sidebar import title_of

if TYPE_CHECKING:
    from horizon.panels.window import Window

_ROOMY, _WIDE = 700, 900


class TopBar(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window

        def keyed(words: str, icon: str, keys: Keys) -> Button:
            return Button(words, icon, lambda: window.run_keys(keys), keys=keys)

        self._title, self._summary = LineLabel(pixels=14, weight=600), LineLabel(tone="muted", pixels=12)
        going = window.waiting.go_out_of_sight
        self._waiting = Button("Needs you", "hand", going, "attention", worded=True, keys=Keys.NEEDS_YOU)
        self._pause = keyed("Pause agents", "pause", Keys.PAUSE)
        self._new = keyed("New panel", "add", Keys.NEW_PANEL)
        engines = Button("Choose a browser", "down", lambda: show_menu(engines, commands.for_engines(window)))
        engines.setFixedWidth(20)
        self._menu = Button("Workspace menu", "down", self._show_menu)
        self._menu.setFixedWidth(20)
        self._policy = Button("Policy", "shield", self._edit_policy)
        self._activity = keyed("Activity", "activity", Keys.ACTIVITY)
        self._activity.setCheckable(True)
        left = (
            keyed("Workspaces", "sidebar", Keys.SIDEBAR),
            4,
            self._title,
            self._menu,
            2,
            self._policy,
            6,
            self._summary,
        )
        right = (
            self._pause,
            4,
            row(self._new, engines, spacing=0),
            4,
            keyed("Commands", "search", Keys.PALETTE),
            self._activity,
        )
        self.setLayout(row(*left, STRETCH, self._waiting, 4, *right, spacing=2))
        self.setFixedHeight(52)
        self.setMinimumWidth(1)
        self.setFocusProxy(self._new)

    def _show_menu(self) -> None:
        if workspace := self._window.workspace:
            show_menu(self._menu, commands.for_workspace(self._window, workspace))

    def _edit_policy(self) -> None:
        if workspace := self._window.workspace:
            PolicyEditor(self._window, self._window.person, workspace)

    def refresh(self) -> None:
        window, roomy = self._window, self.width() >= _ROOMY
        workspace = window.workspace
        panels = list(workspace.panels.values()) if workspace else []
        agents = {panel.control.owner for panel in panels} - {None}
        hidden = sum(not panel.visible for panel in panels)
        facts = (
            panels and counted(len(panels), "panel"),
            hidden and f"{hidden} hidden",
            agents and counted(len(agents), "agent"),
        )
        self._title.setText(title_of(workspace) if workspace else "Welcome")
        self._summary.setText(" · ".join(str(fact) for fact in facts if fact))
        self._summary.setVisible(roomy)
        self._menu.setVisible(workspace is not None)
        self._policy.setVisible(workspace is not None)
        if workspace:
            policy = workspace.policy
            name = policy.preset if policy.preset == "guarded" or policy == Policy() else "custom"
            self._policy.restyle(f"Policy: {name}", worded=self.width() >= (_WIDE if name == "open" else _ROOMY + 60))
        self._waiting.setVisible(window.waiting.out_of_sight is not None)
        if window.app.paused:
            self._pause.restyle("Resume agents", "play", "attention", True)
        else:
            self._pause.restyle("Pause agents", "pause", "ghost", roomy)
        self._new.restyle(worded=roomy)
        self._activity.setChecked(window.activity.isVisibleTo(window))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

"""The strip that says what a panel emulates and mocks, and the menu that changes it."""

from __future__ import annotations

import functools

from horizon._person import PanelCommands, PanelState
from horizon.panels.kit.menus import SEPARATOR, Command, show_menu
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, Strip
from horizon.panels.kit.wording import counted

_DEVICES = ("iPhone 15", "iPhone SE", "Pixel 7", "Galaxy S24", "iPad Mini")
_WORDS = {
    "device": "{}",
    "color_scheme": "{} theme",
    "network": "{} network",
    "reduced_motion": "reduced motion",
    "locale": "{}",
    "timezone": "{}",
    "latitude": "own location",
    "permissions": "permissions",
    "user_agent": "own user agent",
}


def choices(panel: PanelState, person: PanelCommands) -> list[Command | None]:
    now, can = panel.emulating.in_force, panel.capabilities.test_conditions

    def choice(words: str, icon: str, key: str, value: str, otherwise: str) -> Command:
        is_chosen = now.get(key) == value
        choose = functools.partial(person.emulate, **{key: otherwise if is_chosen else value})
        return Command(f"Emulate {words}", "check" if is_chosen else icon, choose, enabled=can)

    return [
        *(choice(name, "phone", "device", name, "") for name in _DEVICES),
        SEPARATOR,
        choice("a dark theme", "theme", "color_scheme", "dark", "light"),
        choice("a slow network", "network", "network", "slow", "online"),
        choice("no network", "none", "network", "offline", "online"),
        SEPARATOR,
        Command("Stop emulating", "close", lambda: person.emulate(reset=True), enabled=bool(now)),
        Command("Remove the mocks", "trash", person.clear_mocks, enabled=bool(panel.mocks.all)),
    ]


class ConditionsStrip(Strip):
    def __init__(self, panel: PanelState, person: PanelCommands) -> None:
        super().__init__()
        self._panel = panel
        self._emulated, self._mocked = LineLabel(weight=500), LineLabel(tone="attention", weight=600)
        self._change = Button("Change", "", lambda: show_menu(self._change, choices(panel, person)))
        self.lay_out(Glyph("phone", tone="accent"), self._mocked, self._emulated, STRETCH, self._change)

    def refresh(self) -> None:
        now, count, hits = self._panel.emulating.in_force, len(self._panel.mocks.all), self._panel.mocks.hits
        emulated = [words.format(now[key]) for key, words in _WORDS.items() if now.get(key, "light") != "light"]
        self._emulated.setText(", ".join(emulated))
        self._mocked.setText(counted(count, "mock"))
        self._mocked.setToolTip(f"{counted(hits, 'request')} mocked so far")
        self._mocked.setVisible(count > 0)
        self.setVisible(bool(emulated or count))

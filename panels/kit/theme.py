"""The light and the dark look. Widgets that paint themselves ask for their colours each time."""

from __future__ import annotations

import functools
import tomllib
from string import Template
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from horizon import assets

Choice = Literal["system", "light", "dark"]
Ink = str | QColor
"""The name of one of the theme's colours, or a colour of its own."""
LOOKS: dict[str, dict[str, str]] = tomllib.loads(assets.text("theme/colours.toml"))
_AGENT_COLOURS = 5
_TEXT_PIXELS = 13
_Role = QPalette.ColorRole
_PALETTE = {
    _Role.Window: "card", _Role.Base: "card", _Role.AlternateBase: "stage", _Role.Button: "field",
    _Role.WindowText: "text", _Role.Text: "text", _Role.ButtonText: "text", _Role.PlaceholderText: "muted",
    _Role.Highlight: "accent", _Role.HighlightedText: "on_accent",
}  # fmt: skip

_shown = dict(LOOKS["light"])
_agent_tones: dict[str, str] = {}


def colour(name: str, opacity: float = 1) -> QColor:
    made = QColor(_shown[name])
    made.setAlphaF(opacity)
    return made


def colour_of(ink: Ink) -> QColor:
    return colour(ink) if isinstance(ink, str) else ink


def agent_tone(name: str) -> str:
    """Agents get the colours in turn, and each keeps its own wherever it appears."""
    return _agent_tones.setdefault(name, f"agent_{len(_agent_tones) % _AGENT_COLOURS}")


def on_page(tone: str) -> QColor:
    """For drawing over a page, which is most often light whatever the theme."""
    return QColor(LOOKS["light"][tone])


@functools.cache
def font(pixels: int = _TEXT_PIXELS, weight: int = 400) -> QFont:
    made = QApplication.font()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight(weight))
    return made


def code_font() -> QFont:
    made = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    made.setPixelSize(11)
    return made


def prepare(qt: QApplication) -> None:
    qt.setStyle("Fusion")
    text = qt.font()
    text.setPixelSize(_TEXT_PIXELS)
    if text.family() == "Sans Serif":  # No desktop has chosen one.
        text.setFamilies(["Inter", "Noto Sans", "Liberation Sans", text.family()])
    qt.setFont(text)


def apply(choice: Choice) -> None:
    qt = QApplication.instance()
    assert isinstance(qt, QApplication)
    system = "dark" if qt.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    _shown.update(LOOKS[system if choice == "system" else choice])
    palette = QPalette(colour("field"), colour("card"))
    for role, name in _PALETTE.items():
        palette.setColor(role, colour(name))
    palette.setColor(QPalette.ColorGroup.Disabled, _Role.Text, colour("faint"))
    qt.setPalette(palette)
    qt.setStyleSheet(Template(assets.text("theme/window.qss")).substitute(_shown))

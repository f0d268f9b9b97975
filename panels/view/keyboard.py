"""Turns Qt's key events into the page's."""

from __future__ import annotations

import string
import sys
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from horizon._person import Gesture
from horizon.backends.inputs import InsertText, Key
from horizon.backends.keys import NAMED_KEYS

_Held = Qt.KeyboardModifier
_ON_MAC = sys.platform == "darwin"
# On macOS, Qt calls the Command key Control, and the Control key Meta.
SHORTCUT_MODIFIER = "Meta" if _ON_MAC else "Control"
_MODIFIERS = {
    _Held.ShiftModifier: "Shift",
    _Held.AltModifier: "Alt",
    _Held.ControlModifier: SHORTCUT_MODIFIER,
    _Held.MetaModifier: "Control" if _ON_MAC else "Meta",
}
_MODIFIER_KEYS = {
    Qt.Key.Key_Shift: _Held.ShiftModifier,
    Qt.Key.Key_Alt: _Held.AltModifier,
    Qt.Key.Key_Control: _Held.ControlModifier,
    Qt.Key.Key_Meta: _Held.MetaModifier,
}
_NAMES: dict[int, str] = {
    **{Qt.Key[f"Key_{name.removeprefix('Arrow')}"]: name for name in NAMED_KEYS},
    Qt.Key.Key_Return: "Enter",
    Qt.Key.Key_Backtab: "Tab",
}
# A browser may shift these as a US keyboard would, though Shift gave just this character on the person's.
_UNSHIFTED = set(string.ascii_lowercase + string.digits + "`-=[]\\;',./")
_FIRST_SPECIAL_KEY = Qt.Key.Key_Escape


class Keyboard:
    """A modifier goes to the page only with the input that it modifies: on its own it may be meant for the desktop."""

    def __init__(self, send: Callable[[Gesture], None]) -> None:
        self._send = send
        self._modifiers: set[str] = set()
        self._down: dict[int, str] = {}

    def hold(self, held: Qt.KeyboardModifier) -> None:
        wanted = {name for flag, name in _MODIFIERS.items() if held & flag}
        for name in sorted(wanted ^ self._modifiers):
            self._send(Key(name, name in wanted))
        self._modifiers = wanted

    def press(self, event: QKeyEvent) -> None:
        if event.key() in _MODIFIER_KEYS:
            return
        held, text = event.modifiers(), event.text()
        prints = text != "" and text.isprintable()
        # Windows reports AltGr as Control with Alt, and on macOS the Option key makes characters.
        chooser = _Held.AltModifier if _ON_MAC else _Held.AltModifier | _Held.ControlModifier
        if prints and held & chooser == chooser and (_ON_MAC or not text.isascii() or not text.isalnum()):
            held &= ~chooser
        if event.key() in _NAMES:
            key = _NAMES[event.key()]
        elif held & (_Held.ControlModifier | _Held.MetaModifier) and 0 < event.key() < _FIRST_SPECIAL_KEY:
            key = _shortcut_letter(event)
        elif text == "\n":  # The Linefeed key, which programs that type for the person send.
            key = "Enter"
        elif text and text >= " ":
            key = text
            if key in _UNSHIFTED:
                held &= ~_Held.ShiftModifier
        else:
            return
        if key not in NAMED_KEYS and (len(key) > 1 or ord(key) > 0xFFFF):
            self.insert(key)
            return
        self.hold(held)
        self._down[event.nativeScanCode() or event.key()] = key
        self._send(Key(key, True))

    def release(self, event: QKeyEvent) -> None:
        if flag := _MODIFIER_KEYS.get(Qt.Key(event.key())):
            if (name := _MODIFIERS[flag]) in self._modifiers:
                self._modifiers.remove(name)
                self._send(Key(name, False))
        elif key := self._down.pop(event.nativeScanCode() or event.key(), None):
            self._send(Key(key, False))

    def insert(self, text: str) -> None:
        self.hold(_Held.NoModifier)
        self._send(InsertText(text))

    def let_go(self) -> None:
        """Releases every key, for when the view will not get the real release events."""
        while self._down:
            self._send(Key(self._down.popitem()[1], False))
        self.hold(_Held.NoModifier)


def _shortcut_letter(event: QKeyEvent) -> str:
    # On a layout with no Latin letters, the control character still says which letter the key stands for.
    text = event.text()
    letter = chr(ord(text) + 64) if len(text) == 1 and "\x01" <= text <= "\x1a" else chr(event.key())
    return letter if event.modifiers() & _Held.ShiftModifier else letter.lower()


def clipboard_verb(event: QKeyEvent) -> str | None:
    standard = QKeySequence.StandardKey
    if event.key() == Qt.Key.Key_V and event.modifiers() == _Held.ControlModifier | _Held.ShiftModifier:
        return "paste"
    verbs = {"copy": standard.Copy, "cut": standard.Cut, "paste": standard.Paste}
    return next((verb for verb, keys in verbs.items() if event.matches(keys)), None)

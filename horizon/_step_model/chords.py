"""Reads a key with its modifiers, such as `Control+a`, as agents and people write it."""

from __future__ import annotations

import unicodedata

from horizon.backends.inputs import MODIFIERS
from horizon.backends.keys import NAMED_KEYS

_KEY_NAMES = {name.lower(): name for name in NAMED_KEYS} | {
    "ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "esc": "Escape", "return": "Enter",
    "space": " ", "del": "Delete", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
    "\n": "Enter", "\r": "Enter", "\t": "Tab",
}  # fmt: skip


def has_key(text: str) -> bool:
    """Browsers take control and private-use characters for keys such as Enter, which no guard would then see."""
    return len(text) == 1 and unicodedata.category(text) not in ("Cc", "Co")


def parse_chord(chord: str) -> tuple[list[str], str]:
    """`Control+Shift+a` as its modifiers and its key."""
    *held, key = [*chord[:-1].split("+")[:-1], "+"] if chord == "+" or chord.endswith("++") else chord.split("+")
    modifiers = [_KEY_NAMES.get(name.lower(), name) for name in held]
    key = key if has_key(key) else _KEY_NAMES.get(key.lower(), "")
    if not key or not set(modifiers) <= set(MODIFIERS):
        raise ValueError("key must be one character or a name such as Enter, Tab or ArrowDown, after any of "
                         "Control+, Shift+, Alt+ and Meta+; for text, use fill or type")  # fmt: skip
    if "Shift" in modifiers or (modifiers and len(key) == 1):
        key = key if len(key) > 1 else key.upper() if "Shift" in modifiers else key.lower()
    return modifiers, key

"""Key names, and where each key lies on a US keyboard."""

from __future__ import annotations

import string

NAMED_KEYS: dict[str, int] = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Shift": 16,
    "Control": 17,
    "Alt": 18,
    "Pause": 19,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    "Meta": 91,
    **{f"F{number}": 111 + number for number in range(1, 13)},
}

WEBDRIVER_KEYS = {
    "Unidentified": "\ue000",
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Pause": "\ue00b",
    "Escape": "\ue00c",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
    "Insert": "\ue016",
    "Delete": "\ue017",
    "Meta": "\ue03d",
    **{f"F{number}": chr(0xE030 + number) for number in range(1, 13)},
}

_PUNCTUATION = {
    " ": ("Space", 32),
    ";:": ("Semicolon", 186),
    "=+": ("Equal", 187),
    ",<": ("Comma", 188),
    "-_": ("Minus", 189),
    ".>": ("Period", 190),
    "/?": ("Slash", 191),
    "`~": ("Backquote", 192),
    "[{": ("BracketLeft", 219),
    "\\|": ("Backslash", 220),
    "]}": ("BracketRight", 221),
    "'\"": ("Quote", 222),
}

_PLACES: dict[str, tuple[str, int]] = {
    **{name: (name, number) for name, number in NAMED_KEYS.items()},
    **{name: (f"{name}Left", NAMED_KEYS[name]) for name in ("Shift", "Control", "Alt", "Meta")},
    "Unidentified": ("", 229),  # As an input method sends it.
    **{letter: (f"Key{letter.upper()}", ord(letter.upper())) for letter in string.ascii_letters},
    **{sign: (f"Digit{n}", 48 + n) for n, shifted in enumerate(")!@#$%^&*(") for sign in (str(n), shifted)},
    **{sign: place for signs, place in _PUNCTUATION.items() for sign in signs},
}


def key_action(key: str, down: bool) -> dict[str, str]:
    """For BiDi and classic WebDriver alike."""
    return {"type": "keyDown" if down else "keyUp", "value": WEBDRIVER_KEYS.get(key, key)}


def is_reserved(character: str) -> bool:
    """WebDriver names its keys by these private characters, so as text they must be inserted rather than typed."""
    return "\ue000" <= character <= "\ue05d"


def place_of(key: str) -> tuple[str, int]:
    """The DOM `code` and the legacy key code; empty for a character that has no key."""
    return _PLACES.get(key, ("", 0))


def as_meant(modifiers: list[str], key: str, has_command_key: bool) -> tuple[list[str], str]:
    """Turns an editing shortcut such as `Control+a` into the Mac's, as agents write Control on every system."""
    if not has_command_key or "Control" not in modifiers or key.lower() not in [*"acvxzy"]:
        return modifiers, key
    modifiers = ["Meta" if name == "Control" else name for name in modifiers]
    return ([*modifiers, "Shift"], "Z") if key == "y" else (modifiers, key)

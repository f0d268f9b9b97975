"""On macOS the system turns these keys into editing commands, which a headless browser must be told of."""

from __future__ import annotations

from collections.abc import Set

_MOVES = {
    ("Meta", "ArrowLeft"): "moveToLeftEndOfLine",
    ("Meta", "ArrowRight"): "moveToRightEndOfLine",
    ("Meta", "ArrowUp"): "moveToBeginningOfDocument",
    ("Meta", "ArrowDown"): "moveToEndOfDocument",
    ("Alt", "ArrowLeft"): "moveWordLeft",
    ("Alt", "ArrowRight"): "moveWordRight",
    ("Control", "a"): "moveToBeginningOfParagraph",
    ("Control", "e"): "moveToEndOfParagraph",
}
_EDITS = {
    ("Meta", "a"): "selectAll",
    ("Meta", "c"): "copy",
    ("Meta", "v"): "paste",
    ("Meta", "x"): "cut",
    ("Meta", "z"): "undo",
    ("Meta", "Backspace"): "deleteToBeginningOfLine",
    ("Alt", "Backspace"): "deleteWordBackward",
    ("Alt", "Delete"): "deleteWordForward",
    ("Control", "k"): "deleteToEndOfParagraph",
}


def editing_commands(platform: str, held: Set[str], key: str) -> list[str]:
    chord = "+".join(held - {"Shift"}), key.lower() if len(key) == 1 else key
    if platform != "darwin":
        return []
    if chord in _MOVES:
        suffix = "AndModifySelection" if "Shift" in held else ""
        return [_MOVES[chord] + suffix]
    if "Shift" in held:
        return ["redo"] if chord == ("Meta", "z") else []
    return [_EDITS[chord]] if chord in _EDITS else []

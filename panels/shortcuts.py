"""The window's keyboard shortcuts. Other keys go to the page, so these avoid the ones that web editors use."""

import sys
from enum import StrEnum


def history_keys(platform: str) -> tuple[str, str]:
    """On macOS, Option with an arrow moves by a word. Qt's Ctrl is Command there."""
    return ("Ctrl+[", "Ctrl+]") if platform == "darwin" else ("Alt+Left", "Alt+Right")


def tab_keys(platform: str) -> tuple[str, str]:
    """On macOS, Command with Tab is the system's. Qt's Meta is Control there."""
    held = "Meta" if platform == "darwin" else "Ctrl"
    return f"{held}+Shift+Tab", f"{held}+Tab"


class Keys(StrEnum):
    NEW_PANEL = "Ctrl+T"
    CLOSE = "Ctrl+W"
    ADDRESS = "Ctrl+L"
    PALETTE = "Ctrl+K"
    HAND_BACK = "Ctrl+Return"
    TAKE_OVER = "Ctrl+Shift+O"
    NEEDS_YOU = "Ctrl+Shift+G"
    PAUSE = "Ctrl+Shift+P"
    BACK = history_keys(sys.platform)[0]
    FORWARD = history_keys(sys.platform)[1]
    RELOAD = "Ctrl+R"
    MAXIMISE = "Ctrl+Shift+M"
    HIDE = "Ctrl+Shift+H"
    NEXT_PANEL = "Ctrl+PgDown"
    PREVIOUS_PANEL = "Ctrl+PgUp"
    PREVIOUS_TAB = tab_keys(sys.platform)[0]
    NEXT_TAB = tab_keys(sys.platform)[1]
    MOVE_LATER = "Ctrl+Shift+PgDown"
    MOVE_EARLIER = "Ctrl+Shift+PgUp"
    NETWORK = "Ctrl+Shift+E"
    CONSOLE = "Ctrl+Shift+J"
    COMMENT = "Ctrl+Shift+C"
    FIND = "Ctrl+F"
    ZOOM_IN = "Ctrl++"
    ZOOM_OUT = "Ctrl+-"
    ZOOM_RESET = "Ctrl+0"
    REOPEN = "Ctrl+Shift+T"
    HISTORY = "Ctrl+Shift+Y"
    LOOK_BACK = "Ctrl+Shift+L"
    NEW_WORKSPACE = "Ctrl+Shift+N"
    SIDEBAR = "Ctrl+Shift+B"
    ACTIVITY = "Ctrl+Shift+A"
    NEXT_REGION = "F6"
    QUIT = "Ctrl+Q"


ALSO = {Keys.HAND_BACK: ["Ctrl+Enter"], Keys.RELOAD: ["F5"], Keys.ZOOM_IN: ["Ctrl+="]}

"""The commands for the menus, the keys and the palette. They are built anew each time, from the current state."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QProcess

from horizon._person import WorkspaceState
from horizon.panels import workspaces
from horizon.panels.connect_agent import show_connect_dialog
from horizon.panels.flows import ask_to_run
from horizon.panels.history import HistorySheet
from horizon.panels.kit import theme
from horizon.panels.kit.menus import SEPARATOR, Command, show_menu
from horizon.panels.kit.toast import toast
from horizon.panels.policy_editor import PolicyEditor
from horizon.panels.profiles import ProfilesSheet
from horizon.panels.shortcuts import Keys
from horizon.panels.sidebar import title_of
from horizon.panels.tile.address_bar import name_of
from horizon.panels.tile.conditions import choices
from horizon.panels.tile.recording_controls import is_capturing
from horizon.panels.tile.tile import Tile

if TYPE_CHECKING:
    from horizon.panels.window import Window

_GROWTH = 1.3
_NEEDS_WORDS = "next needs me waiting waits approve approval deny review handoff doubt dialog permission sign-in"


def for_engines(window: Window) -> list[Command]:
    def opening(**where: str) -> Callable[[], None]:
        return lambda: window.opener.new_panel(None, **where)

    return [
        *(Command(f"New {name.title()} panel", "globe", opening(backend=name)) for name in window.app.engines),
        *(Command(f"New panel on {name}", "plug", opening(target=name)) for name in window.app.config.targets),
        Command("Profiles…", "person", lambda: ProfilesSheet(window)),
    ]


def for_themes(window: Window) -> list[Command]:
    return [
        Command(
            f"{choice.title()} theme",
            "check" if choice == window.theme else "theme",
            functools.partial(window.set_theme, choice),
        )
        for choice in get_args(theme.Choice)
    ]


def _run_flow(window: Window) -> Command:
    return Command("Run a flow…", "flow", lambda: ask_to_run(window))


def for_workspace(window: Window, workspace: WorkspaceState) -> list[Command]:
    return [
        Command("Edit the policy…", "shield", lambda: PolicyEditor(window, window.person, workspace)),
        _run_flow(window),
        Command("Rename workspace…", "edit", lambda: workspaces.ask_to_rename(window, workspace)),
        Command("Remove workspace…", "trash", lambda: workspaces.ask_to_remove(window, workspace)),
    ]


def for_tile(window: Window, tile: Tile) -> list[Command | None]:
    """The panel's menu."""
    panel, person, board = tile.panel, tile.person, window.boards[tile.panel.workspace_key]
    control, several = panel.control, len(board.shown) > 1 and panel.visible
    maximise = ("Show all panels", "restore") if board.maximised is tile else ("Maximise panel", "maximise")
    sizing = (
        f"Keep the page at {panel.tabs.viewport.width} × {panel.tabs.viewport.height}"
        if tile.follows
        else "Fit the page to the panel"
    )
    return [
        Command("Hand back", "check", tile.hand_back, Keys.HAND_BACK)
        if control.held or control.handoff
        else Command("Take over", "hand", tile.toggle_control, Keys.TAKE_OVER, panel.capabilities.manual_steering),
        Command("Stop the script or flow", "stop", person.stop_script, enabled=panel.run is not None),
        SEPARATOR,
        Command("Back", "back", person.back, Keys.BACK, panel.page.ways.back),
        Command("Forward", "forward", person.forward, Keys.FORWARD, panel.page.ways.forward),
        Command("Reload", "reload", person.reload, Keys.RELOAD),
        Command("New tab", "add", person.open_tab),
        Command("Find in page", "search", tile.find_bar.open, Keys.FIND, panel.visible),
        Command("Comment on the page", "message", tile.view.element_picker.toggle, Keys.COMMENT, panel.visible),
        SEPARATOR,
        Command("Record a flow", "flow", person.start_flow, enabled=not panel.flow.teaching),
        *(tile.flow.pointing if panel.flow.teaching and panel.visible else ()),
        Command("Save the steps as a flow…", "flow", tile.flow.ask_to_save),
        *tile.recorder.commands(),
        Command(
            "Network",
            "network",
            lambda: tile.drawer_asked.emit("network"),
            Keys.NETWORK,
            panel.visible and panel.capabilities.network_capture,
        ),
        Command("Console", "console", lambda: tile.drawer_asked.emit("console"), Keys.CONSOLE, panel.visible),
        SEPARATOR,
        Command(
            "Device and theme…",
            "phone",
            lambda: show_menu(tile.header.more, choices(panel, person)),
            enabled=panel.visible and panel.capabilities.test_conditions,
        ),
        Command(sizing, "fit", lambda: tile.set_follows(not tile.follows), enabled=panel.capabilities.resize),
        Command(*maximise, lambda: board.toggle_maximised(tile), Keys.MAXIMISE, several),
        Command(
            "Duplicate panel",
            "copy",
            lambda: window.opener.duplicate(tile),
            enabled=panel.capabilities.duplicate,
        ),
        Command("Hide panel", "hide", lambda: window.person.show(panel, False), Keys.HIDE, panel.visible),
        Command(
            "Close panel", "close", lambda: window.opener.ask_to_close(tile), "" if panel.tabs.all[1:] else Keys.CLOSE
        ),
    ]


def _more_for_tile(window: Window, tile: Tile) -> list[Command]:
    """The panel's commands that only the palette and the keys offer."""
    board = window.boards[tile.panel.workspace_key]
    several, zooms, has_tabs = len(board.shown) > 1, not tile.panel.opened.remote, len(tile.panel.tabs.all) > 1
    return [
        *filter(None, choices(tile.panel, tile.person)),
        Command(
            "Use a sign-in from your browser…",
            "person",
            tile.copy_sign_in,
            enabled=tile.panel.capabilities.profiles and not tile.panel.is_lent,
        ),
        Command(
            "Sign in through an ordinary window",
            "person",
            tile.sign_in_elsewhere,
            enabled=tile.panel.capabilities.profiles and not tile.panel.is_lent,
        ),
        Command("Edit the address", "globe", tile.focus_address, Keys.ADDRESS),
        Command("Close tab", "close", lambda: tile.person.close_tab(tile.panel.page), Keys.CLOSE, has_tabs),
        Command("Next tab", "later", lambda: tile.tabs.step(1), Keys.NEXT_TAB, has_tabs),
        Command("Previous tab", "earlier", lambda: tile.tabs.step(-1), Keys.PREVIOUS_TAB, has_tabs),
        *(
            Command(f"Open note {note.number}: {note.text}", "message", pin.open, also="comment")
            for note, pin in tile.view.marks.pins.items()
        ),
        Command("Zoom in", "zoom", lambda: tile.zoom(1), Keys.ZOOM_IN, zooms),
        Command("Zoom out", "zoom", lambda: tile.zoom(-1), Keys.ZOOM_OUT, zooms),
        Command("Zoom to 100%", "zoom", lambda: tile.zoom(0), Keys.ZOOM_RESET, zooms),
        Command(
            f"{'Stop' if is_capturing(tile.panel) else 'Start'} network capture",
            "network",
            tile.recorder.toggle_capture,
        ),
        Command(
            "Export the capture as HAR",
            "download",
            tile.recorder.export_har,
            enabled=bool(tile.panel.recording.network),
        ),
        Command("Next panel", "later", lambda: board.step(1), Keys.NEXT_PANEL, several),
        Command("Previous panel", "earlier", lambda: board.step(-1), Keys.PREVIOUS_PANEL, several),
        Command("Move panel earlier", "back", lambda: board.move_by(tile, -1), Keys.MOVE_EARLIER, several),
        Command("Move panel later", "forward", lambda: board.move_by(tile, 1), Keys.MOVE_LATER, several),
        Command("Make panel larger", "maximise", lambda: board.grow(tile, _GROWTH), enabled=several),
        Command("Make panel smaller", "restore", lambda: board.grow(tile, 1 / _GROWTH), enabled=several),
        Command("Even out the panels", "grid", board.even_out, enabled=several),
    ]


def _for_switching(window: Window) -> list[Command]:
    going = []
    for board in window.boards.values():
        if board.workspace.listed and board is not window.board:
            going.append(
                Command(
                    f"Go to workspace {title_of(board.workspace)}",
                    "grid",
                    functools.partial(window.turn_to, board.workspace),
                )
            )
        for tile in board.tiles:
            verb, icon = ("Go to", "globe") if tile.panel.visible else ("Show hidden", "hide")
            going.append(
                Command(f"{verb} panel {name_of(tile.panel)}", icon, functools.partial(window.reveal, tile.panel))
            )
    return going


def _for_waiting(window: Window) -> list[Command]:
    waiting = window.waiting
    return [
        Command("Go to what needs you", "hand", waiting.go_to_next, Keys.NEEDS_YOU, also=_NEEDS_WORDS),
        *(Command(one.words, "hand", functools.partial(waiting.go_to, one), also=_NEEDS_WORDS) for one in waiting.all),
    ]


def run_demo(window: Window) -> None:
    QProcess.startDetached(sys.executable, ["-P", "-m", "horizon", "demo"])
    toast(window, "The demo is starting.")


def everything(window: Window) -> list[Command]:
    app, workspace, tile = window.app, window.workspace, window.current_tile
    pausing = ("Resume agents", "play") if app.paused else ("Pause agents", "pause")
    return [
        Command("New panel", "add", window.opener.new_panel, Keys.NEW_PANEL),
        *for_engines(window),
        Command(*pausing, lambda: window.person.pause_agents(not app.paused), Keys.PAUSE),
        *([*filter(None, for_tile(window, tile)), *_more_for_tile(window, tile)] if tile else []),
        *_for_waiting(window),
        *_for_switching(window),
        Command("Reopen the closed panel", "reload", window.opener.reopen, Keys.REOPEN),
        Command(
            "Back to the live page" if window.timeline.is_open else "Look back at the steps",
            "activity",
            window.timeline.toggle,
            Keys.LOOK_BACK,
        ),
        Command("History", "history", lambda: HistorySheet(window), Keys.HISTORY),
        Command("New workspace…", "add", lambda: workspaces.ask_to_make(window), Keys.NEW_WORKSPACE),
        *(for_workspace(window, workspace) if workspace else [_run_flow(window)]),
        Command("Connect an agent…", "plug", lambda: show_connect_dialog(window, workspace)),
        Command("Show or hide the workspaces", "sidebar", lambda: window.toggle_pane("sidebar"), Keys.SIDEBAR),
        Command("Show or hide the activity", "activity", lambda: window.toggle_pane("activity"), Keys.ACTIVITY),
        *for_themes(window),
        Command("Run the demo", "play", lambda: run_demo(window)),
        Command("Quit Horizon", "close", window.close, Keys.QUIT),
    ]

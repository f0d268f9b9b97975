"""The dialogs that make, rename and remove a workspace."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from horizon._person import LONGEST_NAME, WorkspaceState, workspace_key
from horizon.panels.kit.sheet import question
from horizon.panels.kit.toast import toasting_refusals
from horizon.panels.kit.widgets import field
from horizon.panels.sidebar import title_of

if TYPE_CHECKING:
    from horizon.panels.window import Window


def _ask_name(window: Window, title: str, words: str, yes: str, start: str, take: Callable[[str], None]) -> None:
    def named() -> None:
        printable = "".join(one if one.isprintable() else " " for one in name.text())
        if typed := " ".join(printable.split()):
            take(typed)

    name = field("Name", longest=LONGEST_NAME)
    name.setText(start)
    name.selectAll()
    question(window, title, words, yes, named, fields=(name,))


def ask_to_make(window: Window) -> None:
    def make(name: str) -> None:
        with toasting_refusals(window):
            window.turn_to(window.person.workspace(workspace_key(name, None)))

    words = "Agents see only the panels of their own workspace. One joins this with --workspace and its name."
    _ask_name(window, "New workspace", words, "Create", "", make)


def ask_to_rename(window: Window, workspace: WorkspaceState) -> None:
    words = f"Agents still reach it as {workspace.key.partition(':')[2]}."
    _ask_name(
        window,
        "Rename workspace",
        words,
        "Rename",
        title_of(workspace),
        lambda name: window.person.rename(workspace, name),
    )


def ask_to_remove(window: Window, workspace: WorkspaceState) -> None:
    words = "Its panels will close. " * bool(workspace.panels) + "Its saved files and profiles stay."
    question(
        window,
        f"Remove “{title_of(workspace)}”?",
        words,
        "Remove",
        lambda: window.person.remove(workspace),
        kind="danger",
    )

"""Runs a flow from the window, and saves a stretch of past steps as one."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QLayout, QLineEdit, QWidget

from horizon._json import Json
from horizon._person import Profile, parameters_of
from horizon.capture.truncation import shortened
from horizon.panels.flow_review import FlowReview, ask_for_file
from horizon.panels.flow_steps import DraftSteps
from horizon.panels.kit.choices import Checkbox
from horizon.panels.kit.menus import Command, show_menu
from horizon.panels.kit.sheet import question
from horizon.panels.kit.toast import toast, toasting_refusals
from horizon.panels.kit.widgets import STRETCH, Button, LineLabel, field, row
from horizon.panels.tile.downloads import show_folder

if TYPE_CHECKING:
    from horizon.panels.window import Window

_LONGEST_VALUE = 120
_TOLD_VALUES = 5


class _ProfileChoice(Button):
    def __init__(self, profiles: list[Profile]) -> None:
        def offer() -> None:
            choices: list[Profile | None] = [None, *profiles]
            show_menu(self, [Command(self._words_for(one), "", functools.partial(self.choose, one)) for one in choices])

        super().__init__(self._words_for(None), "person", offer, "plain", worded=True)
        self.chosen: Profile | None = None

    @staticmethod
    def _words_for(profile: Profile | None) -> str:
        return f"{shortened(profile.name, 24)} ({profile.backend.title()})" if profile else "No profile"

    def choose(self, profile: Profile | None) -> None:
        self.chosen = profile
        self.restyle(self._words_for(profile))


def _tell_of(window: Window, path: Path, result: Json) -> None:
    if result.get("state") != "passed":
        actual = result.get("page", {}).get("actual") if result.get("rejected") else None
        words = f" “{shortened(' '.join(actual), _LONGEST_VALUE)}”" if isinstance(actual, list) else ""
        why = result["error"]["message"] if "error" in result else f"Step {result['step']}: {result['hint']}{words}"
        if result.get("reason") == "signed_out":
            why = "The site asks for a sign-in. Run it in a profile in which you are signed in."
        toast(window, f"{path.name} stopped. {why}", failed=True)
        return
    healed = f", {len(result['healed'])} of them by a changed name" * bool(result["healed"])
    unproven = ", ".join(map(str, result.get("unproven", ())))
    words = f"{path.name} passed its {result['steps_run']} steps{healed}."
    words += f" It has no proof for step {unproven}." * bool(unproven)
    outputs = [f"{name}: {text}" for name, text in result.get("page", {}).get("outputs", {}).items()]
    files = [Path(one["path"]) for one in result.get("downloads", ()) if "path" in one]
    lines = [shortened(" ".join(line.split()), _LONGEST_VALUE) for line in (*outputs, *(one.name for one in files))]
    copy = Command("Copy", "", lambda: QApplication.clipboard().setText("\n".join(outputs))) if outputs else None
    toast(window, "\n".join([words, *lines[:_TOLD_VALUES]]), offer=show_folder(files[0]) if files else copy)


def ask_to_run(window: Window) -> None:
    async def running(path: Path, values: dict[str, str], profile: Profile | None) -> None:
        _tell_of(window, path, await window.person.run_flow(key, path, values, profile))

    async def asking(path: Path) -> None:
        def run() -> None:
            values = {name: one.text() for name, one in fields.items() if one.text()}
            values |= {name: str(one.isChecked()).lower() for name, one in ticks.items()}
            window.app.tasks.spawn(running(path, values, choice.chosen if choice else None), "run a flow")

        fields, ticks = {}, {}
        for name, default in (await parameters_of(path)).items():
            if isinstance(default, bool):
                ticks[name] = Checkbox(name)
                ticks[name].setChecked(default)
                continue
            fields[name] = field(name, name if default is None else f"{name}: {default}")
            fields[name].setEchoMode(QLineEdit.EchoMode.Password if default is None else QLineEdit.EchoMode.Normal)
        profiles = await window.person.profiles(window.person.workspace(key))
        choice = _ProfileChoice(profiles) if profiles else None
        more: list[QWidget | QLayout] = [*ticks.values()]
        more += [row(LineLabel("Profile", "muted"), STRETCH, choice, spacing=8)] if choice else []
        if fields or more:
            words = "An empty field keeps its default." if fields else ""
            question(window, f"Run {path.name}", words, "Run", run, fields=(*fields.values(),), more=more)
        else:
            run()

    key = window.current_key
    ask_for_file(window, window.app.tasks, key, False, asking)


def can_save_steps(window: Window, panel_id: str) -> bool:
    """Whether the panel is open, or among the last that were closed."""
    return window.person.has_steps_of(panel_id)


def ask_to_save_steps(window: Window, panel_id: str, first: float, last: float) -> None:
    """`first` and `last` are the times at which the first and the last of the chosen steps began."""
    with toasting_refusals(window):
        FlowReview(window, DraftSteps(window.person.draft_of(panel_id, first, last), window.app.tasks))

"""The window's part in flows: the strip that shows while one is recorded, and the dialogs that save and run one."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit, QWidget

from horizon._person import PanelCommands, PanelState, Person, parameters_of
from horizon.panels.kit.file_dialog import file_dialog
from horizon.panels.kit.sheet import question
from horizon.panels.kit.toast import toast, toast_if_refused
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, Strip, field
from horizon.panels.kit.wording import counted
from horizon.panels.tile.downloads import show_folder

if TYPE_CHECKING:
    from horizon.panels.window import Window


def _ask_for_file(
    near: QWidget, person: Person, key: str, saves: bool, use: Callable[[Path], Coroutine[Any, Any, None]]
) -> None:
    def chosen(name: str) -> None:
        person.app.tasks.spawn(toast_if_refused(window, use(Path(name))), "use a flow")

    window = near.window()
    folder = key.removeprefix("project:") if key.startswith("project:") else str(Path.home())
    dialog = file_dialog(window, "Save the flow" if saves else "Run a flow", folder, saves=saves)
    dialog.setNameFilter("Flows (*.toml)")
    dialog.setDefaultSuffix("toml")
    dialog.fileSelected.connect(chosen)
    dialog.open()


class FlowStrip(Strip):
    def __init__(self, person: Person, panel: PanelState, at_panel: PanelCommands) -> None:
        super().__init__()
        self._person, self._panel, self._at_panel = person, panel, at_panel
        discard = Button("Discard", "", lambda: at_panel.set_teaching(False))
        words = LineLabel("Recording a flow", weight=500)
        save = Button("Save flow…", "", self.ask_to_save, "primary")
        self.lay_out(Glyph("flow", tone="bad"), words, STRETCH, discard, save)

    def refresh(self) -> None:
        self.setVisible(self._panel.flow.teaching)

    def ask_to_save(self) -> None:
        async def saving(path: Path) -> None:
            steps, left_out, rejected = await at_panel.save_flow(path)
            lacks = ", ".join(f"{what} ({count})" for what, count in left_out.items())
            words = f"Saved {counted(steps, 'step')} as {path.name}."
            if lacks:
                words += f" Left out: {lacks}."
            if rejected:
                words += f" The page refused step {', '.join(map(str, rejected))}."
            toast(window, words, offer=show_folder(path))

        window, at_panel = self.window(), self._at_panel
        _ask_for_file(self, self._person, self._panel.workspace_key, True, saving)


def ask_to_run(window: Window) -> None:
    async def running(path: Path, values: dict[str, str]) -> None:
        result = await window.person.run_flow(key, path, values)
        if result.get("state") == "passed":
            healed = f", {len(result['healed'])} of them by a changed name" * bool(result["healed"])
            unproven = ", ".join(map(str, result.get("unproven", ())))
            doubt = f" It has no proof for step {unproven}." * bool(unproven)
            toast(window, f"{path.name} passed its {result['steps_run']} steps{healed}.{doubt}")
        else:
            why = result["error"]["message"] if "error" in result else f"Step {result['step']}: {result['hint']}"
            toast(window, f"{path.name} stopped. {why}", failed=True)

    async def asking(path: Path) -> None:
        def run() -> None:
            values = {name: one.text() for name, one in fields.items() if one.text()}
            window.app.tasks.spawn(running(path, values), "run a flow")

        fields = {}
        for name, default in (await parameters_of(path)).items():
            fields[name] = field(name, name if default is None else f"{name}: {default}")
            fields[name].setEchoMode(QLineEdit.EchoMode.Password if default is None else QLineEdit.EchoMode.Normal)
        if fields:
            question(
                window, f"Run {path.name}", "An empty field keeps its default.", "Run", run, fields=(*fields.values(),)
            )
        else:
            run()

    key = window.current_key
    _ask_for_file(window, window.person, key, False, asking)

"""The last look at a flow's steps, and the dialogs that choose its file."""

from __future__ import annotations

import functools
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from horizon._person import Review
from horizon.backends.tasks import Tasks
from horizon.panels.flow_steps import DraftSteps, StepList
from horizon.panels.kit.file_dialog import file_dialog
from horizon.panels.kit.menus import Command
from horizon.panels.kit.sheet import PADDING, Sheet
from horizon.panels.kit.toast import toast, toast_if_refused
from horizon.panels.kit.widgets import STRETCH, Button, Label, column, row
from horizon.panels.kit.wording import counted, dotted, plural
from horizon.panels.tile.downloads import show_folder

_WIDTH = 700
_TOLD_NUMBERS = 6
_WARNINGS = {
    "refused": "The page refused {}.",
    "unproven": "Nothing proves {}.",
    "doubtful": "Look again at {}.",
}
_MISSING = "Something that may have changed the page is left out, so a replay may not do the same."


def ask_for_file(
    near: QWidget, tasks: Tasks, key: str, saves: bool, use: Callable[[Path], Coroutine[Any, Any, None]]
) -> None:
    """`key` is the workspace's."""

    def chosen(name: str) -> None:
        tasks.spawn(toast_if_refused(window, use(Path(name))), "use a flow")

    window = near.window()
    folder = key.removeprefix("project:") if key.startswith("project:") else str(Path.home())
    dialog = file_dialog(window, "Save the flow" if saves else "Run a flow", folder, saves=saves)
    dialog.setNameFilter("Flows (*.toml)")
    dialog.setDefaultSuffix("toml")
    dialog.fileSelected.connect(chosen)
    dialog.open()


def _summary(review: Review) -> str:
    if (flow := review.flow) is None:
        return review.problem or "Working out the steps…"
    counts = {"parameter": len(flow.parameters), "secret": len(flow.required), "output": len(flow.outputs)}
    absent = sum(step.fate in ("dropped", "left_out", "missing") for step in review.steps)
    others = (counted(count, thing) for thing, count in counts.items() if count)
    return dotted(counted(len(flow.step), "step"), *others, f"{absent} left out" * bool(absent))


def _warnings(review: Review) -> str:
    said = [_MISSING] * any(step.fate == "missing" for step in review.steps)
    for fate, words in _WARNINGS.items():
        if found := [step for step in review.steps if step.fate == fate]:
            numbers = [str(step.number) for step in found if step.number]
            listed = ", ".join(numbers[:_TOLD_NUMBERS]) + " and others" * (len(numbers) > _TOLD_NUMBERS)
            said.append(words.format(f"{plural(len(numbers), 'step')} {listed}" if numbers else "the proof"))
    return " ".join(said)


class FlowReview(Sheet):
    """It stays open until the file is written, so a wrong name loses no edit."""

    def __init__(
        self,
        window: QWidget,
        steps: DraftSteps,
        on_saved: Callable[[], object] = lambda: None,
        offers: Sequence[Command] = (),
    ) -> None:
        """Each of the `offers` closes it."""

        def take(offer: Command) -> None:
            self.dismiss()
            offer.run()

        self._steps, self._on_saved, self._is_new = steps, on_saved, True
        self.list = StepList("Steps of the flow", steps, tall=True)
        self._summary, self._warnings = Label("", "muted"), Label("", "attention")
        self._save = Button("Save…", "", self._ask_for_file, "primary")
        back = Button("Go on recording" if steps.draft.is_taught else "Cancel", "", lambda: self.cancel(), "plain")
        self._offers = [Button(one.words, one.icon, functools.partial(take, one), worded=True) for one in offers]
        remarks = [Label(" ".join(steps.draft.remarks), "muted", 12)] if steps.draft.remarks else []
        head = column(Label("Save as a flow", pixels=15, weight=600), self._summary, spacing=2)
        buttons = row(*self._offers, STRETCH, back, self._save, spacing=8)
        content = column(head, self.list, self._warnings, *remarks, buttons, spacing=10, margins=PADDING)
        super().__init__(window, "Save as a flow", content, _WIDTH)
        self.insistent = True
        steps.reviewed.connect(self._refresh)
        self.open(self.list)
        self._refresh()

    def withdraw_offers(self) -> None:
        """Its panel has closed. The steps can still be saved."""
        for button in self._offers if isValid(self) else ():
            button.hide()

    def _refresh(self) -> None:
        review, warnings = self._steps.review, _warnings(self._steps.review)
        self._summary.setText(_summary(review))
        self._warnings.setText(warnings)
        self._warnings.setVisible(bool(warnings))
        self._save.setEnabled(review.flow is not None)
        self._save.restyle("Save anyway…" if _MISSING in warnings else "Save…")
        self.list.updateGeometry()
        if self._is_new and self._steps.is_current and review.steps:
            self._is_new = False
            fates = [step.fate for step in review.steps]
            self.list.choose(next((at for at, fate in enumerate(fates) if fate in (*_WARNINGS, "missing")), 0))

    def _ask_for_file(self) -> None:
        async def saving(path: Path) -> None:
            review = await steps.draft.save(path)
            assert review.flow
            if isValid(self):
                self.dismiss()
            on_saved()
            words = f"Saved {counted(len(review.flow.step), 'step')} as {path.name}. {_warnings(review)}"
            toast(window, words.strip(), offer=show_folder(path))

        window, steps, on_saved = self.window(), self._steps, self._on_saved
        ask_for_file(self, steps.tasks, steps.draft.workspace_key, True, saving)

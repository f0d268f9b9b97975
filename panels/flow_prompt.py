"""A popup that asks for a name or a text of a flow, and stays open with the reason if the answer will not do."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from horizon._person import Refusal
from horizon.backends.tasks import Tasks
from horizon.panels.kit.sheet import Sheet, popup
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, column, row

_WIDTH, _LABEL = 360, 44


def prompt(
    owner: QWidget,
    anchor: QRect,
    tasks: Tasks,
    title: str,
    words: str,
    fields: Sequence[QLineEdit],
    yes: str,
    on_yes: Callable[[], Awaitable[object]],
    *,
    more: Sequence[QWidget] = (),
    other: tuple[str, Callable[[], object]] | None = None,
) -> Sheet:
    """`on_yes` may raise Refusal. The sheet's `on_cancel` runs however it ends."""

    async def agreeing() -> None:
        try:
            await on_yes()
        except Refusal as refusal:
            if isValid(sheet):
                problem.setText(str(refusal))
                problem.show()
                agree.setEnabled(True)
                fields[0].setFocus()
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(sheet, str(refusal)))
        else:
            if isValid(sheet):
                sheet.cancel()

    def begin() -> None:
        if agree.isEnabled():
            fields[0].setFocus()
            agree.setEnabled(False)
            tasks.spawn(agreeing(), "edit a flow")

    def instead() -> None:
        sheet.cancel()
        if other:
            other[1]()

    problem, agree = Label("", "bad", 12), Button(yes, "", begin, "primary")
    lines = []
    for one in fields:
        label = LineLabel(one.accessibleName(), "muted", 12)
        label.setFixedWidth(_LABEL)
        lines.append(row(label, one))
        one.returnPressed.connect(begin)
    others = [Button(other[0], "", instead, "plain")] if other else []
    buttons = row(*others, STRETCH, Button("Cancel", "", lambda: sheet.cancel(), "plain"), agree)
    head = Label(title, weight=600), Label(words, "muted", 12)
    content = column(*head, *lines, *more, problem, buttons, spacing=8, margins=(14, 12, 14, 14))
    sheet = popup(owner, title, content, _WIDTH, anchor)
    problem.hide()
    sheet.open(fields[0])
    fields[0].selectAll()
    return sheet

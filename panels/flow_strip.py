"""The strip below a page while the person records a flow: the steps so far, and pointing at a proof or an output."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout
from shiboken6 import isValid

from horizon._person import PanelCommands, PanelState, Person, PickedSubject, PointedAt, Refusal
from horizon.capture.truncation import shortened
from horizon.panels.flow_prompt import prompt
from horizon.panels.flow_review import FlowReview
from horizon.panels.flow_steps import DraftSteps, StepList
from horizon.panels.kit.choices import Checkbox
from horizon.panels.kit.menus import Command
from horizon.panels.kit.sheet import Sheet
from horizon.panels.kit.toast import toast_if_refused
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, column, field, row
from horizon.panels.kit.wording import counted

if TYPE_CHECKING:
    from horizon.panels.view.view import View

_ROWS = {420: 4, 220: 2, 0: 0}
"""By the least height of the tile."""
_ROOM_FOR_WORDS, _ROOM_FOR_A_TITLE = 640, 400
_SHOWN_TEXT = 80


class FlowStrip(QFrame):
    """Its height does not follow the steps, as the page must not move under the person's pointer."""

    def __init__(self, person: Person, panel: PanelState, at_panel: PanelCommands, view: View) -> None:
        super().__init__()
        self._tasks, self._panel, self._teaching, self._view = person.app.tasks, panel, at_panel.teaching, view
        self.list: StepList | None = None
        self._asking: asyncio.Task[None] | None = None
        self.pointing = (
            Command("Point at proof", "check", lambda: self._point("Click what proves success", self._ask_for_proof)),
            Command(
                "Point at an output", "download", lambda: self._point("Click the value to read", self._ask_for_name)
            ),
        )
        self._point_buttons = [Button(one.words, one.icon, one.run) for one in self.pointing]
        self._title, self._count = LineLabel("Recording a flow", weight=500), LineLabel("", "muted")
        self._discard = Button("Discard", "close", self._teaching.stop)
        self._save = Button("Save flow…", "", self.ask_to_save, "primary")
        words = Glyph("flow", tone="bad"), self._title, self._count
        head = row(*words, STRETCH, *self._point_buttons, self._discard, self._save, margins=(6, 0, 0, 0))
        self._column = column(head, spacing=4, margins=(6, 4, 6, 4))
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._column)
        self.setObjectName("strip")
        self.setAccessibleName("Recording a flow")
        self.setMinimumWidth(1)
        self.setFocusProxy(self._save)
        self._teaching.listen(self._note_step)

    def refresh(self) -> None:
        draft = self._teaching.draft
        if self.list and self.list.steps.draft is not draft:
            if self.isAncestorOf(self.window().focusWidget()):
                self._view.setFocus()
            self.setFocusProxy(self._save)
            self.list.hide()
            self.list.deleteLater()
            self.list = None
        if draft and self.list is None:
            self.list = StepList("Recorded steps", DraftSteps(draft, self._tasks), tall=False)
            self.list.steps.rowsInserted.connect(self._show_last)
            self.list.steps.reviewed.connect(self._show_count)
            self._column.addWidget(self.list)
            self._show_count()
        self.setVisible(draft is not None)
        self._fit()

    def _note_step(self) -> None:
        if self.list and isValid(self) and not self._panel.closed:
            self.list.steps.renew()

    def _show_last(self) -> None:
        if self.list and not self.list.hasFocus():
            self.list.scrollToBottom()

    def _show_count(self) -> None:
        flow = self.list.steps.review.flow if self.list else None
        self._count.setText(counted(len(flow.step), "step") if flow else "")

    def _fit(self) -> None:
        for button in (*self._point_buttons, self._discard):
            button.restyle(worded=self.width() >= _ROOM_FOR_WORDS)
        self._title.setVisible(self.width() >= _ROOM_FOR_A_TITLE)
        if self.list and (tile := self.parentWidget()):
            rows = next(count for least, count in _ROWS.items() if tile.height() >= least)
            self.list.setFixedHeight(rows * self.list.row_height)
            self.list.setVisible(rows > 0)
            self.setFocusProxy(self._save if self.list.isHidden() else self.list)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def moveEvent(self, event: QMoveEvent) -> None:
        self._fit()

    def _point(self, hint: str, ask: Callable[[PointedAt, QRect], Sheet]) -> None:
        def end() -> None:
            if picker.isVisible():
                picker.toggle()

        async def asking(picking: Awaitable[PickedSubject]) -> None:
            try:
                pointed = await self._teaching.point_at(await picking)
            except Refusal:
                end()
                raise
            if picker.isVisible():
                shown = self._view.rect_of(pointed.box).intersected(QRectF(self._view.rect()))
                ask(pointed, shown.toRect().adjusted(0, -4, 0, 4)).on_cancel = end

        def picked(picking: Awaitable[PickedSubject]) -> None:
            self._panel.tasks.spawn(toast_if_refused(self, asking(picking)), "point at an element")

        picker = self._view.element_picker
        picker.pick_for(f"{hint}, or use Tab and Enter", picked)

    def _ask_for_proof(self, pointed: PointedAt, anchor: QRect) -> Sheet:
        async def expect() -> None:
            await self._teaching.expect(text.text(), exact.isChecked())

        text, exact = field("Text"), Checkbox("Its numbers must be the same")
        text.setText(pointed.text)
        text.setCursorPosition(0)
        words = "A replay stops unless the page shows this. Keep the words that are the same each time."
        more = [exact] * any(map(str.isdigit, pointed.text))
        return prompt(self._view, anchor, self._panel.tasks, "Proof", words, [text], "Expect it", expect, more=more)

    def _ask_for_name(self, pointed: PointedAt, anchor: QRect) -> Sheet:
        async def add() -> None:
            await self._teaching.add_output(name.text().strip(), pointed)

        name = field("Name", longest=64)
        name.setText(pointed.name)
        now = f"“{shortened(pointed.text, _SHOWN_TEXT)}”" if pointed.text else "nothing"
        words = f"Each run returns what stands here. Now that is {now}."
        return prompt(self._view, anchor, self._panel.tasks, "Output", words, [name], "Read it", add)

    def ask_to_save(self) -> None:
        async def reviewing() -> None:
            draft = await self._teaching.draft_so_far()
            if self.list and self.list.steps.draft is draft:
                review = FlowReview(window, self.list.steps, self._teaching.stop, self.pointing)
                self.destroyed.connect(review.withdraw_offers)
            else:
                FlowReview(window, DraftSteps(draft, self._tasks))

        window = self.window()
        if self._asking is None or self._asking.done():
            self._asking = self._panel.tasks.spawn(toast_if_refused(window, reviewing()), "review a flow")

"""The list of a flow's steps before it is saved, in which the person drops a step or makes its value a parameter."""

from __future__ import annotations

import asyncio
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from horizon._person import FlowDraft, Parameter, Refusal, Review, ReviewedStep, well_formed
from horizon.backends.tasks import Tasks
from horizon.panels.flow_prompt import prompt
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.toast import toasting_refusals
from horizon.panels.kit.widgets import Button, field, row, tip
from horizon.panels.kit.wording import dotted

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_PACE_SECONDS = 0.12
_ONE_LINE, _TWO_LINES = 28, 44
_ROOM_FOR_WORDS = 520
_WARNINGS = ("refused", "unproven", "doubtful", "missing")
_ABSENT = ("dropped", "left_out", "missing")


class DraftSteps(QAbstractListModel):
    """A draft as it was last reviewed. Reviews are made on another thread, one at a time."""

    reviewed = Signal()

    def __init__(self, draft: FlowDraft, tasks: Tasks) -> None:
        super().__init__()
        self.draft, self.tasks, self.review = draft, tasks, Review([], None)
        self.is_current = False
        self._is_due = False
        self._work: asyncio.Task[None] | None = None
        draft.on_change = self.renew
        self.renew()

    def renew(self) -> None:
        self._is_due, self.is_current = True, False
        if self._work is None or self._work.done():
            self._work = self.tasks.spawn(self._renew(), "review a flow's steps")

    async def _renew(self) -> None:
        while self._is_due:
            self._is_due = False
            try:
                review = await self.draft.review()
            except Refusal as refusal:
                review = Review([], None, str(refusal))
            self._show(review)
            await asyncio.sleep(_PACE_SECONDS * self._is_due)

    def _show(self, review: Review) -> None:
        """Rows come and go at the end alone, so the chosen one stays chosen."""
        had, has = len(self.review.steps), len(review.steps)
        if has > had:
            self.beginInsertRows(_TOP, had, has - 1)
        elif has < had:
            self.beginRemoveRows(_TOP, has, had - 1)
        self.review, self.is_current = review, not self._is_due
        if has != had:
            (self.endInsertRows if has > had else self.endRemoveRows)()
        self.reviewed.emit()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.review.steps)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        step = self.review.steps[index.row()]
        if role not in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole):
            return None
        named = (f"parameter {name}" for name in step.parameters)
        words = well_formed(dotted(f"{step.number}. " * bool(step.number) + step.words, *named, step.note))
        return tip(words) if role == Qt.ItemDataRole.ToolTipRole else words


class _Painter(QStyledItemDelegate):
    def __init__(self, view: StepList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._view.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, place = self._view, QRectF(option.rect)
        step = view.step_at(index.row())
        is_dropped, warns = view.steps.draft.is_dropped(step.key), step.fate in _WARNINGS
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            paint.fill(painter, place, 7, theme.colour("text", 0.07))
            if option.state & QStyle.StateFlag.State_HasFocus:
                paint.outline(painter, place, 7, "accent")
            place.setRight(place.right() - view.room_for_buttons)
        is_tall = view.row_height == _TWO_LINES and step.note
        first = QRectF(place.left() + 36, place.top() + 4, place.width() - 44, 19 if is_tall else place.height() - 8)
        mark = QRectF(place.left() + 2, first.top(), 26, first.height())
        if step.number:
            paint.line(painter, mark, str(step.number), theme.font(11), "muted", Qt.AlignmentFlag.AlignRight)
        elif step.fate in _ABSENT or view.steps.review.flow:
            icon, tone = ("none", "faint") if step.fate in _ABSENT else ("check", "muted" if warns else "good")
            icons.draw(painter, icon, tone, paint.square(mark.right() - 12, mark.center().y(), 14))
        second, small = first.translated(0, 18), theme.font(11)
        tags = [(f"‹{name}›", paint.width_of(f"‹{name}›", theme.font(11, 600)) + 12) for name in step.parameters[:3]]
        font = QFont(theme.font(weight=400 if step.fate in _ABSENT else 500))
        font.setStrikeOut(is_dropped)
        room = first.adjusted(0, 0, -sum(width + 6 for _, width in tags) - 22 * (warns and not is_tall), 0)
        ink = "muted" if is_dropped or step.fate in _ABSENT else "text"
        first.setLeft(first.left() + paint.line(painter, room, step.words, font, ink) + 6)
        for words, width in tags:
            tag = QRectF(first.left(), first.center().y() - 9, width, 18)
            paint.fill(painter, tag, 9, "accent_soft")
            paint.line(painter, tag, words, theme.font(11, 600), "accent", Qt.AlignmentFlag.AlignHCenter)
            first.setLeft(tag.right() + 6)
        note = second if is_tall else first.adjusted(4, 0, 0, 0)
        if warns:
            icons.draw(painter, "warning", "attention", paint.square(note.left(), note.center().y(), 13))
            note.setLeft(note.left() + 18)
        if note.width() > 40:
            paint.line(painter, note, step.note, small, "attention" if warns else "muted")
        painter.restore()


class StepList(QListView):
    """The chosen row has its buttons. Delete drops its step or brings it back, and Enter makes a parameter."""

    def __init__(self, name: str, steps: DraftSteps, *, tall: bool) -> None:
        super().__init__(uniformItemSizes=True)
        self.steps, self.row_height = steps, _TWO_LINES if tall else _ONE_LINE
        self.setAccessibleName(name)
        self.setAccessibleDescription("Delete drops a step or brings it back. Enter makes its value a parameter.")
        self.setItemDelegate(_Painter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(self.row_height)
        self._parameter = Button("Make a parameter…", "edit", self.ask_for_parameter, keys="Return")
        self._drop = Button("Drop", "trash", self.toggle_dropped, keys="Del")
        self._buttons = QWidget(self.viewport())
        self._buttons.setLayout(row(self._parameter, self._drop, spacing=0))
        self.setTabOrder(self, self._parameter)
        self.setTabOrder(self._parameter, self._drop)
        self.setModel(steps)
        steps.reviewed.connect(self._refresh)
        self._refresh()

    def step_at(self, place: int) -> ReviewedStep:
        return self.steps.review.steps[place]

    @property
    def chosen(self) -> ReviewedStep | None:
        return next((self.step_at(index.row()) for index in self.selectedIndexes()), None)

    @property
    def room_for_buttons(self) -> int:
        return self._buttons.width() * self._buttons.isVisible()

    def choose(self, place: int) -> None:
        self.setCurrentIndex(self.steps.index(place))

    def _refresh(self) -> None:
        step, is_wide = self.chosen, self.width() >= _ROOM_FOR_WORDS
        self._buttons.setVisible(step is not None and step.fate not in ("left_out", "missing"))
        if step:
            is_dropped = self.steps.draft.is_dropped(step.key)
            self._drop.restyle(*(("Bring back", "reload") if is_dropped else ("Drop", "trash")), worded=is_wide)
            words = "Change the parameter…" if step.has_parameter else "Make a parameter…"
            self._parameter.restyle(words, worded=is_wide)
            self._parameter.setVisible(step.offer is not None and not is_dropped)
            shown = (one for one in (self._parameter, self._drop) if not one.isHidden())
            place, width = self.visualRect(self.selectedIndexes()[0]), sum(one.sizeHint().width() for one in shown)
            self._buttons.setGeometry(self.viewport().width() - width - 2, place.top(), width, place.height())
        self.viewport().update()

    def toggle_dropped(self) -> None:
        if step := self.chosen:
            with toasting_refusals(self):
                self.steps.draft.toggle_dropped(step.key)
            self._refresh()

    def ask_for_parameter(self) -> None:
        step, draft = self.chosen, self.steps.draft
        if step is None or (offer := step.offer) is None or draft.is_dropped(step.key):
            return

        async def make() -> None:
            text = offer.value if offer.is_tick or not value.isModified() else value.text()
            await draft.make_parameter(step.key, Parameter(name.text().strip(), text, offer.is_tick))

        name, value = field("Name", longest=64), field("Value")
        name.setText(offer.name)
        value.setText(well_formed(offer.value))
        words = (
            "A run can give true or false."
            if offer.is_tick
            else "A run can give another value, wherever the flow has this one."
        )
        other = ("Remove", lambda: draft.remove_parameter(step.key)) if step.has_parameter else None
        fields, anchor = [name] if offer.is_tick else [name, value], self.visualRect(self.currentIndex())
        prompt(self, anchor, self.steps.tasks, "Parameter", words, fields, "Use it", make, other=other)

    def selectionChanged(self, *change: Any) -> None:
        super().selectionChanged(*change)
        self._refresh()

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(0, self.row_height * min(max(self.steps.rowCount(), 3), 12) + 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.chosen is None and self.steps.rowCount() and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.choose(self.steps.rowCount() - 1 if event.key() == Qt.Key.Key_Up else 0)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.toggle_dropped()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.ask_for_parameter()
        else:
            super().keyPressEvent(event)

"""Banners above the page, for when an agent waits for the person: a handoff, an approval, an action in doubt."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from horizon._person import VERBS, Approval, Handoff, PanelState
from horizon.panels.keys import Keys
from horizon.panels.kit.menus import spelled
from horizon.panels.kit.widgets import Button, Glyph, Label, Line, column, field, row, tip
from horizon.panels.tile.address import host_of

Answer = Literal["done", "declined"]
_WIDE, _TALL = 700, 340
_LONGEST_NOTE = 1_000
_ARMING_MILLIS = 600


class Need(NamedTuple):
    cause: Handoff | Approval | str
    """For an action in doubt, the panel's id."""
    title: str
    words: str


def _for_approval(approval: Approval) -> Need:
    request = approval.request
    kind = f" ({request.commitment.replace('_', ' ')})" if request.commitment else ""
    target = f" “{request.target}”" if request.target else ""
    verb = "press a key on" if request.action == "press" and target else VERBS.get(request.action, VERBS["use"]).plain
    return Need(approval, f"{request.agent} needs your approval{kind}", f"On {host_of(request.url)}: {verb}{target}")


def need_of(panel: PanelState) -> Need | None:
    """What the person is asked for here, the most pressing first."""
    if approval := panel.approvals.pending:
        return _for_approval(approval)
    if handoff := panel.control.handoff:
        return Need(handoff, f"{handoff.agent.name} needs you", handoff.reason)
    if panel.control.in_doubt:
        return Need(panel.id, "An action is in doubt", "Nobody knows whether the last one took effect. Check the page.")
    return None


class Banner(QFrame):
    def __init__(
        self, panel: PanelState, hand_back: Callable[[Answer], None], answer: Callable[[Approval, bool], None]
    ) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._panel, self._give_answer = panel, answer
        self._cause: Handoff | Approval | str | None = None
        self._noted_for: Handoff | None = None
        self._title, self._words, self._brief = Line("", "attention", 12, 600), Label(weight=500), Line()
        self.note = field("Note for the agent", longest=_LONGEST_NOTE)
        self.note.returnPressed.connect(lambda: hand_back("done"))
        done = Button("Done", "", lambda: hand_back("done"), "attention").with_keys(spelled(Keys.HAND_BACK))
        self._approve = Button("Approve", "", lambda: self._answer(True), "attention")
        self._controls: dict[type, list[QWidget]] = {
            Handoff: [self.note, Button("Decline", "", lambda: hand_back("declined"), "plain"), done],
            Approval: [Button("Deny", "", lambda: self._answer(False), "plain"), self._approve],
            str: [Button("Let agents go on", "", lambda: hand_back("done"), "attention")],
        }
        # A click that was on its way to something else must not approve.
        self._arming = QTimer(self, singleShot=True, interval=_ARMING_MILLIS)
        self._arming.timeout.connect(lambda: self._approve.setEnabled(True))
        self._glyph = Glyph("hand", 22, "attention")
        self._box = row(spacing=8, margins=(12, 8, 10, 8))
        self._box.addLayout(row(self._glyph, column(self._title, self._words, self._brief, spacing=1), spacing=10), 1)
        controls = row(*(one for some in self._controls.values() for one in some))
        controls.insertStretch(1)
        controls.setStretch(0, 1)
        self._box.addLayout(controls)
        self.setLayout(self._box)
        self.setMinimumWidth(1)

    def _answer(self, approved: bool) -> None:
        if isinstance(self._cause, Approval):
            self._give_answer(self._cause, approved)

    def _disarm(self) -> None:
        self._approve.setEnabled(False)
        self._arming.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._disarm()

    def refresh(self, room: QSize) -> None:
        need = need_of(self._panel)
        cause = need.cause if need else None
        if cause is not self._cause:
            self._cause = cause
            if self.isAncestorOf(self.window().focusWidget()):
                self.window().setFocus()
            self._disarm()
        if self._panel.control.handoff is not self._noted_for:
            self._noted_for = self._panel.control.handoff
            self.note.clear()
        self.setVisible(need is not None)
        if need is None:
            return
        words, wide, tall = " ".join(need.words.split()), room.width() >= _WIDE, room.height() >= _TALL
        self._title.setText(need.title)
        self.setAccessibleName(f"{need.title}: {words}")
        self.setToolTip("" if tall else tip(words))
        for label, shown in ((self._words, tall), (self._brief, not tall)):
            label.setText(words)
            label.setVisible(shown)
        for kind, controls in self._controls.items():
            for control in controls:
                control.setVisible(isinstance(cause, kind))
        self.setFocusProxy(self._controls[type(cause)][0])
        self._glyph.icon = "hand" if isinstance(cause, Handoff) else "shield"
        self._glyph.setVisible(tall)
        self.note.setPlaceholderText("Add a note" if tall else "Note")
        self.note.setMaximumWidth(190 if wide else room.width())
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)

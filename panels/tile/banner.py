"""The banner above the page while an agent waits: a handoff, an approval, an action in doubt, or a takeover."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from horizon._person import VERBS, Approval, Handoff, PanelState
from horizon.panels.kit.timers import timer
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Label, LineLabel, code_box, column, field, row, tip
from horizon.panels.shortcuts import Keys
from horizon.panels.tile.address_bar import host_of

Answer = Literal["done", "declined"]
_WIDE, _ROOM_TO_READ = 700, QSize(380, 330)
_LONGEST_LABEL = 240
_LONG_WORD = re.compile(r"\S{24}(?=\S)")
_LONGEST_NOTE = 1_000
_ARMING_MILLIS = 600


class Need(NamedTuple):
    """Something for which an agent waits on the person."""

    cause: Handoff | Approval | str
    """For an action in doubt, this is the panel's id."""
    title: str
    words: str


def _for_approval(approval: Approval) -> Need:
    request = approval.request
    kind = f" ({request.commitment.replace('_', ' ')})" if request.commitment else ""
    target = f" “{approval.words}”" if approval.words else ""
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


class _Held:
    """The banner's cause while the person has taken over."""


_HELD = _Held()


class Banner(QFrame):
    room_asked = Signal(bool)
    """With whether the panel is too small for the request."""
    ordinary_window_asked = Signal()
    sign_in_copy_asked = Signal()

    def __init__(
        self, panel: PanelState, hand_back: Callable[[Answer], None], answer: Callable[[Approval, bool, str], None]
    ) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._panel, self._give_answer = panel, answer
        self._cause: object = None
        self._title, self._words = Label("", "attention", 12, 600), Label(weight=500)
        self._brief_title, self._brief, self._long_words = (
            LineLabel("", "attention", 12, 600),
            LineLabel(),
            code_box("Request"),
        )
        self._long_words.setFixedHeight(96)
        self.note = field("Note for the agent", "Add a note", _LONGEST_NOTE)
        self.note.returnPressed.connect(lambda: hand_back("done") if self._enter_hands_back() else None)
        done, back = (
            Button(words, "", lambda: hand_back("done"), "attention", keys=Keys.HAND_BACK)
            for words in ("Done", "Hand back")
        )
        self._approve = Button("Approve", "", lambda: self._answer(True), "attention")
        self._enlarge = Button("Enlarge", "maximise", self.review, "plain")
        self._copy = Button("Use my sign-in", "", self.sign_in_copy_asked.emit, "plain")
        self._copy.setToolTip("Copy this site's sign-in from your own browser")
        self._elsewhere = Button("Use own window", "", self.ordinary_window_asked.emit, "plain")
        self._elsewhere.setToolTip(
            "Sign in through an ordinary browser window: for passkeys, and sites that refuse this one"
        )
        self._controls: dict[type, list[QWidget]] = {
            Handoff: [Button("Decline", "", lambda: hand_back("declined"), "plain"), done],
            Approval: [Button("Deny", "", lambda: self._answer(False), "plain"), self._approve],
            str: [Button("Let agents go on", "", lambda: hand_back("done"), "attention")],
            _Held: [back],
        }
        # A click that was on its way to something else must not approve.
        self._arming = timer(self, _ARMING_MILLIS, lambda: self._approve.setEnabled(True))
        self._glyph = Glyph("hand", 22, "attention")
        self._box = row(spacing=8, margins=(12, 8, 10, 8))
        said = column(self._title, self._brief_title, self._words, self._long_words, self._brief, spacing=1)
        self._other_ways = QWidget()
        self._other_ways.setLayout(row(self._copy, self._elsewhere, STRETCH, margins=(0, 5, 0, 0)))
        said.addWidget(self._other_ways)
        self._box.addLayout(row(self._glyph, said, spacing=10), 1)
        controls = row(self.note, STRETCH, self._enlarge, *(one for some in self._controls.values() for one in some))
        controls.setStretch(0, 100)
        self._box.addLayout(controls)
        self.setLayout(self._box)
        self.setMinimumWidth(1)

    def _enter_hands_back(self) -> bool:
        """With no note it may be a stray one, and must not tell an agent that its task is done."""
        return self._cause is _HELD or (isinstance(self._cause, Handoff) and bool(self.note.text().strip()))

    def review(self) -> None:
        """Gives the request the room that it needs, and the keyboard."""
        self.room_asked.emit(not self._enlarge.isHidden())
        self.setFocus(Qt.FocusReason.TabFocusReason)

    def _answer(self, approved: bool) -> None:
        if isinstance(self._cause, Approval):
            self._give_answer(self._cause, approved, self.note.text().strip())

    def _disarm(self) -> None:
        self._approve.setEnabled(False)
        self._arming.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._disarm()

    def _need(self) -> tuple[object, str, str] | None:
        control = self._panel.control
        waiting = f"{control.owner.name} waits" if control.owner else "Agents wait"
        takeover = _HELD, "You have the controls", f"{waiting} until you hand back."
        return need_of(self._panel) or (takeover if control.held else None)

    def refresh(self, room: QSize, can_enlarge: bool) -> None:
        """If the panel is too small to show the whole request, the banner offers to enlarge it, and not to approve."""
        cause, title, words = self._need() or (None, "", "")
        if cause is not self._cause:
            self._cause = cause
            if self.isAncestorOf(self.window().focusWidget()):
                self.window().setFocus()
            self._disarm()
            self.note.clear()
            self._long_words.setPlainText(words)
        self.setVisible(cause is not None)
        if cause is None:
            return
        whole = not can_enlarge or room.expandedTo(_ROOM_TO_READ) == room
        self._say(title, " ".join(words.split()), whole)
        if whole and self._approve.isHidden():
            self._disarm()
        for kind, controls in self._controls.items():
            for control in controls:
                is_main = control is controls[-1] and kind is not Approval
                control.setVisible(isinstance(cause, kind) and (whole or is_main))
        asks = isinstance(cause, Approval)
        self._enlarge.restyle("Review" if asks else "Enlarge", kind="attention" if asks else "plain", worded=asks)
        self._enlarge.setVisible(not whole)
        self.note.setVisible(whole and not isinstance(cause, str))
        # With no note the banner itself takes the focus, a Tab away from its button and safe from a stray Enter.
        self.setFocusProxy(self._enlarge if not whole else None if self.note.isHidden() else self.note)  # type: ignore[arg-type]
        self._other_ways.setVisible(whole and isinstance(cause, Handoff) and self._panel.capabilities.profiles)
        self.setEnabled(not (self._panel.control.returning or self._panel.is_lent))
        self._glyph.icon = "shield" if isinstance(cause, Approval | str) else "hand"
        self._glyph.setVisible(whole)
        wide = room.width() >= _WIDE
        self.note.setMaximumWidth(190 if wide else room.width())
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)

    def _say(self, title: str, words: str, whole: bool) -> None:
        is_long = len(words) > _LONGEST_LABEL
        self.setAccessibleName(f"{title}: {words}")
        self.setToolTip("" if whole else tip(words[:_LONGEST_LABEL]))
        labels = (self._title, title, whole), (self._words, words, whole and not is_long)
        for label, text, shown in (*labels, (self._brief_title, title, not whole), (self._brief, words, not whole)):
            # A label breaks its lines only between words.
            label.setText(_LONG_WORD.sub("\\g<0>\u200b", text[: 2 * _LONGEST_LABEL]))
            label.setVisible(shown)
        self._long_words.setVisible(whole and is_long)

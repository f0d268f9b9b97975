"""The chosen step, in the place of the live panels: its pictures before and after, and what came of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from horizon._person import ActivityEntry
from horizon.backends.tasks import Tasks
from horizon.panels.kit import theme
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, column, row, styled, tip
from horizon.panels.kit.wording import counted, dotted, duration
from horizon.panels.timeline import details
from horizon.panels.timeline.picture import TITLE_HEIGHT, USUAL_VIEWPORT, StepPicture, Subject
from horizon.panels.timeline.rows import Rows
from horizon.panels.timeline.scrubber import Scrubber
from horizon.panels.timeline.wording import clock, summary_of

_MARGIN, _GAP = 16, 12
_ROOM_FOR_WORDS = 300
"""The heading, the foot, and the least that the details need."""
_NARROW = 760


class Actions(NamedTuple):
    choose: Callable[[ActivityEntry], None]
    move: Callable[[int], None]
    stop: Callable[[], None]
    save: Callable[[], None]
    leave: Callable[[], None]


def _subject(entry: ActivityEntry, number: int, marks: bool) -> Subject:
    if entry.verdict == "running":
        why = "The step is under way."
    elif entry.agent is None:
        why = "No picture is taken of what you do."
    else:
        why = "No picture was taken."
    return Subject(
        entry.picture(number),
        why,
        entry.viewport or USUAL_VIEWPORT,
        entry.aim if marks else None,
        "bad" if entry.verdict == "failed" else theme.agent_tone(entry.agent) if entry.agent else "accent",
        entry.began + (entry.millis or 0) / 1000,
    )


class StepView(QFrame):
    def __init__(self, tasks: Tasks, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName("The chosen step")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._glyph, self._caption = Glyph("agent", 20), LineLabel(pixels=16, weight=600)
        self._verdict, self._facts = LineLabel(pixels=12, weight=600), LineLabel(tone="muted", pixels=12)
        self._stop = Button("Stop", "stop", actions.stop, "plain", worded=True)
        self._save = Button("Save as a flow…", "flow", actions.save, "plain", worded=True)
        live = Button("Back to live", "", actions.leave, "primary", keys="Esc")
        named = column(self._caption, row(self._verdict, self._facts, STRETCH), spacing=2)
        heading = row(self._glyph, 4, named, self._stop, self._save, live)
        heading.setStretchFactor(named, 1)
        self.before, self.after = (StepPicture(title, tasks, self.enlarge) for title in ("Before", "After"))
        self._pictures = styled("", row(self.before, self.after, spacing=_GAP))
        self.happened, self.changed = details.Details("What happened"), details.Details("What changed")
        self._words = styled("", row(self.happened, self.changed, spacing=_GAP))
        self._earlier = Button("Earlier step", "earlier", lambda: actions.move(-1), keys="Left")
        self._later = Button("Later step", "later", lambda: actions.move(1), keys="Right")
        self._count, self._scrubber = LineLabel(tone="muted", pixels=12), Scrubber(actions.choose)
        foot = row(self._earlier, self._later, 4, self._scrubber, 6, self._count, spacing=2)
        foot.setStretchFactor(self._scrubber, 1)
        margins = (_MARGIN, 12, _MARGIN, 8)
        layout = column(heading, self._pictures, self._words, foot, spacing=10, margins=margins)
        for part in (self._pictures, self._words):
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)

    def show_entry(self, entry: ActivityEntry, rows: Rows, number: int) -> None:
        """`number` is its place among `rows.steps`."""
        look, steps = rows.look_of(entry), rows.steps_of(entry)
        self._glyph.icon, self._glyph.tone = look.icon if entry.agent else "person", look.tone
        self._caption.setText(entry.caption)
        self._caption.setToolTip(tip(entry.caption))
        self._verdict.setText(look.word)
        self._verdict.setProperty("tone", look.tone)
        self._verdict.setVisible(bool(look.word))
        who = f"{entry.agent or 'You'}{entry.place and ' in '}{entry.place}"
        self._facts.setText(dotted(who, summary_of(entry), clock(entry), duration(entry.millis)))
        # A run shows the step at which it went wrong, or else where it began and ended.
        acted = [one for one in steps if one.is_action and one.verdict != "running"] or steps
        went_wrong = entry.verdict == "failed" and acted[-1].verdict in ("failed", "no_effect")
        is_of_one = went_wrong or not entry.fold or entry.fold.kind == "flow_rows"
        first, last = acted[-1 if is_of_one else 0], acted[-1]
        self.before.show_subject(_subject(first, first.before, marks=is_of_one))
        self.after.show_subject(_subject(last, last.after, marks=False))
        self.happened.show_lines(details.happenings(entry, last if went_wrong else entry))
        self.changed.show_lines(details.changes(entry, rows))
        self._scrubber.show_steps(rows.steps, number)
        self._count.setText(f"{number + 1:,} of {len(rows.steps):,}" if rows.steps else "")
        self._fit()
        self.update()

    def offer(self, stop: bool, steps_to_save: int, can_save: bool) -> None:
        self._stop.setVisible(stop)
        self._save.restyle(f"Save {counted(steps_to_save, 'step')} as a flow…")
        self._save.setVisible(bool(steps_to_save))
        self._save.setEnabled(can_save)
        why_not = "Only the steps of open and lately closed panels can be saved."
        self._save.setToolTip(tip("With Shift, choose a stretch of steps in the list." if can_save else why_not))

    def enlarge(self, picture: StepPicture) -> None:
        """Gives it all the room, or takes that back."""
        enlarged = None if picture.is_enlarged else picture
        if self.isAncestorOf(self.focusWidget()) and not picture.hasFocus():
            self.setFocus()
        for one in (self.before, self.after):
            one.is_enlarged = one is enlarged
            one.setVisible(enlarged in (None, one))
        self._words.setVisible(enlarged is None)
        self._fit()

    def recolour(self) -> None:
        self.happened.redraw()
        self.changed.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self._save.restyle(worded=self.width() >= _NARROW)
        if self._words.isHidden():
            self._pictures.setMaximumHeight(self.maximumHeight())
            self._pictures.setMinimumHeight(0)
            return
        page, width = self.after.subject.viewport, (self.width() - 2 * _MARGIN - _GAP) / 2
        wanted = min(width, page.width) * page.height / page.width + TITLE_HEIGHT
        self._pictures.setFixedHeight(round(max(min(wanted, self.height() - _ROOM_FOR_WORDS), 2 * TITLE_HEIGHT)))

"""What is said of the chosen step below its pictures: its cause and requests, and what changed on the page."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from horizon._person import VERBS, ActivityEntry, changes_in
from horizon.panels.kit import theme
from horizon.panels.timeline.rows import Rows
from horizon.panels.timeline.wording import story_of, summary_of

_MOST_LINES = 100
_SIGNS = {"added": ("New", "good"), "removed": ("Gone", "bad"), "changed": ("Changed", "accent"), "shown": ("", "")}
_TAG_WIDTH = 76


class Line(NamedTuple):
    words: str
    tag: str = ""
    tone: str = "text"
    """Of the tag, or else of the words."""
    is_heading: bool = False


def _section(heading: str, lines: list[Line]) -> list[Line]:
    more = [Line(f"And {len(lines) - _MOST_LINES} more.", tone="muted")] * (len(lines) > _MOST_LINES)
    return [Line(heading, tone="muted", is_heading=True), *lines[:_MOST_LINES], *more] if lines else []


def happenings(entry: ActivityEntry, step: ActivityEntry) -> list[Line]:
    """`step` is the entry itself, or the step at which its run went wrong."""
    story = [*story_of(entry), *(entry.notes or step.notes)] or [f"{summary_of(entry) or entry.caption}."]
    requests = []
    for one in step.requests:
        status, tone = one.answer if one.answer.isdigit() else "", "bad" if one.failed else "muted"
        words = f"{one.method} {one.url}" + f" – {one.answer}" * (not status)
        requests.append(Line(words, status or ("Failed" if one.failed else "Sent"), tone))
    return [*_section("What happened", [*map(Line, story)]), *_section("Requests", requests)]


def changes(entry: ActivityEntry, rows: Rows) -> list[Line]:
    if entry.fold:
        return _of_run(entry, rows)
    found = changes_in(entry.diff)
    is_whole = bool(found) and found[0].kind == "shown"
    lines = [Line(one.words, _SIGNS[one.kind][0], _SIGNS[one.kind][1] or "text") for one in found]
    if entry.diff.endswith("\n…"):
        lines.append(Line("There was more than is kept.", tone="muted"))
    has_moved = entry.verb is VERBS["navigate"] or "navigation" in entry.evidence
    none = [
        Line("The new page was not read." if has_moved else "No change to the page's words is on record.", tone="muted")
    ]
    return _section("The page showed" if is_whole else "What changed", lines or none)


def _of_run(entry: ActivityEntry, rows: Rows) -> list[Line]:
    parts = [one for one in rows.children_of(entry) if one.is_action or one.fold]
    if entry.fold and entry.fold.kind == "flow_rows":
        heading, parts = "Rows", sorted(parts, key=lambda one: one.outcome == "passed")
    else:
        heading, parts = "Last steps" if parts[_MOST_LINES:] else "Steps", parts[-_MOST_LINES:]
    lines = []
    for one in parts:
        look, why = rows.look_of(one), f" – {one.remark}" * bool(one.fold and one.remark)
        lines.append(Line(one.caption + why, look.word or one.verdict.capitalize(), look.tone))
    return _section(heading, lines or [Line("None.", tone="muted")])


class Details(QTextEdit):
    """Its lines are inserted as plain text."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setObjectName("details")
        self.setAccessibleName(name)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setUndoRedoEnabled(False)
        self._lines: list[Line] = []

    def show_lines(self, lines: list[Line]) -> None:
        if lines != self._lines:
            self._lines = lines
            self.redraw()

    def redraw(self) -> None:
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for index, line in enumerate(self._lines):
            block = QTextBlockFormat()
            block.setTopMargin(0 if index == 0 else 14 if line.is_heading else 5)
            block.setLeftMargin(_TAG_WIDTH * bool(line.tag))
            block.setTextIndent(-block.leftMargin())
            cursor.insertBlock(block) if index else cursor.setBlockFormat(block)
            if line.tag:
                cursor.insertText(f"{line.tag}\t", _style(line.tone, 12, 600))
            style = _style("text" if line.tag else line.tone, *((12, 600) if line.is_heading else (13, 400)))
            cursor.insertText(" ".join(line.words.split()), style)
        cursor.endEditBlock()
        self.setTabStopDistance(_TAG_WIDTH)
        self.moveCursor(QTextCursor.MoveOperation.Start)


def _style(tone: str, pixels: int, weight: int) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFont(theme.font(pixels, weight))
    style.setForeground(theme.colour(tone))
    return style

"""The rows of the activity pane: a timeline's entries, newest first, with the steps of a run under its own row."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt

from horizon._person import ActivityEntry
from horizon.panels.timeline.wording import summary_of
from horizon.panels.verdicts import VERDICTS, Look, look_of

Index = QModelIndex | QPersistentModelIndex
_WORDS_AT_ONCE = 2_000
_TOP = QModelIndex()


def ancestors(entry: ActivityEntry) -> Iterator[ActivityEntry]:
    while parent := entry.parent:
        yield parent
        entry = parent


class Rows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[ActivityEntry] = []
        """One for each row."""
        self.steps: list[ActivityEntry] = []
        """Oldest first, folded or not. A run counts as one only if it has no steps."""
        self.unfolded: set[ActivityEntry] = set()
        self.is_filtered = self.has_waits = False
        self._children: dict[ActivityEntry | None, list[ActivityEntry]] = {}
        self._waiting: set[ActivityEntry] = set()
        self._words: dict[ActivityEntry, str] = {}
        """What the filter searches, of the entries that no longer change."""

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        entry = self.entries[index.row()]
        return self.words_of(entry) + (", unfolded" if entry in self.unfolded else ", folded" * bool(entry.fold))

    def look_of(self, entry: ActivityEntry) -> Look:
        """A run waits while one of its steps does."""
        return VERDICTS["waiting"] if entry in self._waiting else look_of(entry)

    def words_of(self, entry: ActivityEntry) -> str:
        words = entry.agent or "You", entry.caption, self.look_of(entry).word, summary_of(entry), entry.place
        return ", ".join(filter(None, (*words, entry.panel_id)))

    def prepare_filter(self, entries: Iterable[ActivityEntry]) -> bool:
        """Does a part of the work, so as not to hold up the window. True once all is done."""
        known = self._words
        new = (one for one in entries if not (one in known or one.fold or one.waits or one.outcome == "running"))
        batch = [*itertools.islice(new, _WORDS_AT_ONCE)]
        known.update((one, self.words_of(one).casefold()) for one in batch)
        return len(batch) < _WORDS_AT_ONCE

    def _having(self, word: str, entries: list[ActivityEntry]) -> list[ActivityEntry]:
        return [one for one in entries if word in (self._words.get(one) or self.words_of(one).casefold())]

    def depth_of(self, entry: ActivityEntry) -> int:
        return 0 if self.is_filtered else len([*ancestors(entry)])

    def children_of(self, entry: ActivityEntry) -> list[ActivityEntry]:
        """Oldest first."""
        return self._children.get(entry, [])

    def steps_of(self, entry: ActivityEntry) -> list[ActivityEntry]:
        return [step for child in self.children_of(entry) for step in self.steps_of(child)] or [entry]

    def show(self, entries: Iterable[ActivityEntry], typed: str) -> None:
        """With `typed` words, the entries that have them all are listed, and none is folded."""
        children, folds, self._waiting = defaultdict(list), set[ActivityEntry](), set()
        self.has_waits = False
        for entry in entries:
            if entry.waits and entry.verdict == "waiting":
                self.has_waits = True
                self._waiting.update(ancestors(entry))
            if entry.parent and entry.parent not in folds:  # It has dropped out, being older than its steps.
                for fold in {*ancestors(entry)} - folds:
                    folds.add(fold)
                    children[fold.parent].append(fold)
            if entry.fold:
                folds.add(entry)
            children[entry.parent].append(entry)
        self._children, self.is_filtered = children, bool(typed)
        self.unfolded &= folds
        found = self._below(None, folds)
        for word in (words := typed.casefold().split()):
            found = self._having(word, found)
        if not words:
            self._words.clear()
        self.steps = [one for one in reversed(found) if words or not (one.fold and one in children)]
        self._replace(found if words else self._below(None, self.unfolded))

    def _below(self, fold: ActivityEntry | None, unfolded: set[ActivityEntry]) -> list[ActivityEntry]:
        """Newest first."""
        rows = []
        for entry in reversed(self._children.get(fold, ())):
            rows.append(entry)
            if entry.fold and entry in unfolded:
                rows += self._below(entry, unfolded)
        return rows

    def _replace(self, entries: list[ActivityEntry]) -> None:
        """Rows come and go at the end, which costs the view nothing. The pane puts the selection back."""
        had, has = len(self.entries), len(entries)
        if has > had:
            self.beginInsertRows(_TOP, had, has - 1)
            self.entries = entries
            self.endInsertRows()
        elif has < had:
            self.beginRemoveRows(_TOP, has, had - 1)
            self.entries = entries
            self.endRemoveRows()
        self.entries = entries

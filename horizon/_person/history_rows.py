"""The rows of History, and its search. With many sessions this takes a while, so it belongs on a thread."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from horizon._history.verdicts import verdict_of
from horizon._recording.past_sessions import PastSession, RowOfRun
from horizon._recording.saved_files import is_older
from horizon.backends.origins import is_local_site

_ROW_OUTCOMES = {
    "passed": "passed",
    "diverged": "failed",
    "in_doubt": "in doubt",
    "not_run": "not run",
    "running": "running",
}
_MOST_COMPARED_PAGES = 500


def day_name(day: date) -> str:
    today = date.today()
    whole = f"{day:%A} {day.day} {day:%B}" + f" {day.year}" * (day.year != today.year)
    return {today: "Today", today - timedelta(days=1): "Yesterday"}.get(day, whole)


class Count(NamedTuple):
    words: str
    verdict: str


class HistoryRow:
    """One session, or all those of a run over a CSV."""

    def __init__(self, sessions: list[PastSession]) -> None:
        self.sessions = sorted(sessions, key=lambda one: one.began)
        first = self.sessions[0]
        self.rows = [one.row for one in self.sessions if one.row]
        """Empty unless it is a run."""
        self.key = first.row.rows_run if first.row else first.panel_id
        self.title = first.row.flow if first.row else first.title
        self.began, self.ended = first.began, max(one.ended for one in sessions)
        self.day = datetime.fromtimestamp(self.began).date()
        self.size, self.modified = sum(one.size for one in sessions), max(one.modified for one in sessions)
        self.site, self.workspace = next((site for one in self.sessions if (site := one.site)), ""), first.workspace
        self.picture = next((one.picture for one in reversed(self.sessions) if one.picture), None)
        self._panel_ids = {one.panel_id for one in sessions}
        states = {one.state for one in sessions}
        self.is_open = "open" in states
        self.who = _extent_of(self.rows) if self.rows else ", ".join(first.agents) or "You"
        self.counts = _results_of(self.rows) if self.rows else [Count(words, v) for v, words in first.counts.items()]
        if "interrupted" in states:
            self.counts.append(Count("interrupted", "failed"))
        elif self.is_open and not any(row.outcome == "running" for row in self.rows):
            self.counts.append(Count("open", "running"))
        self.counts = self.counts or [Count("no actions", "done")]

    @property
    def outcome(self) -> str:
        return ", ".join(count.words for count in self.counts)

    @functools.cached_property
    def _facts(self) -> str:
        when = day_name(self.day), f"{self.day.day} {self.day:%b %Y}", f"{datetime.fromtimestamp(self.began):%H:%M}"
        names = {name for one in self.sessions for name in one.agents}
        return " ".join([self.title, self.site, self.workspace, self.who, self.outcome, *when, *names]).casefold()

    @functools.cached_property
    def _lines(self) -> str:
        """A run is also found by the name of one of its rows."""
        named = (f"Row {row.number}\t{row.name}" for row in self.rows)
        return "\n".join([*named, *dict.fromkeys(one.pages for one in self.sessions)])

    @functools.cached_property
    def _folded_lines(self) -> str:
        return self._lines.casefold()

    def match(self, words: Sequence[str]) -> str | None:
        """None unless it has all of these folded words. Else the page that they were found in, if they needed one."""
        wanted = [word for word in words if word not in self._facts and word not in self._panel_ids]
        if not wanted:
            return ""
        if not all(word in self._folded_lines for word in wanted):
            return None
        folded = self._folded_lines
        start, line = _best_line(folded, max(wanted, key=len), words)
        if len(folded) == len(self._lines):
            line = self._lines[start : start + len(line)]
        else:  # Folding has lengthened it, as "ß" becomes "ss".
            number = folded.count("\n", 0, start)
            line = self._lines.split("\n", number + 1)[number]
        title, _, url = line.partition("\t")
        return " · ".join(filter(None, (title, "" if is_local_site(url) and title else url)))

    def can_be_pruned(self, days: float) -> bool:
        """It goes whole or not at all."""
        return not self.is_open and is_older(self.modified, days)


def _best_line(text: str, word: str, words: Sequence[str]) -> tuple[int, str]:
    """Of the lines with `word`, the first that has most of `words`; and where it starts."""
    best, most, end = (0, ""), 0, 0
    for _ in range(_MOST_COMPARED_PAGES):
        if most == len(words) or (at := text.find(word, end)) < 0:
            break
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1)
        line = text[start:end]
        if (count := sum(one in line for one in words)) > most:
            best, most = (start, line), count
    return best


def _extent_of(rows: list[RowOfRun]) -> str:
    of = rows[0].of
    return f"{f'{len(rows)} of ' * (len(rows) != of)}{of} {'row' if of == 1 else 'rows'} of a CSV"


def _results_of(rows: list[RowOfRun]) -> list[Count]:
    tally = Counter(row.outcome for row in rows)
    counts = [Count(f"{tally[one]} {words}", verdict_of(one)) for one, words in _ROW_OUTCOMES.items() if tally[one]]
    return counts + [Count("stopped", "stopped")] * any(row.run_was_stopped for row in rows)


def rows_of(sessions: Iterable[PastSession]) -> list[HistoryRow]:
    """Newest first."""
    together: dict[str, list[PastSession]] = {}
    for session in sessions:
        together.setdefault(session.row.rows_run if session.row else session.panel_id, []).append(session)
    return sorted(map(HistoryRow, together.values()), key=lambda row: -row.began)


class Found(NamedTuple):
    row: HistoryRow
    page: str
    """The one that matched, unless the row's own words did."""


class Day(NamedTuple):
    name: str
    size: int


def found_by_day(rows: Sequence[HistoryRow], typed: str) -> list[Day | Found]:
    """The rows that have every typed word, each day's under its heading."""
    words, days = typed.casefold().split(), dict[date, list[Found]]()
    for row in rows:
        if (page := row.match(words)) is not None:
            days.setdefault(row.day, []).append(Found(row, page))
    lines: list[Day | Found] = []
    for day, found in days.items():
        lines += [Day(day_name(day), sum(one.row.size for one in found)), *found]
    return lines

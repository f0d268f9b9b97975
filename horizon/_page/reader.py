"""What one agent has been shown of one panel: its diff baselines, its cursors, and the names behind its refs."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

from horizon._json import Json, if_set
from horizon._page.diff import DiffLine, diff, only_says, repeated_runs
from horizon._page.first_look import TERSE_BYTES, first_look, terse_diff
from horizon._page.frames import Element
from horizon._page.lines import NO_DETAILS, Details, Line, make_line, spelled, with_focus_mark
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon._page.paging import PagedLines, Position, room_beside
from horizon._page.refs import Refs
from horizon._wire.compact_text import short_diff
from horizon._wire.results import Refusal, invalid, with_page
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.origins import origin_of

DEFAULT_BYTES = 24_000
_TOP = Position()
_KEPT = 8
_LEAST_SAVING = 200
_MOST_REPEATS = 10
_MOST_HEARD = _MOST_WHOLE_CELLS = 1_000
_LISTED_ANNOUNCEMENTS = 5
_BLANK = {"loading": True, "hint": "The page has drawn nothing yet. Wait for it with browser_wait."}


def _size(lines: Iterable[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def _is_longer(changes: list[DiffLine], whole: list[Line]) -> bool:
    size = _size(change.line for change in changes)
    if size <= len(whole) or size <= _size(whole):
        return False
    # A model reads less of a long diff. Unless that spares it a few lines, the page is the plainer answer.
    return len(short_diff("\n".join(change.line.text for change in changes))) + _LEAST_SAVING > _size(whole)


def _as_told(base: Observation, now: Observation, acted_on: str | None) -> list[Line]:
    """The lines to diff. Focus on an action's target is no news, so `[focused]` then stays where the agent saw it."""
    if now.focused not in (base.focused, acted_on, ""):
        return now.marked_lines
    was = next((line for line in base.lines if line.details and line.focused), None)
    if was and (was.ref == now.focused or was in with_focus_mark(now.lines, was.ref)):
        return with_focus_mark(now.lines, was.ref)
    return now.lines


def _is_unchanged(base: Observation, now: Observation) -> bool:
    told = _as_told(base, now, None)
    return base.document == now.document and [line.text for line in base.lines] == [line.text for line in told]


def is_within_a_line(cursor: str) -> bool:
    return cursor.count(".") > 1


class Reader:
    def __init__(self, refs: Refs, numbers: Iterator[int]) -> None:
        self.refs = refs
        self.latest = ""
        self.mock_hits = 0
        """How many of the panel's mocked requests this agent has been told of."""
        self.tab_id = ""
        """The tab that it last knew to be the current one."""
        self._numbers = numbers
        self._cursor_numbers = itertools.count(1)
        self._observations = BoundedDict[str, Observation](_KEPT)
        self._baselines = BoundedDict[str, tuple[str, Observation]](_KEPT)
        self._pages = BoundedDict[str, PagedLines](_KEPT)
        self._names: dict[str, tuple[str, str]] = {}
        self._heard = BoundedDict[str, None](_MOST_HEARD)
        self._partly_seen = BoundedDict[str, None](_KEPT)
        """The tabs whose baseline holds more than the agent has read."""
        self._whole_cells = BoundedDict[tuple[str, str], None](_MOST_WHOLE_CELLS)
        self._owner, self._tells_owner = self, True

    def aside(self, *, tells_owner: bool) -> Reader:
        """A reader with baselines of its own, that knows refs as this one does.

        Without `tells_owner`, what it is shown does not count as seen, so a ref whose name changes is still refused.
        """
        other = Reader(self.refs, self._numbers)
        other._owner, other._tells_owner = self, tells_owner
        other._heard.update(self._heard)  # An old "Saved" must not pass for the answer to a later step.
        return other

    def whole_cells(self, page: Page, now: Iterable[str]) -> list[str]:
        """The `row` texts that are, or once were, a whole cell here. Once its row is gone, one means no other row."""
        place, known = page.url.partition("?")[0], self._owner._whole_cells
        for text in now:
            known[place, text] = None
        return [text for its_place, text in known if its_place == place]

    def name_of(self, ref: str) -> tuple[str, str]:
        """The role and name that this agent last saw, or the original ones for a ref that another agent gave it."""
        return self._owner._names.get(ref) or self.refs.names[ref]

    def saw(self, lines: Iterable[Line]) -> None:
        self.refs.note_use()
        if self._owner is not self and self._tells_owner:
            return self._owner.saw(lines)
        self._names.update((line.ref, (line.role, line.name)) for line in lines if line.ref)
        if len(self._names) > 2 * len(self.refs):
            self._names = {ref: name for ref, name in self._names.items() if ref in self.refs.names}
        return None

    def introduce(self, element: Element, role: str, name: str) -> Line:
        """The line, with its ref, for an element that a reply names outside a snapshot."""
        ref = self.refs.issue(element.frame, element.document, element.id, role, name)
        self.saw([line := make_line(0, role, name, ref)])
        return line

    def forget_baselines(self) -> None:
        """The next reply is no diff, as when the last never reached the agent."""
        self._baselines.clear()

    def has_gaps(self, page: Page) -> bool:
        """Whether the baseline holds more than the agent has read."""
        return page.id in self._partly_seen

    def require_latest(self, observation_id: str, page: Page) -> None:
        latest = self._observations.get(self.latest)
        if observation_id != self.latest or latest is None or latest.document != page.top.document:
            raise Refusal("stale_observation", "That observation is not the latest. Take a snapshot.")

    def _remember(self, page: Page, observation_id: str, known: Observation) -> None:
        self._observations[observation_id] = known
        if observation_id == self.latest:
            self._baselines[page.id] = observation_id, known

    def with_news(self, now: Observation, result: Json, *, whole: bool = True) -> Json:
        """Add the announcements that have vanished, and a hint if the page is blank.

        An announcement that is still showing counts as heard only if the reply covers the `whole` page.
        """
        fresh = [one for one in now.announced if one.key not in self._heard and (whole or not one.showing)]
        for one in fresh:
            self._heard[one.key] = None
        gone = [*dict.fromkeys(one.words for one in fresh if not one.showing)][-_LISTED_ANNOUNCEMENTS:]
        return with_page({**result, **(_BLANK if now.blank else {})}, if_set(announced=gone))

    def assume_seen(self, page: Page, now: Observation | None = None) -> None:
        """The next diff starts from `now`, or where it would have. The agent may not have read that page."""
        base_id, base = self._baselines.get(page.id, ("", None))
        if now and base and base_id == self.latest and _is_unchanged(base, now):
            return
        self._partly_seen[page.id] = None
        if now:
            self.latest = f"o{next(self._numbers)}"
            self._remember(page, self.latest, dataclasses.replace(now, lines=now.marked_lines))

    def first_look(self, page: Page, now: Observation, result: Json, max_bytes: int, *, terse: bool = False) -> Json:
        """Add to `result` a part of the page, with a cursor for the rest. `now` needs its marks."""
        self.latest = observation_id = f"o{next(self._numbers)}"
        self._remember(page, observation_id, dataclasses.replace(now, lines=now.marked_lines))
        self._partly_seen[page.id] = None
        fields = {"observation_id": observation_id}
        result = with_page(self.with_news(now, {**result, **fields}), {"origin": page.origin})
        shown, rest = first_look(now.marked_lines, room_beside(result, max_bytes), terse=terse)
        return self.deliver(page, PagedLines("snapshot", shown + rest, fields), result, max_bytes, stop=len(shown))

    def report(
        self,
        page: Page,
        now: Observation,
        result: Json,
        max_bytes: int = DEFAULT_BYTES,
        *,
        full: bool = False,
        since: str | None = None,
        name_base: bool = False,
        target: str | None = None,
        acted_on: str | None = None,
        asked: Details = NO_DETAILS,
        terse: bool = False,
    ) -> Json:
        """Add to `result` what changed since this agent last looked, or the whole page.

        `asked` is the state that an action was to give the line of `acted_on`. `terse` gives a first look in the
        place of the whole page, and shortens a long diff.
        """
        base_id, base = (since, self._observations.get(since)) if since else self._baselines.get(page.id, ("", None))
        # After a look at another tab, a model no longer has this one in view.
        if full or (not since and (base_id != self.latest or (name_base and self.has_gaps(page)))):
            base = None
        last_page = None
        if base and base.document != now.document:
            last_page, base = base, None
        self.latest = observation_id = f"o{next(self._numbers)}"
        fields = {"observation_id": observation_id}
        result = self.with_news(now, {**result, **fields, **if_set(loading=page.load.awaits_view)})
        address = {"url": now.url, "title": now.title}
        told = _as_told(base, now, acted_on) if base else []
        changes = diff(base.lines, told, target) if base else []
        is_long = _size(change.line for change in changes) > (TERSE_BYTES if terse else room_beside(result, max_bytes))
        if base and is_long:
            changes = diff(base.lines, told, target, brief=True, merged=terse)
        if terse and (base is None or _is_longer(changes, now.lines)):
            return self.first_look(page, now, with_page(result, address), max_bytes, terse=True)
        if base is None or _is_longer(changes, now.lines):
            told = now.marked_lines
            self._partly_seen.pop(page.id, None)
            self._remember(page, observation_id, dataclasses.replace(now, lines=told))
            if last_page and not name_base and (repeated := self._repeated(last_page, now, told)):
                result = with_page(result, {"repeated": repeated})
            return self.deliver(page, PagedLines("snapshot", told, fields), with_page(result, address), max_bytes)

        now = dataclasses.replace(now, lines=told)
        self._remember(page, observation_id, now)
        if name_base:
            result = {**result, "since": base_id, "hint": result.get("hint", "full:true gives the whole page")}
        result = with_page(result, {key: value for key, value in address.items() if value != getattr(base, key)})
        if not changes:
            return {**result, "unchanged": True}
        if asked and only_says(changes, acted_on, asked):
            result["only_change"] = spelled(asked)
        if terse and is_long and (fewer := terse_diff(changes)) != changes:
            changes, self._partly_seen[page.id] = fewer, None

        def delivered(count: int) -> None:
            # What was cut from a diff is not yet known, so the next diff has it again.
            _, old_done, new_done = changes[count - 1] if count else (None, 0, 0)
            lines = now.lines[:new_done] + base.lines[old_done:]
            self._remember(page, observation_id, dataclasses.replace(now, lines=lines))

        return self.deliver(
            page, PagedLines("diff", [change.line for change in changes], fields, delivered), result, max_bytes
        )

    def _repeated(self, last: Observation, now: Observation, lines: list[Line]) -> list[tuple[int, int]]:
        """The runs of lines that repeat the last page, if that was on the same site and this agent read all of it."""
        is_next = last.url != now.url and origin_of(last.url) == origin_of(now.url)
        was_read = all(line.ref in self._names for line in last.lines if line.ref)
        return repeated_runs(last.lines, lines)[:_MOST_REPEATS] if is_next and was_read else []

    def deliver(
        self,
        page: Page,
        pages: PagedLines,
        result: Json,
        max_bytes: int,
        start: Position = _TOP,
        stop: int | None = None,
    ) -> Json:
        result = with_page(result, {"origin": page.origin})
        taken, end = pages.take(start, room_beside(result, max_bytes), stop)
        self.saw(taken)
        pages.delivered(end.line)
        result["page"][pages.key] = "\n".join(line.text for line in taken)
        if end.line < len(pages.lines):
            name = next((name for name, kept in self._pages.items() if kept is pages), "")
            name = name or f"c{next(self._cursor_numbers)}"
            self._pages[name] = pages
            cursor = f"{name}.{end.line}" + (f".{end.character}" if end.character else "")
            pages.cursors[cursor] = end
            result |= {"truncated": True, "cursor": cursor, "lines_left": len(pages.lines) - end.line}
        return result

    def resume(self, page: Page, cursor: str, max_bytes: int) -> Json:
        # A cursor of the agent's own making could start within a word, where masking would miss it.
        pages = self._pages.get(cursor.partition(".")[0])
        if pages is None or cursor not in pages.cursors:
            raise invalid("That cursor is unknown or too old. Pass it exactly as it came, or read again without it.")
        result = self.deliver(page, pages, pages.fields, max_bytes, pages.cursors[cursor])
        if result.get("cursor") == cursor:
            raise Refusal("limit_reached", "The next line alone is longer than max_bytes. Raise max_bytes.")
        return result

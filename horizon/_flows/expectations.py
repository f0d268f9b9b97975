"""Chooses what a recorded step expects, from the texts that it changed.

A good expectation fails in a replay if the step did nothing, or if the page refused it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from horizon._flows import placeholders
from horizon._flows.model import Expectation
from horizon._flows.page_text import LONGEST, Change, Fact
from horizon._page import message_words
from horizon._step_model import patterns
from horizon.capture.truncation import cut

T = TypeVar("T")
_MOST_SHOWN, _MOST_OUTCOMES, _MOST_HIDDEN = 3, 4, 2
_NAME = r"\$\{\w+\}"
# A parameter that the page padded with zeros, as in `${price}.00`. Another amount would be padded differently.
_PADDED_AMOUNT = re.compile(rf"{_NAME}[.,]?0+\b")
_ASIDE = re.compile(r"(?<=\} )\(([^()]*)\)")
_AROUND_PARAMETERS = re.compile(rf"(?P<head>.*?)(?P<named>{_NAME}(?:.*{_NAME})?)(?P<tail>.*)")
_WORD = r"(?: *\b[a-z’']+\b)"
# Possessive, as a word can be split at each apostrophe, and backtracking through those would take too long.
_PHRASE = re.compile(rf"(?:[A-Z][a-z]+)?{_WORD}{{2}}{_WORD}*+ *[.!]?")
_DELIMITER = re.compile(r"[:,;|·•]| [-–—] ")


def _unique(items: Iterable[T]) -> list[T]:
    return [*dict.fromkeys(items)]


def _is_outcome(fact: Fact, surely: bool = False) -> bool:
    """Whether it says how an action ended, as "Saved" does."""
    return fact.kind == "message" or (fact.is_statement and message_words.tells_outcome(fact.text, surely=surely))


def _without_row_data(pattern: str, fact: Fact) -> str:
    """In a line that has a parameter, puts `*` for the parts that would differ with another value."""
    pattern = _ASIDE.sub(lambda found: found[0] if message_words.tells_outcome(found[1]) else "(*)", pattern)
    parts = _AROUND_PARAMETERS.fullmatch(pattern)
    assert parts
    head, named, tail = parts["head"], parts["named"], parts["tail"]
    if fact.row and not message_words.tells_outcome(f"{head} {tail}"):
        # A toast may be an item of a list.
        is_sentence = fact.row == "listitem" and _PHRASE.fullmatch(head + tail)
        return pattern if is_sentence else f"{head and '*'}{named}{tail and '*'}"
    is_record = not head and fact.kind == "text" and (len(_DELIMITER.findall(tail)) > 1 or "#" in tail)
    follows = _DELIMITER.match(tail) and not message_words.tells_outcome(tail)
    return f"{head}{named}*" if follows and (is_record or message_words.tells_outcome(head)) else pattern


class ExpectationWriter:
    def __init__(self, written: Callable[[str], str], typed: Sequence[str], own_name: str) -> None:
        """`written` turns a text into a pattern. `own_name` is the name of the step's target.

        `typed` is what the flow has entered so far. It is the same in each run, so its numbers are kept as they are.
        """
        self._written, self._typed, self._own_name = written, typed, own_name

    def _pattern(self, fact: Fact) -> str:
        if len(fact.text) > LONGEST:
            return patterns.with_counts(self._written(cut(fact.text, LONGEST).rpartition(" ")[0])) + "*"
        return self._written(fact.text) if fact.text in self._typed else patterns.with_counts(self._written(fact.text))

    def _usable(self, facts: Iterable[Fact]) -> list[Fact]:
        # A field's own value is read back by its action.
        own_value = f"{self._own_name} = "
        return [fact for fact in facts if not (patterns.is_clock(fact.text) or fact.text.startswith(own_value))]

    def _worded(self, facts: Iterable[Fact]) -> list[Fact]:
        """Without bare numbers, and counts such as "2 items left"."""
        return [
            fact
            for fact in facts
            if re.search(r"[^\W\d]{2}", pattern := self._pattern(fact)) or (fact.text in self._typed and pattern != "*")
            if fact.text in self._typed or not re.match(r"\d+ \w", fact.text) or message_words.tells_outcome(fact.text)
        ]

    def _quoting(self, facts: Sequence[Fact]) -> list[Fact]:
        echoes = [fact for fact in facts if fact.text in self._typed]
        quotes = [text.casefold() for text in self._typed if len(text) > 2]
        return [*echoes, *(fact for fact in facts if any(text in fact.text.casefold() for text in quotes))]

    def _best(self, facts: list[Fact]) -> list[Fact]:
        """The few facts that a person would take for the page's answer: texts first, then states, then controls."""
        for kinds in (("message", "heading", "text"), ("state",), ("control",)):
            if found := [fact for fact in facts if fact.kind in kinds]:
                # The target's own state comes first. Others, such as that of a "select all" box, depend on the data.
                found = [fact for fact in found if fact.text.startswith(f"{self._own_name} [")] or found
                outcomes = [*filter(_is_outcome, found)][:_MOST_OUTCOMES]
                quoting = [*(fact for fact in facts if fact.text in self._typed), *self._quoting(found)]
                first = _unique([*outcomes, *quoting[:1]])
                return _unique([*first, *quoting, *found])[: max(_MOST_SHOWN, len(first))]
        return []

    def _of_new_page(self, change: Change, added: list[Fact], submits: bool) -> list[Fact]:
        """Most of a new page differs from day to day, so only its heading and its answer to a submission are kept."""
        heading = [fact for fact in added if fact.kind == "heading"][:1]
        if not submits:
            return heading
        told = [fact for fact in added if _is_outcome(fact, surely=True)]
        quoting = [fact for fact in self._quoting(added) if fact.kind != "state"]
        # With no message, the row that repeats what was typed is the answer. One of its cells may say that it failed.
        cells = self._worded(self._usable(change.row_with([fact.text for fact in quoting[:1]])))
        return [*heading, *(told[:2] or [*quoting[:1], *cells[:_MOST_OUTCOMES]])] or self._best(added)[:1]

    def _row_data(self, added: list[Fact]) -> set[Fact]:
        """The facts that belong with a parameter's value, such as the rest of its row, and would differ for another."""
        named = [fact for fact in added if placeholders.names_in(self._pattern(fact))]
        title = next(
            (fact for fact in named if fact.kind == "heading" or re.fullmatch(_NAME, self._pattern(fact))), None
        )
        following = {*added[added.index(title) :]} if title and not title.row else set()
        has_rows = any(fact.row for fact in named)
        return {
            fact
            for fact in added
            if fact.kind != "message" and fact not in named and (fact in following or (has_rows and fact.row))
            if not message_words.tells_outcome(fact.text, surely=bool(fact.row))
        }

    def _showing(self, shown: list[Fact], added: list[Fact]) -> Expectation:
        shows, data, row_data = list[str](), list[str](), self._row_data(added)
        for fact in shown:
            pattern = self._pattern(fact)
            general = _PADDED_AMOUNT.sub("#>0", pattern)
            general = _without_row_data(general, fact) if placeholders.names_in(general) else general
            if fact not in row_data:
                shows.append(general)
            if fact in row_data or general != pattern:
                data.append(pattern)
        return Expectation(shows=_unique(shows), shows_data=_unique(data))

    def expectation(self, change: Change, *, submits: bool, has_parameter: bool) -> Expectation:
        """`has_parameter` says that the step's value or target holds a parameter."""
        added, removed = self._usable(change.added), self._usable(change.removed)
        if change.is_new_page:
            return self._showing(self._of_new_page(change, self._worded(added), submits), added)
        # A line in which only a number changed is a counter. A replay expects it to change, not to have that number.
        old = {patterns.steadied(fact.text) for fact in removed}
        counters = [fact for fact in added if patterns.steadied(fact.text) in old and fact.text not in self._typed]
        new = {patterns.steadied(fact.text) for fact in counters}
        added = [fact for fact in added if fact not in counters]
        expect = self._showing(self._best(self._worded(added)), added)
        # A field that the step opens holds the data of the record that the parameter chose.
        values = [one for one in expect.shows if has_parameter and re.search(r" = (?!.*\$\{)", one)]
        expect.shows, expect.shows_data = [one for one in expect.shows if one not in values], expect.shows_data + values
        gone = [
            fact
            for fact in self._best(self._worded(fact for fact in removed if patterns.steadied(fact.text) not in new))
            if fact.kind != "message" and not re.search(r"\d", fact.text)
            if fact.kind != "state" or fact.text.startswith(f"{self._own_name} [")
            if not expect.shows or fact.text in self._typed
        ]
        for fact in gone[:_MOST_HIDDEN]:
            pattern = self._pattern(fact)
            is_data = has_parameter and (fact.row or fact.kind == "text") and not re.fullmatch(_NAME, pattern)
            (expect.hides_data if is_data else expect.hides).append(pattern)
        outcomes = [fact for fact in counters if fact.is_statement and message_words.tells_outcome(fact.text)]
        rest = [] if expect.shows or expect.hides or values else [*counters, *added, *self._usable(change.repeated)]
        steady = (pattern for pattern in map(self._pattern, rest) if "*" not in pattern)
        expect.changes = _unique(map(self._pattern, outcomes))[:_MOST_OUTCOMES] or [*steady][:1]
        return expect

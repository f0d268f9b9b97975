"""Chooses what a recorded step expects, from the texts that it changed.

A good expectation fails in a replay if the step did nothing, or if the page refused it.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from horizon._flows import placeholders
from horizon._flows.model import Expectation
from horizon._flows.page_text import LONGEST, Change, Fact, as_text, shape_of, steadied, tells_outcome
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
_LETTERS, _COUNT = re.compile(r"[^\W\d]{2}"), re.compile(r"\d+ \w")
_DELIMITER = re.compile(r"[:,;|·•]| [-–—] ")


def _unique(items: Iterable[T]) -> list[T]:
    return [*dict.fromkeys(items)]


def _is_outcome(fact: Fact, surely: bool = False) -> bool:
    """Whether it says how an action ended, as "Saved" does."""
    return fact.kind == "message" or (fact.is_statement and tells_outcome(fact.text, surely))


def _without_row_data(pattern: str, fact: Fact) -> str:
    """In a line that has a parameter, puts `*` for the parts that would differ with another value."""
    pattern = _ASIDE.sub(lambda found: found[0] if tells_outcome(found[1]) else "(*)", pattern)
    parts = _AROUND_PARAMETERS.fullmatch(pattern)
    assert parts
    head, named, tail = parts["head"], parts["named"], parts["tail"]
    if fact.row and not tells_outcome(f"{head} {tail}"):
        # A toast may be an item of a list.
        is_sentence = fact.row == "listitem" and _PHRASE.fullmatch(head + tail)
        return pattern if is_sentence else f"{head and '*'}{named}{tail and '*'}"
    is_record = not head and fact.kind == "text" and (len(_DELIMITER.findall(tail)) > 1 or "#" in tail)
    follows = _DELIMITER.match(tail) and not tells_outcome(tail)
    return f"{head}{named}*" if follows and (is_record or tells_outcome(head)) else pattern


class ExpectationWriter:
    """Making a pattern is slow, as it seeks secrets. So that is done last, and only until enough facts are found."""

    def __init__(
        self, written: Callable[[str], str], typed: Iterable[str], values: Iterable[str], own_name: str
    ) -> None:
        """`written` turns a text into a pattern, with parameters for the `values`. `own_name` is the target's name.

        `typed` is what the flow has entered so far. It is the same in each run, so its numbers are kept as they are.
        """
        self._written, self._typed, self._own_name = functools.cache(written), {*typed}, own_name
        self._values = re.compile("|".join(re.escape(one) for one in values if one) or "(?!)", re.IGNORECASE)

    def _pattern(self, fact: Fact) -> str:
        if len(fact.text) > LONGEST:
            return patterns.with_counts(self._written(cut(fact.text, LONGEST).rpartition(" ")[0])) + "*"
        return self._written(fact.text) if fact.text in self._typed else patterns.with_counts(self._written(fact.text))

    def _may_be_given(self, fact: Fact) -> bool:
        """Whether it is what was typed, or may hold a parameter."""
        return fact.text in self._typed or self._values.search(fact.text) is not None

    def _usable(self, facts: Iterable[Fact]) -> dict[Fact, str]:
        """Each with its text steadied."""
        # A field's own value is read back by its action.
        own_value = f"{self._own_name} = "
        texts = {fact: steadied(fact.text) for fact in facts if not fact.text.startswith(own_value)}
        return {fact: text for fact, text in texts.items() if not ("*" in text and patterns.is_clock(fact.text))}

    def _is_worded(self, fact: Fact) -> bool:
        """A bare number is not, nor a count such as "2 items left"."""
        if fact.text in self._typed:
            return self._pattern(fact) != "*"
        if not (_LETTERS.search(fact.text) or self._may_be_given(fact)):
            return False
        is_count = _COUNT.match(fact.text) and not tells_outcome(fact.text)
        return not is_count and _LETTERS.search(self._pattern(fact)) is not None

    def _worded(self, facts: Iterable[Fact], most: int) -> list[Fact]:
        return [*itertools.islice(filter(self._is_worded, facts), most)]

    def _quoting(self, facts: Sequence[Fact]) -> list[Fact]:
        if not self._typed:
            return []
        whole = as_text(facts).casefold()
        quotes = [folded for text in self._typed if len(text) > 2 and (folded := text.casefold()) in whole]
        echoes = [fact for fact in facts if fact.text in self._typed]
        return [*echoes, *(fact for fact in facts if quotes and any(map(fact.text.casefold().__contains__, quotes)))]

    def _best(self, facts: list[Fact]) -> list[Fact]:
        """The few facts that a person would take for the page's answer: texts first, then states, then controls."""
        own_state = f"{self._own_name} ["
        for kinds in (("message", "heading", "text"), ("state",), ("control",)):
            if self._worded(found := [fact for fact in facts if fact.kind in kinds], 1):
                # The target's own state comes first. Others, such as that of a "select all" box, depend on the data.
                found = [fact for fact in found if fact.text.startswith(own_state) and self._is_worded(fact)] or found
                outcomes = self._worded(filter(_is_outcome, found), _MOST_OUTCOMES)
                quoting = [*(fact for fact in facts if fact.text in self._typed), *self._quoting(found)]
                first = _unique([*outcomes, *self._worded(quoting, 1)])
                return self._worded(_unique([*first, *quoting, *found]), max(_MOST_SHOWN, len(first)))
        return []

    def _of_new_page(self, change: Change, added: list[Fact], submits: bool) -> list[Fact]:
        """Most of a new page differs from day to day, so only its heading and its answer to a submission are kept."""
        heading = self._worded((fact for fact in added if fact.kind == "heading"), 1)
        if not submits:
            return heading
        told = self._worded((fact for fact in added if _is_outcome(fact, surely=True)), 2)
        quoting = self._worded((fact for fact in self._quoting(added) if fact.kind != "state"), 1)
        # With no message, the row that repeats what was typed is the answer. One of its cells may say that it failed.
        cells = self._worded(self._usable(change.row_with([fact.text for fact in quoting])), _MOST_OUTCOMES)
        return [*heading, *(told or [*quoting, *cells])] or self._best(added)[:1]

    def _row_data(self, shown: list[Fact], added: list[Fact]) -> set[Fact]:
        """The facts that belong with a parameter's value, such as the rest of its row, and would differ for another."""

        def is_named(fact: Fact) -> bool:
            return bool(self._values.search(fact.text) and placeholders.names_in(self._pattern(fact)))

        def is_title(fact: Fact) -> bool:
            return is_named(fact) and (fact.kind == "heading" or bool(re.fullmatch(_NAME, self._pattern(fact))))

        if not self._values.search(as_text(added)):
            return set()
        title = next(filter(is_title, added), None)
        following = {*added[added.index(title) :]} if title and not title.row else set()
        has_rows = any(fact.row and is_named(fact) for fact in added)
        return {
            fact
            for fact in shown
            if fact.kind != "message" and (fact in following or (has_rows and fact.row))
            if fact in added and not is_named(fact)
            if not tells_outcome(fact.text, bool(fact.row))
        }

    def _changing(self, counters: list[Fact], others: Iterable[Fact]) -> list[str]:
        """The counters that tell an outcome, or else the first of the `others` that has no time in it."""
        by_shape: dict[str, Fact] = {}
        for fact in counters:
            if fact.is_statement and tells_outcome(fact.text):
                by_shape.setdefault(fact.text if self._may_be_given(fact) else shape_of(fact.text), fact)
        outcomes: dict[str, None] = {}
        for fact in itertools.takewhile(lambda _: len(outcomes) < _MOST_OUTCOMES, by_shape.values()):
            outcomes[self._pattern(fact)] = None
        timeless = (fact for fact in others if "*" not in steadied(fact.text) or self._may_be_given(fact))
        return [*outcomes] or [*itertools.islice((one for one in map(self._pattern, timeless) if "*" not in one), 1)]

    def _showing(self, shown: list[Fact], added: list[Fact]) -> Expectation:
        shows, data, row_data = list[str](), list[str](), self._row_data(shown, added)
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
        came = self._usable(change.added)
        if change.is_new_page:
            return self._showing(self._of_new_page(change, [*came], submits), [*came])
        # A line in which only a number changed is a counter. A replay expects it to change, not to have that number.
        went = self._usable(change.removed)
        old = {*went.values()}
        counters = {fact: text for fact, text in came.items() if text in old and fact.text not in self._typed}
        new, added = {*counters.values()}, [fact for fact in came if fact not in counters]
        expect = self._showing(self._best(added), added)
        # A field that the step opens holds the data of the record that the parameter chose.
        values = [one for one in expect.shows if has_parameter and re.search(r" = (?!.*\$\{)", one)]
        expect.shows, expect.shows_data = [one for one in expect.shows if one not in values], expect.shows_data + values
        removed = [fact for fact, text in went.items() if text not in new]
        may_count = not expect.shows or any(fact.text in self._typed for fact in removed)
        gone = [
            fact
            for fact in self._best(removed if may_count else [])
            if fact.kind != "message" and not re.search(r"\d", fact.text)
            if fact.kind != "state" or fact.text.startswith(f"{self._own_name} [")
            if not expect.shows or fact.text in self._typed
        ]
        for fact in gone[:_MOST_HIDDEN]:
            pattern = self._pattern(fact)
            is_data = has_parameter and (fact.row or fact.kind == "text") and not re.fullmatch(_NAME, pattern)
            (expect.hides_data if is_data else expect.hides).append(pattern)
        rest = [] if expect.shows or expect.hides or values else [*counters, *added, *self._usable(change.repeated)]
        expect.changes = self._changing([*counters], rest)
        return expect

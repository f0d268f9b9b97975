"""Compares a page before and after a step with what the step expects. It needs no browser."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from horizon._flows.model import Expectation
from horizon._flows.page_text import Change, Fact, as_text
from horizon._page import message_words
from horizon._step_model import patterns

_STATE = re.compile(r" = |\[")


def _is_bad_news(text: str) -> bool:
    return message_words.tells_refusal(text) or message_words.tells_nothing_found(text)


def _fits(pattern: str, fact: Fact) -> bool:
    """A `*` is meant to stand for data, so it may not swallow a field's state or value, or the words of a refusal."""
    if not patterns.matches(pattern, fact.text):
        return False
    is_own_value = fact.kind == "state" and not _STATE.search(pattern)
    return "*" not in pattern or not (is_own_value or (_is_bad_news(fact.text) and not _is_bad_news(pattern)))


def _matching(pattern: str, facts: Sequence[Fact]) -> list[str]:
    return sorted(fact.text for fact in facts if _fits(pattern, fact))


def is_expected(expect: Expectation, words: str) -> bool:
    """Whether the flow asks for this very error, as one that tests a form's checks does."""
    wanted = (*expect.shows, *expect.shows_data, *expect.changes, *expect.text)
    is_named = _is_bad_news(words)
    # "# rejected" may have been written for "0 rejected".
    return any(
        patterns.occurs(one, words) and (not is_named or _is_bad_news(re.sub(r"#(?!>0)", "0", one).replace("#>0", "1")))
        for one in wanted
    )


@dataclass
class Comparison:
    """A page before a step and after it."""

    before: Sequence[Fact]
    now: Sequence[Fact]
    announced: Sequence[Fact] = ()
    hide: Callable[[str], str] = str
    """Applied to the page's text before `expect.text` is sought in it."""

    def unmet(self, expect: Expectation) -> Expectation:
        """The expected lines and texts that do not hold."""
        said = [*self.now, *self.announced]
        whole = self.hide(as_text(said)) if expect.text else ""
        return Expectation(
            shows=[one for one in (*expect.shows, *expect.shows_data) if not _matching(one, said)],
            hides=[one for one in (*expect.hides, *expect.hides_data) if _matching(one, self.now)],
            changes=[one for one in expect.changes if _matching(one, self.now) in ([], _matching(one, self.before))],
            text=[one for one in expect.text if not patterns.occurs(one, whole)],
        )

    def proves(self, expect: Expectation, *, zero_is_doubtful: bool) -> bool:
        """Whether the step made a difference: at least one thing that is expected was not yet so before it.

        With `zero_is_doubtful`, a line with 0 in the place of a `#`, such as "0 saved", is not taken as proof.
        """
        said = [*self.now, *self.announced]

        def is_fresh(pattern: str) -> bool:
            old, new = _matching(pattern, self.before), _matching(pattern, said)
            if zero_is_doubtful and any(map(message_words.tells_outcome, new)):
                return new != old and bool(_matching(re.sub(r"(?<!\\)#(?!>0)", "#>0", pattern), said))
            return new != old

        old_text, new_text = (as_text(facts) if expect.text else "" for facts in (self.before, said))
        return (
            any(map(is_fresh, (*expect.shows, *expect.shows_data, *expect.changes)))
            or any(_matching(one, self.before) for one in (*expect.hides, *expect.hides_data))
            or any(patterns.found_in(one, new_text) != patterns.found_in(one, old_text) for one in expect.text)
        )


def surprises(written: Expectation, change: Change, values: Sequence[str]) -> list[str]:
    """The new texts that suggest that the step failed, even if all the expected lines show too.

    `values` are the parameters' values that differ from the recorded ones.
    """

    def own_words(text: str) -> str:
        for value in values:
            text = text.replace(value, "") if len(value) > 2 else text
        return text

    found = [text for text in change.errors() if message_words.tells_failure(own_words(text))]
    if values and (written.shows_data or written.hides_data):
        answer = change.row_with(values) or change.added
        found += [fact.text for fact in answer if fact.is_prose and _is_bad_news(own_words(fact.text))]
    if written.request and not written.has_lines:
        found += change.news()  # When it was recorded, the page said nothing.
    return [text for text in dict.fromkeys(found) if not is_expected(written, text)]

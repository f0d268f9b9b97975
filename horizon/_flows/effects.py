"""What a step did to the page: as an expectation to write down, and as the check that it has done so again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from horizon._flows import patterns
from horizon._flows.model import Expectation
from horizon._page.lines import Line

_STATES = ("checked", "selected", "expanded", "pressed", "current")
_MOST_SHOWN, _MOST_HIDDEN, _LONGEST = 3, 2, 160
_WAITING = re.compile(r"(?:loading|please wait|one moment)\W*|\S+ing\b.{0,40}(?:…|\.\.\.)", re.IGNORECASE)
_ERROR = re.compile(
    r"\b(?:error|fail(?:ed|ure)|invalid|could ?n[o'’]t|can ?n[o'’]t|unable to|went wrong|try again|denied|not found"
    r"|fehler|erreur|erro(?:re)?)\b",
    re.IGNORECASE,
)


class Fact(NamedTuple):
    text: str
    kind: str
    """`message`, `heading`, `text`, `state` or `control`."""


def _facts_of(line: Line) -> Iterator[Fact]:
    name, details = " ".join(line.name.split()), line.details
    if line.role in ("progressbar", "iframe", "options", "tooltip") or _WAITING.fullmatch(name):
        return
    kinds = {
        "alert": "message",
        "status": "message",
        "heading": "heading",
        "dialog": "heading",
        "alertdialog": "heading",
    }
    is_text = not line.ref or line.role in ("listitem", "row", "clickable", "gridcell", "treeitem")
    if name:
        yield Fact(name, kinds.get(line.role, "text" if is_text else "control"))
    yield from (Fact(cell, "text") for cell in details.get("cells", ()) if cell)
    yield from (Fact(f"{name} [{state}]", "state") for state in details.get("states", ()) if state in _STATES)
    if value := details.get("value"):
        yield Fact(f"{name} = {' '.join(value.split())}", "state")


def facts_of(lines: Iterable[Line]) -> list[Fact]:
    return [fact for line in lines for fact in _facts_of(line)]


@dataclass
class Change:
    """Between two observations. It is small, however large the page."""

    added: list[Fact] = field(default_factory=list)
    removed: list[Fact] = field(default_factory=list)
    repeated: list[Fact] = field(default_factory=list)
    """Those that show more or fewer times than before."""
    is_new_page: bool = False

    @classmethod
    def between(cls, before: Sequence[Line] | None, after: Sequence[Line]) -> Change:
        old, new = facts_of(before or ()), facts_of(after)
        had, has = (Counter(fact.text for fact in facts) for facts in (old, new))
        return cls(
            [fact for fact in dict.fromkeys(new) if fact.text not in had][:200],
            [fact for fact in dict.fromkeys(old) if fact.text not in has][:200],
            [fact for fact in dict.fromkeys(new) if 0 != had[fact.text] != has[fact.text]][:20],
            before is None,
        )

    @property
    def is_empty(self) -> bool:
        return not self.repeated and self._steadied(self.added) == self._steadied(self.removed)

    @staticmethod
    def _steadied(facts: list[Fact]) -> set[str]:
        return {patterns.steadied(fact.text) if patterns.has_time(fact.text) else fact.text for fact in facts}

    def errors(self) -> list[str]:
        told = (
            fact.text
            for fact in self.added
            if fact.kind in ("message", "text", "heading") and len(fact.text) <= _LONGEST
        )
        return [] if self.is_new_page else [text for text in told if _ERROR.search(text)]


def expectation_of(change: Change, written: Callable[[str], str], typed: Sequence[str], own_name: str) -> Expectation:
    """`written` makes a pattern of a text. `typed` is what the flow has entered so far, which is no volatile text."""

    def pattern(fact: Fact) -> str:
        if len(fact.text) > _LONGEST:
            return patterns.steadied(written(fact.text[:_LONGEST].rpartition(" ")[0])) + "*"
        return written(fact.text) if fact.text in typed else patterns.steadied(written(fact.text))

    def usable(facts: list[Fact]) -> list[Fact]:
        # A field's own value is read back by its action.
        return [
            fact
            for fact in facts
            if not (
                patterns.is_clock(fact.text) or fact.text.startswith(f"{own_name} = ") or "*masked*" in pattern(fact)
            )
        ]

    def is_worded(fact: Fact) -> bool:
        return fact.text in typed or (
            bool(re.search(r"[^\W\d]{2}", pattern(fact))) and not re.match(r"\d+ \w", fact.text)
        )

    def best(facts: list[Fact]) -> list[Fact]:
        """What a person would take for the answer, rather than the furniture that came with it."""
        echoes = [fact for fact in facts if fact.text in typed]
        for kinds in (("message", "heading", "text"), ("state",), ("control",)):
            if found := [fact for fact in facts if fact.kind in kinds]:
                quoting = [fact for fact in found if any(text in fact.text for text in typed if len(text) > 2)]
                return [*dict.fromkeys([*echoes, *quoting, *(one for one in found if one.kind == "message"), *found])]
        return []

    added, removed = usable(change.added), usable(change.removed)
    if change.is_new_page:
        return Expectation(shows=[pattern(fact) for fact in added if fact.kind == "heading" and is_worded(fact)][:1])
    # A line that only has another number.
    counters = {*map(pattern, added)} & {*map(pattern, removed)}
    added, removed = ([fact for fact in facts if pattern(fact) not in counters] for facts in (added, removed))
    shows = [*dict.fromkeys(pattern(fact) for fact in best([*filter(is_worded, added)]))][:_MOST_SHOWN]
    gone = [
        fact
        for fact in best([*filter(is_worded, removed)])
        if fact.kind != "message" and not re.search(r"\d", fact.text)
        if fact.kind != "state" or fact.text.startswith(f"{own_name} [")
    ]
    hides = [*dict.fromkeys(pattern(fact) for fact in gone if not shows or fact.text in typed)][:_MOST_HIDDEN]
    rest = [*sorted(counters), *(pattern(fact) for fact in (*added, *usable(change.repeated)))]
    return Expectation(
        shows=shows, hides=hides, changes=[] if shows or hides else [one for one in rest if "*" not in one][:1]
    )


def unmet(expect: Expectation, before: Sequence[Fact], now: Sequence[Fact], announced: Sequence[str]) -> Expectation:
    """Of its four lists, what does not hold."""
    texts = [*(fact.text for fact in now), *announced]

    def matching(pattern: str, facts: Sequence[Fact]) -> list[str]:
        return sorted(fact.text for fact in facts if patterns.matches(pattern, fact.text))

    whole = " ".join(texts) if expect.text else ""
    return Expectation(
        shows=[one for one in expect.shows if not any(patterns.matches(one, text) for text in texts)],
        hides=[one for one in expect.hides if matching(one, now)],
        changes=[
            one for one in expect.changes if matching(one, now) == matching(one, before) or not matching(one, now)
        ],
        text=[one for one in expect.text if not patterns.occurs(one, whole)],
    )

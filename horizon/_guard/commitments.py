"""Tells whether a control commits the user: from its words, what kind of control it is, and what stands around it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from horizon._guard import vocabulary
from horizon._guard.policy import Policy
from horizon._guard.vocabulary import has_amount, spaced

# More words than this on a link are a sentence or an article's title, not a command.
_MOST_LINK_WORDS = 8
_CLAUSE_END = re.compile(r"[,;&+·|–—]| - ")


class Control(NamedTuple):
    labels: Sequence[str]
    """A label for screen readers may differ from what is drawn, and either can say what happens."""
    kind: Literal["button", "link", "reference"] = "button"
    """A `reference` only leads to or shows something: a link in a menu or in running text, a column's header."""
    around: str = ""
    """The text of its form, dialog or section."""
    takes_card: bool = False
    """Its form has a field for a card."""


def _has(name: str, words: str) -> bool:
    return vocabulary.lists()["words"][name].search(words) is not None


def _without(name: str, words: str) -> str:
    return vocabulary.lists()["words"][name].sub("", words)


def _classes(table: str, words: str, *, first: bool = False) -> Iterator[str]:
    for name, pattern in vocabulary.lists()[table].items():
        if pattern.match(words) if first else pattern.search(words):
            yield name


def _clauses(label: str) -> list[str]:
    """Without amounts, and without words that only fill."""
    parts = (spaced(part) for part in _CLAUSE_END.split(vocabulary.without_amounts(label)))
    clauses = (clause for part in parts for clause in vocabulary.lists()["words"]["joining"].split(part))
    return [f" {clause.strip()} " for clause in clauses]


def _said_outright(clause: str, may_be_a_topic: bool = False) -> Iterator[str]:
    if _has("deleting", clause) and _has("accounts", clause) and not _has("other_things", clause):
        yield "account"
    if not (_has("leading_elsewhere", clause) or _has("other_things", clause)):
        yield from _classes("verbs", clause)
        bare = _without("filling", clause)
        if not (may_be_a_topic and len(bare.split()) > 1):
            yield from _classes("first_verbs", bare, first=True)
        if _has("confirming", clause):
            yield from _classes("nouns", clause)


def _topics(text: str) -> Iterator[str]:
    """The classes that a text speaks of, in any grammar."""
    words = spaced(text)
    for table in ("verbs", "nouns", "first_verbs"):
        yield from _classes(table, words)


def _implied(label: str, control: Control) -> Iterator[str]:
    """By an amount on the control, or by what its form or dialog says."""
    words, around = spaced(vocabulary.without_amounts(label)), spaced(control.around)
    if _has("leading_elsewhere", words) or _has("other_things", words):
        return
    confirms, spends = _has("confirming", words), _has("spending", words)
    charges = control.kind == "button" and words.strip() and (control.takes_card or _has("charging", around))
    if has_amount(label) and (confirms or spends or charges or _has("charging", words)):
        yield from _topics(label)
        yield "transfer" if confirms else "payment"
    rest = words
    for name in ("filling", "joining", "confirming", "spending", "deleting"):
        rest = _without(name, rest)
    if rest.strip() or not words.strip() or control.kind != "button":
        return
    yield from _deletes_account(control.around)
    if has_amount(control.around) and not _has("deleting", words):
        yield from _topics(control.around) if confirms or not spends else ()
        if charges:
            yield "payment"
        elif confirms and _has("accounts", around):
            yield "transfer"


def _deletes_account(text: str) -> Iterator[str]:
    return ("account" for one in re.split(r"[.?!\n]", text) if "account" in _said_outright(spaced(one)))


def _built_in(label: str, control: Control) -> Iterator[str]:
    words = spaced(label)
    is_a_question = label.rstrip().endswith("?") or vocabulary.lists()["words"]["asking"].match(words)
    is_a_title = control.kind != "button" and len(words.split()) > _MOST_LINK_WORDS
    if is_a_question or ((control.kind == "reference" or is_a_title) and not has_amount(label)):
        return
    # "Transfer news" and "Pay scales" are links like any other, unless a price stands by.
    may_be_a_topic = control.kind != "button" and not has_amount(f"{label} {control.around}")
    for clause in _clauses(label):
        yield from _said_outright(clause, may_be_a_topic)
    yield from _implied(label, control)


def _own_class(text: str, policy: Policy) -> str | None:
    words = spaced(text)
    return next(
        (name for name, own in policy.commitments.items() if own and vocabulary.phrases(own).search(words)), None
    )


def _first(found: Iterator[str], policy: Policy) -> str | None:
    """A class that the policy names has only the policy's words."""
    return next((name for name in found if name not in policy.commitments), None)


def commitment_of(control: Control, policy: Policy) -> str | None:
    for label in control.labels:
        is_command = control.kind == "button" or len(label.split()) <= _MOST_LINK_WORDS
        if found := (is_command and _own_class(label, policy)) or _first(_built_in(label, control), policy):
            return found
    return None


def commitment_asked(question: str, policy: Policy) -> str | None:
    """For the message of a dialog that is about to be accepted."""

    def found() -> Iterator[str]:
        yield from _deletes_account(question)
        for sentence in re.split(r"[?!\n]|\. ", question):
            if not _has("leading_elsewhere", words := spaced(sentence)):
                yield from _classes("verbs", words)
                yield from _classes("first_verbs", words)
                yield from _classes("nouns", words) if _has("confirming", words) else ()
        yield from _implied("ok", Control([], around=question))

    return _own_class(question, policy) or _first(found(), policy)

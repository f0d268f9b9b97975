"""Tells whether a control pays, orders or otherwise commits the user, from its label, its kind and its surroundings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from horizon._guard import commitment_vocabulary
from horizon._guard.commitment_vocabulary import has_amount, spaced
from horizon._guard.policy import Policy

# More words than this on a link are a sentence or an article's title, not a command.
_MOST_LINK_WORDS = 8
_SENTENCE_END = re.compile(r"[?!\n]|\.(?!\w)")
_LAST_DIGITS = re.compile(r"(?: [^ ]+){0,3} \d{4} ")
_CLAUSE_END = re.compile(r"[,;&+·|–—]| - ")


class ControlFacts(NamedTuple):
    labels: Sequence[str]
    """A label for screen readers may differ from what is drawn, and either can say what happens."""
    kind: Literal["button", "link", "reference"] = "button"
    """A `reference` only leads to or shows something: a link in a menu or in running text, a column's header."""
    around: str = ""
    """The text of its form, dialog or section."""
    takes_card: bool = False
    """Its form has a field for a card."""
    is_main: bool = True
    """No other button follows it in its form, dialog or section."""


def _words_for(name: str) -> re.Pattern[str]:
    return commitment_vocabulary.lists()["words"][name]


def _has(name: str, words: str) -> bool:
    return _words_for(name).search(words) is not None


def _without(name: str, words: str) -> str:
    return _words_for(name).sub("", words)


def _classes(table: str, words: str, *, first: bool = False) -> Iterator[str]:
    for name, pattern in commitment_vocabulary.lists()[table].items():
        if pattern.match(words) if first else pattern.search(words):
            yield name


def _clauses(label: str) -> list[str]:
    """The label's clauses, without amounts of money."""
    parts = (spaced(part) for part in _CLAUSE_END.split(commitment_vocabulary.without_amounts(label)))
    clauses = (clause for part in parts for clause in _words_for("joining").split(part))
    return [f" {clause.strip()} " for clause in clauses]


def _is_only(words: str, *names: str) -> bool:
    for name in names:
        words = _without(name, words)
    return not words.strip()


def _turns_away(words: str) -> bool:
    return _has("leading_elsewhere", words) or _has("other_things", words)


def _is_the_account(words: list[str]) -> bool:
    first, first_two, phrase = (spaced(" ".join(words[:count])) for count in (1, 2, 3))
    return _has("accounts", first_two) and not (_has("within", first) or _has("other_things", phrase))


def _deletes_account(text: str) -> Iterator[str]:
    """Yields `account` if the text deletes the account itself, and not something in it."""
    for clause in (clause for sentence in _SENTENCE_END.split(text) for clause in _clauses(sentence)):
        bare = _without("filling", clause)
        for verb in _words_for("deleting").finditer(bare):
            before, after = bare[: verb.start()].split(), bare[verb.end() :].split()
            # Some languages put the verb last.
            if _is_the_account(after[:3]) if after else _is_the_account(before[-2:]):
                yield "account"


def _said_outright(clause: str, control: ControlFacts, money_in_sight: bool) -> Iterator[str]:
    if _turns_away(clause):
        return
    bare = _without("filling", clause)
    found = [*_classes("verbs", clause), *_classes("first_verbs", bare, first=True)]
    _, *objects = bare.split() or [""]
    if objects and not money_in_sight and not any(_classes("nouns", spaced(" ".join(objects)))):
        # "Transfer news" is a link like any other, and all kinds of things can be transferred or withdrawn.
        is_short = len(objects) == 1 and any(_classes("verbs", clause))
        found = [name for name in found if name != "transfer" and (control.kind == "button" or is_short)]
    yield from found
    if _has("confirming", clause) or (money_in_sight and _has("spending", clause)):
        yield from _classes("nouns", clause)


def _topics(text: str) -> Iterator[str]:
    """The classes that a text speaks of, in any grammar."""
    words = spaced(text)
    for table in ("verbs", "nouns", "first_verbs"):
        yield from _classes(table, words)


def _by_its_amount(label: str, words: str, control: ControlFacts) -> Iterator[str]:
    confirms, is_button = _has("confirming", words), control.kind == "button"
    # One or two words and a sum, as in "Chip in $5".
    is_terse = is_button and 0 < len(words.split()) <= 2 and label[:1].isalpha() and not _has("comparing", words)
    is_charged = is_button and words.strip() and (control.takes_card or _has("charging", spaced(control.around)))
    if confirms or is_terse or is_charged or _has("spending", words) or _has("charging", words):
        yield from _topics(label)
        yield "transfer" if confirms else "payment"


def _by_its_surroundings(words: str, control: ControlFacts) -> Iterator[str]:
    around, money = spaced(control.around), has_amount(control.around)
    agrees = _has("agreeing", words) or _has("confirming", words)
    is_generic = _is_only(words, "agreeing", "filling", "joining", "confirming", "spending", "deleting")
    if (agrees and "?" in control.around) or is_generic or (_has("deleting", words) and control.is_main):
        yield from _deletes_account(control.around)
    if not money or _has("deleting", words) or _has("going_on", words):
        return
    if is_generic and (agrees or not _has("spending", words)):
        yield from _topics(control.around)
    if (is_generic and (control.takes_card or _has("charging", around))) or (
        control.is_main and (control.takes_card or _names_a_card(around))
    ):
        yield "payment"
    elif control.is_main and _has("destinations", around) and ((is_generic and agrees) or _has("spending", words)):
        yield "transfer"


def _names_a_card(around: str) -> bool:
    return _has("debiting", around) or any(
        _LAST_DIGITS.match(around, found.end()) for found in _words_for("charging").finditer(around)
    )


def _built_in(label: str, control: ControlFacts) -> Iterator[str]:
    words = spaced(commitment_vocabulary.without_amounts(label))
    is_a_question = label.rstrip().endswith("?") or _words_for("asking").match(words)
    is_a_title = control.kind != "button" and len(words.split()) > _MOST_LINK_WORDS
    if is_a_question or ((control.kind == "reference" or is_a_title) and not has_amount(label)):
        return
    yield from _deletes_account(label)
    for clause in _clauses(label):
        yield from _said_outright(clause, control, has_amount(f"{label} {control.around}"))
    if _turns_away(words):
        return
    if has_amount(label):
        yield from _by_its_amount(label, words, control)
    if words.strip() and control.kind == "button":
        yield from _by_its_surroundings(words, control)


def _own_class(text: str, policy: Policy) -> str | None:
    words = spaced(text)
    return next(
        (name for name, own in policy.commitments.items() if own and commitment_vocabulary.phrases(own).search(words)),
        None,
    )


def _first(found: Iterator[str], policy: Policy) -> str | None:
    """The first class that the policy does not redefine. For those that it does, only its own words count."""
    return next((name for name in found if name not in policy.commitments), None)


def commitment_of(control: ControlFacts, policy: Policy) -> str | None:
    for label in control.labels:
        is_command = control.kind == "button" or len(label.split()) <= _MOST_LINK_WORDS
        if found := (is_command and _own_class(label, policy)) or _first(_built_in(label, control), policy):
            return found
    return None


def commitment_asked(question: str, policy: Policy) -> str | None:
    """The class of commitment in the message of a dialog that is about to be accepted, if it has one."""

    def found() -> Iterator[str]:
        yield from _deletes_account(question)
        for sentence in _SENTENCE_END.split(question):
            if not _has("leading_elsewhere", words := spaced(sentence)):
                yield from _classes("verbs", words)
                yield from _classes("first_verbs", words)
                yield from _classes("nouns", words) if _has("confirming", words) else ()
        yield from _by_its_surroundings(" ok ", ControlFacts([], around=question))

    return _own_class(question, policy) or _first(found(), policy)

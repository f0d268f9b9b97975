"""Takes dropped steps out of a recording, and out of what the later steps would expect."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from horizon._flows import omissions
from horizon._flows.page_text import Change, Fact, tells_outcome
from horizon._flows.recorded_step import RecordedStep, is_repeat, without_failed_tries
from horizon._step_model import patterns
from horizon._step_model.actions import kind_of
from horizon.capture.masking import MASK

_CLAUSE_END = re.compile(r"[,;.!]\s|\s[-–—·•|(]")
_SHORTEST_QUOTE = 3


def partner_of(step: RecordedStep, steps: Sequence[RecordedStep]) -> RecordedStep | None:
    """A dialog and its answer are dropped together, as neither can be replayed alone."""
    acted = [one for one in steps if not one.omission]
    at = next(index for index, one in enumerate(acted) if one.key == step.key)
    if "dialog" in step.facts:
        return next((one for one in acted[at + 1 : at + 2] if one.action == "dialog"), None)
    return acted[at - 1] if step.action == "dialog" and at and "dialog" in acted[at - 1].facts else None


def _field_of(step: RecordedStep) -> object:
    """The field that it gives a whole new value to, if any."""
    target = step.place["target"] if step.place else None
    is_whole = step.action in ("fill", "select", "check", "set_files")
    return (step.began_at, target["name"], target["id"]) if target and is_whole else step.key


def _tells_outcome(fact: Fact) -> bool:
    return fact.kind == "message" or (fact.is_prose and tells_outcome(fact.text))


class _Traces:
    """What the steps that were dropped so far have left on the page."""

    def __init__(self) -> None:
        self._dropped: list[RecordedStep] = []
        self._shown: set[str] = set()
        """The texts that only they brought."""
        self._all_shown = ""
        self._values: set[str] = set()
        """What they entered or chose, and no kept step did."""
        self._kept_values: set[str] = set()
        self._wider: list[str] = []
        """The kept values that hold a dropped one."""
        self._inputs: set[object] = set()
        """Those that may have a say in the page's later answers."""

    def note_dropped(self, step: RecordedStep) -> None:
        self._dropped.append(step)
        if not (step.change.is_new_page and not step.submits):
            self._shown |= {fact.text for fact in step.change.added}
        self._values |= {*step.entered, step.target_name * (step.action == "check")} - self._kept_values - {""}
        self._wider += [kept for kept in self._kept_values if any(one and one in kept for one in step.entered)]
        is_entry = kind_of(step.action) in ("types", "chooses")
        has_only_moved = step.began_at != step.ended_at and not step.submits
        if is_entry or not (kind_of(step.action) in ("looks", "moves") or step.was_rejected or has_only_moved):
            self._inputs |= set() if step.action in ("expect", "output") else {_field_of(step)}

    def _quotes(self, text: str) -> bool:
        """A part of a kept value does not count, as "Fern" in "Fern, large"."""
        if not self._values:
            return False
        for kept in self._wider:
            text = text.replace(kept, "\0")
        return any(
            patterns.occurs(patterns.escaped(value), text, as_whole_words=True)
            for value in self._values
            if len(value) >= _SHORTEST_QUOTE or value == text
        )

    def _is_theirs(self, text: str, brought: Iterable[Fact] = ()) -> bool:
        is_old = text in self._all_shown and not any(text in fact.text for fact in brought)
        return is_old or self._quotes(text)

    def _answer_to(self, step: RecordedStep) -> list[Fact]:
        """A dropped step has left its "Saved" on the page, so the same step after it seemed to bring nothing."""
        twin = next((one for one in reversed(self._dropped) if is_repeat(one, step) and not one.was_rejected), None)
        if twin is None or step.change.news():
            return []
        return [fact for fact in twin.change.added if fact.text in self._shown and _tells_outcome(fact)]

    def _sure_of(self, added: list[Fact]) -> tuple[list[Fact], list[str]]:
        """The facts that no dropped input can have changed, and the first clauses of the page's longer answers."""
        sure, clauses = [], []
        for fact in added:
            clause = _CLAUSE_END.split(fact.text)[0] if _tells_outcome(fact) else fact.text
            if clause != fact.text:
                is_telling = tells_outcome(clause) or any(one in clause for one in self._kept_values)
                clauses += [clause] * (is_telling and fact.is_statement and not self._quotes(clause))
            elif not self._quotes(fact.text):
                is_echo = fact.text in self._kept_values
                sure += [fact] * (fact.kind != "text" or is_echo or _tells_outcome(fact))
        return sure, clauses[:1]

    def _masked(self, words: str) -> str:
        for value in self._values:
            words = words.replace(value, MASK) if len(value) >= _SHORTEST_QUOTE else words
        return words

    def cleared(self, step: RecordedStep) -> RecordedStep:
        """The step, with only those of its effects that it has without them."""
        self._kept_values |= {*step.entered} - {""}
        self._wider += [kept for kept in step.entered if any(one in kept for one in self._values)]
        self._values -= {*step.entered, step.target_name * (step.action == "check")}
        self._inputs.discard(_field_of(step))
        if not self._dropped:
            return step
        change, clauses, self._all_shown = step.change, list[str](), "\0".join(self._shown)
        added = [*change.added, *self._answer_to(step)]
        texts = {key: getattr(step, key) for key in ("waited_for", "expected", "pointed_at")}
        texts = {key: [one for one in given if not self._is_theirs(one, added)] for key, given in texts.items()}
        if step.action == "expect":
            is_empty = not any(texts.values())
            return replace(step, omission=omissions.NEEDS_A_DROPPED) if is_empty else replace(step, **texts)
        is_fed = bool(self._inputs) and step.is_pressed and not step.was_rejected
        kept = [fact for fact in added if not self._quotes(fact.text)]
        if is_fed or len(kept) < len(added):
            kept, clauses = self._sure_of(added)
        texts["pointed_at"] += clauses
        # An old count stays, as it tells a counter from a new line.
        removed = [one for one in change.removed if not self._is_theirs(one.text) or re.search(r"\d", one.text)]
        repeated = [one for one in change.repeated if not self._is_theirs(one.text)]
        sure = {*kept}
        rows = [[fact for fact in row if fact in sure] for row in change.rows]
        facts = {key: self._masked(one) if isinstance(one, str) else one for key, one in step.facts.items()}
        self._shown -= {fact.text for fact in (*change.removed, *added)}
        if change.is_new_page:
            self._shown.clear()
        return replace(
            step,
            **texts,
            packed_change=Change(kept, removed, repeated, change.is_new_page, rows).packed(),
            facts=facts,
            follows_a_drop=kept != change.added or bool(self._inputs),
            is_persons=False,  # With less to show for itself, it must not pass for an input that had no effect.
        )


def without_dropped(steps: Sequence[RecordedStep], dropped: Collection[int]) -> list[RecordedStep]:
    """The same steps, with an `omission` on each that the flow will lack. They must have been compared."""
    acted = [one for one in steps if not (one.omission or one.key in dropped)]
    worth = {one.key for one in without_failed_tries(acted)}
    traces, made = _Traces(), []
    for step in steps:
        if step.omission:
            made.append(step)
        elif step.key in dropped:
            traces.note_dropped(step)
            made.append(replace(step, omission=omissions.DROPPED))
        elif step.key not in worth:
            made.append(replace(step, omission=omissions.FAILED_TRY))
        else:
            made.append(replace(step, omission=omissions.NO_EFFECT) if step.was_dead else traces.cleared(step))
    return made

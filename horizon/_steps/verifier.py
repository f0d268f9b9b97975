"""Waits until the page shows what a step expects. It serves a call's `expect`, and every step of a flow."""

from __future__ import annotations

import time

from horizon._flows.model import Expectation
from horizon._flows.page_comparison import Comparison
from horizon._flows.page_text import Fact, announced_since, facts_of
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._page.watch import in_order
from horizon._step_model import patterns
from horizon._step_model.step import Step
from horizon._steps.call import Call
from horizon._steps.observing import look, until

_NOT_SHOWN = "The page did not come to show the expected text. Look before you repeat the step."
_ONLY_OLD = "The expected text was there before, and the page did not say it again. Look before you repeat the step."
_RENEWAL_SECONDS = 3


class Verifier:
    def __init__(
        self, call: Call, expect: Expectation, before: Observation | None, own_field: str | None = None
    ) -> None:
        """The line with the ref `own_field` does not count."""
        self.call, self.expect, self.before, self._own_field = call, expect, before, own_field
        self.seen: Observation | None = None
        """A fresh observation, if the caller has one. It is used in place of the first look."""
        self._old = self._facts(before) if before else []

    def _facts(self, seen: Observation) -> list[Fact]:
        return facts_of(line for line in seen.lines if line.ref != self._own_field)

    def hide(self, text: str) -> str:
        """An agent must not learn a secret by expecting it."""
        return self.call.redact(text)

    def compare(self, now: Observation) -> Comparison:
        return Comparison(self._old, self._facts(now), announced_since(self.before, now), self.hide)

    def could_come_late(self) -> bool:
        """Whether waiting can overturn a verdict of "no effect": only if something expected was not there before."""
        expect = self.expect
        unmet = Comparison(self._old, self._old, hide=self.hide).unmet(expect)
        return bool(expect.url or expect.download or unmet.has_lines)

    def judge_dialog(self, message: str) -> bool | None:
        return all(patterns.occurs(text, self.hide(message)) for text in self.expect.text)

    def judge_page(self, now: Observation) -> bool | None:
        """True if the step has passed, False if it has failed, and None to keep waiting."""
        return None if self.compare(now).unmet(self.expect).has_lines else True

    async def comes_to_pass(self, give_up: float) -> bool:
        async def judge() -> bool | None:
            if dialog := self.call.page.dialog:
                return self.judge_dialog(dialog.message)
            now = self.seen or await look(self.call, max(give_up - time.monotonic(), 1))
            self.seen = None
            return None if now is None else self.judge_page(now)

        return bool(await until(self.call, judge, give_up))


class _NewsVerifier(Verifier):
    """For a text that the page showed before the step too."""

    def judge_page(self, now: Observation) -> bool | None:
        return (super().judge_page(now) and self.compare(now).proves(self.expect, zero_is_doubtful=False)) or None


async def hold_to_text(call: Call, step: Step, before: Observation | None, outcome: Outcome, millis: int) -> None:
    """Amends the outcome of a call's step by its `expect`."""
    assert step.expect
    # Submitted text that merely stays in its field must not satisfy the expectation.
    given = call, Expectation(text=[step.expect]), before, call.acted_on if step.submit else None
    verifier = Verifier(*given)
    if outcome.is_misread or not (outcome.verified or verifier.could_come_late()):
        return
    seconds, hint = 0 if outcome.rejected else millis / 1000, _NOT_SHOWN
    is_said = any(patterns.occurs(step.expect, call.redact(words)) for words in outcome.answers)
    # The "Saved" of the record before says nothing of this one.
    if outcome.submits and not (is_said or "navigation" in outcome.evidence or verifier.could_come_late()):
        verifier, seconds, hint = _NewsVerifier(*given), min(seconds, _RENEWAL_SECONDS), _ONLY_OLD
    if await verifier.comes_to_pass(min(time.monotonic() + seconds, call.deadline.settled_by)):
        if not outcome.verified:  # Its effect came late.
            outcome.verified, outcome.evidence, outcome.fields = True, in_order(outcome.evidence, ["page"]), {}
        outcome.hear_late_answers()
        if not outcome.is_unanswered:  # A page may say "Saved" before the server does.
            outcome.fields.pop("settled", None)
    else:
        outcome.is_unexpected, outcome.verified, outcome.harmless = outcome.verified, False, False
        outcome.fields["hint"] = hint

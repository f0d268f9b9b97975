"""Verifies a flow's step. No agent reads its reply, so this also stops at the errors that one would notice."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from horizon._flows import addresses
from horizon._flows.model import Expectation, FlowStep
from horizon._flows.page_comparison import is_expected, surprises
from horizon._flows.page_text import Change
from horizon._history.record import StepRecord
from horizon._json import Json
from horizon._page import message_words
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._page.rejection import unanswered_among, work_among
from horizon._step_model import patterns
from horizon._step_model.actions import kind_of
from horizon._steps.call import Call
from horizon._steps.verifier import Verifier
from horizon._wire.results import Refusal
from horizon.capture.request import Request
from horizon.capture.truncation import cut

_LISTED = 5
_DRAWING_SECONDS = 0.3
_UNANSWERED = "The step was taken, but the server has not answered it. Look before you repeat it."
_NOT_AS_BEFORE = "The step was taken, but did not do what it did before. Look before you repeat it."
_REJECTED = "The step was taken, and the page refused it."
_UNPROVEN = (
    "The step was taken, but what it expects was so before, and would be so after a refusal. Look before you repeat "
    "it. Record the flow again, or give the step an expect.text that only its success shows."
)


class FlowRun(NamedTuple):
    """What the verifier must know of the run at one step."""

    base_url: str
    changed_values: Sequence[str]
    """The parameters' values that differ from the recorded ones."""
    zero_is_doubtful: bool
    """Files of version 1 wrote `#` for any count, so "0 saved" matches where "3 saved" was recorded."""
    is_checked_next: bool
    """The next step is an `expect`, so this one need not prove its own success."""
    downloads: int
    """How many of the panel's downloads came too early to count for this step."""


class ReplayVerifier(Verifier):
    """Besides the expectation, it checks for rejections, errors, and requests that failed or have no answer."""

    def __init__(
        self, call: Call, step: FlowStep, record: StepRecord, before: Observation | None, run: FlowRun
    ) -> None:
        data: Json = {"shows_data": [], "hides_data": []} if run.changed_values else {}
        super().__init__(call, step.expect.model_copy(update=data), before)
        self.is_proven = True
        self._missing = self.expect
        """What of the expectation did not hold at the last look."""
        self._step, self._record, self._run = step, record, run
        self._allows_errors = step.expect.allow_errors or step.arguments.get("allow_errors", False)
        self._actual: list[str] = []
        self._awaits_a_sign = False
        self._answered_by = 0.0

    def hide(self, text: str) -> str:
        """Nothing is redacted: a flow may expect a value that it typed, even one that agents may not see."""
        return text

    def _is_named(self, patterns_given: Sequence[str], request: Request) -> bool:
        return any(patterns.matches(one, addresses.line_of(request, self._run.base_url)) for one in patterns_given)

    def _failures(self) -> list[str]:
        requests = (one for one in work_among(self._record.requests) if not self._is_named(self.expect.may_fail, one))
        failures = [one.failure for one in requests if one.failure]
        status = self._record.result.get("status", 0)
        return [*failures, f"Status {status}"] if status >= 400 else failures

    def _unanswered(self) -> list[str]:
        is_typing = kind_of(self._step.action) == "types" and not self._step.arguments.get("submit")
        waiting = [] if is_typing else unanswered_among(self._record.requests)
        lines = (one for one in waiting if not self._is_named(self.expect.may_fail, one))
        return [f"{addresses.line_of(one, self._run.base_url)}: no answer" for one in lines]

    def _refusal(self) -> list[str]:
        """The page's words, if it refused the step and the flow does not ask for that."""
        outcome = self._record.judged
        if not (outcome and outcome.rejected) or self._allows_errors:
            return []
        words = [*outcome.page.get("invalid_fields", ()), *outcome.page.get("error_messages", ())]
        return [] if any(is_expected(self.expect, one) for one in words) else [*words, *self._failures()]

    def _missing_events(self) -> Json:
        expect, page = self.expect, self.call.page
        names = [entry.source.suggested_name for entry in self.call.panel.downloads.since(self._run.downloads)]
        answered = (one for one in self._record.requests if one.status and not one.failure)
        came = {
            "url": not expect.url or addresses.is_at(expect.url, page.url, self._run.base_url),
            "download": expect.download is None or any(patterns.matches(expect.download, name) for name in names),
            "dialog": expect.dialog is None or page.dialog,
            "popup": not expect.popup or page.opener,
            "request": not expect.request or any(self._is_named([expect.request], one) for one in answered),
        }
        return {key: getattr(expect, key) for key, has_come in came.items() if not has_come}

    def _needs_proof(self) -> bool:
        """Whether the step is a submission whose success only a change in the page's text can show."""
        step, outcome, before = self._step, self._record.judged, self.before
        is_pressed = kind_of(step.action) in ("presses", "answers") or step.arguments.get("submit")
        has_moved = self.expect.url and not (
            before and addresses.is_at(self.expect.url, before.url, self._run.base_url)
        )
        has_event = has_moved or self.expect.model_copy(update={"url": ""}).has_events
        return bool(is_pressed and outcome and outcome.submits and not has_event and not self._run.is_checked_next)

    def judge_dialog(self, message: str) -> bool | None:
        if self.expect.dialog is None or not patterns.matches(self.expect.dialog, message):
            self._actual = [f"dialog: {cut(message, 300)}"]
            return False
        self._missing = Expectation()
        return self._judge_events(Change())

    def _judge_events(self, change: Change) -> bool | None:
        self._missing = self._missing.model_copy(update=self._missing_events())
        faults = [*self._failures(), *surprises(self._step.expect, change, self._run.changed_values)]
        self._actual = [*dict.fromkeys([*faults, *(cut(fact.text, 200) for fact in change.added)])][:_LISTED]
        self._awaits_a_sign = False
        if faults and not self._allows_errors:
            return False
        return None if self._missing.has_lines or self._missing.has_events else True

    def judge_page(self, now: Observation) -> bool | None:
        compared = self.compare(now)
        self._missing = compared.unmet(self.expect)
        change = Change.between(self.before, now)
        if not (verdict := self._judge_events(change)):
            return verdict
        # A page may show the outcome first, and take it back when the server refuses.
        if self._unanswered():
            self._answered_by = time.monotonic() + _DRAWING_SECONDS
        if time.monotonic() < self._answered_by:
            return None
        if self._needs_proof():
            self.is_proven = compared.proves(self.expect, zero_is_doubtful=self._run.zero_is_doubtful)
            news = [*change.news(), *(fact.text for fact in compared.announced)]
            is_in_doubt = self.expect.has_lines and bool(news or change.is_new_page)
            self._awaits_a_sign = not self.is_proven and is_in_doubt and not any(map(message_words.tells_success, news))
        return None if self._awaits_a_sign else True

    def _diverged(self, reason: str, message: str, actual: object, **fields: object) -> Refusal:
        expected = self._missing.model_dump(exclude_defaults=True) or self.expect.model_dump(exclude_defaults=True)
        facts = {"expected": expected or "an effect", "actual": actual or "nothing changed"}
        return Refusal(reason, message, facts, **fields)

    def _has_failed_already(self, outcome: Outcome) -> bool:
        """Whether the action's own verdict is final, so that waiting for the expectation is pointless."""
        if outcome.verified or kind_of(self._step.action) in ("looks", "answers"):
            return False
        return outcome.is_misread or not self.could_come_late()

    async def require(self, give_up: float) -> None:
        """Raises Refusal if the step has diverged."""
        outcome = self._record.judged
        if refusal := self._refusal():
            raise self._diverged("effect_missing", _REJECTED, refusal[:_LISTED], rejected=True)
        if not (outcome and self._has_failed_already(outcome)) and await self.comes_to_pass(give_up):
            return
        if unanswered := self._unanswered():
            raise self._diverged("unproven", _UNANSWERED, unanswered[:_LISTED])
        if self._awaits_a_sign:
            raise self._diverged("unproven", _UNPROVEN, self._actual)
        raise self._diverged("effect_missing", _NOT_AS_BEFORE, self._actual or (outcome and outcome.fields.get("hint")))

"""Waits until a replayed step has done what its flow expects, or says how it has not."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from horizon._flows import addresses, patterns
from horizon._flows.model import Expectation, FlowStep
from horizon._flows.page_text import Change, announced_since, facts_of
from horizon._flows.proof import Comparison, is_expected, surprises
from horizon._json import Json
from horizon._page import message_words
from horizon._page.acting.actor import Outcome
from horizon._page.observation import Observation
from horizon._page.rejection import unanswered_among, work_among
from horizon._steps.call import Call
from horizon._steps.looking import look, until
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


class Diverged(Exception):
    def __init__(self, reason: str, message: str, page: Json | None = None, **fields: object) -> None:
        super().__init__(message)
        self.reason, self.page, self.fields = reason, page or {}, fields


@dataclass
class Sent:
    """A step that has been taken."""

    before: Observation | None = None
    downloads: int = 0
    """How many the panel had."""
    outcome: Outcome | None = None
    """Of an action, or of the answer to a dialog."""
    requests: Sequence[Request] = ()
    status: int = 0
    """Of a navigation."""
    seen: Observation | None = None
    """The page as its call left it."""


@dataclass
class Proving:
    call: Call
    step: FlowStep
    sent: Sent
    base_url: str
    changed_values: Sequence[str]
    """Of the parameters that are not as they were recorded."""
    zero_is_doubtful: bool
    is_checked_next: bool
    """The next step only expects."""
    is_proven: bool = True
    _missing: Expectation = field(default_factory=Expectation)
    _actual: list[str] = field(default_factory=list)
    _awaits_a_sign: bool = False
    _answered_by: float = 0.0

    def __post_init__(self) -> None:
        self._old = facts_of(self.sent.before.lines) if self.sent.before else []
        data: Json = {"shows_data": [], "hides_data": []} if self.changed_values else {}
        self._expect = self._missing = self.step.expect.model_copy(update=data)
        self._allows_errors = self._expect.allow_errors or self.step.arguments.get("allow_errors", False)

    def _is_named(self, patterns_given: Sequence[str], request: Request) -> bool:
        return any(patterns.matches(one, addresses.line_of(request, self.base_url)) for one in patterns_given)

    def _failures(self) -> list[str]:
        requests = (one for one in work_among(self.sent.requests) if not self._is_named(self._expect.may_fail, one))
        status = [f"Status {self.sent.status}"] * (self.sent.status >= 400)
        return [*filter(None, (one.failure for one in requests)), *status]

    def _unanswered(self) -> list[str]:
        is_typing = self.step.action in ("fill", "type") and not self.step.arguments.get("submit")
        waiting = [] if is_typing else unanswered_among(self.sent.requests)
        lines = (one for one in waiting if not self._is_named(self._expect.may_fail, one))
        return [f"{addresses.line_of(one, self.base_url)}: no answer" for one in lines]

    def _refusal(self) -> list[str]:
        """The page's words, if it refused the step and the flow does not ask for that."""
        outcome = self.sent.outcome
        if not (outcome and outcome.rejected) or self._allows_errors:
            return []
        words = [*outcome.page.get("invalid_fields", ()), *outcome.page.get("error_messages", ())]
        return [] if any(is_expected(self._expect, one) for one in words) else [*words, *self._failures()]

    def _missing_events(self) -> Json:
        expect, page = self._expect, self.call.page
        names = [entry.source.suggested_name for entry in self.call.panel.downloads.since(self.sent.downloads)]
        answered = (one for one in self.sent.requests if one.status and not one.failure)
        came = {
            "url": not expect.url or addresses.is_at(expect.url, page.url, self.base_url),
            "download": expect.download is None or any(patterns.matches(expect.download, name) for name in names),
            "dialog": expect.dialog is None or page.dialog,
            "popup": not expect.popup or page.opener,
            "request": not expect.request or any(self._is_named([expect.request], one) for one in answered),
        }
        return {key: getattr(expect, key) for key, has_come in came.items() if not has_come}

    def _needs_proof(self) -> bool:
        """What is filled in or chosen is read back. Only its effect says whether a submission was taken."""
        step, outcome, before = self.step, self.sent.outcome, self.sent.before
        is_pressed = step.action in ("click", "press", "dialog") or step.arguments.get("submit")
        has_moved = self._expect.url and not (before and addresses.is_at(self._expect.url, before.url, self.base_url))
        has_event = has_moved or self._expect.model_copy(update={"url": ""}).has_events
        return bool(is_pressed and outcome and outcome.submits and not has_event and not self.is_checked_next)

    async def _look(self) -> bool | None:
        """None while the step may still come to pass."""
        expect, before, dialog = self._expect, self.sent.before, self.call.page.dialog
        now, self.sent.seen = self.sent.seen or await look(self.call), None
        if dialog and not (expect.dialog is not None and patterns.matches(expect.dialog, dialog.message)):
            self._actual = [f"dialog: {cut(dialog.message, 300)}"]
            return False
        if now is None and not dialog:
            return None
        change = Change.between(before, now) if now else Change()
        compared = Comparison(self._old, facts_of(now.lines), announced_since(before, now)) if now else None
        self._missing = (compared.unmet(expect) if compared else Expectation()).model_copy(
            update=self._missing_events()
        )
        faults = [*self._failures(), *surprises(self.step.expect, change, self.changed_values)]
        self._actual = [*dict.fromkeys([*faults, *(cut(fact.text, 200) for fact in change.added)])][:_LISTED]
        self._awaits_a_sign = False
        if faults and not self._allows_errors:
            return False
        if self._missing.has_lines or self._missing.has_events:
            return None
        # A page may show the outcome first, and take it back when the server refuses.
        if not dialog and self._unanswered():
            self._answered_by = time.monotonic() + _DRAWING_SECONDS
        if time.monotonic() < self._answered_by:
            return None
        if compared and self._needs_proof():
            self.is_proven = compared.proves(expect, zero_is_doubtful=self.zero_is_doubtful)
            news = [*change.news(), *(fact.text for fact in compared.announced)]
            is_in_doubt = expect.has_lines and bool(news or change.is_new_page)
            self._awaits_a_sign = not self.is_proven and is_in_doubt and not any(map(message_words.tells_success, news))
        return None if self._awaits_a_sign else True

    def _diverged(self, reason: str, message: str, actual: object, **fields: object) -> Diverged:
        expected = self._missing.model_dump(exclude_defaults=True) or self._expect.model_dump(exclude_defaults=True)
        facts = {"expected": expected or "an effect", "actual": actual or "nothing changed"}
        return Diverged(reason, message, facts, **fields)

    async def run(self, give_up: float) -> None:
        """Raises Diverged."""
        expect, outcome = self._expect, self.sent.outcome
        if refusal := self._refusal():
            raise self._diverged("effect_missing", _REJECTED, refusal[:_LISTED], rejected=True)
        hint = outcome and outcome.fields.get("hint")
        # A verdict of "no effect" stands, unless what is expected was not there before and comes late.
        could_be_late = expect.url or expect.download or Comparison(self._old, self._old).unmet(expect).has_lines
        is_dead = outcome and not outcome.verified and self.step.action not in ("hover", "scroll", "dialog")
        is_misread = is_dead and outcome and outcome.is_misread
        if is_misread or (is_dead and not could_be_late) or not await until(self.call, self._look, give_up):
            if unanswered := self._unanswered():
                raise self._diverged("unproven", _UNANSWERED, unanswered[:_LISTED])
            if self._awaits_a_sign:
                raise self._diverged("unproven", _UNPROVEN, self._actual)
            raise self._diverged("effect_missing", _NOT_AS_BEFORE, self._actual or hint)

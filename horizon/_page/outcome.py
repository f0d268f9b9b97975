"""What came of a step. Replies, records, the flow recorder and replay all read this one verdict."""

from __future__ import annotations

from dataclasses import dataclass, field

from horizon._json import Json, if_set
from horizon._page.rejection import Submission, unanswered_among
from horizon._page.submission import Means, submission_of
from horizon._page.watch import Watch, in_order
from horizon.capture.request import Request

UNANSWERED = (
    "The server has not answered what this step sent, and may yet take or refuse it. Look before you repeat it. "
    "Give such a step a longer timeout_millis, or allow_errors to go on without the answer."
)
_SIGNED_OUT = "The server did not take the form, and asks for a sign-in."
_LOST = "The page redrew or moved the control under the press, so it got no click. Look, then click again."


@dataclass
class Outcome:
    verified: bool
    evidence: list[str]
    attempts: int = 1
    fields: Json = field(default_factory=dict)
    page: Json = field(default_factory=dict)
    harmless: bool = False
    """If it had no effect, that is because there was nothing to do."""
    is_misread: bool = False
    """The target does not hold what it was given."""
    is_unexpected: bool = False
    """It had an effect, but not the one that the step expects."""
    submits: bool = False
    rejected: bool = False
    """It submitted something, and the page refused it."""
    answers: list[str] = field(default_factory=list)
    """The texts that the page wrote in answer to a submission, new or not."""
    timers_end_at: float = 0
    """When the timers that it left will have run, or 0."""
    late_writes: list[Request] = field(default_factory=list)
    """Those that had no answer when its time ran out."""

    @classmethod
    async def of(cls, watch: Watch, means: Means) -> Outcome:
        fields: Json = {} if watch.settled else {"settled": False}
        fields |= if_set(file_chooser=watch.chooser)
        outcome = cls(
            bool(watch.evidence), watch.evidence, fields=fields, page=watch.mishaps(), harmless=watch.needless
        )
        outcome.timers_end_at = watch.timers_end_at
        if watch.lost and not {"navigation", "dialog", "popup", "download"} & {*watch.evidence}:
            outcome.verified, outcome.fields["hint"] = False, _LOST
        elif submission := await submission_of(watch, means):
            outcome._judge(submission)
            if messages := outcome.page.get("error_messages"):
                watch.page.forms.note_refusal(messages)
            if not (watch.settled or outcome.rejected) and (late := watch.unanswered_writes()):
                outcome.late_writes, outcome.fields["hint"] = late, UNANSWERED
        return outcome

    @property
    def is_unanswered(self) -> bool:
        return bool(self.late_writes)

    def hear_late_answers(self) -> None:
        """Amends it by the answers that have come since."""
        if failed := [one.failure for one in self.late_writes if one.failure]:
            self.rejected, self.page["failed_requests"] = True, failed
        self.late_writes = unanswered_among(self.late_writes)
        if not self.late_writes and self.fields.get("hint") == UNANSWERED:
            del self.fields["hint"]

    def _judge(self, submission: Submission) -> None:
        refused = [*self.page.get("invalid_fields", ())] if submission.is_sure else []
        names = {one.partition(": ")[0] for one in refused}
        refused += [one for one in submission.invalid_fields() if one.partition(": ")[0] not in names]
        told = [one for one in submission.error_messages() if not any(one in field for field in refused)]
        self.page |= if_set(invalid_fields=refused, error_messages=told)
        self.answers = [one["words"] for one in submission.feedback["messages"]]
        self.submits, self.rejected = submission.is_meant, bool(refused or told) or submission.has_failed_request()
        if submission.has_met_a_sign_in():
            self.rejected, self.fields["hint"] = True, _SIGNED_OUT

    def read_back(self, holds: bool, otherwise: str) -> Outcome:
        """For an action that is verified by reading its target."""
        self.verified, self.is_misread = holds, not holds
        self.harmless = False
        self.evidence = in_order(set(self.evidence) - {"value"}, ["value"] * holds)
        if not holds:
            self.fields["hint"] = otherwise
        return self

    def include(self, part: Outcome) -> None:
        """For an action that is made of several."""
        self.evidence, self.attempts = in_order(self.evidence, part.evidence), 1
        self.fields = part.fields
        self.page |= part.page
        self.answers += part.answers
        self.late_writes += part.late_writes
        self.timers_end_at = max(self.timers_end_at, part.timers_end_at)
        self.submits, self.rejected = self.submits or part.submits, self.rejected or part.rejected

    @property
    def only_filled(self) -> bool:
        """The text is in its field, but was not submitted as the step asked."""
        return self.fields.get("submitted") is False and "value" in self.evidence

    def result(self) -> Json:
        verdict = {"verified": self.verified, **if_set(rejected=self.rejected)}
        return {**verdict, "attempts": self.attempts, "evidence": self.evidence, **self.fields}

"""Approvals: actions that wait for the person's consent. Each is good once, for one element on one page."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from horizon._core.control import Agent, ClientQuestion, PanelControl
from horizon._history.captions import VERBS
from horizon._history.record import Actor, Report, TargetLabel
from horizon._json import if_set
from horizon._page.connection import NO_RESULT
from horizon._page.frames import Element
from horizon._page.shown_parts import shown_part
from horizon._step_model.step import Step
from horizon._wire.results import Refusal, compact, invalid
from horizon.backends.contract import Box
from horizon.backends.origins import origin_of
from horizon.backends.tasks import Tasks
from horizon.capture.truncation import cut

log = logging.getLogger(__name__)
_GOOD_FOR_SECONDS = 300
_TOLD_WORDS = 200
_SHOWN_WORDS = 2_000
_NO_WINDOW = "The person must approve this, but Horizon has no window. Ask your user to run `horizon`."
_UNANSWERED = "The person must approve this, and your client brought no answer. Ask your user to run `horizon`."


@dataclass(frozen=True)
class ApprovalRequest:
    """What an approver is asked. `target` and `url` come from the page."""

    request_id: str
    panel_id: str
    agent: str
    action: str
    """An action of `browser_act`, `evaluate` or `dialog`."""
    commitment: str | None
    """The class of words that matched; None where the policy has every action approved."""
    target: str
    url: str


class Question(NamedTuple):
    action: str
    commitment: str | None
    target: str
    url: str


Approver = Callable[[ApprovalRequest], Awaitable[bool]]


@dataclass(eq=False)
class Approval:
    request: ApprovalRequest
    agent: Agent
    subject: Hashable
    """Identifies the action, the element and the document that it is good for."""
    element: Element | None
    words: str
    """The request's `target`, uncut."""
    note: str = ""
    state: Literal["pending", "approved", "denied", "withdrawn"] = "pending"
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    answered_at: float = 0.0
    remaining: list[Step] = field(default_factory=list)
    """The steps that are still to run when a call resumes this request."""
    from_client: Literal["answer", "nothing"] | None = None
    """What the agent's client brought, when it was last asked."""

    async def target_box(self, shown: object) -> Box | None:
        """What can be seen of the target now, if `shown` is its tab."""
        with contextlib.suppress(*NO_RESULT):
            if self.element and self.element.frame.page is shown:
                return await shown_part(self.element)
        return None


def _for_client(approval: Approval) -> ClientQuestion:
    """The page's words come last, quoted and on one line, so that they cannot pass for Horizon's."""
    request, shown = approval.request, cut(approval.words, _SHOWN_WORDS)
    kind = f" ({request.commitment.replace('_', ' ')})" if request.commitment else ""
    verb = "press a key on" if request.action == "press" and shown else VERBS.get(request.action, VERBS["use"]).plain
    target = " " + compact("".join(one if one.isprintable() else " " for one in shown)) if shown else ""
    rest = f" and {left} more characters" if (left := len(approval.words) - len(shown)) else ""
    place = origin_of(request.url) or "a page with no address"
    message = f"{request.agent} needs your approval{kind}. On {place}: {verb}{target}{rest}"
    return ClientQuestion(request.request_id, request.panel_id, message)


class Unapproved(Exception):
    """Raised in place of the input. The caller waits for the answer, and then tries again."""

    def __init__(self, approval: Approval) -> None:
        self.approval = approval


class Approvals:
    def __init__(self, panel_id: str, control: PanelControl, report: Report, changed: Callable[[], None]) -> None:
        self._panel_id, self._control, self._report, self._changed = panel_id, control, report, changed
        self._tasks = Tasks()
        self._latest: Approval | None = None
        self._asking: asyncio.Task[None] | None = None

    @property
    def pending(self) -> Approval | None:
        return self._latest if self._latest and self._latest.state == "pending" else None

    @property
    def is_asking(self) -> bool:
        """An approver or the agent's client has the question."""
        return self._asking is not None

    def find(self, agent: Agent, request_id: str) -> Approval:
        latest = self._latest
        if latest and latest.agent == agent and latest.request.request_id == request_id and latest.remaining:
            return latest
        raise invalid("That request is unknown, used up, or withdrawn by a change since. Send the action anew.")

    def use(self, agent: Agent, subject: Hashable) -> bool:
        """True if it is approved, which uses that up. False if it has not been asked yet. Raises Unapproved."""
        latest = self._latest
        if latest is None or (latest.agent, latest.subject) != (agent, subject):
            return False
        if latest.state != "approved":
            raise Unapproved(latest)
        self._latest = None
        return time.monotonic() < latest.answered_at + _GOOD_FOR_SECONDS

    def ask(self, agent: Agent, subject: Hashable, element: Element | None, question: Question) -> Approval:
        self.withdraw()
        told = question._replace(target=cut(question.target, _TOLD_WORDS))
        request = ApprovalRequest(f"a{secrets.token_hex(4)}", self._panel_id, agent.name, *told)
        self._latest = Approval(request, agent, subject, element, question.target)
        self._record("system", self._latest, commitment=request.commitment)
        self._changed()
        return self._latest

    def _record(self, actor: Actor, approval: Approval, **details: object) -> None:
        about = TargetLabel("", approval.request.target)
        details["request_id"] = approval.request.request_id
        self._report(actor, "approval", approval.state, about=about, remark=approval.note, **details)

    def withdraw(self) -> None:
        latest, self._latest = self._latest, None
        if self._asking:
            self._asking.cancel()
            self._asking = None
        if latest and latest.state == "pending":
            latest.state = "withdrawn"
            latest.answered.set()
            self._changed()

    def answer(self, approval: Approval, approved: bool, note: str = "") -> None:
        """For the window, an embedding program and the person in an MCP client. No tool reaches this."""
        if approval is self.pending:
            approval.state = "approved" if approved else "denied"
            approval.answered_at = time.monotonic()
            approval.note = note
            if approved and note:
                self._control.parting_note = note
            self._record("person", approval, **if_set(answered_in=approval.from_client == "answer" and "client"))
            approval.answered.set()
            # The person may have scrolled the page to judge it.
            self._control.step_back()
            self._changed()

    async def _consult(self, approver: Approver, approval: Approval) -> None:
        try:
            approved = await approver(approval.request) is True
        except Exception:
            log.exception("The approver failed, which denies")
            approved = False
        self.answer(approval, approved)

    async def _ask_in_client(self, approval: Approval) -> None:
        assert approval.agent.ask_person
        approved = await approval.agent.ask_person(_for_client(approval))
        if approval is not self.pending:
            return
        approval.from_client = "nothing" if approved is None else "answer"
        if approved is None:
            self._asking = None
        else:
            self.answer(approval, approved)

    def _ask_elsewhere(self, approval: Approval, approver: Approver | None, has_window: bool) -> None:
        if self._asking or approval is not self.pending:
            return
        if approver:
            self._asking = self._tasks.spawn(self._consult(approver, approval), "ask the approver")
        elif approval.agent.ask_person and not has_window:
            self._asking = self._tasks.spawn(self._ask_in_client(approval), "ask in the agent's client")

    async def while_asked(self, approval: Approval, seconds: float, has_window: bool) -> None:
        """Return once it is answered, the time is up, or nobody is being asked."""
        answered = asyncio.create_task(approval.answered.wait(), name="wait for the answer")
        try:
            if has_window:
                await asyncio.wait([answered], timeout=seconds)
            elif self._asking:  # A window may open meanwhile, and be answered first.
                await asyncio.wait([answered, self._asking], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            answered.cancel()

    async def wait(self, approval: Approval, seconds: float, approver: Approver | None, has_window: bool) -> None:
        """Return once it is approved, or raise the refusal."""
        self._ask_elsewhere(approval, approver, has_window)
        await self.while_asked(approval, seconds, has_window)
        request = approval.request
        facts = {"needs_approval": request.target}
        if approval.state == "denied":
            self.withdraw()
            note = if_set(note=approval.note)
            # Codex declines by itself under `approval_policy = "never"`, and that looks the same.
            who = "The person, or a setting of their client," if approval.from_client == "answer" else "The person"
            raise Refusal("approval_denied", f"{who} said no. Do not try another way.", facts, **note)
        if approval.state == "withdrawn":
            raise Refusal(
                "stale_reference", "The page or the policy changed while the person was asked. Take a snapshot."
            )
        if approval.state == "pending":
            how = "Wait with resume_request_id" if approval.remaining else "Repeat the call to wait on"
            message = f"The person must approve this, and has not answered yet. {how}."
            if not (self._asking or has_window):
                message = _UNANSWERED if approval.from_client else _NO_WINDOW
            raise Refusal("approval_required", message, facts, request_id=request.request_id)

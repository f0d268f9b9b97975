"""Tools that act on a page."""

from __future__ import annotations

import contextlib
import json
import logging
from typing import Self

from pydantic import Field, model_validator

from horizon._arguments import Items, Short
from horizon._core.approvals import Unapproved
from horizon._history.captions import shown_step
from horizon._page.acting import perform
from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.step import Step
from horizon._page.bundle import ENCODE
from horizon._page.lines import quote
from horizon._page.loading import arrive
from horizon._page.page import Interrupted
from horizon._page.reader import DEFAULT_BYTES
from horizon._page.verification import in_order
from horizon._steps.effects import report_downloads, report_page
from horizon._steps.guard import Guard, once_approved
from horizon._tools.declaration import Call, MaxBytes, OnPanel, Timeout, tool
from horizon._tools.navigation import go
from horizon._wire.results import Json, Refusal, compact, invalid, with_page
from horizon.backends.contract import BackendError, ScriptFailed, Unsupported

log = logging.getLogger(__name__)
_TYPING_STOPPED = "Typing stopped at a key that needs the person's approval. Send that key with press."
_NEEDLESS = "Nothing changed: there was nothing for it to do."
_ABOUT_THE_PAGE = ("element_", "stale_reference", "no_such_element", "ambiguous_", "invalid_input")
_LONGEST_ECHO = 100
_NO_EFFECT = "The input was sent, but it had no effect of its own."


def in_doubt() -> Refusal:
    message = "Input was sent, but the page did not say what came of it. Take a snapshot before you repeat anything."
    return Refusal("action_in_doubt", message)


def unanswered(error: Exception) -> Refusal:
    """For what went wrong in the browser before any input."""
    if isinstance(error, Unsupported):
        return Refusal("unsupported_backend", str(error))
    if isinstance(error, ScriptFailed):
        log.warning("Horizon's script failed in a page: %r", str(error)[:1000])
        return Refusal("internal_error", "Horizon's script failed in this page. Try again, or see Horizon's log.")
    message = "The page did not answer: it is busy, or between documents. Try again; navigate or reload to replace it."
    return Refusal("page_unresponsive", message)


class Act(Step, OnPanel):
    steps: Items[Step] | None = Field(None, description="several actions with these same fields; stops at a failure")
    observation_id: Short | None = Field(None, description="refuse unless this is the latest")
    idempotency_key: Short | None = Field(None, description="a repeat returns the first result")
    resume_request_id: Short | None = Field(None, description="go on after approval_required")
    timeout_millis: Timeout = 10_000
    max_bytes: MaxBytes = DEFAULT_BYTES

    @model_validator(mode="after")
    def _action_or_steps(self) -> Self:
        self.require_one("action", "steps", or_none=bool(self.resume_request_id))
        if self.steps is not None and not (self.steps and all(one.action for one in self.steps)):
            raise ValueError("steps is a list of objects that each have an action")
        return self


def _actor(call: Call, action: str, timeout_millis: int) -> Actor:
    seconds, guard = timeout_millis / 1000, Guard(call, action)
    return Actor(
        call.page, call.reader, call.panel.capabilities, seconds, call.deadline - 3, guard, call.workspace.clipboard
    )


async def _take(call: Call, steps: list[Step], timeout_millis: int) -> Outcome:
    """Take the first of the steps. The rest are kept with it, should it have to wait for approval."""
    step = steps[0]

    async def attempt() -> Outcome:
        nonlocal step
        actor = _actor(call, step.action or "", timeout_millis)
        try:
            return await _perform(call, actor, step)
        except Unapproved as unapproved:
            if actor.left_untyped:
                call.panel.approvals.withdraw()
                return Outcome(False, ["value"], fields={"hint": _TYPING_STOPPED})
            step = actor.still_to_do or step
            unapproved.approval.remaining = [step, *steps[1:]]
            raise

    with shown_step(call.app.activity, call.panel, call.agent, step) as deed:
        outcome = await once_approved(call, attempt)
        deed.end("verified" if outcome.verified else "no_effect", outcome.fields.get("hint", ""))
        return outcome


async def _perform(call: Call, actor: Actor, step: Step) -> Outcome:
    call.panel.live_view.yield_to_action()
    call.panel.note_page(call.page)
    if step.ref and step.ref in call.panel.refs.names:
        call.panel.recording.journal.target(step.ref, *call.reader.name_of(step.ref))
    try:
        outcome = await perform(actor, step)
    except (Interrupted, TimeoutError, BackendError) as error:
        if actor.page.dialog and actor.sent:
            return Outcome(False, ["dialog"])
        if actor.sent:
            raise in_doubt() from None
        if isinstance(error, Interrupted):
            raise actor.page.refusal() from None
        raise
    finally:
        call.page_stirred |= actor.stirred
        call.acted_on = call.panel.refs.known(actor.acted_on) if actor.acted_on else None
    if not outcome.evidence and outcome.attempts and step.action != "scroll":
        outcome.fields.setdefault("hint", _NEEDLESS if outcome.harmless and step.action == "click" else _NO_EFFECT)
    return outcome


async def _take_one(call: Call, step: Step, timeout_millis: int) -> Json:
    try:
        outcome = await _take(call, [step], timeout_millis)
    except Refusal as refusal:
        # The agent is owed a diff.
        if call.page_stirred and refusal.code.startswith(_ABOUT_THE_PAGE):
            return refusal.result()
        raise
    return with_page(outcome.result(), outcome.page)


async def _take_steps(call: Call, steps: list[Step], timeout_millis: int) -> Json:
    result: Json = {"verified": False, "steps": []}
    outcomes: list[Outcome] = []
    for index, step in enumerate(steps):
        page = call.page
        try:
            if call.seconds(3000) < 3:
                raise Refusal("limit_reached", "The call's time is used up. Send the remaining steps in another.")
            outcome = await _take(call, steps[index:], timeout_millis)
        except (Refusal, TimeoutError, BackendError) as error:
            refusal = error if isinstance(error, Refusal) else unanswered(error)
            refused = refusal.result()
            result["steps"].append({"action": step.action, "error": refused["error"]})
            result = with_page({**refused, **result}, refusal.page)
            break
        outcomes.append(outcome)
        result["steps"].append({"action": step.action, **outcome.result()})
        for key, found in outcome.page.items():
            before = result.get("page", {}).get(key)
            result = with_page(result, {key: before + found if isinstance(before, list) else found})
        if not (outcome.verified or outcome.harmless):
            break
        if call.page is not page:
            await arrive(call.page, call.deadline - 3)
    else:
        result["verified"] = any(outcome.verified for outcome in outcomes)
    evidence = in_order(*(outcome.evidence for outcome in outcomes))
    return {**result, "attempts": sum(outcome.attempts for outcome in outcomes), "evidence": evidence}


def _state_asked(call: Call, step: Step) -> str:
    """In the agent's own words, so a reply may repeat it outside `page`."""
    if step.action in ("fill", "type") and step.value:
        is_plain = len(step.value) <= _LONGEST_ECHO and call.clean(step.value) == step.value
        return f" value={quote(step.value)}" if is_plain else ""
    return " [checked]" if step.action == "check" and step.checked else ""


@tool(
    changes=True,
    revives=lambda given: given.action == "reload",
    policy_key="allowed_actions",
    returns="`verified`, `attempts`, `evidence`, and the diff; with `steps`, each one's outcome. "
    "See [Actions](actions.md).",
)
async def browser_act(call: Call, given: Act) -> Json:
    """Act on a ref (or role and name, selector, or x and y) with real input. Waits for the effect and returns the
    page's diff. verified:false means that it did not work. fill replaces a value; type goes key by key."""
    page, downloads = call.page, call.panel.downloads.count
    if call.revived_from:
        await go(call, call.revived_from, "dom_content_loaded", given.timeout_millis)
        return await report_page(call, Outcome(True, ["navigation"]).result(), page, given.max_bytes)
    if given.observation_id:
        call.reader.require_latest(given.observation_id, page)
    steps = given.steps or [given]
    if given.resume_request_id:
        steps = call.panel.approvals.find(call.agent, given.resume_request_id).remaining
    if given.steps or len(steps) > 1:
        result = await _take_steps(call, steps, given.timeout_millis)
    else:
        result = await _take_one(call, steps[0], given.timeout_millis)
    asked = _state_asked(call, given) if result.get("verified") else ""
    result = await report_downloads(call, result, downloads)
    return await report_page(call, result, page, given.max_bytes, given.ref, asked)


class Dialog(OnPanel):
    accept: bool
    text: str | None = Field(None, max_length=100_000, description="for a prompt")


@tool(changes=True, queued=False, needs="panel", returns="`accepted`, and the diff.")
async def browser_dialog(call: Call, given: Dialog) -> Json:
    """Answer an alert, confirm, prompt or leave-page question."""
    page, downloads = call.page, call.panel.downloads.count
    blocked = next((one for one in (page, *call.panel.pages) if one.dialog), None)
    if blocked is None:
        raise invalid("No dialog is open.")
    if given.accept and blocked.dialog and blocked.dialog.kind not in ("alert", "beforeunload"):
        question = blocked.dialog.message
        await once_approved(call, lambda: Guard(call, "dialog").before_words(question, judged=True))
    actor = _actor(call, "dialog", 10_000)
    actor.page = blocked
    outcome = await actor.answer_dialog(given.accept, given.text)
    result = with_page({"accepted": given.accept, **outcome.fields}, outcome.page)
    return await report_page(call, await report_downloads(call, result, downloads), page)


class Evaluate(OnPanel):
    expression: str = Field(min_length=1, max_length=1_000_000)
    timeout_millis: Timeout = 10_000
    max_bytes: MaxBytes = DEFAULT_BYTES


@tool(
    changes=True,
    policy_key="allow_evaluate",
    returns="`page.value`. One over `max_bytes` comes as the start of its JSON text, with `truncated`. "
    "Refusals: `evaluation_failed`, `evaluation_timeout`.",
)
async def browser_evaluate(call: Call, given: Evaluate) -> Json:
    """Run JavaScript in the top document and return its awaited value. A last resort: nothing verifies it."""
    if any(one.holds_secret for one in call.panel.pages):
        raise Refusal("action_not_allowed", "The page holds a secret, so no script may run until it has navigated.")
    await once_approved(call, lambda: Guard(call, "evaluate").before_words(given.expression, judged=False))
    page = call.page
    try:
        encoded = await page.unless_blocked(
            page.tab.evaluate(given.expression, ENCODE, call.seconds(given.timeout_millis))
        )
    except TimeoutError:
        message = "The script gave no value in time. What it did so far stands. Raise timeout_millis, or do less."
        raise Refusal("evaluation_timeout", message) from None
    except ScriptFailed as error:
        raise Refusal(
            "evaluation_failed", "The script threw: see `exception`.", {"exception": str(error)[:1000]}
        ) from None
    except BackendError:
        raise Refusal("evaluation_failed", "The page navigated or closed before the script gave a value.") from None
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(encoded, parse_constant=str)
        text = call.clean(compact(value)).encode(errors="replace")
        if len(text) <= given.max_bytes - 250:
            return {"page": {"value": value}}
        # As a string its quotes are escaped, which can double it.
        start = text[: (given.max_bytes - 300) // 2].decode(errors="ignore")
        return {"truncated": True, "bytes": len(text), "page": {"value": start}}
    raise Refusal("evaluation_failed", "The page spoiled the value's encoding. Return a plain string instead.")

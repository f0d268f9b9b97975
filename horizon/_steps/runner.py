"""The step runner. Every action passes here: it is checked against the policy, taken, and recorded."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator

from horizon._core.approvals import Unapproved
from horizon._history.causes import notes_of
from horizon._history.record import Aim, StepRecord, TargetLabel
from horizon._json import Json, if_set
from horizon._page.connection import NO_ANSWER, Interrupted
from horizon._page.diff import diff
from horizon._page.load_waits import arrive
from horizon._page.locating.descriptions import describe
from horizon._page.locating.locator import await_target
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._page.page import Page
from horizon._page.watch import in_order
from horizon._step_model.step import JUDGING, Step
from horizon._steps.actions import perform
from horizon._steps.actions.actor import Actor
from horizon._steps.audit_details import outcome_of
from horizon._steps.call import Call
from horizon._steps.guard import Guard, once_approved
from horizon._steps.no_answer import in_doubt, unanswered
from horizon._steps.observing import look
from horizon._steps.policy_checks import require_permitted
from horizon._steps.verifier import hold_to_text
from horizon._wire.results import Refusal, with_page
from horizon.backends.contract import BackendError

_TYPING_STOPPED = "Typing stopped at a key that needs the person's approval. Send that key with press."
_NEEDLESS = "Nothing changed: there was nothing for it to do."
_NO_EFFECT = "The input was sent, but it had no effect of its own."
_REJECTED = "The page refused it."
_LOOK_SECONDS = 2
_MOST_NOTED_LINES = 1_000
_ABOUT_THE_PAGE = ("element_", "stale_reference", "no_such_element", "ambiguous_", "invalid_input")


def actor_for(call: Call, record: StepRecord, step: Step, timeout_millis: int, page: Page | None = None) -> Actor:
    """`page` is the tab that is acted on, if that is not the current one."""
    return Actor(call, record, Guard(call, step.action or "", page), page or call.page, timeout_millis)


def _asked_for(step: Step) -> TargetLabel | None:
    name = step.text if step.action == "wait" else step.name
    return TargetLabel(step.role, name) if name else None


@contextlib.contextmanager
def _recorded(call: Call, step: Step) -> Iterator[StepRecord]:
    """Makes the step's record, and finishes it. The block sets its outcome, unless that raises."""
    assert step.action
    history, record = call.app.history, call.record.part(step.action, step)
    record.subject, record.url, record.title = call.subject_of(step.ref), call.page.url, call.page.title
    record.aim = Aim(*step.point) if step.point else None
    history.progress(record)
    try:
        yield record
    except Refusal as refusal:
        record.outcome, record.remark, record.notes = refusal.code, str(refusal), notes_of(refusal.page)
        raise
    except BaseException:
        record.outcome, record.remark = "cancelled", "The call was cut short."
        raise
    finally:
        record.subject = record.subject or _asked_for(step)
        record.before = record.before or call.panel.recording.pictures.current
        history.finish(record, record.outcome)


async def _perform(call: Call, actor: Actor, step: Step, record: StepRecord) -> Outcome:
    pictures = call.panel.recording.pictures
    call.panel.live_view.yield_to_action(pictured=pictures.wanted())
    call.panel.note_page(call.page)
    has_paused, known = pictures.is_old, call.page.seen
    record.before = pictures.take_unless_known()
    try:
        # With a ref there is nothing to wait for, as the agent has read the page already.
        if step.declared.target != "none" and not step.ref:
            seconds = call.deadline.for_wait(actor.timeout_millis)
            await await_target(call.page, call.reader, call.redact, seconds, step, step.declared.roles)
        record.seen = call.page.seen or await look(call, _LOOK_SECONDS)
        call.panel.flow.on_begin(record)
        if has_paused:  # What has come meanwhile is news to the agent, but not this step's doing.
            record.start = await look(call, _LOOK_SECONDS) if record.seen is known else record.seen
        outcome = await perform(actor, step)
        outcome.page |= if_set(matched_rows=actor.loose_row and [actor.loose_row])
        if record.place is None and actor.acted_on and step.declared.kind == "types":
            found = await actor.afterwards(functools.partial(describe, actor.acted_on))
            record.place = found and {**found, "focused": True}
    except NO_ANSWER as error:
        if actor.page.dialog and actor.sent:
            return Outcome(False, ["dialog"])
        if actor.sent:
            raise in_doubt() from None
        if isinstance(error, Interrupted):
            raise actor.page.refusal() from None
        raise
    finally:
        call.page_stirred |= actor.stirred
        call.acted_on = call.reader.refs.known(actor.acted_on) if actor.acted_on else None
        record.subject = record.subject or call.subject_of(call.acted_on)
    if not (outcome.evidence or outcome.rejected) and outcome.attempts and step.action != "scroll":
        outcome.fields.setdefault("hint", _NEEDLESS if outcome.harmless and step.action == "click" else _NO_EFFECT)
    return outcome


async def _run_first(call: Call, steps: list[Step], timeout_millis: int) -> Outcome:
    """Runs the first step. If it needs approval, the remaining steps are stored with the request."""
    step, commits = steps[0], False

    async def attempt() -> Outcome:
        nonlocal step, commits
        actor = actor_for(call, record, step, timeout_millis)
        try:
            return await _perform(call, actor, step, record)
        except Unapproved as unapproved:
            if actor.left_untyped:
                call.panel.approvals.withdraw()
                return Outcome(False, ["value"], fields={"hint": _TYPING_STOPPED})
            if actor.still_to_do:
                step = actor.still_to_do.model_copy(update=step.model_dump(include=JUDGING))
            unapproved.approval.remaining = [step, *steps[1:]]
            raise
        finally:
            commits |= actor.guard.commits

    with _recorded(call, step) as record:
        require_permitted(call.policy, step)
        call.require_known_tab()
        page = call.page
        outcome = await once_approved(call, attempt)
        if "popup" in outcome.evidence or page.closed:
            call.reader.tab_id = call.page.id
        if step.expect:
            await hold_to_text(call, step, record.seen, outcome, timeout_millis)
        record.judged, record.outcome = outcome, outcome_of(outcome.result())
        record.notes = notes_of(outcome.page)
        record.evidence, record.remark = outcome.evidence, outcome.fields.get("hint", _REJECTED * outcome.rejected)
        # Begun now, the picture is taken while the page is read. A new document is left out: it may still be blank.
        if call.page.load.was_read and not call.page.load.navigating:
            pictures = call.panel.recording.pictures
            is_routine = outcome.verified and not (outcome.rejected or commits or step.action == "dialog")
            record.after = pictures.take_soon(of_an_action=True) if is_routine else pictures.take()
        return outcome


async def run_one(call: Call, step: Step, timeout_millis: int) -> Json:
    try:
        outcome = await _run_first(call, [step], timeout_millis)
    except Refusal as refusal:
        # The try has scrolled or moved something, so the refusal is returned, and the caller adds a diff to it.
        if call.page_stirred and refusal.code.startswith(_ABOUT_THE_PAGE):
            return refusal.result()
        raise
    return with_page(outcome.result(), outcome.page)


def _note_diff(call: Call, record: StepRecord, now: Observation) -> None:
    known = record.start.lines if record.start and record.start.document == now.document else []
    changes = itertools.islice(diff(known, now.lines), _MOST_NOTED_LINES)
    record.diff = call.redact("\n".join(change.line.text for change in changes))


def note_own_diff(call: Call, result: Json) -> None:
    """Of a call's one step, if the reply does not have that: it has the whole page, or earlier changes too."""
    record, now = call.record.steps[-1], call.page.seen
    record.start = record.start or (record.seen if "snapshot" in result.get("page", {}) else None)
    if record.start and now and now is not record.start and record.start.document == now.document:
        _note_diff(call, record, now)
    else:
        record.start = None


async def _look_between(call: Call, record: StepRecord, is_last: bool) -> None:
    """Each of several steps gets a diff of its own, and maybe a picture, though the agent is given one diff for all."""
    if is_last:
        call.panel.recording.pictures.take_put_off()
    else:
        record.after = call.panel.recording.pictures.keep_or_take(record.after)
    record.start = record.start or record.seen
    if now := await look(call, _LOOK_SECONDS):
        _note_diff(call, record, now)


def _is_held_up(result: Json, steps: list[Step], outcomes: list[Outcome]) -> bool:
    """Whether a write of the steps so far has no answer, or has failed since. Only a `wait` may follow such a step."""
    if len(outcomes) < len(steps) and steps[len(outcomes)].action == "wait":
        return False
    for index, (step, outcome) in enumerate(zip(steps, outcomes, strict=False)):
        if outcome.is_unanswered and not step.allow_errors:
            outcome.hear_late_answers()
            result["steps"][index] = {"action": step.action, **outcome.result()}
            if outcome.rejected:
                result |= with_page({**result, "rejected": True}, outcome.page)
            if outcome.rejected or outcome.is_unanswered:
                return True
    return False


async def run_steps(call: Call, steps: list[Step], timeout_millis: int) -> Json:
    """Runs the steps in order, and stops at the first that fails."""
    result: Json = {"verified": False, "steps": []}
    outcomes: list[Outcome] = []
    for index, step in enumerate(steps):
        page = call.page
        try:
            if not call.deadline.allows_a_step:
                raise Refusal("limit_reached", "The call's time is used up. Send the remaining steps in another.")
            outcome = await _run_first(call, steps[index:], timeout_millis)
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
        if call.page is not page:
            await arrive(call.page, call.deadline.settled_by)
        await _look_between(call, call.record.parts[-1], is_last=step is steps[-1])
        result |= if_set(rejected=outcome.rejected)
        if outcome.rejected and not step.allow_errors:
            result["verified"] = outcome.verified and step is steps[-1]
            break
        if _is_held_up(result, steps, outcomes):
            break
        # Input that a dialog has stopped goes on when the next step answers that.
        is_answered_next = call.page.dialog and [one.action for one in steps[index + 1 : index + 2]] == ["dialog"]
        is_allowed_error = outcome.rejected and not outcome.is_unexpected
        if not (outcome.verified or outcome.harmless or is_allowed_error or (is_answered_next and not step.expect)):
            break
    else:
        # A `wait` that passed must not verify a call whose other steps had no effect.
        acted = [outcome for outcome in outcomes if outcome.attempts or outcome.evidence]
        result["verified"] = any(outcome.verified for outcome in acted or outcomes)
    evidence = in_order(*(outcome.evidence for outcome in outcomes))
    return {**result, "attempts": sum(outcome.attempts for outcome in outcomes), "evidence": evidence}

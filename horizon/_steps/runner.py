"""The step runner. Every action passes here: it is checked against the policy, taken, and recorded."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Iterator

from horizon._core.approvals import Unapproved
from horizon._history.record import Aim, StepRecord, Target
from horizon._json import Json
from horizon._page.acting import perform
from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.step import JUDGING, Step
from horizon._page.connection import Interrupted
from horizon._page.diff import diff
from horizon._page.frames import Element
from horizon._page.loading import arrive
from horizon._page.places import describe
from horizon._page.search import await_target, by_ref, in_viewport
from horizon._page.verification import in_order
from horizon._steps.audit_details import outcome_of
from horizon._steps.call import Call
from horizon._steps.guard import Guard, once_approved
from horizon._steps.looking import comes_to_show, look, shows
from horizon._steps.permissions import require_permitted
from horizon._steps.refusals import in_doubt, unanswered
from horizon._wire.results import Refusal, with_page
from horizon.backends.contract import BackendError, Box

_TYPING_STOPPED = "Typing stopped at a key that needs the person's approval. Send that key with press."
_NEEDLESS = "Nothing changed: there was nothing for it to do."
_NO_EFFECT = "The input was sent, but it had no effect of its own."
_REJECTED = "The page refused it."
_NOT_SHOWN = "The page did not come to show the expected text. Look before you repeat the step."
_LOOK_SECONDS = 2
_ABOUT_THE_PAGE = ("element_", "stale_reference", "no_such_element", "ambiguous_", "invalid_input")


def actor_for(call: Call, action: str, timeout_millis: int) -> Actor:
    capabilities, clipboard = call.panel.capabilities, call.workspace.clipboard
    seconds, settled_by = timeout_millis / 1000, call.deadline.settled_by
    return Actor(call.page, call.reader, capabilities, seconds, settled_by, Guard(call, action), clipboard)


def _target(call: Call, ref: str | None) -> Target | None:
    return Target(*call.reader.name_of(ref), ref) if ref and ref in call.reader.refs.names else None


@contextlib.contextmanager
def _recorded(call: Call, step: Step) -> Iterator[StepRecord]:
    """The caller sets the outcome, unless it raises."""
    assert step.action
    history, record = call.app.history, call.record.part(step.action, step)
    record.target, record.url, record.title = _target(call, step.ref), call.page.url, call.page.title
    record.aim = None if step.x is None or step.y is None else Aim(step.x, step.y)
    history.progress(record)
    try:
        yield record
    except Refusal as refusal:
        record.outcome, record.refused, record.remark = refusal.code, True, str(refusal)
        raise
    except BaseException:
        record.outcome, record.refused, record.remark = "cancelled", True, "The call was cut short."
        raise
    finally:
        record.target = record.target or (Target(step.role or "", step.name) if step.name else None)
        record.before = record.before or call.panel.recording.pictures.latest
        history.finish(record, record.outcome)


async def _await_page(call: Call, step: Step, seconds: float) -> None:
    """A ref is of a page that has been read, and a move in the history needs no page."""
    if step.ref or step.action in ("back", "forward", "reload"):
        return
    named = {"role": step.role, "name": step.name, "action": step.action} if step.role or step.name else {}
    wanted = {"selector": step.selector} if step.selector else named
    await await_target(call.page, call.reader, call.redact, call.deadline.for_wait(round(seconds * 1000)), **wanted)


async def _perform(call: Call, actor: Actor, step: Step, record: StepRecord) -> Outcome:
    pictures = call.panel.recording.pictures

    async def on_target(element: Element) -> None:
        record.place = record.place or await describe(element)
        if step.x is not None and step.y is not None:
            box = await in_viewport(element.frame, Box(*await element.script.bounds()))
            record.place["at"] = [round(step.x - box.x), round(step.y - box.y)]
        if step.to_ref:
            record.goal = await describe(by_ref(call.page, call.reader, step.to_ref))

    async def before_effect() -> None:
        record.before = pictures.latest
        await pictures.taken()

    def on_aim(element: Element, x: float, y: float, box: Box, scrolled: bool) -> None:
        if scrolled and not actor.sent:
            pictures.take()
        record.aim = record.aim if actor.sent else Aim(x, y, box)
        call.panel.recording.point_at(Aim(x, y, box))
        record.target = record.target or _target(call, call.reader.refs.known(element))
        call.app.history.progress(record)

    call.panel.live_view.yield_to_action(pictured=pictures.wanted())
    call.panel.note_page(call.page)
    actor.on_aim, actor.on_target, actor.before_effect = on_aim, on_target, before_effect
    actor.before_stirring = pictures.taken
    pictures.take_unless_known()
    try:
        await _await_page(call, step, actor.seconds)
        record.seen = call.page.seen or await look(call, _LOOK_SECONDS)
        call.panel.flow.on_begin(record)
        outcome = await perform(actor, step)
        if record.place is None and actor.acted_on and step.action in ("fill", "type"):
            found = await actor.afterwards(functools.partial(describe, actor.acted_on))
            record.place = found and {**found, "focused": True}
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
        call.acted_on = call.reader.refs.known(actor.acted_on) if actor.acted_on else None
        record.target = record.target or _target(call, call.acted_on)
        record.requests += actor.requests
    if not (outcome.evidence or outcome.rejected) and outcome.attempts and step.action != "scroll":
        outcome.fields.setdefault("hint", _NEEDLESS if outcome.harmless and step.action == "click" else _NO_EFFECT)
    return outcome


async def _hold_to_expectation(call: Call, step: Step, record: StepRecord, outcome: Outcome, millis: int) -> None:
    assert step.expect
    # The text that was submitted is no answer for still being in its field.
    own_field = call.acted_on if step.submit else None
    was_there = record.seen is not None and shows(call, step.expect, record.seen, record.seen, own_field)
    if outcome.is_misread or (was_there and not outcome.verified):
        return
    give_up = min(time.monotonic() + millis / 1000 * (not outcome.rejected), call.deadline.settled_by)
    if await comes_to_show(call, step.expect, record.seen, own_field, give_up):
        if not outcome.verified:  # Its effect came late.
            outcome.verified, outcome.evidence, outcome.fields = True, in_order(outcome.evidence, ["page"]), {}
        outcome.fields.pop("settled", None)
    else:
        outcome.is_unexpected, outcome.verified, outcome.harmless = outcome.verified, False, False
        outcome.fields["hint"] = _NOT_SHOWN


async def _run_first(call: Call, steps: list[Step], timeout_millis: int) -> Outcome:
    """The rest are kept with it, should it have to wait for approval."""
    step = steps[0]

    async def attempt() -> Outcome:
        nonlocal step
        actor = actor_for(call, step.action or "", timeout_millis)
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

    with _recorded(call, step) as record:
        require_permitted(call.policy, step)
        call.require_known_tab()
        page = call.page
        outcome = await once_approved(call, attempt)
        if "popup" in outcome.evidence or page.closed:
            call.reader.tab_id = call.page.id
        if step.expect:
            await _hold_to_expectation(call, step, record, outcome, timeout_millis)
        record.judged, record.outcome = outcome, outcome_of(outcome.result())
        record.evidence, record.remark = outcome.evidence, outcome.fields.get("hint", _REJECTED * outcome.rejected)
        # The picture waits for a frame, and the page can be read meanwhile. A new document may have drawn nothing yet.
        if call.page.load.was_read and not call.page.load.navigating:
            record.after = call.panel.recording.pictures.take()
        return outcome


async def run_one(call: Call, step: Step, timeout_millis: int) -> Json:
    try:
        outcome = await _run_first(call, [step], timeout_millis)
    except Refusal as refusal:
        # The agent is owed a diff.
        if call.page_stirred and refusal.code.startswith(_ABOUT_THE_PAGE):
            return refusal.result()
        raise
    return with_page(outcome.result(), outcome.page)


async def _look_between(call: Call, record: StepRecord, is_last: bool) -> None:
    """Each of several steps gets a diff and a picture of its own, though the agent is given one diff for all."""
    if not is_last:
        record.after = call.panel.recording.pictures.keep_or_take(record.after)
    if now := await look(call, _LOOK_SECONDS):
        known = record.seen.lines if record.seen and record.seen.document == now.document else []
        record.diff = call.redact("\n".join(change.line.text for change in diff(known, now.lines)))


async def run_steps(call: Call, steps: list[Step], timeout_millis: int) -> Json:
    """It stops at the first that fails."""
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
        result |= {"rejected": True} if outcome.rejected else {}
        if outcome.rejected and not step.allow_errors:
            result["verified"] = outcome.verified and step is steps[-1]
            break
        if not (outcome.verified or outcome.harmless or (outcome.rejected and not outcome.is_unexpected)):
            break
    else:
        result["verified"] = any(outcome.verified for outcome in outcomes)
    evidence = in_order(*(outcome.evidence for outcome in outcomes))
    return {**result, "attempts": sum(outcome.attempts for outcome in outcomes), "evidence": evidence}

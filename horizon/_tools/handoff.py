"""Tools that involve the person: asking for help, and the record of who did what."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from horizon._arguments import Counted, Short, Shown
from horizon._history.record import FlowCall
from horizon._json import Json, if_set
from horizon._steps.action_reply import report_page
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Timeout, Tool
from horizon._wire.results import Refusal, invalid, with_page
from horizon.backends.tasks import wait_at_most


class Handoff(OnPanel):
    reason: Shown[str | None] = Field(None, min_length=1, max_length=500)
    wait: Shown[bool] = True
    resume_request_id: Counted[Short | None] = None
    timeout_millis: Shown[Timeout] = 40_000

    @model_validator(mode="after")
    def _new_or_resumed(self) -> Self:
        if not self.given("reason", "resume_request_id"):
            raise ValueError("give reason, or resume_request_id")
        return self


@Tool(
    queued=False,
    needs="panel",
    capability="manual_steering",
    recorded=lambda *_: [],  # The handler records the request, however many calls wait for its answer.
    flow_action="handoff",
    returns="`request_id`; `state`: `pending`, `done` or `declined`; the person's `note`; the diff of what they "
    "changed. `no_window` when nobody can answer. Releasing the panel withdraws a pending request.",
)
async def browser_handoff(call: Call, given: Handoff) -> Json:
    """Ask the person to take over, for a sign-in, a CAPTCHA or a decision, and wait."""
    panel, page, control = call.panel, call.page, call.panel.control
    call.record.waits_for_person = True
    control.require_ownable(call.agent)
    if given.resume_request_id:
        handoff = control.handoffs.get(given.resume_request_id)
        if handoff is None:
            raise invalid("This panel has no such request. Ask anew, with a reason.")
        control.claim(call.agent)
    elif not call.app.has_window:
        raise Refusal(
            "no_window", "Horizon runs with no window, so nobody can take over. Ask your user to run `horizon`."
        )
    elif (handoff := control.handoff) is None:
        panel.show()
        handoff = control.ask_person(call.agent, given.reason or "")
        asking = call.record.part("ask")
        asking.remark, asking.waits_for_person = handoff.reason, True
        asking.replayed = [FlowCall("handoff", {"reason": handoff.reason})]
        call.app.history.finish(asking)
    if given.wait:
        await wait_at_most(handoff.answered.wait(), call.deadline.for_wait(given.timeout_millis))
    result = {"request_id": handoff.request_id, "state": handoff.state, **if_set(note=handoff.note)}
    return result if handoff.state == "pending" or panel.closed else await report_page(call, result, page)


class Audit(OnPanel):
    after_event_id: Shown[int] = Field(0, ge=0, le=2**62)
    limit: Shown[int] = Field(50, ge=1, le=1_000)


@Tool(
    queued=False,
    needs="record",
    read_only=True,
    caption=False,
    returns="`events`, oldest first, each with `event_id`, `at`, `actor` (`agent`, `person`, `system`), `name`, "
    "`action`, `outcome` and `details`; `next_event_id`, `has_more`; blocked hosts by event id in `page.hosts`. "
    "It answers for a closed panel too.",
)
async def browser_audit(call: Call, given: Audit) -> Json:
    """Who did what in a panel."""
    found = await call.app.audit.events(call.workspace.key, given.panel_id, given.after_event_id, given.limit + 1)
    events = found[: given.limit]
    last = events[-1]["event_id"] if events else given.after_event_id
    # A page chose these host names, so they go under `page`.
    hosts = {str(event["event_id"]): event["details"].pop("host") for event in events if "host" in event["details"]}
    result = {"events": events, "next_event_id": last, "has_more": len(found) > len(events)}
    return with_page(result, if_set(hosts=hosts))

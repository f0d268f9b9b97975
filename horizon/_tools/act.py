"""Tools that act on a page."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from horizon._arguments import Counted, Items, Nested, Short, Shown
from horizon._history.captions import dialog_caption
from horizon._json import Json, if_set
from horizon._page.lines import Details
from horizon._page.outcome import Outcome
from horizon._page.reader import DEFAULT_BYTES
from horizon._step_model.step import Step
from horizon._steps.action_reply import report_downloads, report_page
from horizon._steps.actions import perform
from horizon._steps.call import Call
from horizon._steps.guard import once_approved
from horizon._steps.runner import actor_for, note_own_diff, run_one, run_steps
from horizon._tools.declaration import MaxBytes, OnPanel, Timeout, Tool
from horizon._tools.navigation import go
from horizon._wire.results import with_page

_LONGEST_ECHO = 100
_REPLAYED_BYTES = 4_000
_DIALOG_MILLIS = 10_000


class Act(Step, OnPanel):
    steps: Nested[Items[Step] | None] = Field(None, description="several, with these fields; stops at a failure")
    observation_id: Counted[Short | None] = Field(None, description="refuse unless this is the latest")
    idempotency_key: Counted[Short | None] = Field(None, description="a repeat returns the first result")
    resume_request_id: Counted[Short | None] = Field(None, description="go on after approval_required")
    timeout_millis: Shown[Timeout] = 10_000
    max_bytes: Shown[MaxBytes] = DEFAULT_BYTES

    @property
    def first_action(self) -> str | None:
        return self.steps[0].action if self.steps else self.action

    @model_validator(mode="after")
    def _action_or_steps(self) -> Self:
        self.require_one("action", "steps", or_none=bool(self.resume_request_id))
        if self.steps is not None and not (self.steps and all(one.action for one in self.steps)):
            raise ValueError("steps is a list of objects that each have an action")
        return self


def _state_asked(call: Call, step: Step) -> Details:
    """In the agent's own words, so a reply may repeat it outside `page`."""
    if step.action in ("fill", "type") and step.value:
        is_plain = len(step.value) <= _LONGEST_ECHO and call.redact(step.value) == step.value
        return {"value": step.value} if is_plain else {}
    return {"states": ["checked"]} if step.action == "check" and step.checked else {}


@Tool(
    changes=True,
    revives=lambda given: given.action == "reload" or given.first_action == "navigate",
    despite_dialog=lambda given: given.first_action == "dialog" or bool(given.resume_request_id),
    takes_steps=True,
    effect="redraws",
    replayed=lambda flow, arguments: {**arguments, "max_bytes": _REPLAYED_BYTES, "timeout_millis": flow.timeout_millis},
    policy_key="allowed_actions",
    destructive=True,
    open_world=True,
    returns="`verified`, `rejected`, `attempts`, `evidence`, and the diff; with `steps`, each one's outcome. "
    "See [Actions](actions.md).",
)
async def browser_act(call: Call, given: Act) -> Json:
    """Act on a ref (or role and name, selector, or x and y) with real input. Waits for the effect and returns the
    page's diff. verified:false or rejected:true means that it did not work. fill replaces a value; type goes key by
    key."""
    page, downloads = call.page, call.panel.downloads.count
    if call.revived_from and given.action == "reload":
        await go(call, call.revived_from, "dom_content_loaded", given.timeout_millis)
        return await report_page(call, Outcome(True, ["navigation"]).result(), page, given.max_bytes)
    if call.revived_from:
        call.reader.tab_id = page.id
    if given.observation_id:
        call.reader.require_latest(given.observation_id, page)
    steps = given.steps or [given]
    if given.resume_request_id:
        steps = call.panel.approvals.find(call.agent, given.resume_request_id).remaining
    if given.steps or len(steps) > 1:
        result = await run_steps(call, steps, given.timeout_millis)
    else:
        result = await run_one(call, steps[0], given.timeout_millis)
    asked = _state_asked(call, given) if result.get("verified") and not result.get("rejected") else {}
    result = await report_downloads(call, result, downloads)
    result = await report_page(call, result, page, given.max_bytes, given.ref, asked)
    if not given.steps and len(steps) == 1:
        note_own_diff(call, result)
    return result


class Dialog(OnPanel):
    accept: Shown[bool]
    text: Counted[str | None] = Field(None, max_length=100_000, description="for a prompt")

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        return {"text"}


@Tool(
    changes=True,
    queued=False,
    needs="panel",
    destructive=True,
    open_world=True,
    effect="redraws",
    caption=dialog_caption,
    flow_action="dialog",
    returns="`accepted`, `rejected`, and the diff.",
)
async def browser_dialog(call: Call, given: Dialog) -> Json:
    """Answer an alert, confirm or prompt."""
    page, downloads = call.page, call.panel.downloads.count
    # With no dialog in any tab, the action itself refuses.
    blocked = next((one for one in (page, *call.panel.tabs.all) if one.dialog), page)
    step = Step(action="dialog", accept=given.accept, text=given.text)
    outcome = await once_approved(
        call, lambda: perform(actor_for(call, call.record, step, _DIALOG_MILLIS, blocked), step)
    )
    call.record.judged = outcome
    verdict = {"accepted": given.accept, **if_set(rejected=outcome.rejected)}
    result = with_page({**verdict, **outcome.fields}, outcome.page)
    return await report_page(call, await report_downloads(call, result, downloads), page)

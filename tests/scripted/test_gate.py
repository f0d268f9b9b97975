"""Ownership, the policy, and what every field of a tool declares."""

import asyncio
from typing import get_args
from unittest.mock import AsyncMock

import pytest
from pydantic import BaseModel

from horizon._arguments import Arguments, Audited, Counted, Needs, Nested, Shown, declared
from horizon._core.control import Agent
from horizon._step_model.step import Step
from horizon._steps.call import Call
from horizon._steps.runner import run_steps
from horizon._tools import TOOLS
from horizon._tools.declaration import OnPanel, Tool
from horizon.backends import events
from horizon.policy import Policy
from tests.support.driver import refusal
from tests.support.scripted import Control, ScriptedTab

GUARDED = '[policy]\npreset = "guarded"\nallowed_hosts = ["shop.example"]\n'


def button(name="Save"):
    return Control("button", name, lambda tab: tab.say("Done"))


async def test_another_agent_reads_but_does_not_act_until_the_panel_is_released(stage):
    await stage.show(save := button())
    assert refusal(await stage.click("Save", agent="Grace")) == "panel_owned"
    assert refusal(await stage.call("snapshot", agent="Grace")) is None
    await stage.call("panel", release=True)
    assert (await stage.click("Save", agent="Grace"))["verified"] and save.clicks == 1


async def test_agents_yield_to_the_person(stage):
    await stage.show(save := button())
    stage.panel.control.hold()
    assert refusal(await stage.click("Save")) == "user_active"
    stage.panel.control.hand_back()
    assert (await stage.click("Save"))["verified"] and save.clicks == 1


async def test_a_repeat_with_the_same_key_sends_nothing(stage):
    await stage.show(save := button())
    first, second = await asyncio.gather(*(stage.click("Save", idempotency_key="k") for _ in range(2)))
    assert first == second and save.clicks == 1


async def test_a_key_outlasts_its_agent_and_answers_for_no_other_action(stage):
    await stage.show(save := button(), other := button("Other"))
    first = await stage.click("Save", idempotency_key="k")
    stage.panel.forget(Agent("Ada"))
    assert await stage.click("Save", idempotency_key="k", agent="Ada again", timeout_millis=500) == first
    assert refusal(await stage.click("Other", idempotency_key="k")) == "idempotency_key_reused"
    assert (save.clicks, other.clicks) == (1, 0)


@pytest.mark.parametrize("names", [["Pay now"], ["Save", "Pay now"]])
async def test_an_approval_is_resumed_under_its_key_and_then_repeats_nothing(stage, names):
    stage.configure(GUARDED)
    await stage.show(save := button(), pay := button("Pay now"))
    call = {"steps": [{"action": "click", "name": name} for name in names], "idempotency_key": "k"}
    asked = await stage.call("act", **call, timeout_millis=0)
    stage.panel.approvals.answer(stage.panel.approvals.pending, True)
    resumed = await stage.call("act", resume_request_id=asked["request_id"], idempotency_key="k")
    assert resumed["verified"] and await stage.call("act", **call) == resumed
    assert (save.clicks, pay.clicks) == (len(names) - 1, 1)


async def test_a_dialog_is_judged_by_its_own_tab(stage):
    await stage.show()
    stage.tab.emit(events.DialogOpened("confirm", "Pay 40 EUR now?"))
    (await stage.panel.tabs.open()).tab.load("http://localhost/")
    stage.app.has_window = False
    assert refusal(await stage.call("dialog", accept=True)) == "approval_required"
    assert stage.panel.approvals.pending.request.url == "https://shop.example/"


async def test_a_tab_that_opened_by_itself_takes_no_input_until_it_is_seen(stage):
    await stage.show(button())
    stage.tab.emit(events.PopupOpened(popup := ScriptedTab()))
    popup.controls.append(twin := button())
    assert [refusal(await stage.click("Save")) for _ in range(2)] == ["tab_changed"] * 2
    assert (await stage.call("snapshot"))["tab_id"] == "t2" and twin.clicks == 0
    assert (await stage.click("Save"))["verified"]


async def test_a_panel_holds_twenty_tabs_and_closes_one_that_keeps_opening_popups(stage):
    await stage.show()
    stage.tab.close = AsyncMock()
    for _ in range(30):
        stage.tab.emit(events.PopupOpened(ScriptedTab()))
    assert len((await stage.call("tabs"))["page"]["tabs"]) == 20
    assert refusal(await stage.call("tabs", operation="new")) == "limit_reached"
    stage.tab.close.assert_awaited()


async def test_a_commitment_waits_for_the_person(stage):
    stage.configure(GUARDED)
    await stage.show(pay := button("Pay now"))
    asked = await stage.click("Pay now", timeout_millis=0)
    assert (refusal(asked), pay.clicks) == ("approval_required", 0)
    stage.panel.approvals.answer(stage.panel.approvals.pending, True)
    resumed = await stage.call("act", resume_request_id=asked["request_id"])
    assert resumed["verified"] and pay.clicks == 1


class Note(Arguments):
    words: Counted[str]
    pinned: Shown[bool] = False


class Batch(OnPanel):
    actions: Nested[list[Step]] = ()
    note: Nested[Note | None] = None


@Tool(returns="")
async def browser_batch(call: Call, given: Batch):
    return await run_steps(call, given.actions, 1000) if given.actions else {}


@pytest.mark.parametrize(
    "step",
    [
        {"action": "set_files", "ref": "e1", "files": ["a.txt"]},
        {"action": "click", "selector": "button"},
        {"action": "click", "x": 5, "y": 5},
    ],
)
async def test_steps_are_held_to_the_policy_under_any_name(stage, step):
    stage.configure(GUARDED)
    await stage.show(save := button())
    result = await stage.call(browser_batch, actions=[{"action": "click", "name": "Save"}, step])
    assert (refusal(result), save.clicks) == ("action_not_allowed", 0)


async def test_a_step_is_checked_where_it_runs(stage):
    @Tool(returns="")
    async def browser_replay(call: Call, given: OnPanel):
        return await run_steps(call, [Step(action="click", x=5, y=5)], 1000)

    stage.configure(GUARDED)
    await stage.show(save := button())
    assert (refusal(await stage.call(browser_replay)), save.clicks) == ("action_not_allowed", 0)


async def test_a_nested_argument_is_audited_by_its_own_fields(stage):
    await stage.show()
    assert await stage.call(browser_batch, note={"words": "private", "pinned": True}) == {}
    entry = (await stage.audit())[-1]
    assert (entry["action"], entry["details"]["note"]) == ("browser_batch", {"pinned": True, "words_length": 7})


def models_of(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        yield kind
        for field in kind.model_fields.values():
            yield from models_of(field.annotation)
    for inner in get_args(kind):
        yield from models_of(inner)


@pytest.mark.parametrize("name", TOOLS)
def test_every_field_declares_its_audit_and_needs_only_real_keys(name):
    for model in models_of(TOOLS[name].arguments):
        for field_name, field in model.model_fields.items():
            assert len(declared(field, Audited)) == 1, f"{model.__name__}.{field_name}"
            assert {needs.key for needs in declared(field, Needs)} <= set(Policy.model_fields)

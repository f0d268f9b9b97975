"""Calls and flows speak one language of steps, which the table of actions and `Target` declare."""

import pytest

from horizon._core.control import Agent
from horizon._page.locating.placement import closest
from horizon._page.locating.recorded_targets import choose
from horizon._server.gate import pass_gate
from horizon._server.tool_list import permitted_specs
from horizon._step_model.actions import ACTIONS
from horizon._step_model.target import RecordedTarget, Target
from horizon._steps.actions.actor import PERFORMERS
from horizon._tools import TOOLS
from horizon._tools.flows import load_flow
from horizon.backends import events
from horizon.backends.contract import BackendError, Download
from horizon.policy import Policy
from tests.support.driver import refusal
from tests.support.scripted import Control

SAMPLES = {
    "value": '"x"', "key": '"a"', "files": '["a.txt"]', "url": '"./"', "text": '"x"', "accept": "true", "delta_x": "5",
}  # fmt: skip


def test_each_action_has_a_performer_and_can_stand_in_a_flow(tmp_path):
    assert PERFORMERS.keys() == ACTIONS.keys()
    steps = []
    for name, action in ACTIONS.items():
        keys = action.needs or SAMPLES.keys() & action.takes
        target = ['name = "Go"', 'row = "A-2"'] if action.target != "none" else []
        steps += ["[[step]]", f'action = "{name}"', *target, *(f"{key} = {SAMPLES[key]}" for key in keys)]
    (path := tmp_path / "all.toml").write_text("\n".join(steps))
    assert [step.action for step in load_flow(path).step] == [*ACTIONS]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"action": "click", "row": "A-2"}, "exactly one of ref, name"),
        ({"action": "click", "ref": "e1", "row": "A-2"}, "go with a name, a role or a selector"),
        ({"action": "fill", "value": "x", "within": "Billing"}, "go with a name, a role or a selector"),
        ({"action": "click", "name": "Go", "nth": 0}, "nth counts from 1"),
        ({"action": "fill", "value": "x", "name": ""}, "name is empty"),
        ({"action": "click", "name": "Go", "row": " "}, "row is empty"),
        ({"action": "click", "name": "Go", "nth": 3, "of": 2}, "nth counts from 1"),
        ({"action": "click", "name": "Go", "css": "a"}, "css: unknown name"),
        ({"action": "navigate"}, "navigate needs url"),
        ({"action": "navigate", "url": "a.example", "name": "Go"}, "navigate takes no name"),
        ({"action": "wait", "text": " "}, "wait needs text"),
        ({"action": "dialog"}, "dialog needs accept"),
    ],
)
async def test_a_faulty_step_is_refused_with_its_cause(stage, step, words):
    await stage.show()
    assert words in (await stage.call("act", **step))["error"]["message"]


async def test_the_policy_holds_a_step_that_navigates_or_answers_as_it_holds_their_tools(stage):
    stage.configure('[policy]\npreset = "guarded"\nallowed_hosts = ["shop.example"]\nallowed_actions = ["hover"]')
    await stage.show()
    assert refusal(await stage.call("act", action="navigate", url="https://other.example/")) == "host_not_allowed"
    assert (await stage.call("act", action="navigate", url="https://shop.example/a?key=1"))["verified"]
    assert (await stage.audit())[-1]["details"]["url"] == "https://shop.example/a"
    stage.tab.emit(events.DialogOpened("confirm", "Pay 40 EUR now?"))
    assert refusal(await stage.call("act", action="dialog", accept=True, timeout_millis=0)) == "approval_required"

    [act] = (one for one in permitted_specs(Policy(allowed_actions=["hover"])) if one["name"] == "browser_act")
    assert act["input_schema"]["properties"]["action"]["enum"] == ["hover", "navigate", "wait", "dialog"]


async def test_a_navigating_step_is_not_repeated_under_its_key(stage):
    await stage.show(Control("button", "Save"))
    step = {"action": "navigate", "url": "https://shop.example/pay", "idempotency_key": "k"}
    first, commits = await stage.call("act", **step), stage.panel.page.load.commits
    assert await stage.call("act", **step) == first and stage.panel.page.load.commits == commits


@pytest.mark.parametrize(
    ("text", "cell", "fits"),
    [
        ("A-2", "Order A-2, open", True),
        ("1042", "#1042", True),
        ("ann lee", "Ann  Lee (admin)", True),
        ("A-2", "A-20", False),
        ("A-2", "A-2.1", False),
        ("A-2", "B-A-2", False),
        ("5", "5.50", False),
        ("ann@x.example", "jo.ann@x.example", False),
        ("Brien", "O'Brien", False),
    ],
)
def test_a_call_finds_a_row_by_whole_words(text, cell, fits):
    assert bool(closest(Target(row=text), {0: {"row": [cell], "whole_cells": []}})) == fits


@pytest.mark.parametrize(
    ("within", "chosen"), [("form Billing", 0), ("Billing", 0), ("Shipping", 1), ("dialog", 1), ("form", None)]
)
def test_a_flows_within_is_a_name_but_a_role_alone_stays_one_with_no_name(within, chosen):
    save = {"role": "button", "name": "Save", "frame": "", "test_id": "", "after": "", "before": ""}
    candidates = [
        {**save, "within": ["form Billing"]},
        {**save, "within": ["dialog Edit"], "sections": ["Shipping"], "in_front": True},
    ]
    assert choose(RecordedTarget(role="button", name="Save", within=within), candidates).which == chosen


class _Invoice(Download):
    url, suggested_name = "https://shop.example/invoice", "invoice.pdf"

    def __init__(self, file):
        self._file = file

    async def finished(self):
        if self._file is None:
            raise BackendError("The connection was cut.")
        self._file.write_text("Total 12")
        return self._file

    async def cancel(self):
        pass


@pytest.mark.parametrize(
    ("name", "is_whole", "state"),
    [("invoice.pdf", True, "passed"), ("receipt.pdf", True, "diverged"), ("invoice.pdf", False, "diverged")],
)
async def test_a_step_that_only_expects_needs_a_whole_earlier_download(stage, tmp_path, name, is_whole, state):
    await stage.show()
    stage.tab.emit(events.DownloadStarted(_Invoice(tmp_path / "part" if is_whole else None)))
    path = tmp_path / "invoice.toml"
    path.write_text(f'timeout_millis = 100\n[[step]]\naction = "expect"\nexpect.download = "{name}"')
    arguments = {"panel_id": stage.panel.id, "operation": "run", "path": str(path)}
    agent = Agent("Ada", project=tmp_path)
    assert (await pass_gate(stage.app, stage.workspace, agent, TOOLS["browser_flow"], arguments))["state"] == state

"""Models fill the arguments that they do not use with empty texts, and Gemini CLI adds one of its own."""

import json

import pytest

from horizon._arguments import FROM_A_CLIENT
from horizon._step_model.step import Step
from horizon._tools import TOOLS
from tests.support.driver import refusal
from tests.support.scripted import Control


def padded(model, **given):
    return {**dict.fromkeys(model.model_fields.keys() - {"panel_id"}, ""), "wait_for_previous": True, **given}


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("create", {}),
        ("navigate", {"url": "a.example"}),
        ("screenshot", {}),
        ("tabs", {}),
        ("snapshot", {}),
        ("script", {"path": "job.py"}),
        ("flow", {"operation": "run", "path": "job.toml"}),
        ("network", {"operation": "stop"}),
        ("mock", {"url_pattern": "*", "fail": True}),
        ("mock", {"url_pattern": "*", "body": ""}),
        ("storage", {"operation": "set", "kind": "local", "name": "a", "value": ""}),
        ("http_auth", {"username": "ada", "password": ""}),
        ("dialog", {"accept": True, "text": ""}),
        ("emulate", dict.fromkeys(("device", "locale", "timezone", "user_agent"), "")),
        ("act", {"action": "click", "ref": "e1"}),
        ("act", {"action": "fill", "name": "Note", "value": ""}),
        ("act", {"action": "type", "value": "x"}),
        ("act", {"action": "select", "ref": "e1", "value": ""}),
        ("act", {"action": "select", "ref": "e1", "values": ["a"]}),
        ("act", {"action": "dialog", "accept": True, "text": ""}),
    ],
)
def test_a_padded_call_means_what_the_plain_one_does(tool, given):
    model = TOOLS[f"browser_{tool}"].arguments
    given = given | ({"panel_id": "p1"} if "panel_id" in model.model_fields else {})
    read = model.model_validate(padded(model, **given), context=FROM_A_CLIENT)
    assert read.model_dump(exclude_unset=True) == model.model_validate(given).model_dump(exclude_unset=True)


@pytest.mark.parametrize("written", [list, json.dumps])
async def test_steps_may_be_padded_too(quick_verdict, stage, written):
    await stage.show(Control("button", "Go"))
    steps = written([padded(Step, action="click", name="Go")])
    result = await stage.call("act", **padded(TOOLS["browser_act"].arguments, steps=steps))
    assert [step["attempts"] for step in result["steps"]] == [1]


async def test_an_empty_text_that_would_widen_the_harm_is_still_refused(stage):
    await stage.show(Control("button", "Delete"))
    assert refusal(await stage.call("storage", operation="clear", name="")) == "invalid_input"
    assert refusal(await stage.call("act", action="fill", ref="", value="x")) == "invalid_input"
    assert "unknown name" in (await stage.call("snapshot", ful=""))["error"]["message"]
    script = await stage.call("script", code="click('Delete', row='')")
    assert (script["state"], script["steps_verified"]) == ("stopped", 0) and "row is empty" in script["hint"]

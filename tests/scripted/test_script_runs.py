"""`browser_script`: its sandbox, its bounds, and the gate that each of its steps passes."""

import asyncio

import pytest

from horizon._scripts import sandbox
from horizon.client import render
from tests.scripted.test_gate import GUARDED, button
from tests.support.driver import refusal
from tests.support.scripted import Control


def ending(result):
    return result["state"], result.get("line"), result.get("reason")


async def printed(stage, code, **arguments):
    result = await stage.call("script", code=code, **arguments)
    assert result["state"] == "done", render(result)
    return result["page"]["output"]


async def resumed(stage, result, **arguments):
    return await stage.call("script", resume_request_id=result["request_id"], **arguments)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


async def test_each_step_is_verified_and_recorded_and_a_silent_script_gives_the_diff(stage):
    await stage.show(save := button(), Control("", "Some words that stay as they are. " * 9))
    result = await stage.call("script", code="for _ in range(3):\n    click('Save')")
    assert (result["state"], result["steps_verified"], save.clicks) == ("done", 3, 3)
    assert result["page"]["diff"].count('+"Done"') == 3
    assert [one["outcome"] for one in await stage.audit() if one["action"] == "browser_act"] == ["verified"] * 3


@pytest.mark.parametrize(
    ("control", "reason"),
    [
        (Control("button", "Go"), "not_verified"),
        (Control("button", "Go", lambda tab: tab.controls.append(Control("alert", "Error: taken"))), "rejected"),
        (Control("button", "Go", refusal="element_disabled"), "element_disabled"),
        (Control("button", "Go on"), "no_such_element"),
    ],
)
async def test_a_failed_step_stops_it_with_the_line_and_the_cause(quick_verdict, stage, control, reason):
    await stage.show(save := button(), control)
    result = await stage.call("script", code="def go():\n    click('Go')\n\nclick('Save')\ngo()\nclick('Save')")
    assert ending(result) == ("stopped", 2, reason) and (result["steps_verified"], save.clicks) == (1, 1)
    assert result["function"] == "click" and "Done" in render(result)


async def test_an_empty_find_is_told_and_a_script_that_does_nothing_shows_the_page(stage):
    await stage.show(button())
    assert (await stage.call("script", code="click('Save'); print(find('Gone'))"))["page"]["not_found"] == ["Gone"]
    await printed(stage, "print(1)")
    assert '"Done"' in (await stage.call("script", code="pass"))["page"]["snapshot"]


async def test_a_failure_that_is_caught_is_still_told(stage):
    await stage.show()
    result = await stage.call("script", code="try:\n    click('Go')\nexcept Exception as e:\n    print(e)")
    assert (result["state"], result["steps_failed"]) == ("done", 1)
    assert result["page"]["output"].startswith("no_such_element")


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("x = 1\nx / 0", 2, "ZeroDivisionError"),
        ("click('Save')\nif x", 2, "SyntaxError"),
        ("clik('Save')", 1, "there are goto"),
        ("wait()", 1, "wait(): missing"),
        ("open('/etc/passwd').read()", 1, "Use load"),
        ("import socket", 1, "socket"),
        ("import os\nprint(os.environ['HOME'])", 2, "Error"),
        ("from pathlib import Path\nPath('/etc/passwd').read_text()", 2, "Error"),
    ],
)
async def test_an_error_in_the_code_names_its_line(stage, code, line, words):
    await stage.show(save := button())
    result = await stage.call("script", code=code)
    assert ending(result) == ("stopped", line, "script_error") and words in result["page"]["exception"]
    assert save.clicks == 0


async def test_variables_last_for_one_agent_and_the_usual_modules_are_there(stage):
    await stage.show()
    await printed(stage, "n = Decimal(re.findall(r'\\d+', parameters['a'])[0])\nprint(n)", parameters=["a=x=41"])
    assert ending(await stage.call("script", code="m = 1\nclick('Go')")) == ("stopped", 2, "no_such_element")
    assert await printed(stage, "print(json.dumps([int(n) + m, parameters]))") == "[42, {}]\n"
    await stage.call("panel", release=True)
    assert "NameError" in (await stage.call("script", code="n", agent="Grace"))["page"]["exception"]


async def test_goto_opens_a_panel_if_there_is_none(stage):
    result = await stage.call("script", panel_id=None, code="click('Go')")
    assert ending(result) == ("stopped", 1, "invalid_input") and not stage.workspace.panels
    result = await stage.call("script", panel_id=None, code="goto('https://shop.example/')")
    assert result["steps_verified"] == 1 and stage.workspace.panels[result["panel_id"]].page.url.startswith(
        "https://shop"
    )


@pytest.mark.parametrize(
    ("code", "reason", "cause"),
    [
        ("while True:\n    pass", "script_error", "TimeoutError"),
        (
            "while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass",
            "script_error",
            "Timeout",
        ),
        (
            "while True:\n    try:\n        nothing()\n    except NameError:\n        pass",
            "script_error",
            "keeps asking",
        ),
        ("x = 'x' * 10**9", "script_error", "MemoryError"),
        ("while True:\n    print('x' * 10000)", "limit_reached", "may print"),
    ],
)
async def test_a_script_past_a_bound_is_stopped_and_loses_no_earlier_variable(stage, monkeypatch, code, reason, cause):
    monkeypatch.setattr(sandbox, "COMPUTE_SECONDS", 0.3)
    await stage.show()
    await stage.call("script", code="kept = 1")
    result = await stage.call("script", code=code)
    assert (result["state"], result["reason"]) == ("stopped", reason) and cause in render(result)
    assert await printed(stage, "print(kept)") == "1\n"


async def test_an_endless_loop_holds_up_no_other_panel_and_can_be_cancelled(stage):
    await stage.show()
    busy, running = stage.panel, await stage.call("script", code="print('begun')\nwhile True: pass", timeout_millis=0)
    assert refusal(await stage.call("script", code="1")) == "script_running"
    await stage.show(button())
    assert (await stage.call("script", code="click('Save')"))["steps_verified"] == 1 and busy.run
    assert (await resumed(stage, running, panel_id=busy.id, cancel=True))["reason"] == "cancelled"
    assert busy.run is None


async def test_a_run_that_outlasts_its_call_is_resumed_and_repeats_nothing(stage):
    await stage.show(save := button())
    result = await stage.call("script", code="click('Save')\nwait('Ready')\nclick('Save')", timeout_millis=0)
    await until(lambda: stage.panel.run.line == 2)
    assert ending(result := await resumed(stage, result, timeout_millis=0)) == ("running", 2, None)
    assert refusal(await resumed(stage, result, agent="Grace")) == "invalid_input"
    stage.tab.say("Ready")
    for _ in range(2):
        assert ((await resumed(stage, result))["state"], save.clicks) == ("done", 2)


async def test_long_output_comes_in_parts(stage):
    await stage.show()
    result = await stage.call("script", code="for n in range(2000): print(n)", max_bytes=2000)
    parts = [result["page"]["output"]]
    while result.get("truncated"):
        parts.append((result := await resumed(stage, result, max_bytes=2000))["page"]["output"])
    assert len(parts) > 3 and "".join(parts).split() == [*map(str, range(2000))]


@pytest.mark.parametrize("approves", [True, False])
async def test_a_commitment_waits_for_the_person_and_their_no_cannot_be_caught(stage, approves):
    stage.configure(GUARDED)
    await stage.show(save := button(), pay := button("Pay now"))
    code = "try:\n    click('Pay now')\nexcept BaseException:\n    pass\nclick('Save')"
    result = await stage.call("script", code=code, timeout_millis=0)
    await until(lambda: stage.panel.approvals.pending)
    assert ending(await resumed(stage, result, timeout_millis=0)) == ("running", 2, "approval_required")
    stage.panel.approvals.answer(stage.panel.approvals.pending, approves)
    result = await resumed(stage, result)
    assert ending(result) == (("done", None, None) if approves else ("stopped", 2, "approval_denied"))
    assert (pay.clicks, save.clicks) == (approves, approves)


async def test_cancelling_withdraws_the_question_to_the_person(stage):
    stage.configure(GUARDED)
    await stage.show(pay := button("Pay now"))
    stage.app.has_window = False
    result = await stage.call("script", code="click('Pay now')")
    assert ending(result) == ("running", 1, "approval_required") and result["no_window"]
    assert (await resumed(stage, result, cancel=True))["state"] == "stopped"
    assert (stage.panel.approvals.pending, pay.clicks) == (None, 0)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("goto('https://other.example/')", "host_not_allowed"),
        ("click(x=5, y=5)", "action_not_allowed"),
        ("call('evaluate', expression='1')", "action_not_allowed"),
        ("call('script', code='1')", "invalid_input"),
        ("call('snapshot', panel_id='p9')", "invalid_input"),
    ],
)
async def test_the_policy_holds_inside_a_script(stage, code, reason):
    stage.configure(GUARDED)
    await stage.show(save := button())
    assert ending(await stage.call("script", code=code)) == ("stopped", 1, reason) and save.clicks == 0


async def test_a_loop_cannot_go_on_against_the_person(stage):
    await stage.show(save := Control("button", "Save", lambda tab: (tab.say("Done"), stage.panel.control.hold())))
    code = "while True:\n    try:\n        click('Save')\n    except BaseException:\n        pass"
    assert ending(await stage.call("script", code=code)) == ("stopped", 3, "user_active") and save.clicks == 1


async def test_a_run_ends_with_its_call_or_its_panel(stage):
    for end in (
        lambda call: call.cancel(),
        lambda _: asyncio.ensure_future(stage.call("close")),
    ):
        await stage.show()
        call = asyncio.create_task(stage.call("script", code="sleep(600)"))
        await until(lambda: stage.panel.run and stage.panel.run.line)
        end(call)
        await until(lambda: not stage.app.runs.running)
        await asyncio.wait([call])
    await stage.show()
    assert await printed(stage, "call('close')\nprint('closed')") == "closed\n"

"""The timeline's entries, and that a past session reads as it did live."""

import asyncio

import pytest

from horizon._core.control import Agent
from horizon._person import Person, cause_of, changes_in
from horizon._server.gate import pass_gate
from horizon._tools import TOOLS
from tests.scripted.test_row_runs import job, until  # noqa: F401
from tests.support.scripted import Control


def told(activity):
    """Each entry with the caption of its fold."""
    return [
        (*([one.parent.caption] if one.parent else []), one.caption, one.verdict)
        for one in activity.entries
        if one.panel_id or one.fold
    ]


async def past(stage):
    history = Person(stage.app).history
    for panel in stage.app.panels:
        await panel.recording.flush()
    [*_, rows] = [rows async for rows in history.rows()]
    return await history.timeline([session for row in rows for session in row.sessions])


async def assert_told(stage, *wanted):
    live = told(stage.app.activity)
    assert live[-len(wanted) :] == [*wanted]
    assert told(await past(stage)) == live


def button(name):
    return Control("button", name, lambda tab: tab.say(f"Did {name}"))


async def test_a_row_keeps_the_name_that_its_page_had(stage):
    await stage.show(button("Save"))
    stage.panel.page.title = "Basket"
    await stage.click("Save")
    entry, stage.panel.page.title = stage.app.activity.entries[-1], "Thanks"
    await stage.call("snapshot")
    assert entry.place == "Basket"


async def test_a_click_is_listed_after_its_approval_and_not_before(stage):
    stage.configure("[policy]\napprove = 'commitments'")
    await stage.show(button("Pay now"))
    approvals = stage.panel.approvals
    clicking = asyncio.create_task(stage.click("Pay now"))
    await until(lambda: approvals.pending)
    asked = "“Pay now”"
    assert told(stage.app.activity)[-2:] == [
        ("Looked at the page", "done"),
        (f"Waiting for you to approve {asked}", "waiting"),
    ]
    approvals.answer(approvals.pending, True)
    assert (await clicking)["verified"]

    waited = await stage.click("Pay now", timeout_millis=0)
    for _ in range(2):
        await stage.call("act", resume_request_id=waited["request_id"], timeout_millis=0)
    approvals.answer(approvals.pending, False)
    await stage.call("act", resume_request_id=waited["request_id"])
    await assert_told(
        stage,
        (f"Asked you to approve {asked}", "done"),
        (f"Approved {asked}", "done"),
        ("Clicked “Pay now”", "verified"),
        (f"Asked you to approve {asked}", "done"),
        (f"Denied {asked}", "done"),
        ("Did not click “Pay now”", "refused"),
    )
    times = [one.at for one in stage.app.activity.entries]
    assert times == sorted(times)


async def test_the_calls_of_a_take_over_or_a_handoff_are_one_entry(stage):
    await stage.show(button("Save"))
    stage.panel.control.hold()
    for _ in range(3):
        await stage.click("Save")
        await stage.call("script", code="click('Save')")
    entry = stage.app.activity.entries[-1]
    assert (entry.caption, entry.verdict, entry.times) == ("Waiting for you", "waiting", 6)
    stage.panel.control.hand_back()
    await stage.click("Save")
    await stage.call("handoff", reason="Sign in", wait=False)
    await stage.click("Save")
    assert told(stage.app.activity)[-1] == ("Waiting for your help", "waiting")
    await stage.call("panel", release=True)
    await assert_told(stage, ("Waited for you", "done"), ("Clicked “Save”", "verified"), ("Asked for help", "done"))


async def test_a_script_is_one_fold_however_many_calls_wait_for_it(stage):
    await stage.show(button("Save"), Control("button", "Off", refusal="element_disabled"))
    result = await stage.call("script", code="click('Save')\nsleep(0.05)\nclick('Off')", timeout_millis=0)
    while result["state"] == "running":
        result = await stage.call("script", resume_request_id=result["request_id"])
    await assert_told(
        stage,
        ("Looked at the page", "done"),
        ("Ran a script", "failed"),
        ("Ran a script", "Clicked “Save”", "verified"),
        ("Ran a script", "Could not click “Off”", "failed"),
    )
    for activity in (stage.app.activity, await past(stage)):
        run = activity.entries[-3]
        assert run.fold.tally == {"verified": 1, "failed": 1}
        assert cause_of(run.outcome, run.remark) == "Line 3: The page had disabled it."


async def test_a_script_that_opens_and_closes_its_panel_has_its_end_on_record(stage):
    await stage.call("script", panel_id=None, code="goto('https://shop.example/')\ncall('browser_close')")
    assert told(stage.app.activity)[0] == ("Ran a script", "done")
    assert all(one.parent for one in [*stage.app.activity.entries][1:])
    async with asyncio.timeout(10):
        while told(await past(stage)) != told(stage.app.activity):
            await asyncio.sleep(0.01)


async def test_a_run_over_rows_is_one_fold_with_each_rows_result(job, stage):  # noqa: F811
    job.start()
    await job.ship()
    await job.waiting()
    job.stop()
    await job.end()
    for activity in (stage.app.activity, await past(stage)):
        [run] = [one for one in activity.entries if one.parent is None]
        rows = [one for one in activity.entries if one.parent is run]
        assert (run.caption, run.outcome) == ("Replayed “ship” for each row", "stopped")
        assert (run.fold.done, run.fold.total) == (2, 4)
        assert [(one.caption[:10], one.outcome) for one in rows] == [
            ("Row 1: Ayr", "passed"),
            ("Row 2: Bat", "in_doubt"),
        ]
        assert [(one.fold.done, one.fold.total) for one in rows] == [(2, 2), (1, 2)]


async def test_a_pause_and_a_take_over_are_two_waits(stage):
    await stage.show(button("Save"))
    stage.app.pause_agents(True)
    await stage.click("Save")
    stage.app.pause_agents(False)
    Person(stage.app).at(stage.panel).take_over()
    await stage.click("Save")
    assert told(stage.app.activity)[-3:] == [
        ("Waited for you", "done"),
        ("Took over", "done"),
        ("Waiting for you", "waiting"),
    ]


async def test_what_came_between_two_steps_is_in_neither(stage, monkeypatch):
    await stage.show(button("Save"))
    await stage.click("Save")
    first = stage.app.activity.entries[-1]
    await stage.panel.recording.pictures.flush()
    stage.tab.say("A banner")
    monkeypatch.setattr("horizon._recording.step_pictures._FRESH_SECONDS", 0)
    told_agent = (await stage.call("act", action="click", ref="e1"))["page"]
    second = stage.app.activity.entries[-1]
    assert "A banner" in str(told_agent) and changes_in(second.diff) == [("added", "Did Save")]
    assert first.after < second.before < second.after


async def test_a_password_that_an_agent_typed_is_not_shown(stage):
    def echo(tab):
        tab.request("https://shop.example/hunter2xyz", 404)
        tab.say("You typed hunter2xyz")

    await stage.show(Control("button", "Echo", echo))
    stage.app.secrets.typed_by_anyone[stage.panel.id].note("", "hunter2xyz")
    await stage.click("Echo")
    entry = stage.app.activity.entries[-1]
    assert "You typed [password]" in entry.diff and "hunter2" not in str((entry.requests, entry.notes))


@pytest.mark.parametrize(
    ("step", "last"),
    [
        ('name = "Save", expect = { shows = ["Thanks"] }', ("Clicked “Save”", "no_effect")),
        ('name = "Missing"', ("Could not take step 1", "failed")),
    ],
)
async def test_the_step_at_which_a_flow_diverged_has_a_row_that_says_so(stage, tmp_path, step, last):
    await stage.show(button("Save"))
    flow = tmp_path / "save.toml"
    flow.write_text(f'version = 2\ntimeout_millis = 100\nstep = [{{ action = "click", role = "button", {step} }}]')
    arguments = {"operation": "run", "path": str(flow), "panel_id": stage.panel.id}
    result = await pass_gate(
        stage.app, stage.workspace, Agent("Ada", project=tmp_path), TOOLS["browser_flow"], arguments
    )
    assert result["state"] == "diverged"
    await assert_told(stage, ("Replayed “save”", "failed"), ("Replayed “save”", *last))


async def test_a_step_names_its_target_as_that_was_called_then(stage):
    switch = Control("button", "Start", lambda tab: setattr(switch, "name", "Stop") or tab.say("Switched"))
    await stage.show(switch)
    await stage.call("snapshot")
    await stage.call("script", code="click('Start')\nclick('Stop')")
    await assert_told(stage, *(("Ran a script", f"Clicked “{name}”", "verified") for name in ("Start", "Stop")))

"""The timeline's entries, and that a past session reads as it did live."""

import asyncio

from horizon._person import Person, cause_of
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
    assert (entry.caption, entry.verdict, entry.times) == ("Waiting for you to hand back", "waiting", 6)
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

"""Which of a run of quick steps get a picture, and that each picture is its own step's."""

import asyncio

import pytest

from horizon._recording import step_pictures
from tests.support.scripted import Control


@pytest.fixture
async def run(stage, monkeypatch):
    """Clicks, and gives for each step how many clicks the page had had in its two pictures, or None for no picture."""
    monkeypatch.setattr(step_pictures, "_PACE_SECONDS", 600)
    monkeypatch.setattr(step_pictures, "_PUT_OFF_SECONDS", 600)
    monkeypatch.setattr(step_pictures, "_FRESH_SECONDS", 600)
    monkeypatch.setattr(step_pictures, "fit_to_keep", lambda jpeg, *_: jpeg)
    monkeypatch.setattr("horizon._page.watch._NO_EFFECT", 0.1)
    names = ("Next", "Pay now")
    controls = [Control("button", name, lambda tab: tab.say("Done")) for name in names] + [Control("button", "Dead")]
    await stage.show(*controls)
    pictures = stage.panel.recording.pictures

    async def glimpse():
        await asyncio.sleep(0.01)  # Input that did not wait for the picture would be in it.
        return b"%d" % sum(one.clicks for one in controls)

    def shown(number):
        file = pictures.folder / f"{number}.jpg"
        return int(file.read_bytes()) if file.exists() else None

    async def run(*names, as_one_call=True, then=pictures.flush):
        steps = [{"action": "click", "name": name} for name in names]
        for arguments in [{"steps": steps}] if as_one_call else steps:
            await stage.call("act", **arguments)
        await then()
        await pictures.flush()
        return [(shown(one.before), shown(one.after)) for one in stage.records if one.action == "click"]

    stage.configure("[policy]\napprove = 'none'")
    stage.tab.glimpse = glimpse
    pictures.take()
    return run


@pytest.mark.parametrize("as_one_call", [True, False])
async def test_of_quick_steps_only_the_first_and_the_last_have_a_picture(run, as_one_call):
    assert await run("Next", "Next", "Next", as_one_call=as_one_call) == [(0, None), (None, None), (None, 3)]


async def test_the_last_step_of_a_call_or_a_script_has_its_picture_though_more_follow(run, stage):
    async def more():
        await stage.call("script", code="click('Next'); click('Next')")
        await stage.click("Next")

    assert [after for _, after in await run("Next", "Next", then=more)] == [None, 2, None, 4, 5]


async def test_a_commitment_has_both_its_pictures_though_it_needs_no_approval(run):
    assert await run("Next", "Pay now", "Next", "Next") == [(0, None), (1, 2), (2, None), (None, 4)]


async def test_a_step_that_fails_has_its_picture(run):
    found = await run("Next", "Dead", "Next", "Missing", "Next", as_one_call=False)
    assert found == [(0, None), (None, 2), (2, 3), (3, 3), (3, 4)]


async def test_the_last_step_has_its_picture_before_the_page_is_left(run, stage):
    async def leave():
        first = stage.tab.controls[0]
        await stage.call("navigate", url="https://shop.example/other")
        first.clicks = 9

    assert await run("Next", "Next", then=leave) == [(0, None), (None, 2)]


async def test_of_pages_that_are_opened_in_a_rush_the_last_has_its_picture(run, stage):
    async def rush():
        for path in "abc":
            await stage.call("navigate", url=f"https://shop.example/{path}")

    await run("Next", then=rush)
    folder, opened = stage.panel.recording.pictures.folder, stage.records[-3:]
    assert [(folder / f"{one.after}.jpg").exists() for one in opened] == [False, False, True]


async def test_a_picture_that_was_put_off_is_taken_when_no_step_follows(run, stage, monkeypatch):
    monkeypatch.setattr(step_pictures, "_PUT_OFF_SECONDS", 0.01)
    taken = asyncio.Event()
    await stage.panel.recording.pictures.taken()
    stage.panel.recording.pictures.on_taken.append(lambda *_: taken.set())
    assert await run("Next", then=taken.wait) == [(0, 1)]


async def test_a_long_run_gets_a_picture_at_each_turn_of_the_pace(run, monkeypatch):
    monkeypatch.setattr(step_pictures, "_PACE_SECONDS", 0)
    assert await run("Next", "Next", "Next") == [(0, 1), (1, 2), (2, 3)]

"""Any stretch of a panel's steps can be saved, or the person is told why not."""

import time

import pytest

from horizon._person import Person, Refusal
from tests.support.scripted import Control


def saying(name):
    return Control("button", name, lambda tab: tab.say(f"{name} done"))


async def told(stage, first, last=None, panel_id=None):
    draft = Person(stage.app).draft_of(panel_id or stage.panel.id, first, last or time.time())
    return [(one.words, one.fate) for one in (await draft.review()).steps]


async def test_a_stretch_begins_at_its_address_and_names_all_that_it_lacks(stage):
    await stage.show(
        saying("One"), saying("Two"), Control("button", "Covered", refusal="element_disabled"), saying("Three")
    )
    await stage.click("One")
    await stage.click("Two")
    second = next(one.began for one in reversed(stage.records) if one.is_part)
    await stage.call("flow", operation="expect", text="Two done")
    await stage.click("Covered", timeout_millis=1)
    stage.panel.record("person", "input")
    stage.panel.record("person", "reload")
    await stage.call("flow", operation="start")
    await stage.click("Three")
    opening = ("Open shop.example/", "kept")
    assert await told(stage, second, second) == [
        opening,
        ("Click “Two”", "kept"),
        ("Check that the page shows “Two done”", "kept"),
    ]
    assert (await told(stage, second))[3:] == [
        ("Click “Covered”", "left_out"),
        ("Your own input", "missing"),
        ("Click “Three”", "kept"),
    ]


async def test_the_persons_taught_steps_are_found_by_the_times_of_their_rows(stage):
    await stage.show()
    at_panel = Person(stage.app).at(stage.panel)
    at_panel.start_flow()
    at_panel.navigate("https://shop.example/next")
    began = stage.records[-1].began
    await stage.panel.page.until(lambda: stage.panel.page.url.endswith("next"), 5)
    assert await told(stage, began, began) == [("Open shop.example/next", "kept")]


async def test_steps_past_the_bounds_are_refused(stage, monkeypatch):
    monkeypatch.setattr("horizon._flows.step_log.MOST_LOGGED", 3)
    monkeypatch.setattr("horizon._flows.step_log.MOST_CLOSED", 1)
    await stage.show(*map(saying, "ABC"))
    first = stage.panel
    for name in "ABC":
        await stage.click(name)
    with pytest.raises(Refusal, match="last 3 steps"):
        await told(stage, 0)
    await stage.call("close")
    assert len(await told(stage, first.flow.log.steps[0].began)) == 4
    await stage.show()
    await stage.call("close")
    with pytest.raises(Refusal, match="can no longer be saved"):
        await told(stage, 0, panel_id=first.id)

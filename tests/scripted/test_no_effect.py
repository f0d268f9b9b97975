"""A verdict of no effect allows for a page that had no turn to draw."""

import asyncio

import pytest

from tests.support.scripted import Control

pytestmark = pytest.mark.usefixtures("quick_verdict")


async def test_an_effect_that_waits_for_a_turn_to_draw_counts(stage):
    await stage.show(
        Control("button", "Apply", lambda tab: asyncio.get_running_loop().call_later(0.4, tab.say, "Done"))
    )
    stage.tab.undrawn = True
    assert (await stage.click("Apply"))["verified"]


@pytest.mark.parametrize("undrawn", [True, False])
async def test_a_page_that_never_drew_has_not_settled(stage, monkeypatch, undrawn):
    monkeypatch.setattr("horizon._page.watch._NO_TURN_TO_DRAW", 0.2)
    await stage.show(Control("button", "Dead"))
    stage.tab.undrawn = undrawn
    result = await stage.click("Dead")
    assert (result["verified"], result.get("settled", True)) == (False, not undrawn)

"""A full app closes an abandoned panel to open another."""

import asyncio

import pytest

from horizon._core import app, control
from horizon._core.control import Agent
from horizon._person import Person
from horizon.backends.contract import Size


@pytest.fixture(autouse=True)
def room_for_two(monkeypatch):
    monkeypatch.setattr(app, "MOST_PANELS", 2)


async def create(stage, agent, **arguments):
    created = await stage.call("create", agent, url="https://shop.example/", allow_additional=True, **arguments)
    return stage.workspace.panels.get(created.get("panel_id")) or created["error"]["code"]


async def test_the_panel_that_was_used_longest_ago_goes_and_its_audit_says_why(stage):
    first, second = await create(stage, "Ada"), await create(stage, "Ada")
    assert await create(stage, "Bo") == "limit_reached"
    await stage.call("snapshot", "Ada", panel_id=first.id)
    for panel in first, second:
        panel.forget(Agent("Ada"))
    third = await create(stage, "Bo")
    assert stage.app.panels == [first, third]
    last = (await stage.call("audit", panel_id=second.id))["events"][-1]
    assert (last["actor"], last["action"], last["outcome"]) == ("system", "close", "abandoned")


async def test_callers_at_once_get_as_many_panels_as_were_abandoned(stage):
    (await create(stage, "Ada")).forget(Agent("Ada"))
    await create(stage, "Bo")
    answers = await asyncio.gather(*(create(stage, name) for name in ("Cy", "Di", "Ed")))
    assert answers.count("limit_reached") == 2 and len(stage.app.panels) == 2


async def test_a_released_or_read_panel_stays_until_it_has_been_idle_as_long_as_a_claim_lasts(stage, monkeypatch):
    released, read = await create(stage, "Ada"), await create(stage, "Ada")
    await stage.call("panel", "Ada", panel_id=released.id, release=True)
    await stage.call("snapshot", "Bo", panel_id=read.id)
    for panel in released, read:
        panel.forget(Agent("Ada"))
    assert await create(stage, "Cy") == "limit_reached"
    monkeypatch.setattr(control, "IDLE_CLAIM_SECONDS", 0)
    await create(stage, "Cy")
    assert released.closed and not read.closed


KEPT_FOR = {
    "a handoff": lambda panel: panel.control.ask_person(Agent("Ada"), "Sign in"),
    "a takeover": lambda panel: panel.control.hold(),
    "an action in doubt": lambda panel: panel.control.doubt(),
    "the person's input": lambda panel: panel.record("person", "input"),
    "a watcher": lambda panel: panel.live_view.watch(lambda _: None, Size(100, 100)),
}


@pytest.mark.parametrize("reason", [*KEPT_FOR, "a profile"])
async def test_a_panel_that_somebody_may_want_stays(stage, reason):
    panel = await create(stage, "Ada", **({"profile": "work"} if reason == "a profile" else {}))
    await create(stage, "Bo")
    KEPT_FOR.get(reason, id)(panel)
    panel.forget(Agent("Ada"))
    assert await create(stage, "Cy") == "limit_reached" and not panel.closed


async def test_a_pause_of_all_agents_is_no_use_of_a_panel(stage):
    panel = await create(stage, "Ada")
    await create(stage, "Bo")
    panel.forget(Agent("Ada"))
    stage.app.pause_agents(True)
    stage.app.pause_agents(False)
    await create(stage, "Cy")
    assert panel.closed


async def test_after_a_restart_an_agents_panel_can_go_and_the_persons_stays(stage):
    person = Person(stage.app)
    before = await person.open_panel(stage.workspace, None), await create(stage, "Ada")
    saved = [*map(person.saved, before)]
    await asyncio.gather(*map(stage.app.close_panel, before))
    own, agents = [await person.open_panel(stage.workspace, None, for_agent=one.for_agent) for one in saved]
    await create(stage, "Bo")
    assert agents.closed and await create(stage, "Cy") == "limit_reached" and not own.closed

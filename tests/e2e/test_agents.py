"""Workspaces, ownership, the order of calls and the audit: all above the backends, so on one engine."""

import asyncio
import json

import pytest

from horizon.client import AsyncClient
from tests.support.app import eventually
from tests.support.driver import Driver, refusal

PAGE = "<h1>Order</h1><input aria-label=Name><button onclick='this.after(`pressed`)'>Go</button>"


@pytest.fixture(scope="module")
def _panel_id(app):
    client = app.client("agents")
    driver = Driver.create(client)
    driver.must("panel", release=True)
    yield driver.panel_id
    driver.call("close")


@pytest.fixture
def agent(app, site, _panel_id):
    """Makes agents on one panel, which shows a new page and has no owner."""
    made = []

    def make(name="first", **options):
        made.append(Driver(app.client("agents", agent=name, **options), _panel_id))
        return made[-1]

    make("set-up").go(site.page(PAGE))
    made[0].must("panel", release=True)
    yield make
    for driver in made:
        driver.client.close()
    eventually(lambda: make().must("panel")["owner"] is None)


@pytest.fixture
async def caller(app, agent):
    """Calls on that panel, many at a time."""
    panel_id = agent().panel_id
    async with AsyncClient("agents", home=app.home, start=False) as client:
        yield lambda tool, **given: asyncio.create_task(client.call(f"browser_{tool}", {"panel_id": panel_id, **given}))


def test_another_workspaces_panel_is_as_one_that_never_was(app, agent):
    panel_id, stranger = agent().panel_id, app.client("strangers")
    assert stranger.call("browser_list")["panels"] == []
    for tool in stranger.tools():
        if tool["input_schema"].get("required") == ["panel_id"]:
            assert stranger.call(tool["name"], panel_id=panel_id) == stranger.call(tool["name"], panel_id="p0"), tool
    assert refusal(stranger.call("browser_audit", panel_id=panel_id)) == "panel_not_found"
    assert refusal(stranger.call("browser_close", panel_id=panel_id)) == "panel_not_found"


def test_changing_claims_and_reading_does_not(agent):
    first, second = agent("first"), agent("second")
    first.snapshot()
    assert first.must("panel")["owner"] is None
    assert first.click("Go")["verified"]

    assert "pressed" in second.snapshot()
    for tool, arguments in [
        ("act", {"action": "reload"}),
        ("navigate", {"url": "about:blank"}),
        ("evaluate", {"expression": "1"}),
        ("resize", {"width": 500, "height": 500}),
        ("visibility", {"visible": False}),
        ("panel", {"release": True}),
        ("close", {}),
    ]:
        refused = second.call(tool, **arguments)
        assert (refusal(refused), refused["owner"]) == ("panel_owned", "first"), tool

    first.must("panel", release=True)
    assert second.click("Go")["verified"]
    assert refusal(first.click("Go")) == "panel_owned"


def test_a_claim_ends_with_its_client_unless_that_is_shared(agent):
    first, namesake = agent("twin"), agent("twin")
    first.click("Go")
    assert refusal(namesake.click("Go")) == "panel_owned"
    first.client.close()
    eventually(lambda: namesake.must("panel")["owner"] is None)

    shared = agent("shell", shared=True)
    shared.click("Go")
    shared.client.close()
    assert refusal(namesake.click("Go")) == "panel_owned"
    assert agent("shell", shared=True).must("panel", release=True)["owner"] is None


def test_each_agent_has_its_own_baseline(agent):
    first, second = agent("first"), agent("second")
    first.must("snapshot")
    assert "Order" in second.must("snapshot")["page"]["snapshot"]
    first.must("act", action="click", selector="button")
    assert first.must("snapshot")["unchanged"]
    assert "pressed" in json.dumps(second.must("snapshot"))


async def test_calls_on_one_panel_run_in_order(caller):
    slower_first = "new Promise(done => setTimeout(() => done((window.log ??= []).push({0})), 40 - 4 * {0}))"
    results = await asyncio.gather(*[caller("evaluate", expression=slower_first.format(n)) for n in range(10)])
    assert [result["page"]["value"] for result in results] == list(range(1, 11))


async def test_a_busy_panel_holds_up_neither_its_status_nor_another_panel(app, caller):
    stuck = caller("evaluate", expression="new Promise(() => {})")
    queued = caller("snapshot")
    assert "error" not in await caller("panel")
    other = await asyncio.to_thread(Driver.create, app.client("agents"))
    assert (await caller("snapshot", panel_id=other.panel_id))["observation_id"]
    assert not stuck.done() and not queued.done()
    stuck.cancel()
    assert (await queued)["observation_id"]
    other.must("close")


async def test_a_wait_lets_the_call_that_it_waits_for_pass(caller):
    waiting = caller("wait", text="pressed")
    assert (await caller("act", action="click", selector="button"))["verified"]
    assert "error" not in await waiting


async def test_a_cancelled_call_sends_no_input(caller):
    stuck = caller("evaluate", expression="new Promise(() => {})")
    click = caller("act", action="click", selector="button")
    await caller("panel")
    click.cancel()
    stuck.cancel()
    assert "pressed" not in (await caller("snapshot"))["page"]["snapshot"]
    events = (await caller("audit", limit=1000))["events"]
    assert [event["outcome"] for event in events if event["action"] == "browser_act"][-1] == "cancelled"


def test_the_audit_says_who_did_what_and_keeps_no_secret(app, site):
    driver = Driver.create(app.client("audited", agent="Ada"))
    url = site.page(PAGE)
    driver.go(f"{url}?token=hunter2#hunter2")
    driver.must(
        "act", steps=[{"action": "fill", "selector": "input", "value": "hunter2"}, {"action": "press", "key": "§"}]
    )
    driver.must("act", action="press", key="Enter")
    driver.must("evaluate", expression="'hunter2'")
    driver.must("http_auth", operation="set", username="hunter2", password="hunter2")
    driver.call("navigate", url="http://ada:hunter2@127.0.0.1/")
    assert "hunter2" not in driver.call("act", action="fill", valu="hunter2")["error"]["message"]
    driver.must("close")

    events = [event for event in driver.must("audit")["events"] if event["actor"] == "agent"]
    assert {event["name"] for event in events} == {"Ada"}
    assert [(event["action"].removeprefix("browser_"), event["outcome"]) for event in events[:3] + events[-3:]] == [
        ("create", "ok"),
        ("navigate", "load"),
        ("act", "verified"),
        ("navigate", "url_credentials_refused"),
        ("act", "invalid_input"),
        ("close", "ok"),
    ]
    assert events[1]["details"]["url"] == url
    assert events[2]["details"]["steps"] == [
        {"action": "fill", "selector": "input", "value_length": 7},
        {"action": "press", "key_length": 1},
    ]
    assert events[3]["details"]["key"] == "Enter"
    assert not any(b"hunter2" in file.read_bytes() for file in app.home.glob("audit.sqlite3*"))

    first = driver.must("audit", limit=2)
    assert first["has_more"] and len(first["events"]) == 2
    assert driver.must("audit", after_event_id=first["next_event_id"])["events"][0]["event_id"] > first["next_event_id"]
    assert refusal(driver.call("snapshot")) == "panel_not_found"

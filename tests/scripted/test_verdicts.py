"""Verdicts and diffs, apart from what any browser does."""

import pytest

from horizon.backends import events
from tests.support.driver import refusal, shown
from tests.support.scripted import Control


@pytest.fixture(autouse=True)
def _quick_end(monkeypatch):
    """The journal waits for a step's open requests, and several here are never answered."""
    monkeypatch.setattr("horizon._recording.step_journal._END_SECONDS", 0.05)


async def test_a_click_that_changes_the_page_is_verified_with_its_diff(stage):
    first = await stage.show(Control("button", "Save", lambda tab: tab.say("Saved")))
    assert shown(first) == 'button "Save" [ref=e1]'
    result = await stage.call("act", action="click", ref="e1")
    assert (result["verified"], result["evidence"], shown(result)) == (True, ["page"], '@@ e1\n+"Saved"')
    assert (await stage.call("snapshot"))["unchanged"]


async def test_a_dead_button_is_clicked_once_and_not_verified(quick_verdict, stage):
    await stage.show(dead := Control("button", "Save"))
    result = await stage.click("Save")
    assert (result["verified"], result["unchanged"], dead.clicks) == (False, True, 1)


async def test_a_failed_request_is_named(stage):
    await stage.show(Control("button", "Save", lambda tab: tab.request("https://shop.example/save", 500)))
    result = await stage.click("Save")
    assert result["evidence"] == ["request"]
    assert result["page"]["failed_requests"] == ["POST https://shop.example/save: 500"]


async def test_a_navigation_ends_the_refs(stage):
    await stage.show(Control("link", "Next", lambda tab: tab.load("https://shop.example/next")))
    assert (await stage.call("act", action="click", ref="e1"))["evidence"] == ["navigation"]
    assert refusal(await stage.call("act", action="click", ref="e1")) == "stale_reference"


async def test_a_crash_after_the_input_leaves_the_action_in_doubt(stage):
    await stage.show(Control("button", "Save", lambda tab: tab.emit(events.Crashed())))
    assert refusal(await stage.click("Save")) == "action_in_doubt"
    assert refusal(await stage.call("snapshot")) == "panel_crashed"


async def test_under_guarded_a_panel_in_doubt_takes_no_more(stage):
    stage.configure('[policy]\npreset = "guarded"\nallowed_hosts = ["shop.example"]')

    def hang(_):
        raise TimeoutError

    await stage.show(Control("button", "Hang", hang))
    assert refusal(await stage.call("act", action="click", ref="e1")) == "action_in_doubt"
    assert "error" not in await stage.call("snapshot")
    assert (await stage.call("panel", release=True))["in_doubt"]
    assert refusal(await stage.call("navigate", url="https://shop.example/")) == "action_in_doubt"
    assert refusal(await stage.call("act", action="reload")) == "action_in_doubt"
    assert (await stage.call("close"))["closed"]


async def test_steps_stop_at_the_first_that_fails(stage):
    first, last = (Control("button", name, lambda tab: tab.say("Done")) for name in ("First", "Last"))
    await stage.show(first, Control("button", "Off", refusal="element_disabled"), last)
    result = await stage.call("act", steps=[{"action": "click", "name": name} for name in ("First", "Off", "Last")])
    assert (refusal(result), len(result["steps"]), first.clicks, last.clicks) == ("element_disabled", 2, 1, 0)


async def test_each_agent_has_its_own_diff(stage):
    await stage.show(Control("button", "Save", lambda tab: tab.say("Saved")))
    await stage.call("snapshot", agent="Grace")
    await stage.click("Save")
    assert '"Saved"' in shown(await stage.call("snapshot", agent="Grace"))


def saving_to(url):
    """It says "Saved" before the server does, which never answers."""
    return Control("button", "Save", lambda tab: (tab.say("Saved"), tab.request(url)))


@pytest.mark.parametrize(
    ("path", "keys", "goes_on"),
    [
        ("save", {}, False),
        ("save", {"expect": "Saved"}, False),
        ("save", {"allow_errors": True}, True),
        ("bus/longpolling", {}, True),
    ],
)
async def test_a_job_stops_at_a_write_that_has_no_answer(stage, path, keys, goes_on):
    await stage.show(
        saving_to(f"https://shop.example/{path}"), last := Control("button", "Last", lambda tab: tab.say("Done"))
    )
    steps = [{"action": "click", "name": "Save", **keys}, {"action": "click", "name": "Last"}]
    result = await stage.call("act", steps=steps, timeout_millis=60)
    assert (result["verified"], last.clicks) == (goes_on, goes_on)
    assert goes_on or (result["steps"][0]["settled"] is False and "not answered" in result["steps"][0]["hint"])


async def test_a_script_stops_at_a_write_that_has_no_answer_but_a_lone_step_only_says_so(stage):
    await stage.show(saving_to("https://shop.example/save"))
    result = await stage.call("script", code="click('Save', timeout_millis=60)")
    assert (result["state"], result.get("reason"), result["steps_verified"]) == ("stopped", "not_verified", 0)
    alone = await stage.click("Save", timeout_millis=60)
    assert alone["verified"] and not alone["settled"] and "not answered" in alone["hint"]


@pytest.mark.parametrize("status", [200, 500])
async def test_an_answer_that_comes_during_a_later_wait_counts(stage, status):
    def answer(record):
        if record.action == "click":
            stage.tab.answer(*stage.panel.page.requests.in_flight, status)

    await stage.show(saving_to("https://shop.example/save"))
    stage.app.history.on_finished.append(answer)
    steps = [{"action": "click", "name": "Save"}, {"action": "wait", "text": "Saved"}]
    result = await stage.call("act", steps=steps, timeout_millis=60)
    assert (len(result["steps"]), result["verified"]) == (2, status == 200)

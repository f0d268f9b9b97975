"""With no window, the person is asked in their MCP client."""

import asyncio
import json

import mcp_types as types
import pytest

from tests.support.driver import refusal
from tests.support.mcp_client import head, mcp_client, mcp_client_here
from tests.support.passing_config import passing_config

both_protocols = pytest.mark.parametrize("mode", ["legacy", "auto"])
YES = types.ElicitResult(action="accept", content={"approve": True})
WORKSPACE = "--workspace", "asking"
ORDER = {"action": "click", "name": "Place order"}


@pytest.fixture
def asking(app):
    with passing_config(app):
        app.configure("[workspaces.asking.policy]\napprove_loopback = true")
        yield app


class Shop:
    """Its person gives the answers that are put in `answers`."""

    def __init__(self, site):
        self.questions, self.answers = [], asyncio.Queue()
        self._site = site
        self.url = site.page(
            """<p>Total: $40.00 <button onclick="this.after('!'), fetch('order')">Place order</button>
            <button onclick="this.after('!'), fetch('gift')">Wrap it</button>""",
            {"order": "", "gift": ""},
        )

    async def person(self, _, params):
        self.questions.append(params.message)
        return await self.answers.get()

    def count(self, what):
        return len(self._site.seen(self.url.removeprefix(self._site.origin) + what))


@both_protocols
async def test_only_a_persons_yes_lets_the_order_through(asking, site, mode):
    shop = Shop(site)
    async with mcp_client_here(
        asking, *WORKSPACE, "--agent", mode, mode=mode, elicitation_callback=shop.person
    ) as client:
        panel = {"panel_id": (await head(client, "browser_create", url=shop.url))["panel_id"]}
        for answer, code in [
            (types.ElicitResult(action="accept"), "approval_required"),
            (types.ElicitResult(action="accept", content={"approve": "false"}), "approval_required"),
            (types.ElicitResult(action="cancel", content={"approve": True}), "approval_required"),
            (types.ElicitResult(action="accept", content={"approve": False}), "approval_denied"),
            (types.ElicitResult(action="decline"), "approval_denied"),
        ]:
            shop.answers.put_nowait(answer)
            assert refusal(await head(client, "browser_act", **panel, **ORDER)) == code
        assert shop.count("order") == 0

        shop.answers.put_nowait(YES)
        done = await head(client, "browser_act", **panel, steps=[{"action": "click", "name": "Wrap it"}, ORDER])
        assert (done["steps_verified"], shop.count("gift"), shop.count("order")) == (2, 1, 1)
        shop.answers.put_nowait(YES)
        assert (await head(client, "browser_script", **panel, code="click('Place order')"))["state"] == "done"
        events = (await head(client, "browser_audit", **panel))["events"]
        await head(client, "browser_close", **panel)
    assert shop.questions == [f'{mode} needs your approval (order). On {site.origin}: click "Place order"'] * 7
    answered = [(one["outcome"], one["details"]["answered_in"]) for one in events if one["actor"] == "person"]
    assert answered == [("denied", "client")] * 2 + [("approved", "client")] * 2


async def test_the_question_outlasts_its_call_and_no_tool_call_answers_it(asking, site):
    shop = Shop(site)
    async with mcp_client(asking, *WORKSPACE, mode="legacy", elicitation_callback=shop.person) as client:
        panel = {"panel_id": (await head(client, "browser_create", url=shop.url))["panel_id"]}
        request_id = (await head(client, "browser_act", **panel, **ORDER, timeout_millis=200))["request_id"]
        assert refusal(await head(client, "horizon.answer", request_id=request_id, approved=True)) == "invalid_input"
        resume = {**panel, "resume_request_id": request_id}
        assert refusal(await head(client, "browser_act", **resume, timeout_millis=200)) == "approval_required"
        assert shop.count("order") == 0
        shop.answers.put_nowait(YES)
        assert (await head(client, "browser_act", **resume))["verified"]

        shop.answers.put_nowait(types.ElicitResult(action="cancel"))
        held = await head(client, "browser_script", **panel, code="click('Place order')")
        assert (held["state"], held["reason"]) == ("running", "approval_required"), json.dumps(held)
        await head(client, "browser_close", **panel)
    assert (len(shop.questions), shop.count("order")) == (2, 1)

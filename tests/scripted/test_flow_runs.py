"""A flow's run outlasts the call that began it."""

from horizon._core.control import Agent
from horizon._server.gate import pass_gate
from horizon._tools import TOOLS
from tests.support.driver import refusal
from tests.support.scripted import Control


async def test_a_long_run_answers_running_and_is_resumed_or_cancelled(stage, tmp_path):
    async def flow(agent, **arguments):
        return await pass_gate(stage.app, stage.workspace, agent, TOOLS["browser_flow"], arguments)

    await stage.show()
    (tmp_path / "wait.toml").write_text('[[step]]\naction = "expect"\nexpect = "Shipped"')
    ada, given = Agent("Ada", project=tmp_path), {"panel_id": stage.panel.id, "operation": "run", "path": "wait.toml"}
    running = await flow(ada, **given, timeout_millis=10)
    assert (running["state"], running["step"], stage.records[-1].outcome) == ("running", 1, "pending")
    assert refusal(await flow(ada, **given)) == "script_running"
    stopped = await flow(ada, resume_request_id=running["request_id"], cancel=True)
    assert (stopped["state"], stopped["reason"], stopped["step"]) == ("diverged", "cancelled", 1)

    running = await flow(Agent("Ada", project=tmp_path, reply_seconds=1), **given)
    stage.tab.say("Shipped")
    passed = await flow(ada, operation="run", resume_request_id=running["request_id"])
    assert (passed["state"], passed["steps_run"], stage.panel.run) == ("passed", 1, None)


async def test_a_flow_in_doubt_stops_a_script(stage, tmp_path):
    await stage.show(Control("button", "Save", lambda tab: tab.request("https://shop.example/save", 200)))
    (tmp_path / "save.toml").write_text('[[step]]\naction = "click"\nrole = "button"\nname = "Save"')
    arguments = {"panel_id": stage.panel.id, "code": "flow('save.toml')"}
    ada = Agent("Ada", project=tmp_path)
    result = await pass_gate(stage.app, stage.workspace, ada, TOOLS["browser_script"], arguments)
    assert (result["state"], result.get("reason")) == ("stopped", "unproven")

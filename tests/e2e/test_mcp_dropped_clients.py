"""HTTP clients that go without ending their sessions."""

import asyncio
import json
import subprocess

import aiohttp
import pytest

from tests.support.app import _WITH_LIMITS, eventually

MOST_SESSIONS = 32
LIMITS = {"horizon._cli.mcp_bridge.MOST_SESSIONS": MOST_SESSIONS, "horizon._cli.mcp_sessions._RETURN_SECONDS": 0.3}
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "codex-mcp-client", "version": "1"},
}


@pytest.fixture(scope="module")
def served(app):
    command = [*_WITH_LIMITS, json.dumps(LIMITS), "mcp", "--http", "0", "--workspace", "dropping"]
    with subprocess.Popen(command, env=app.environment, cwd=app.project, stdout=subprocess.PIPE) as server:
        yield json.loads(server.stdout.readline())
        server.terminate()


class Caller:
    """Leaving it closes its connections, as the end of a process does."""

    def __init__(self, served):
        self._url = served["url"]
        self._headers = {"Authorization": f"Bearer {served['token']}", "Accept": "application/json, text/event-stream"}

    async def __aenter__(self):
        self._http = aiohttp.ClientSession()
        return self

    async def __aexit__(self, *_):
        await self._http.close()

    async def post(self, method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return await self._http.post(self._url, headers=self._headers, json=message)

    async def greet(self):
        answer = await self.post("initialize", HELLO)
        assert "serverInfo" in await answer.text()
        self._headers["Mcp-Session-Id"] = answer.headers["Mcp-Session-Id"]

    async def listen(self):
        self._stream = await self._http.get(self._url, headers=self._headers)

    async def begin(self, tool, **arguments):
        return await self.post("tools/call", {"name": tool, "arguments": arguments})

    async def call(self, tool, **arguments):
        last = (await (await self.begin(tool, **arguments)).text()).rpartition("data: ")[2]
        return json.loads(json.loads(last)["result"]["content"][0]["text"].partition("\n")[0])


async def test_a_killed_clients_steps_stop_and_its_claims_end(app, site, served):
    watcher = app.client("dropping")
    url = site.page("""<button onclick="this.after('!'), fetch('first-step')">Go</button>""", {"first-step": ""})
    steps = [{"action": "click", "name": "Go"}, {"action": "wait", "text": "never"}, {"action": "click", "name": "Go"}]

    def owners():
        return [watcher.call("browser_panel", panel_id=one)["owner"] for one in panels]

    async with Caller(served) as staying:
        async with Caller(served) as busy, Caller(served) as idle:
            panels = []
            for caller in (busy, idle, staying):
                await caller.greet()
                panels.append((await caller.call("browser_create", url=url))["panel_id"])
            await idle.listen()
            under_way = await busy.begin("browser_act", panel_id=panels[0], steps=steps, timeout_millis=60_000)
            await asyncio.to_thread(eventually, lambda: site.seen("first-step"))
            assert owners() == ["Codex", "Codex 2", "Codex 3"] and under_way.ok
            assert (await staying.call("browser_close", panel_id=panels[1]))["owner"] == "Codex 2"
        await asyncio.to_thread(eventually, lambda: owners() == [None, None, "Codex 3"])
        events = watcher.call("browser_audit", panel_id=panels[0])["events"]
        assert [one["outcome"] for one in events if one["action"] == "browser_act"] == ["cancelled"]
        assert watcher.call("browser_audit", panel_id=panels[1])["events"][0]["name"] == "Codex 2"
        async with idle:  # One that was only cut off goes on.
            assert (await idle.call("browser_close", panel_id=panels[1]))["closed"]
        for panel_id in panels[::2]:
            await staying.call("browser_close", panel_id=panel_id)


async def test_dropped_sessions_make_room_and_one_at_work_is_kept(served):
    async with Caller(served) as working:
        await working.greet()
        await working.call("browser_list")
        for _ in range(MOST_SESSIONS + 8):
            async with Caller(served) as dropped:
                await dropped.greet()
        for caller in (working, dropped):
            async with Caller(served) as again:
                again._headers = caller._headers
                assert "panels" in await again.call("browser_list")

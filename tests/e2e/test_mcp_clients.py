"""MCP over HTTP, and the ways of real clients."""

import asyncio
import json
import subprocess

import aiohttp
import httpx2
import mcp_types as types
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.app import HORIZON
from tests.support.mcp_client import head, mcp_client_here
from tests.support.passing_config import passing_config


@pytest.fixture(scope="module")
def served(app):
    command = [*HORIZON, "mcp", "--http", "0", "--workspace", "over http"]
    with subprocess.Popen(command, env=app.environment, cwd=app.project, stdout=subprocess.PIPE) as server:
        told = json.loads(server.stdout.readline())
        yield told["url"], {"Authorization": f"Bearer {told['token']}"}
        server.terminate()


def over_http(served, **options):
    sender = httpx2.AsyncClient(headers=served[1], trust_env=False, timeout=60)
    return Client(streamable_http_client(served[0], http_client=sender), **options)


async def test_http_needs_its_token_and_refuses_a_foreign_origin(served):
    url, token = served
    tried = {}, {"Authorization": "Bearer wrong"}, token | {"Origin": "http://localhost:1"}
    for headers, status in zip(tried, (401, 401, 403), strict=True):
        async with aiohttp.request("POST", url, headers=headers, json={}) as answer:
            assert answer.status == status


async def test_each_http_session_is_one_agent(served):
    async with over_http(served) as second:
        async with over_http(served, mode="legacy") as first, over_http(served) as third:
            panel = {"panel_id": (await head(third, "browser_create"))["panel_id"]}
            for other in (first, second):
                assert "error" in await head(other, "browser_resize", **panel, width=500, height=500)
        while (await head(second, "browser_panel", **panel))["owner"]:
            await asyncio.sleep(0.05)
        assert (await head(second, "browser_close", **panel))["closed"]


def test_a_bare_path_is_a_root_too(app, tmp_path):
    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    (root := tmp_path / "my shop").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*HORIZON, "mcp"], env=app.environment, cwd="/", **pipes) as server:
        facts = {"capabilities": {"roots": {}}, "clientInfo": {"name": "cursor", "version": "1"}}
        send(id=1, method="initialize", params={"protocolVersion": "2025-06-18", **facts})
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "browser_list"})
        send(id=json.loads(server.stdout.readline())["id"], result={"roots": [{"uri": str(root)}]})
        assert "my shop" in server.stdout.readline()


async def test_tools_are_annotated_and_replies_fit_the_client(app, site):
    info = types.Implementation(name="Visual Studio Code", version="1")
    async with mcp_client_here(app, "--workspace", "cutting", client_info=info) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        url = site.page("".join(f"<p>Line number {number}" for number in range(900)))
        panel = {"panel_id": (await head(client, "browser_create", url=url))["panel_id"]}
        usual, asked = [
            await client.call_tool("browser_snapshot", panel | {"full": True} | more)
            for more in ({}, {"max_bytes": 12_000})
        ]
        await head(client, "browser_close", **panel)
    assert 6_000 < len(usual.content[0].text) < 8_000 < len(asked.content[0].text)
    said = {name: (one.read_only_hint, one.destructive_hint, one.open_world_hint) for name, one in hints.items()}
    assert all(None not in one for one in said.values())
    assert (said["browser_act"], said["browser_resize"]) == ((False, True, True), (False, False, False))


async def test_a_changed_tool_list_is_announced(app, monkeypatch):
    async def hear(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    changed = asyncio.Event()
    monkeypatch.setattr("horizon._cli.mcp_bridge._POLICY_LOOK_SECONDS", 0.05)
    async with mcp_client_here(app, "--workspace", "changing", mode="legacy", message_handler=hear) as client:
        assert "browser_mock" in str(await client.list_tools())
        with passing_config(app):
            app.configure("workspaces.changing.policy.allow_mocks = false")
            await asyncio.wait_for(changed.wait(), 20)
            assert "browser_mock" not in [tool.name for tool in (await client.list_tools()).tools]

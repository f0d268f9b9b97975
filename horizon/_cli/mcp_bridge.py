"""The MCP server. It passes each MCP request on to the tool socket."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

import horizon
from horizon import assets
from horizon._cli.mcp_agent import ROOTS, Context, McpAgent, name_of
from horizon._cli.mcp_clients import reply_bytes_of
from horizon._json import Json, without
from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid, render
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.tasks import Tasks
from horizon.client import AsyncClient

SESSION_HEADER = "mcp-session-id"
MOST_SESSIONS = 512
EXCHANGE = "horizon.exchange"
"""The key of the `Exchange` in an HTTP request's scope."""
_PROGRESS_SECONDS = 2
_POLICY_LOOK_SECONDS = 1


@dataclass(eq=False)
class Exchange:
    """One HTTP request and its response."""

    agent_key: str
    calls: list[asyncio.Task[Json]] = field(default_factory=list)
    is_dropped: bool = False

    def drop(self) -> None:
        """The client has hung up. No stream can be resumed here, so nobody could learn what its calls did."""
        self.is_dropped = True
        for call in self.calls:
            call.cancel()


def _instructions() -> str:
    """The server's instructions are the first section of the agent's skill."""
    return assets.text("skill/SKILL.md").split("\n## ")[1].partition("\n")[2].strip()


async def _report_progress(context: Context, tool: str) -> None:
    """Clients give up on a call that stays silent. The SDK sends nothing unless the call has a progress token."""
    for seconds in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await context.session.report_progress(seconds, message=f"{tool} has waited {seconds} s")


def _tool(spec: Json, reply_bytes: int | None) -> types.Tool:
    # A model chooses no timeout by its default, which would cost it tokens in nearly every tool.
    listed = spec["input_schema"]["properties"].items()
    properties = {name: without(one, "default") if name.endswith("_millis") else one for name, one in listed}
    if reply_bytes and properties.get("max_bytes", {}).get("default", 0) > reply_bytes:
        properties["max_bytes"] = {"type": "integer", "default": reply_bytes}
    schema = {**spec["input_schema"], "properties": properties}
    hints = {f"{name}_hint": spec.get(name) for name in ("read_only", "destructive", "open_world")}
    annotations = types.ToolAnnotations(**hints)
    return types.Tool(name=spec["name"], description=spec["description"], input_schema=schema, annotations=annotations)


class _Server(Server[Any]):
    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


class McpBridge:
    def __init__(self, options: argparse.Namespace, starting: asyncio.Task[None]) -> None:
        self._options, self._starting = options, starting
        self._tasks = Tasks()
        self._agents = BoundedDict[str, McpAgent](MOST_SESSIONS, lambda _, agent: self._let_go(agent))
        self._listeners = InMemorySubscriptionBus()
        self._listening = ListenHandler(self._listeners)
        self._started_at = time.time()
        self.server = _Server(
            "horizon",
            version=horizon.__version__,
            instructions=_instructions(),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=self._listen,
        )

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._tasks.spawn(self._announce_changes(), "watch the policy")
        try:
            yield
        finally:
            await self._tasks.close()
            await asyncio.gather(*(agent.close() for agent in self._agents.values()))

    async def serve_stdio(self) -> None:
        async with self.running(), stdio_server() as (incoming, outgoing):
            await self.server.run(incoming, outgoing, self.server.create_initialization_options())

    def _let_go(self, agent: McpAgent) -> None:
        self._tasks.spawn(agent.close(), "end an agent")

    def end_agent(self, key: str) -> None:
        if agent := self._agents.pop(key, None):
            self._let_go(agent)

    def is_at_work(self, key: str) -> bool:
        return key in self._agents and self._agents[key].client is not None

    def _exchange_of(self, context: Context) -> Exchange | None:
        return context.request.scope[EXCHANGE] if context.request and self._options.http is not None else None

    def _agent_of(self, context: Context) -> McpAgent:
        """A client with no session is known by its name."""
        key, connected_at = "", self._started_at
        if exchange := self._exchange_of(context):
            exchange.agent_key = key = exchange.agent_key or f"named {name_of(context)}"
            connected_at = time.time()
        self._agents[key] = self._agents.get(key) or McpAgent(self._options, connected_at)
        return self._agents[key]

    async def _announce_changes(self) -> None:
        """The tools follow the workspace's policy, and the workspace may be known only after they were listed."""
        file, seen = Home.find().config, None
        while True:
            await asyncio.sleep(_POLICY_LOOK_SECONDS)
            changed_at = file.stat().st_mtime_ns if file.is_file() else 0
            state = changed_at, [agent.workspace for agent in self._agents.values()]
            if state == seen:
                continue
            seen = state
            for agent in [*self._agents.values()]:
                if agent.session and await agent.tools_have_changed():
                    if agent.session.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
                        await agent.session.send_tool_list_changed()
                    else:
                        await self._listeners.publish(ToolsListChanged())

    async def _listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        self._agent_of(context)  # The stream shows that its agent is still there.
        return await self._listening(context, params)

    async def _list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        await asyncio.shield(self._starting)
        specs, reply_bytes = await self._agent_of(context).tools(context), reply_bytes_of(name_of(context))
        return types.ListToolsResult(tools=[_tool(spec, reply_bytes) for spec in specs])

    async def _result(
        self, context: Context, params: types.CallToolRequestParams, agent: McpAgent, client: AsyncClient
    ) -> Json | types.InputRequiredResult:
        await asyncio.shield(self._starting)
        if params.name.startswith("horizon."):  # The socket's own methods are for commands, and not for a model.
            raise invalid(f"There is no tool {params.name[:100]!r}.")
        if params.request_state in (None, ROOTS):
            call = agent.approvals.begin(client.call(params.name, params.arguments))
        else:
            call = await agent.approvals.take_up(params)
        if exchange := self._exchange_of(context):
            exchange.calls.append(call)
            if exchange.is_dropped:
                call.cancel()
        try:
            question = await agent.approvals.attend(context, params, call)
        except BaseException:
            call.cancel()
            raise
        if call.cancelled():
            raise Refusal("action_in_doubt", "The call was cut off. Take a snapshot before you repeat anything.")
        return question or call.result()

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        agent = self._agent_of(context)
        if (client := await agent.connect(context, params)) is None:
            return types.InputRequiredResult(input_requests={ROOTS: types.ListRootsRequest()}, request_state=ROOTS)
        progress = asyncio.create_task(_report_progress(context, params.name), name="report progress")
        try:
            result = await self._result(context, params, agent, client)
        except Refusal as refusal:
            result = refusal.result()
        finally:
            progress.cancel()
        if isinstance(result, types.InputRequiredResult):
            return result
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=render(result))]
        if image := result.get("image"):
            content.append(types.ImageContent(type="image", data=image["data"], mime_type=image["media_type"]))
        return types.CallToolResult(content=content, is_error="error" in result)

"""MCP on one side, the tool socket on the other."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import itertools
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

import horizon
from horizon import assets
from horizon._wire import launch, protocol
from horizon._wire.connection import NotRunning
from horizon._wire.home import Home
from horizon._wire.results import Json, Refusal, render
from horizon.client import AsyncClient

_PROGRESS_SECONDS = 2
_ROOTS_SECONDS = 3
_ROOTS = "roots"
Context = ServerRequestContext[Any]


def _instructions() -> str:
    """The skill's first section is its gist."""
    return assets.text("skill/SKILL.md").split("\n## ")[1].partition("\n")[2].strip()


def _first_folder(roots: object) -> Path | None:
    for root in roots.roots if isinstance(roots, types.ListRootsResult) else ():
        address = urlsplit(str(root.uri))
        folder = Path(url2pathname(address.path))
        if address.scheme == "file" and folder.is_dir() and protocol.project_folder(folder):
            return folder
    return None


async def _roots(context: Context) -> types.ListRootsResult | None:
    with contextlib.suppress(MCPError, TimeoutError, ValueError):
        asking = context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        return await asyncio.wait_for(asking, _ROOTS_SECONDS)
    return None


async def _report_progress(context: Context, tool: str) -> None:
    """Clients give up on a call that stays silent. The SDK sends nothing unless the call has a progress token."""
    for seconds in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await context.session.report_progress(seconds, message=f"{tool} has waited {seconds} s")


class Bridge:
    def __init__(self, options: argparse.Namespace, starting: asyncio.Task[None]) -> None:
        self._options = options
        self._starting = starting
        self._client: AsyncClient | None = None
        self._connected_at = time.time()

    async def serve(self) -> None:
        server: Server[Any] = Server(
            "horizon",
            version=horizon.__version__,
            instructions=_instructions(),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            if self._client:
                await self._client.close()

    async def _specs(self, context: Context) -> list[Json]:
        """Those that the workspace's policy permits. Where the roots cannot be asked for yet, the folder stands in."""
        if self._client is None and self._needs_roots(context) and context.session.can_send_request:
            self._client = self._make_client(context, await _roots(context))
        key = (self._client or self._make_client(context, None))._key
        await asyncio.shield(self._starting)
        with contextlib.suppress(NotRunning, Refusal):
            return list((await launch.control(Home.find(), "horizon.tools", {"key": key}))["tools"])
        # With the app down the tools are still offered, so that a call can say what is wrong.
        from horizon._tools import TOOLS

        return [tool.spec for tool in TOOLS.values()]

    async def _list_tools(self, context: Context, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=spec["name"],
                    description=spec["description"],
                    input_schema=spec["input_schema"],
                    annotations=types.ToolAnnotations(read_only_hint=True) if spec["read_only"] else None,
                )
                for spec in await self._specs(context)
            ]
        )

    def _needs_roots(self, context: Context) -> bool:
        offered = context.session.client_capabilities
        return bool(offered and offered.roots is not None and not self._options.project)

    def _make_client(self, context: Context, roots: object) -> AsyncClient:
        options, params = self._options, context.session.client_params
        announced = "".join(filter(str.isprintable, params.client_info.name if params else "")).strip()
        name = options.agent or announced[: protocol.LONGEST_NAME] or "agent"
        client = AsyncClient(options.workspace, agent=name, project=options.project or _first_folder(roots))
        client._made_at = self._connected_at
        return client

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if self._client is None:
            roots: object = (params.input_responses or {}).get(_ROOTS)
            if self._needs_roots(context) and params.request_state is None:
                # Newer protocols have no requests from the server: the client repeats the call with the answer.
                if not context.session.can_send_request:
                    asked: types.InputRequests = {_ROOTS: types.ListRootsRequest()}
                    return types.InputRequiredResult(input_requests=asked, request_state=_ROOTS)
                roots = await _roots(context)
            self._client = self._client or self._make_client(context, roots)
        progress = asyncio.create_task(_report_progress(context, params.name), name="report progress")
        try:
            await asyncio.shield(self._starting)
            result = await self._client.call(params.name, params.arguments)
        finally:
            progress.cancel()
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=render(result))]
        if image := result.get("image"):
            content.append(types.ImageContent(type="image", data=image["data"], mime_type=image["media_type"]))
        return types.CallToolResult(content=content, is_error="error" in result)

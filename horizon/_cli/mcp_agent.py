"""One MCP session, as one agent on the tool socket."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from pathlib import Path
from typing import Any, Literal

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from horizon._cli.mcp_approvals import McpApprovals, can_ask
from horizon._cli.mcp_clients import folder_of, readable_name, reply_bytes_of, reply_seconds_of
from horizon._json import Json
from horizon._wire import launch, protocol
from horizon._wire.connection import NotRunning
from horizon._wire.home import Home
from horizon._wire.project import exact_project, project_around
from horizon._wire.results import Refusal
from horizon.backends.tasks import in_time
from horizon.client import AsyncClient

Context = ServerRequestContext[Any]
ROOTS = "roots"
_ROOTS_SECONDS = 3


def _addresses(answer: object) -> list[str]:
    return [str(root.uri) for root in answer.roots] if isinstance(answer, types.ListRootsResult) else []


async def _ask_for_roots(context: Context) -> list[str]:
    try:
        asking = context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        return _addresses(await in_time(asking, _ROOTS_SECONDS))
    except ValidationError as error:  # The SDK refuses a bare path, but says what it was.
        return [str(fault["input"]) for fault in error.errors() if fault["loc"][-1:] == ("uri",)]
    except (MCPError, TimeoutError):
        return []


def _project_among(roots: list[str]) -> Path | None:
    # Cursor starts a server in the home folder, and names the open folders here.
    named = [*roots, *os.environ.get("WORKSPACE_FOLDER_PATHS", "").split(",")]
    folders = (Path(folder) for root in named if (folder := folder_of(root, sys.platform)))
    first = next((one for one in folders if os.path.isdir(one) and exact_project(one)), None)  # noqa: PTH112
    return first and project_around(first, Home.find(), is_root=True)


def name_of(context: Context, field: Literal["name", "title"] = "name") -> str:
    params = context.session.client_params
    said = params and getattr(params.client_info, field)
    return "".join(filter(str.isprintable, said or "")).strip()[: protocol.LONGEST_NAME]


class McpAgent:
    def __init__(self, options: argparse.Namespace, connected_at: float) -> None:
        self.client: AsyncClient | None = None
        """None until its project is known."""
        self.session: ServerSession | None = None
        self._options, self._connected_at = options, connected_at
        self.workspace = ""
        """The key of its workspace."""
        self._offered: list[Json] = []
        self.approvals = McpApprovals()

    def _needs_roots(self, context: Context) -> bool:
        """Roots are ignored over HTTP, where they may be another machine's and must open no folder of this one."""
        offered = context.session.client_capabilities
        return bool(offered and offered.roots is not None and not self._options.project and self._options.http is None)

    def _make_client(self, context: Context, roots: list[str]) -> AsyncClient:
        options, announced = self._options, name_of(context)
        project = options.project or _project_among(roots)
        name = options.agent or readable_name(announced, name_of(context, "title"))
        client = AsyncClient(options.workspace, agent=name, project=project)
        client._made_at = self._connected_at
        self.workspace = client._key
        client._headers[protocol.REPLY_BYTES_HEADER] = str(reply_bytes_of(announced) or "")
        client._headers[protocol.REPLY_SECONDS_HEADER] = str(reply_seconds_of(announced) or "")
        client._headers[protocol.OWN_NAME_HEADER] = "1"
        if can_ask(context):
            client._headers[protocol.ASKS_PERSON_HEADER], client._on_notification = "1", self.approvals.hear
        return client

    async def connect(self, context: Context, params: types.CallToolRequestParams) -> AsyncClient | None:
        """None if the client must repeat the call with its roots. In newer protocols a server cannot ask for them."""
        if self.client is None:
            roots = _addresses((params.input_responses or {}).get(ROOTS))
            if self._needs_roots(context) and params.request_state is None:
                if not context.session.can_send_request:
                    return None
                roots = await _ask_for_roots(context)
            self.client = self.client or self._make_client(context, roots)
        return self.client

    async def _permitted(self) -> list[Json] | None:
        with contextlib.suppress(NotRunning, Refusal):
            return list((await launch.control(Home.find(), "horizon.tools", {"key": self.workspace}))["tools"])
        return None

    async def tools(self, context: Context) -> list[Json]:
        """The tools that the workspace's policy permits. Until the roots are known, the current folder is used."""
        if self.client is None and self._needs_roots(context) and context.session.can_send_request:
            self.client = self._make_client(context, await _ask_for_roots(context))
        if self.client is None:
            self._make_client(context, [])
        if (specs := await self._permitted()) is None:
            # With the app down the tools are still offered, so that a call can say what is wrong.
            from horizon._tools import TOOLS

            specs = [tool.spec for tool in TOOLS.values()]
        self._offered, self.session = specs, context.session
        return specs

    async def tools_have_changed(self) -> bool:
        """Whether the permitted tools differ from those that were last listed."""
        return bool(self._offered) and await self._permitted() not in (None, self._offered)

    async def close(self) -> None:
        await self.approvals.close()
        if self.client:
            await self.client.close()

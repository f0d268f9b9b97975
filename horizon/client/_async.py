"""`AsyncClient`: calls tools over the socket, and adapts them for Anthropic's and OpenAI's APIs."""

from __future__ import annotations

import asyncio
import contextlib
import os
import secrets
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from horizon._json import Json, only, parse_json
from horizon._wire import launch, protocol
from horizon._wire.connection import Connection, NotRunning
from horizon._wire.home import Home
from horizon._wire.person_settings import PersonSettings
from horizon._wire.project import current_project, exact_project
from horizon._wire.results import Refusal, invalid, render, unless_refused

_GRACE_SECONDS = 15


class HorizonError(Exception):
    """Horizon could not be reached, where there is no result to say so. `code` is a refusal's code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def _field(given: object, name: str) -> Any:
    """The SDKs give objects, and their JSON gives dictionaries."""
    return given.get(name) if isinstance(given, Mapping) else getattr(given, name, None)


def _patience(tool: str, arguments: Mapping[str, Any]) -> float:
    """How many seconds to wait for a reply: longer than the app's own timeout, so that its answer arrives."""
    if tool == "browser_flow" and (arguments.get("operation") == "run" or arguments.get("resume_request_id")):
        return protocol.FLOW_SECONDS + _GRACE_SECONDS
    asked = protocol.LONGEST_TIMEOUT_MILLIS if tool == "browser_table" else 0
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        asked = min(int(float(arguments.get("timeout_millis", asked))), protocol.LONGEST_TIMEOUT_MILLIS)
    return max(asked / 1000, protocol.CALL_SECONDS) + _GRACE_SECONDS


class AsyncClient:
    """One agent. It connects at its first call, and again if the app has restarted.

    With `shared`, all clients of one `agent` name are the same agent, and its claims outlast the client.
    Without `start`, a call fails when no app runs.
    """

    def __init__(
        self,
        workspace: str | None = None,
        *,
        agent: str = "script",
        project: str | os.PathLike[str] | None = None,
        home: str | os.PathLike[str] | None = None,
        shared: bool = False,
        start: bool = True,
    ) -> None:
        workspace = workspace or os.environ.get("HORIZON_WORKSPACE")
        for what, name in (("workspace", workspace or "default"), ("agent", agent)):
            if not (name.strip() and name.isprintable() and len(name) <= protocol.LONGEST_NAME):
                raise ValueError(f"The {what} name must be 1 to {protocol.LONGEST_NAME} printable characters.")
        if project and not os.path.isdir(os.path.expanduser(project)):  # noqa: PTH111, PTH112 - Path's own can raise.
            raise ValueError(f"The project {project} is no folder.")
        self._home = Home.find(home)
        folder = exact_project(Path(project)) if project else current_project(self._home)
        self._key = protocol.workspace_key(workspace, folder)
        self._start = start
        self._headers = {
            protocol.AGENT_HEADER: quote(agent),
            protocol.PROJECT_HEADER: quote(os.fsencode(folder or "")),
            protocol.SESSION_HEADER: "" if shared else secrets.token_hex(8),
        }
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._made_at = time.time()
        self._on_notification: Callable[[str, Json], None] = lambda *_: None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _open(self) -> Connection:
        endpoint = protocol.AppEndpoint.read(self._home)
        if endpoint is None:
            raise NotRunning
        token = endpoint.tokens.get(self._key)
        if token is None:
            opened = await launch.control(self._home, "horizon.workspace", {"key": self._key})
            token = unless_refused(opened)["token"]
        return await Connection.open(endpoint.port, token, self._headers)

    def _refuse_if_person_quit(self) -> None:
        """An agent that was at work when the person quit must not bring the app back."""
        if PersonSettings.read(self._home).quit_at > self._made_at:
            message = "The person has quit Horizon. Stop, and tell your user: `horizon` starts it again."
            raise Refusal("person_quit", message)

    async def _connected(self) -> Connection:
        async with self._connecting:
            if self._connection is None or self._connection.closed:
                self._refuse_if_person_quit()
                self._connection = await self._open_or_start()
                self._connection.on_notification = self._on_notification
            return self._connection

    async def _open_or_start(self) -> Connection:
        with contextlib.suppress(NotRunning):
            return await self._open()
        if self._start:
            await launch.ensure_running(self._home)
            with contextlib.suppress(NotRunning):
                return await self._open()
        raise Refusal("browser_unavailable", "Horizon is not running. Start it with `horizon` or `horizon serve`.")

    async def call(self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Json:
        """The tool's result. Cancelling this cancels the call in the app."""
        given = {**(arguments or {}), **more}
        try:
            connection = await self._connected()
            try:
                return await connection.request(tool, given, _patience(tool, given))
            finally:
                if connection.closed:
                    self._refuse_if_person_quit()
        except Refusal as refusal:
            return refusal.result()

    async def tools(self) -> list[Json]:
        """Each tool's `name`, `description`, `input_schema` and `read_only`. Raises HorizonError."""
        try:
            connection = await self._connected()
            return list((await connection.request("horizon.tools"))["tools"])
        except Refusal as refusal:
            raise HorizonError(refusal.code, str(refusal)) from None

    async def anthropic_tools(self) -> list[Json]:
        """For the `tools` of Anthropic's Messages API."""
        return [only(tool, "name", "description", "input_schema") for tool in await self.tools()]

    async def openai_tools(self, *, responses: bool = False) -> list[Json]:
        """For the `tools` of OpenAI's Chat Completions API, or of its Responses API."""
        functions = [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            for tool in await self.tools()
        ]
        if responses:
            return [{"type": "function", **function, "strict": False} for function in functions]
        return [{"type": "function", "function": function} for function in functions]

    async def _call_for_model(self, tool: object, arguments: object) -> Json:
        if isinstance(arguments, str):
            try:
                arguments = parse_json(arguments or "{}")
            except ValueError as error:
                return invalid(f"The arguments must be one JSON object ({error}).").result()
        if not isinstance(arguments, Mapping):
            return invalid("The arguments must be one JSON object.").result()
        return await self.call(str(tool), arguments)

    async def handle_anthropic(self, tool_use: object) -> Json:
        """Run a `tool_use` block, and return its `tool_result` block."""
        result = await self._call_for_model(_field(tool_use, "name"), _field(tool_use, "input"))
        content: list[Json] = [{"type": "text", "text": render(result)}]
        if image := result.get("image"):
            content.append({"type": "image", "source": {"type": "base64", **image}})
        answer = {"type": "tool_result", "tool_use_id": _field(tool_use, "id")}
        return {**answer, "content": content, "is_error": "error" in result}

    async def handle_openai(self, tool_call: object) -> Json:
        """Run a Chat Completions tool call or a Responses `function_call`, and return the matching answer."""
        function = _field(tool_call, "function") or tool_call
        text = render(await self._call_for_model(_field(function, "name"), _field(function, "arguments")))
        if function is tool_call:
            return {"type": "function_call_output", "call_id": _field(tool_call, "call_id"), "output": text}
        return {"role": "tool", "tool_call_id": _field(tool_call, "id"), "content": text}

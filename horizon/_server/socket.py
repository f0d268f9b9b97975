"""The tool socket: JSON-RPC 2.0 over a WebSocket on loopback."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import difflib
import functools
import logging
import os
import re
import secrets
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from horizon._core import sign_in_copy, signing_in
from horizon._core.app import App
from horizon._core.control import Agent
from horizon._core.workspace import Workspace
from horizon._json import Json, TooDeep, parse_json
from horizon._server.agent_names import AgentNames
from horizon._server.client_questions import ClientQuestions
from horizon._server.gate import pass_gate
from horizon._server.tool_list import permitted_specs
from horizon._tools import TOOLS
from horizon._wire import protocol
from horizon._wire.project import exact_project
from horizon._wire.results import Refusal, compact, well_formed
from horizon.backends.own_browser.data_folders import OwnBrowser
from horizon.backends.tasks import Tasks

MOST_PENDING_CALLS = 256
MOST_CONNECTIONS = 512
_PARSE_ERROR, _INVALID_REQUEST, _NO_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602

log = logging.getLogger(__name__)
# A refused or abandoned handshake is the caller's matter, not a fault of the app.
_quiet = logging.getLogger(f"{__name__}.websockets")
_quiet.setLevel(logging.CRITICAL)


class _RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.body = {"code": code, "message": message}


def _header(request: Request, name: str) -> str:
    return next(iter(request.headers.get_all(name)), "")


def _token_of(request: Request) -> str:
    scheme, _, token = _header(request, "Authorization").partition(" ")
    return token if scheme.lower() == "bearer" and token.isascii() else ""


def _agent_of(request: Request) -> Agent:
    name = "".join(filter(str.isprintable, unquote(_header(request, protocol.AGENT_HEADER))))
    project = Path(os.fsdecode(unquote_to_bytes(_header(request, protocol.PROJECT_HEADER))))
    session = _header(request, protocol.SESSION_HEADER)[: protocol.LONGEST_NAME]
    folder = exact_project(project) if project.is_absolute() else None
    size = re.fullmatch(r"[1-9][0-9]{3,6}", _header(request, protocol.REPLY_BYTES_HEADER))
    seconds = re.fullmatch(r"[1-9][0-9]{0,4}", _header(request, protocol.REPLY_SECONDS_HEADER))
    reply_bytes, reply_seconds = (int(found[0]) if found else None for found in (size, seconds))
    return Agent(name[: protocol.LONGEST_NAME] or "agent", session, folder, reply_bytes, reply_seconds)


def _parse(message: str | bytes) -> Json:
    try:
        request = parse_json(message)
    except TooDeep as error:
        raise _RpcError(_PARSE_ERROR, f"The message cannot be read: {error}.") from None
    except ValueError:
        raise _RpcError(_PARSE_ERROR, "The message is not JSON. Send one JSON-RPC 2.0 request.") from None
    if not isinstance(request, dict) or not isinstance(request.get("id"), str | int | None):
        raise _RpcError(_INVALID_REQUEST, "Send one object with jsonrpc, id, method and params; not a batch.")
    return request


class ToolSocket:
    def __init__(self, app: App) -> None:
        self._app = app
        self._control_token = secrets.token_urlsafe(32)
        self._server: Server
        self._keeping: asyncio.Task[None]
        self._names, self._questions = AgentNames(), ClientQuestions()
        self._tasks = Tasks()

    async def start(self) -> None:
        self._server = await serve(
            self._serve,
            "127.0.0.1",
            0,
            process_request=self._admit,
            max_size=protocol.LARGEST_REQUEST,
            compression=None,
            ping_interval=None,
            close_timeout=1,
            logger=_quiet,
        )
        self._endpoint().write(self._app.home)
        self._keeping = self._tasks.spawn(self._keep_published(), "keep the endpoint file")

    async def close(self) -> None:
        self._keeping.cancel()
        self._app.home.endpoint.unlink(missing_ok=True)
        self._server.close()
        await self._server.wait_closed()
        await self._tasks.close()

    def _endpoint(self) -> protocol.AppEndpoint:
        port = next(iter(self._server.sockets)).getsockname()[1]
        tokens = {key: workspace.token for key, workspace in self._app.workspaces.items()}
        return protocol.AppEndpoint(os.getpid(), port, self._control_token, tokens)

    def _publish(self) -> None:
        """On a full disk the old file stays, which still leads here."""
        if protocol.AppEndpoint.read(self._app.home) != (endpoint := self._endpoint()):
            with contextlib.suppress(OSError):
                endpoint.write(self._app.home)

    async def _keep_published(self) -> None:
        """Without the file nobody could reach the app, or stop it. A home that is gone, or another app's, is left."""
        while True:
            await asyncio.sleep(protocol.REPUBLISH_SECONDS)
            found = protocol.AppEndpoint.read(self._app.home)
            if found is None or found.pid == os.getpid():
                self._publish()

    def _workspace_of(self, request: Request) -> Workspace | None:
        token = _token_of(request)
        return next((one for one in self._app.workspaces.values() if secrets.compare_digest(token, one.token)), None)

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        if "Origin" in request.headers:
            return connection.respond(HTTPStatus.FORBIDDEN, "Web pages may not use this socket.\n")
        workspace = self._workspace_of(request)
        if not (workspace or secrets.compare_digest(_token_of(request), self._control_token)):
            return connection.respond(HTTPStatus.UNAUTHORIZED, "Send a workspace's token as Authorization: Bearer.\n")
        if _header(request, protocol.VERSION_HEADER) != str(protocol.VERSION):
            words = f"version_mismatch: send {protocol.VERSION_HEADER}: {protocol.VERSION}\n"
            return connection.respond(HTTPStatus.UPGRADE_REQUIRED, words)
        # The control token is let in all the same, so that `horizon stop` works.
        if len(self._server.connections) >= MOST_CONNECTIONS and workspace:
            return connection.respond(HTTPStatus.TOO_MANY_REQUESTS, "limit_reached: too many connections.\n")
        return None

    async def _serve(self, connection: ServerConnection) -> None:
        assert connection.request
        workspace, caller = self._workspace_of(connection.request), _agent_of(connection.request)
        if _header(connection.request, protocol.ASKS_PERSON_HEADER):
            caller = dataclasses.replace(caller, ask_person=functools.partial(self._questions.ask, connection))
        wants_own_name = bool(_header(connection.request, protocol.OWN_NAME_HEADER))
        agent = self._names.connect(workspace, caller, wants_own_name) if workspace else caller
        calls: dict[asyncio.Task[None], object] = {}
        try:
            with contextlib.suppress(ConnectionClosed):
                async for message in connection:
                    await self._receive(connection, workspace, agent, calls, message)
        finally:
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
            if workspace and self._names.disconnect(workspace, caller) and agent.session:
                session = workspace.key, agent
                self._app.runs.stop("Its agent has left.", lambda run: (run.workspace_key, run.agent) == session)
                self._app.row_runs.end(*session, "The command was killed, or lost its connection.")
                for panel in workspace.panels.values():
                    panel.forget(agent)

    async def _receive(
        self,
        connection: ServerConnection,
        workspace: Workspace | None,
        agent: Agent,
        calls: dict[asyncio.Task[None], object],
        message: str | bytes,
    ) -> None:
        async def reply(request_id: object, **body: Any) -> None:
            with contextlib.suppress(ConnectionClosed):
                await connection.send(well_formed(compact({"jsonrpc": "2.0", "id": request_id, **body})))

        async def answer(request: Json) -> None:
            try:
                body = {"result": await self._dispatch(workspace, agent, request)}
            except _RpcError as error:
                body = {"error": error.body}
            except Exception:
                log.exception("A call got no result")
                body = {"result": Refusal("internal_error", f"Horizon failed. See {self._app.home.log}.").result()}
            if "id" in request or "error" in body:
                await reply(request.get("id"), **body)

        try:
            request = _parse(message)
        except _RpcError as error:
            return await reply(None, error=error.body)
        if (
            request.get("method") == "horizon.cancel"
            and "id" not in request
            and isinstance(request.get("params"), dict)
        ):
            for call, call_id in calls.items():
                if call_id == request["params"].get("id"):
                    call.cancel()
        elif len(calls) >= MOST_PENDING_CALLS:
            refusal = Refusal("limit_reached", f"Over {MOST_PENDING_CALLS} calls are pending. Wait for their answers.")
            await reply(request.get("id"), result=refusal.result())
        else:
            call = self._tasks.spawn(answer(request), "answer a call")
            calls[call] = request.get("id")
            call.add_done_callback(calls.pop)
        return None

    async def _dispatch(self, workspace: Workspace | None, agent: Agent, request: Json) -> Json:
        method, params = request.get("method"), request.get("params", {})
        if request.get("jsonrpc") != "2.0" or not isinstance(method, str):
            raise _RpcError(_INVALID_REQUEST, 'A request has "jsonrpc": "2.0", and a tool\'s name as its method.')
        if not isinstance(params, dict):
            raise _RpcError(_INVALID_PARAMS, "params must be an object of the tool's arguments.")
        if method == "horizon.tools":
            with contextlib.suppress(Refusal):
                await self._app.reload_config()
            key = workspace.key if workspace else str(params.get("key"))
            return {"tools": permitted_specs(self._app.config.policy_of(key.partition(":")[2]))}
        if workspace is None:
            try:
                return await self._control(method, params)
            except Refusal as refusal:
                return refusal.result()
        if method == protocol.ROWS:
            return self._app.row_runs.hear(workspace, agent, params)
        if method not in TOOLS:
            close = difflib.get_close_matches(method[:100], TOOLS, 1, 0.75)
            cure = f"Did you mean {close[0]}?" if close else f"The tools are {', '.join(TOOLS)}."
            raise _RpcError(_NO_METHOD, f"There is no tool {method[:100]!r}. {cure}")
        return await pass_gate(self._app, workspace, agent, TOOLS[method], params)

    async def _control(self, method: str, params: Json) -> Json:
        """For Horizon's own commands. No tool runs with this token. Raises Refusal."""
        app = self._app
        match method, params:
            case "horizon.workspace", {"key": str(key)}:
                token = app.workspace(well_formed(key)).token
                self._publish()
                return {"token": token}
            case "horizon.show", {"url": str() | None as url}:
                app.welcome_agents()
                if app.open_window and isinstance(display := params.get("display"), dict):
                    await app.open_window(display)
                for listener in app.on_show:
                    listener(url, str(params.get("workspace")))
            case "horizon.sign_in", {"key": str(key), "profile": str(name), "url": str(url), "display": dict(display)}:
                wanted = signing_in.WantedProfile(name, params.get("backend"), params.get("keyring"))
                workspace = app.workspace(well_formed(key))
                return {"blocked": await signing_in.on_profile(app, workspace, url, display, wanted)}
            case "horizon.copy_sign_in", {"key": str(key), "profile": str(name), "from": [title, folder, asks]}:
                wanted = signing_in.WantedProfile(name, params.get("backend"), params.get("keyring"))
                workspace, browser = app.workspace(well_formed(key)), OwnBrowser(title, Path(folder), asks)
                return (await sign_in_copy.into_profile(app, workspace, browser, params["sites"], wanted))._asdict()
            case protocol.ANSWER, {"request_id": str(request_id), "approved": bool() | None as approved}:
                self._questions.answer(request_id, approved)
            case "horizon.stop", _:
                # Later, so that this answer gets out first.
                asyncio.get_running_loop().call_later(0.02, app.stopping.set)
            case "horizon.status", _:
                pass
            case _:
                raise _RpcError(_NO_METHOD, "The control token runs no tools. Use a workspace's token.")
        panel_ids = [panel.id for panel in app.panels]
        window = {"window": app.has_window, "opens_window": app.open_window is not None}
        return {"pid": os.getpid(), **window, "panels": len(panel_ids), "panel_ids": panel_ids}

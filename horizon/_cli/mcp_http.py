"""`horizon mcp --http`: the MCP server over Streamable HTTP on loopback."""

from __future__ import annotations

import os
import secrets
import socket

import uvicorn
from mcp_types import METHOD_NOT_FOUND
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from horizon._cli.mcp_bridge import McpBridge
from horizon._cli.mcp_sessions import HttpSessions
from horizon._wire.results import compact, invalid

_TOKEN_VARIABLE = "HORIZON_MCP_TOKEN"
_SHORTEST_TOKEN = 16


def _refusal(scope: Scope, token: str, port: int) -> Response | None:
    """Host is not checked: containers and tunnels send their own, and a DNS-rebinding page lacks the token."""
    headers = Headers(scope=scope)
    if headers.get("origin") not in (None, f"http://127.0.0.1:{port}", f"http://localhost:{port}"):
        return PlainTextResponse("Web pages may not use this server.\n", 403)
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), token.encode()):
        return PlainTextResponse("Send the token as Authorization: Bearer.\n", 401, {"WWW-Authenticate": "Bearer"})
    if scope["path"].rstrip("/") != "/mcp":
        return PlainTextResponse("MCP is served at /mcp.\n", 404)
    if headers.get("mcp-method") == "server/discover":
        # A client that knows both protocols then opens a session, by which two of one name can be told apart.
        error = {"code": METHOD_NOT_FOUND, "message": "Use initialize, or call with no session."}
        return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
    return None


async def serve(bridge: McpBridge, port: int) -> None:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := _refusal(scope, token, port):
            return await refusal(scope, receive, send)
        return await sessions.handle(scope, receive, send)

    token = os.environ.get(_TOKEN_VARIABLE) or secrets.token_urlsafe(32)
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise invalid(f"{_TOKEN_VARIABLE} needs at least {_SHORTEST_TOKEN} ASCII characters.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]  # os.strerror does not know Windows' numbers for sockets.
        raise invalid(f"Port {port} cannot be used: {cause}. Take another, or 0.") from None
    port = listener.getsockname()[1]
    sessions = HttpSessions(bridge)
    config = uvicorn.Config(answer, lifespan="off", ws="none", log_level="error", timeout_graceful_shutdown=1)
    async with bridge.running(), sessions.manager.run():
        print(compact({"url": f"http://127.0.0.1:{port}/mcp", "token": token}), flush=True)
        await uvicorn.Server(config).serve([listener])

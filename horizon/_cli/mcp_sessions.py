"""Notices HTTP clients that have gone without a word, and ends their sessions when room is needed."""

from __future__ import annotations

import asyncio

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope, Send

from horizon._cli.mcp_bridge import EXCHANGE, MOST_SESSIONS, SESSION_HEADER, Exchange, McpBridge
from horizon._wire.protocol import LARGEST_REQUEST

_IDLE_SECONDS = 24 * 3600
_KEPT_SESSIONS = MOST_SESSIONS // 2
# A client whose stream broke opens it again after a second.
_RETURN_SECONDS = 2


class HttpSessions:
    def __init__(self, bridge: McpBridge) -> None:
        self._bridge = bridge
        self.manager = StreamableHTTPSessionManager(
            bridge.server,
            session_idle_timeout=_IDLE_SECONDS,
            max_request_body_size=LARGEST_REQUEST,
            max_sessions=MOST_SESSIONS,
        )
        self._open: set[Exchange] = set()
        self._sessions: dict[str, None] = {}
        """Their ids, the one that was used longest ago first."""
        self._missed: dict[str, asyncio.TimerHandle] = {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, is_answered = Exchange(Headers(scope=scope).get(SESSION_HEADER, "")), False

        async def receiving() -> Message:
            message = await receive()
            if message["type"] == "http.disconnect" and not is_answered:
                exchange.drop()
            return message

        async def sending(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.body":
                is_answered = not message.get("more_body")
            elif message["status"] < 400 and (session_id := Headers(raw=message["headers"]).get(SESSION_HEADER)):
                exchange.agent_key = session_id
                self._sessions.pop(session_id, None)
                self._sessions[session_id] = None
                await self._make_room(scope)
            await send(message)

        began = asyncio.get_running_loop().time()
        self._open.add(exchange)
        try:
            await self.manager.handle_request({**scope, EXCHANGE: exchange}, receiving, sending)
        finally:
            self._open.remove(exchange)
            self._ended(exchange, scope["method"], began)

    def _ended(self, exchange: Exchange, method: str, began: float) -> None:
        key = exchange.agent_key
        # Only a request that began after the drop shows that the client is still there.
        if key in self._missed and (exchange.is_dropped or began > self._missed[key].when() - _RETURN_SECONDS):
            self._missed.pop(key).cancel()
        if method == "DELETE":
            self._forget(key)
        elif exchange.is_dropped:
            self._missed[key] = asyncio.get_running_loop().call_later(_RETURN_SECONDS, self._give_up_on, key)

    def _give_up_on(self, key: str) -> None:
        """The session stays, so a client that was only cut off goes on, as a new agent."""
        del self._missed[key]
        if all(exchange.agent_key != key for exchange in self._open):
            self._bridge.end_agent(key)

    def _forget(self, session_id: str) -> None:
        self._sessions.pop(session_id, None)
        self._bridge.end_agent(session_id)

    async def _make_room(self, scope: Scope) -> None:
        async def no_body() -> Message:
            return {"type": "http.request"}

        async def unheard(_: Message) -> None:
            pass

        if len(self._sessions) <= _KEPT_SESSIONS:
            return
        connected = {exchange.agent_key for exchange in self._open}
        # The newest may be between the two messages of its handshake.
        idle = [one for one in [*self._sessions][: -_KEPT_SESSIONS // 2] if one not in connected]
        if oldest := min(idle, key=self._bridge.is_at_work, default=None):
            self._forget(oldest)
            # The SDK ends a session only at its client's request.
            request = {**scope, "method": "DELETE", "headers": [(SESSION_HEADER.encode(), oldest.encode())]}
            await self.manager.handle_request(request, no_body, unheard)

"""The client's end of one JSON-RPC connection to the tool socket."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from horizon._json import Json, TooDeep, require_shallow
from horizon._wire import protocol
from horizon._wire.results import Refusal, invalid, well_formed

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

_HANDSHAKE_SECONDS = 10
_LARGEST_REPLY = 256 * 1024 * 1024
_REFUSED_HANDSHAKES = {
    426: ("version_mismatch", "The running Horizon is of another version. Run `horizon stop`, then try again."),
    429: ("limit_reached", "Horizon has too many connections. Close the clients that are done."),
}


class NotRunning(Exception):
    """No app answers at the endpoint."""


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._closing = False
        self.on_notification: Callable[[str, Json], None] = lambda *_: None
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[Json]] = {}
        self._reader = asyncio.create_task(self._read(), name="read replies")

    @classmethod
    async def open(cls, port: int, token: str, headers: dict[str, str] | None = None) -> Connection:
        from websockets.asyncio.client import connect  # Slow to import, and the app may have to be started first.

        sent = {"Authorization": f"Bearer {token}", protocol.VERSION_HEADER: str(protocol.VERSION), **(headers or {})}
        try:
            socket = await connect(
                f"ws://127.0.0.1:{port}",
                additional_headers=sent,
                proxy=None,
                compression=None,
                ping_interval=None,
                max_size=_LARGEST_REPLY,
                open_timeout=_HANDSHAKE_SECONDS,
            )
        except (OSError, WebSocketException) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code in _REFUSED_HANDSHAKES:
                raise Refusal(*_REFUSED_HANDSHAKES[error.response.status_code]) from None
            raise NotRunning from error
        return cls(socket)

    @property
    def closed(self) -> bool:
        return self._reader.done()

    async def _read(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            async for message in self._socket:
                reply = json.loads(message)
                if "method" in reply:
                    self.on_notification(reply["method"], reply["params"])
                elif (waiting := self._replies.get(reply.get("id"))) and not waiting.done():
                    waiting.set_result(reply)

    async def request(self, method: str, params: Any = None, seconds: float = protocol.CALL_SECONDS) -> Json:
        """Raises Refusal for a fault of the connection or of the message; a tool's refusal is a result."""
        request_id = next(self._ids)
        request = {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params or {}}
        try:
            require_shallow(params)
            message = well_formed(json.dumps(request, ensure_ascii=False, default=os.fspath)).encode()
        except TooDeep as error:
            raise invalid(f"The call cannot be sent: {error}.") from None
        except (TypeError, ValueError):
            raise invalid("Arguments can be text, paths, numbers, truths, lists and dictionaries only.") from None
        if len(message) > protocol.LARGEST_REQUEST:
            limit = protocol.LARGEST_REQUEST // 2**20
            raise Refusal("limit_reached", f"The call is over {limit} MiB. Send less, or pass a file by its path.")
        self._replies[request_id] = reply = asyncio.get_running_loop().create_future()
        try:
            with contextlib.suppress(ConnectionClosed):
                await self._socket.send(message, text=True)
            either: list[asyncio.Future[Any]] = [reply, self._reader]
            await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._replies[request_id]
            if not reply.done():
                with contextlib.suppress(ConnectionClosed):
                    cancel = {"jsonrpc": "2.0", "method": "horizon.cancel", "params": {"id": request_id}}
                    await self._socket.send(json.dumps(cancel))
        if not reply.done():
            if self.closed and not self._closing:
                raise Refusal("app_restarted", "Horizon ended during the call, and its panels with it. Create a panel.")
            raise Refusal("action_in_doubt", "Horizon did not answer. Take a snapshot before you repeat anything.")
        if failure := reply.result().get("error"):
            raise invalid(failure["message"])
        result: Json = reply.result()["result"]
        return result

    async def close(self) -> None:
        self._closing = True
        await self._socket.close()
        await self._reader

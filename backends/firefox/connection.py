"""A WebDriver BiDi connection that raises the contract's errors."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import socket
import sys
from typing import TYPE_CHECKING, cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from horizon.backends.contract import BackendError, ScriptFailed
from horizon.backends.messages import MessageDispatcher

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi, bidi_methods


_LARGEST_MESSAGE = 512 * 1024 * 1024
_GONE = "The browser is gone."


class CommandFailed(BackendError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message.partition("\n")[0] or code)
        self.code = code


def text(value: str) -> bidi.StringValue:
    return {"type": "string", "value": value}


def value_of(reply: bidi.ScriptResult) -> bidi.RemoteValue:
    if reply["type"] == "exception":
        raise ScriptFailed(reply["exceptionDetails"]["text"])
    return reply["result"]


class Connection(MessageDispatcher):
    def __init__(self, websocket: ClientConnection) -> None:
        super().__init__()
        self._socket = websocket
        self._numbers = itertools.count(1)

    @classmethod
    async def open(cls, address: str) -> Connection:
        websocket = await connect(
            f"{address}/session", max_size=_LARGEST_MESSAGE, proxy=None, compression=None, ping_interval=None
        )
        return cls(websocket)

    async def subscribe(self) -> None:
        """Ask for every event that has a handler."""
        await self.send("session.subscribe", events=list(self._handlers))

    def _acknowledge_at_once(self) -> None:
        """Firefox holds back the rest of a reply until its start is acknowledged, which Linux would put off for 40 ms.

        The option lasts only until the next command is sent.
        """
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._socket.transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

    async def _send(self, method: str, **params: object) -> object:
        number = next(self._numbers)
        self._replies[number] = reply = asyncio.get_running_loop().create_future()
        try:
            await self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
            self._acknowledge_at_once()
            message = await reply
        except ConnectionClosed:
            raise BackendError(_GONE) from None
        finally:
            del self._replies[number]
        if message["type"] == "error":
            raise CommandFailed(message["error"], message["message"])
        return message["result"]

    # These give `_on` and `_send` a signature for each event and each command.
    on = cast("bidi_methods.Subscribe", MessageDispatcher._on)
    send = cast("bidi_methods.Send", _send)

    async def listen(self) -> None:
        """Deliver replies and events until the browser is gone."""
        try:
            async for data in self._socket:
                self.deliver(json.loads(data))
        except ConnectionClosed:
            pass
        finally:
            self._answer_all({"type": "error", "error": "gone", "message": _GONE})

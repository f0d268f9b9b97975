"""A WebDriver BiDi connection that raises the contract's errors."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import logging
import socket
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from horizon._json import Json
from horizon.backends.contract import BackendError, ScriptFailed

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi, bidi_methods

log = logging.getLogger(__name__)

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


class Connection:
    def __init__(self, websocket: ClientConnection) -> None:
        self._socket = websocket
        self._numbers = itertools.count(1)
        self._replies: dict[int, asyncio.Future[Json]] = {}
        self._handlers: defaultdict[str, list[Callable[[Json], object]]] = defaultdict(list)

    @classmethod
    async def open(cls, address: str) -> Connection:
        websocket = await connect(
            f"{address}/session", max_size=_LARGEST_MESSAGE, proxy=None, compression=None, ping_interval=None
        )
        return cls(websocket)

    def _on(self, event: str, handler: Callable[[Json], object]) -> None:
        self._handlers[event].append(handler)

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

    # The same two methods, typed by the name of the event or the command.
    on = cast("bidi_methods.Subscribe", _on)
    send = cast("bidi_methods.Send", _send)

    async def listen(self) -> None:
        """Deliver replies and events until the browser is gone."""
        try:
            async for data in self._socket:
                self._deliver(json.loads(data))
        except ConnectionClosed:
            pass
        finally:
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_result({"type": "error", "error": "gone", "message": _GONE})

    def _deliver(self, message: Json) -> None:
        if message["type"] == "event":
            for handler in self._handlers.get(message["method"], ()):
                try:
                    handler(message["params"])
                except Exception:
                    # An error in one tab's handler must not keep events from the others.
                    log.exception("%s could not be handled", message["method"])
        elif (reply := self._replies.get(message["id"])) and not reply.done():
            reply.set_result(message)

    async def close(self) -> None:
        await self._socket.close()

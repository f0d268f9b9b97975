"""Reports a context's WebSockets to its taps, through `assets/firefox/sockets.js`."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import itertools
import json
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from horizon._json import Json
from horizon.assets.bundler import bundle
from horizon.backends import network
from horizon.backends.contract import BackendError
from horizon.backends.firefox.session import Session
from horizon.backends.firefox.tab import FirefoxTab
from horizon.backends.network import Tap

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_CHANNEL = "sockets"
_SEND = {"type": "channel", "value": {"channel": _CHANNEL}}
_SWITCH = json.dumps(secrets.token_hex(12))
_BUSY_PAGE_SECONDS = 2
_numbers = itertools.count(1)


class _Socket(NamedTuple):
    id: str
    url: str
    frame: str
    tap: Tap


def _wrapper() -> str:
    return f"(send) => {{ {bundle('firefox/sockets')}.reportSockets(send, {_SWITCH}, {network.LARGEST_BODY}); }}"


def _frame(socket: _Socket, way: str, form: str, value: str) -> network.MessageSent:
    kind = network.MessageSent if way == "sent" else network.MessageReceived
    if form == "unread":
        return kind(socket.id, socket.url, b"", "It is over 32 MiB, or a Blob that could not be read.")
    return kind(socket.id, socket.url, value if form == "text" else base64.b64decode(value))


class WebSocketCapture:
    def __init__(
        self, session: Session, tabs: dict[str, FirefoxTab], covering: Callable[[bidi.Source, str], list[Tap]]
    ) -> None:
        self._session = session
        self._tabs = tabs
        self._covering = covering
        self._send = session.connection.send
        self._scripts: dict[Tap, str] = {}
        self._open: dict[tuple[str, int], _Socket] = {}

    async def _switch(self, send: Json, chosen: Callable[[FirefoxTab], bool]) -> None:
        """Turns reporting on, or with a null `send` off, in the documents that are already loaded."""
        given = {"functionDeclaration": _wrapper(), "arguments": [send], "awaitPromise": False}
        calls = [
            self._session.tasks.spawn(self._send("script.callFunction", target={"context": frame}, **given), "tap")
            for frame, tab in self._tabs.items()
            if chosen(tab)
        ]
        if calls:
            await asyncio.wait(calls, timeout=_BUSY_PAGE_SECONDS)

    async def start(self, tap: Tap, user_context: str) -> None:
        given = {"functionDeclaration": _wrapper(), "arguments": [_SEND], "userContexts": [user_context]}
        self._scripts[tap] = (await self._send("script.addPreloadScript", **given))["script"]
        await self._switch(_SEND, lambda tab: tap.covers(tab.holder))

    async def stop(self, tap: Tap, user_context: str) -> None:
        if script := self._scripts.pop(tap, None):
            with contextlib.suppress(BackendError):
                await self._send("script.removePreloadScript", script=script)
            # The preload script has also run in the context's other tabs.
            await self._switch(
                {"type": "null"},
                lambda tab: (
                    tab.container.id == user_context and not any(other.covers(tab.holder) for other in self._scripts)
                ),
            )
        self._open = {key: socket for key, socket in self._open.items() if socket.tap is not tap}

    def on_message(self, message: bidi.Message) -> None:
        if message["channel"] == _CHANNEL:
            # The page shares the wrapper's world, and can spoil what it sends.
            with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError):
                for kind, number, value in json.loads(message["data"]["value"]):
                    self._on_entry(message["source"], kind.split(), number, value)

    def _on_entry(self, source: bidi.Source, kind: list[str], number: int, value: object) -> None:
        key = source["realm"], number
        socket = self._open.get(key)
        match kind, value:
            case ["created" | "found" as how], str(url) if socket is None and (frame := source.get("context")):
                tab = self._tabs.get(frame)
                visit = tab.visits.of() if tab else None
                for tap in self._covering(source, url):
                    if tap.sockets:
                        self._open[key] = socket = _Socket(f"w{next(_numbers)}", url, frame, tap)
                        tap.emit(network.SocketCreated(socket.id, url, how == "found" or None, visit))
            case ["opened"], _ if socket:
                socket.tap.emit(network.SocketOpened(socket.id, socket.url))
            case ["error"], _ if socket:
                socket.tap.emit(network.SocketFailed(socket.id, socket.url, "The connection failed."))
            case ["closed"], int(code) if socket:
                self._open.pop(key).tap.emit(network.SocketClosed(socket.id, socket.url, code))
            case [way, form], str() | None as payload if socket:
                socket.tap.emit(_frame(socket, way, form, payload or ""))

    def on_document_gone(self, event: bidi.ContextEvent) -> None:
        for key, socket in list(self._open.items()):
            if event["context"] == socket.frame or socket.frame not in self._tabs:
                self._open.pop(key).tap.emit(network.SocketClosed(socket.id, socket.url))

"""A page's WebSockets. They are noted always, so that a tap also finds those that are already open.

Playwright sees the sockets of workers and of other processes' frames, but drops handshakes and empty frames. So
while there is a tap, the tab's own session takes over each new socket that it can see.
"""

from __future__ import annotations

import base64
import itertools
from dataclasses import dataclass

from playwright.async_api import Page, WebSocket

from horizon.backends import network
from horizon.backends.chromium.session import Json, Session
from horizon.backends.network import Headers, NetworkEvent, Tap

_TEXT, _BINARY = 1, 2
_BLOB = "It is empty, or a Blob, whose content Chromium does not report."
_numbers = itertools.count(1)


@dataclass(eq=False)
class _Socket:
    id: str
    url: str
    tap: Tap | None
    opened: bool = False
    taken_over: bool = False

    def emit(self, event: NetworkEvent) -> None:
        if self.tap:
            self.tap.emit(event)

    def open(self, headers: Headers | None = None, request_headers: Headers | None = None) -> None:
        if not self.opened:
            self.opened = True
            self.emit(network.SocketOpened(self.id, self.url, headers, request_headers))

    def frame(self, kind: type[network.MessageSent], payload: str | bytes) -> None:
        self.open()
        if self.tap:
            may_be_blob = payload == b"" and kind is network.MessageSent
            self.tap.emit(kind(self.id, self.url, payload, _BLOB if may_be_blob else None))


def _headers(joined: dict[str, str]) -> Headers:
    return [(name, value) for name, values in joined.items() for value in values.split("\n")]


class Sockets:
    def __init__(self, page: Page) -> None:
        self.tap: Tap | None = None
        self._open: list[_Socket] = []
        self._urls: dict[str, str] = {}
        self._unmatched: dict[str, str] = {}
        self._own: dict[str, _Socket] = {}
        page.on("websocket", self._on_socket)
        page.on("close", lambda _: self._close_all())

    def listen(self, session: Session) -> None:
        """The network events come only while the session's Network domain is on."""
        session.on("Network.webSocketCreated", lambda event: self._urls.update({event["requestId"]: event["url"]}))
        session.on("Network.webSocketWillSendHandshakeRequest", self._on_handshake)
        session.on("Network.webSocketHandshakeResponseReceived", self._on_answer)
        session.on("Network.webSocketFrameSent", lambda event: self._on_frame(network.MessageSent, event))
        session.on("Network.webSocketFrameReceived", lambda event: self._on_frame(network.MessageReceived, event))
        session.on("Network.webSocketClosed", self._on_closed)
        # Playwright forgets a document's sockets when the next one commits, and so misses their end.
        session.on("Page.frameNavigated", lambda event: None if "parentId" in event["frame"] else self._close_all())

    def _tap_for(self, url: str) -> Tap | None:
        return self.tap if self.tap and self.tap.wants(url) else None

    def report_to(self, tap: Tap | None) -> None:
        self.tap = tap
        self._let_go()
        for socket in self._open:
            socket.tap, socket.taken_over = self._tap_for(socket.url), False
            socket.emit(network.SocketCreated(socket.id, socket.url, before_capture=True))
            if socket.opened:
                socket.emit(network.SocketOpened(socket.id, socket.url))

    def _on_socket(self, source: WebSocket) -> None:
        socket = _Socket(f"w{next(_numbers)}", source.url, self._tap_for(source.url))
        self._open.append(socket)
        self._take_over()
        socket.emit(network.SocketCreated(socket.id, socket.url))
        source.on("framesent", lambda data: None if socket.taken_over else socket.frame(network.MessageSent, data))
        source.on(
            "framereceived", lambda data: None if socket.taken_over else socket.frame(network.MessageReceived, data)
        )
        source.on("socketerror", lambda error: socket.emit(network.SocketFailed(socket.id, socket.url, error)))
        source.on("close", lambda _: None if socket.taken_over else self._close(socket))

    def _close(self, socket: _Socket) -> None:
        if socket in self._open:
            self._open.remove(socket)
            socket.emit(network.SocketClosed(socket.id, socket.url))
            socket.tap = None

    def _let_go(self) -> None:
        for table in (self._urls, self._unmatched, self._own):
            table.clear()

    def _close_all(self) -> None:
        self._let_go()
        for socket in tuple(self._open):
            self._close(socket)

    def _on_handshake(self, event: Json) -> None:
        if url := self._urls.pop(event["requestId"], None):
            self._unmatched[event["requestId"]] = url
            self._take_over()

    def _take_over(self) -> None:
        """Playwright announces a socket on its handshake too, just before or just after we hear of that."""
        for request_id, url in tuple(self._unmatched.items()):
            for socket in reversed(self._open):
                if socket.url == url and not (socket.taken_over or socket.opened):
                    socket.taken_over, self._own[request_id] = True, socket
                    del self._unmatched[request_id]
                    break

    def _on_answer(self, event: Json) -> None:
        answer = event["response"]
        if (socket := self._own.get(event["requestId"])) and answer["status"] in (101, 200):
            socket.open(_headers(answer["headers"]), _headers(answer.get("requestHeaders", {})))

    def _on_frame(self, kind: type[network.MessageSent], event: Json) -> None:
        opcode, data = event["response"]["opcode"], event["response"]["payloadData"]
        if (socket := self._own.get(event["requestId"])) and opcode in (_TEXT, _BINARY):
            socket.frame(kind, data if opcode == _TEXT else base64.b64decode(data))

    def _on_closed(self, event: Json) -> None:
        self._urls.pop(event["requestId"], None)
        self._unmatched.pop(event["requestId"], None)
        if socket := self._own.pop(event["requestId"], None):
            self._close(socket)

"""Reports a context's WebSockets to its captures. Each is always tracked, so a new capture finds the open ones."""

from __future__ import annotations

import base64
import itertools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from horizon.backends import network
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.raw_headers import split_headers
from horizon.backends.network import NetworkEvent, Tap
from horizon.backends.popups import OpenableTab

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_TEXT, _BINARY = 1, 2
_MOST_OPEN = 5_000
_BLOB = "It is empty, or a Blob, whose content Chromium does not report."
_numbers = itertools.count(1)


@dataclass(eq=False)
class _Socket:
    url: str
    session: Session
    tab: OpenableTab | None
    id: str = field(default_factory=lambda: f"w{next(_numbers)}")
    taps: list[Tap] = field(default_factory=list)
    opened: bool = False

    def is_for(self, tap: Tap) -> bool:
        return (self.tab is None or tap.covers(self.tab.holder)) and tap.wants(self.url)

    def created(self, before_capture: bool | None = None) -> network.SocketCreated:
        return network.SocketCreated(self.id, self.url, before_capture, self.tab.visits.of() if self.tab else None)

    def emit(self, event: NetworkEvent) -> None:
        for tap in self.taps:
            tap.emit(event)


class WebSocketCapture:
    def __init__(self) -> None:
        self._taps: list[Tap] = []
        self._open = BoundedDict[str, _Socket](_MOST_OPEN)

    def follow(self, session: Session, tab: OpenableTab | None) -> None:
        session.on("Network.webSocketCreated", lambda event: self._on_created(event, session, tab))
        session.on("Network.webSocketHandshakeResponseReceived", self._on_answer)
        session.on("Network.webSocketFrameSent", lambda event: self._on_message(network.MessageSent, event))
        session.on("Network.webSocketFrameReceived", lambda event: self._on_message(network.MessageReceived, event))
        session.on("Network.webSocketFrameError", self._on_error)
        session.on("Network.webSocketClosed", lambda event: self._close(event["requestId"]))
        # A document that gives way to one in another process does not report the end of its sockets.
        session.on("Page.frameNavigated", lambda event: None if "parentId" in event["frame"] else self.forget(session))

    def forget(self, session: Session) -> None:
        for request_id in [request_id for request_id, socket in self._open.items() if socket.session is session]:
            self._close(request_id)

    def start(self, tap: Tap) -> None:
        self._taps.append(tap)
        for socket in self._open.values():
            if socket.is_for(tap):
                socket.taps.append(tap)
                tap.emit(socket.created(before_capture=True))
                if socket.opened:
                    tap.emit(network.SocketOpened(socket.id, socket.url))

    def stop(self, tap: Tap) -> None:
        for taps in (self._taps, *(socket.taps for socket in self._open.values())):
            if tap in taps:
                taps.remove(tap)

    def _on_created(self, event: cdp.WebSocketCreated, session: Session, tab: OpenableTab | None) -> None:
        self._open[event["requestId"]] = socket = _Socket(event["url"], session, tab)
        socket.taps += filter(socket.is_for, self._taps)
        socket.emit(socket.created())

    def _on_answer(self, event: cdp.WebSocketHandshake) -> None:
        answer = event["response"]
        if (socket := self._open.get(event["requestId"])) and answer["status"] in (101, 200):
            socket.opened = True
            headers = split_headers(answer["headers"]), split_headers(answer.get("requestHeaders") or {})
            socket.emit(network.SocketOpened(socket.id, socket.url, *headers))

    def _on_message(self, kind: type[network.MessageSent], event: cdp.WebSocketFrameEvent) -> None:
        opcode, data = event["response"]["opcode"], event["response"]["payloadData"]
        if (socket := self._open.get(event["requestId"])) and socket.taps and opcode in (_TEXT, _BINARY):
            payload = data if opcode == _TEXT else base64.b64decode(data)
            may_be_blob = payload == b"" and kind is network.MessageSent
            socket.emit(kind(socket.id, socket.url, payload, _BLOB if may_be_blob else None))

    def _on_error(self, event: cdp.WebSocketFrameError) -> None:
        if socket := self._open.get(event["requestId"]):
            socket.emit(network.SocketFailed(socket.id, socket.url, event["errorMessage"]))

    def _close(self, request_id: str) -> None:
        if socket := self._open.pop(request_id, None):
            socket.emit(network.SocketClosed(socket.id, socket.url))

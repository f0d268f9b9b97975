"""CDP over a pair of pipes. Two threads write, read and parse; the loop gets only the events that it listens for."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import queue
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, cast

from horizon._json import Json
from horizon.backends.contract import BackendError
from horizon.backends.messages import MessageDispatcher

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp_methods


_READ_BYTES = 256 * 1024
# The reader thread waits when it is this far ahead of the loop, so a flood queues up in the browser instead.
_MOST_BATCHES = 4
_EVENT_NAME = re.compile(rb'\{"method":"([\w.]+)"')
_GONE = "The page or its browser is gone."


class Session(MessageDispatcher):
    """One target's commands and events, or with no id the browser's own."""

    def __init__(self, connection: Transport, session_id: str | None) -> None:
        super().__init__()
        self.id = session_id
        self.ended = False
        self._connection = connection
        connection.sessions[session_id] = self

    def _on(self, event: str, handler: Callable[[Json], object]) -> None:
        super()._on(event, handler)
        self._connection.wanted.add(event.encode())

    def post(self, method: cdp_methods.Command, **params: object) -> int:
        """Send a command whose outcome does not matter. A target takes commands in the order of sending."""
        addressed = {"sessionId": self.id} if self.id else {}
        return self._connection.write({"method": method, "params": params, **addressed})

    async def _send(self, method: cdp_methods.Command, **params: object) -> object:
        if self.ended:
            raise BackendError(_GONE)
        number = self.post(method, **params)
        self._replies[number] = reply = asyncio.get_running_loop().create_future()
        try:
            message = await reply
        finally:
            del self._replies[number]
        if "error" in message:
            raise BackendError(message["error"]["message"])
        return message["result"]

    # These give `_on` and `_send` a signature for each event and each command.
    on = cast("cdp_methods.Subscribe", _on)
    send = cast("cdp_methods.Send", _send)

    def child(self, session_id: str) -> Session:
        return Session(self._connection, session_id)

    def abandon_commands(self) -> None:
        """For a renderer that has crashed, and will never answer."""
        self._answer_all({"error": {"message": _GONE}})

    def end(self) -> None:
        self.ended = True
        self.abandon_commands()
        self._handlers.clear()
        self._connection.sessions.pop(self.id, None)


class Transport(ABC):
    """Carries the messages of one browser's sessions."""

    def __init__(self) -> None:
        self.wanted: set[bytes] = set()
        self.sessions: dict[str | None, Session] = {}
        self.browser = Session(self, None)
        self._numbers = itertools.count(1)

    @abstractmethod
    def _put(self, message: bytes) -> None: ...

    def write(self, command: Json) -> int:
        number = next(self._numbers)
        # Chromium rejects half of a surrogate pair, and answers with no id.
        self._put(json.dumps({"id": number, **command}, ensure_ascii=False).encode(errors="replace"))
        return number

    def deliver(self, message: Json) -> None:
        if session := self.sessions.get(message.get("sessionId")):
            session.deliver(message)

    def end_sessions(self) -> None:
        for session in list(self.sessions.values()):
            session.end()


class Connection(Transport):
    def __init__(self, commands: IO[bytes], messages: IO[bytes], on_end: Callable[[], None]) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self._on_end = on_end
        self._unwritten: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._room = threading.Semaphore(_MOST_BATCHES)
        threading.Thread(target=self._write_all, args=[commands], name="CDP writer", daemon=True).start()
        threading.Thread(target=self._read_all, args=[messages], name="CDP reader", daemon=True).start()

    def _put(self, message: bytes) -> None:
        self._unwritten.put(message + b"\0")

    def _write_all(self, commands: IO[bytes]) -> None:
        with contextlib.suppress(OSError), commands:
            while data := self._unwritten.get():
                commands.write(data)
                commands.flush()

    def _is_wanted(self, message: bytes) -> bool:
        named = _EVENT_NAME.match(message)
        return named is None or named[1] in self.wanted

    def _read_all(self, messages: IO[bytes]) -> None:
        begun: list[bytes] = []
        with contextlib.suppress(RuntimeError), messages:  # The loop may close first.
            try:
                while chunk := messages.read(_READ_BYTES):
                    *whole, rest = chunk.split(b"\0")
                    if whole:
                        whole[0], begun = b"".join([*begun, whole[0]]), []
                    begun.append(rest)
                    if batch := [json.loads(one.decode(errors="replace")) for one in whole if self._is_wanted(one)]:
                        self._room.acquire()
                        self._loop.call_soon_threadsafe(self._deliver, batch)
            finally:
                self._unwritten.put(b"")
                self._loop.call_soon_threadsafe(self._end)

    def _deliver(self, batch: list[Json]) -> None:
        for message in batch:
            self.deliver(message)
        self._room.release()

    def _end(self) -> None:
        self.end_sessions()
        self._on_end()

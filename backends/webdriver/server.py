"""A WebDriver server's address, the ways in which it fails, and the threads that wait for it."""

from __future__ import annotations

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from horizon.backends.contract import BackendError, Credentials

if TYPE_CHECKING:
    from horizon.backends.webdriver.connection import Connection

T = TypeVar("T")


class NotReached(BackendError):
    """The request never left."""


class NoAnswer(BackendError):
    """The request may or may not have been carried out."""


class CommandFailed(BackendError):
    """`told` is the server's own text, which may repeat a credential."""

    def __init__(self, status: int, code: str, told: str) -> None:
        super().__init__("The WebDriver server refused a command")
        self.status, self.code, self.told = status, code, told


@dataclass(frozen=True)
class Server:
    url: str
    credentials: Credentials | None = None
    proxy: str | None = field(default=None, repr=False)

    async def once(self, work: Callable[[Connection], T], seconds: float) -> T:
        """On a connection of its own, so that it waits behind nothing."""
        thread = ConnectionThread(self, seconds)
        try:
            return await thread.run(work)
        finally:
            thread.close()


class ConnectionThread:
    """Runs one connection's work in order. It is a daemon thread, as a pool's thread would hold up the app's exit."""

    def __init__(self, server: Server, seconds: float) -> None:
        self._waiting: queue.SimpleQueue[tuple[Callable[[Connection], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._closed = False
        threading.Thread(target=self._serve, args=(server, seconds), name="webdriver", daemon=True).start()

    def _serve(self, server: Server, seconds: float) -> None:
        from horizon.backends.webdriver.connection import Connection

        connection = Connection(server, seconds)
        for work, future in iter(self._waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    self._refuse_if_closed()
                    future.set_result(work(connection))
                except Exception as error:
                    future.set_exception(error)
        connection.close()  # type: ignore[no-untyped-call]

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise NotReached("The session has ended.")

    async def run(self, work: Callable[[Connection], T]) -> T:
        """Work that is cancelled before its turn is never done."""
        self._refuse_if_closed()
        future: Future[T] = Future()
        self._waiting.put((work, future))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._closed = True
        self._waiting.put(None)

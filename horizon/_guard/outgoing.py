"""The egress proxy's outgoing connections, to a server or to the user's own proxy, and why one failed."""

from __future__ import annotations

import asyncio
import ipaddress
import os
import socket
from collections.abc import Iterable
from typing import Any

from horizon._guard.ip_ranges import Address, address_in, reach_of_host
from horizon.backends.origins import Endpoint

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

CHUNK = 256 * 1024
_NEXT_ADDRESS_SECONDS = 0.25
_MOST_ADDRESSES = 8
_LOOPBACK = [ipaddress.ip_address("127.0.0.1"), ipaddress.ip_address("::1")]
_WINDOWS_TIMEOUT = 121  # Its own words for this speak of a semaphore.


def reason_of(error: OSError) -> str:
    """asyncio words most failures as "Connect call failed". On Windows, their `errno` is mostly EINVAL."""
    windows_number = getattr(error, "winerror", None)
    if isinstance(error, socket.gaierror):
        return "The name was not found"
    if isinstance(error, ConnectionRefusedError):
        return "Connection refused"
    if isinstance(error, TimeoutError) or windows_number == _WINDOWS_TIMEOUT:
        return "Connection timed out"
    if windows_number:
        return str(error.strerror).rstrip(".")
    return os.strerror(error.errno) if error.errno else str(error) or "The connection was lost"


async def resolve(endpoint: Endpoint) -> list[Address]:
    if address := address_in(endpoint.host):
        return [address]
    if reach_of_host(endpoint.host) == "loopback":
        return _LOOPBACK
    answers = await asyncio.get_running_loop().getaddrinfo(*endpoint, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ipaddress.ip_address(answer[4][0]) for answer in answers))


async def _connect(address: Address, port: int) -> socket.socket:
    connection = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
    try:
        connection.setblocking(False)
        await asyncio.get_running_loop().sock_connect(connection, (str(address), port))
    except BaseException:
        connection.close()
        raise
    return connection


async def first_to_answer(addresses: list[Address], port: int) -> socket.socket:
    """Connects to the addresses in a staggered race, as a browser does (Happy Eyeballs)."""
    waiting = addresses[:_MOST_ADDRESSES]
    trying: set[asyncio.Task[socket.socket]] = set()
    errors: list[BaseException] = []
    try:
        while waiting or trying:
            if waiting:
                trying.add(asyncio.create_task(_connect(waiting.pop(0), port), name="connect"))
            seconds = _NEXT_ADDRESS_SECONDS if waiting else None
            done, trying = await asyncio.wait(trying, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            errors += filter(None, (task.exception() for task in done))
            if made := [task.result() for task in done if not task.exception()]:
                for spare in made[1:]:
                    spare.close()
                return made[0]
        raise errors[0]
    finally:
        for task in trying:
            task.cancel()


class _ReadToItsEnd(socket.socket):
    """A server may answer an upload early and hang up. At a failed write, asyncio would drop that answer unread."""

    def send(self, data: Any, flags: int = 0, /) -> int:
        try:
            return super().send(data, flags)
        except ConnectionError:
            return len(data)

    def sendmsg(self, buffers: Iterable[Any], *_: object) -> int:
        return self.send(next(iter(buffers)))


class _KeepsWhatWasRead(asyncio.StreamReaderProtocol):
    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(None)  # A reader would raise the error before it gives what it holds.


async def open_streams(connection: socket.socket, **tls: Any) -> Streams:
    """Like `asyncio.open_connection`, but an early answer is not lost."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(CHUNK)
    # Only with the protocol named does asyncio send small writes at once.
    own = _ReadToItsEnd(connection.family, socket.SOCK_STREAM, socket.IPPROTO_TCP, connection.detach())
    transport, protocol = await loop.create_connection(lambda: _KeepsWhatWasRead(reader), sock=own, **tls)
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)

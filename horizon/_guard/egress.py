"""The egress proxy: a SOCKS5 listener for each browser context, through which all of its traffic must pass.

A name is resolved once, its addresses are judged, and the connection goes to one of those, unless the rules trust the
user's own proxy with the name. The listeners share a thread of their own, so that no page's bytes pass through the
app's loop. They accept only this user's processes.
"""

from __future__ import annotations

import asyncio
import contextlib
import ipaddress
import socket
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from horizon._guard import open_files
from horizon._guard.connection_owner import Peers
from horizon._guard.ip_ranges import Address
from horizon._guard.outgoing import CHUNK, Streams, first_to_answer, open_streams, reason_of, resolve
from horizon._guard.upstream_proxy import UpstreamProxy, plain_answer
from horizon.backends.origins import Endpoint, normal_host
from horizon.backends.tasks import Tasks, in_time

T = TypeVar("T")

MOST_CONNECTIONS = 512
_HANDSHAKE_SECONDS = 10
_ROOM_SECONDS = 5
_ROOM_LOOK_SECONDS = 0.02
_REFUSAL_SECONDS = 1
_LAST_ANSWER_SECONDS = 1
_CONNECT_SECONDS = 30
_LOOKUP_BESIDE_A_PROXY_SECONDS = 2
_LINGER_SECONDS = 30
_LINGER_PAUSE_SECONDS = 2
_TLS_HANDSHAKE = 0x16
_GRANTED, _FORBIDDEN, _UNREACHABLE = 0, 2, 4


class Rules(Protocol):
    """Asked from the proxy's thread. An error in any of these stops the connection."""

    def refusal(self, endpoint: Endpoint) -> str | None: ...

    def usable(self, endpoint: Endpoint, answers: list[Address]) -> list[Address]: ...

    def needs_tls(self, endpoint: Endpoint) -> bool: ...

    def upstream(self, endpoint: Endpoint, addresses: list[Address]) -> UpstreamProxy | None:
        """The user's own proxy, if the connection goes through one."""


class StoppedConnection(NamedTuple):
    """A connection that was not made. `code` is a policy's refusal; without one, `reason` is the network's."""

    endpoint: Endpoint
    code: str | None
    reason: str = ""
    at_a_limit: bool = False


class _Refused(Exception):
    pass


class _Link(NamedTuple):
    endpoint: Endpoint
    addresses: list[Address]
    tls: bool
    is_by_name: bool
    """Whether the user's proxy chose the address."""


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Endpoint:
    version, methods = await reader.readexactly(2)
    if version != 5:
        raise ValueError("Not SOCKS5.")
    await reader.readexactly(methods)
    writer.write(b"\5\0")
    _, command, _, kind = await reader.readexactly(4)
    if kind == 3:
        spelled = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    else:
        spelled = str(ipaddress.ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    host, port = normal_host(spelled), int.from_bytes(await reader.readexactly(2))
    if command != 1 or not host:
        raise ValueError("Not a TCP connection to a host.")
    return Endpoint(host, port)


async def copy_stream(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(CHUNK):
            writer.write(chunk)
            await writer.drain()
    except OSError:
        writer.transport.abort()
    writer.close()


async def _send(browser: asyncio.StreamReader, server: asyncio.StreamWriter) -> None:
    """Goes on reading if the server has hung up: see `_linger`."""
    with contextlib.suppress(OSError):
        while chunk := await browser.read(CHUNK):
            if not server.is_closing():
                server.write(chunk)
                with contextlib.suppress(OSError):
                    await server.drain()


async def _linger(browser: asyncio.StreamReader) -> None:
    """Drops the rest of an upload that was answered early. A browser that is cut off in it may not read the answer."""
    with contextlib.suppress(OSError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while await in_time(browser.read(CHUNK), _LINGER_PAUSE_SECONDS):
                pass


class ProxyListener:
    """One context's SOCKS5 server. Apart from `port`, it is used only on the proxy's thread."""

    def __init__(
        self, rules: Rules, report: Callable[[StoppedConnection], object], shortage: Callable[[], str | None]
    ) -> None:
        """`shortage` says why the whole proxy has no room for another connection, if so."""
        self.port = 0
        self.connections = 0
        self._rules = rules
        self._report = report
        self._shortage = shortage
        self._socket: socket.socket
        self._peers = Peers()
        # Not the loop's executor, whose threads slow DNS lookups can all occupy.
        self._peer_thread = ThreadPoolExecutor(1, "peers")
        self._tasks = Tasks()
        self._links: dict[asyncio.StreamWriter, _Link] = {}

    async def open(self, path: Path | None) -> None:
        # Only with the protocol named does asyncio send small writes at once.
        if sys.platform != "win32" and path:
            self._socket = socket.socket(socket.AF_UNIX)
        else:
            self._socket = socket.socket(proto=socket.IPPROTO_TCP)
        self._socket.bind(str(path) if path else ("127.0.0.1", 0))
        if path:
            await asyncio.to_thread(path.chmod, 0o600)
        self._socket.listen(MOST_CONNECTIONS)
        self._socket.setblocking(False)
        self.port = 0 if path else self._socket.getsockname()[1]
        self._tasks.spawn(self._accept_all(), "accept connections")

    async def close(self) -> None:
        await self._tasks.close()
        self._socket.close()
        self._peer_thread.shutdown(wait=False)

    def recheck(self) -> None:
        """End the connections that the rules no longer allow."""
        for browser, link in self._links.items():
            if self._refusal_of(link):
                browser.transport.abort()

    def _refusal_of(self, link: _Link) -> str | None:
        if code := self._rules.refusal(link.endpoint):
            return code
        upstream = self._rules.upstream(link.endpoint, link.addresses)
        is_unchecked = link.is_by_name and not (upstream and upstream.trusted_with_names)
        if is_unchecked or self._rules.usable(link.endpoint, link.addresses) != link.addresses:
            return "private_address_refused"
        return "https_required" if self._rules.needs_tls(link.endpoint) and not link.tls else None

    def _why_full(self) -> str | None:
        is_full = self.connections >= MOST_CONNECTIONS
        return f"A panel holds at most {MOST_CONNECTIONS} connections" if is_full else self._shortage()

    async def _accept_own(self) -> socket.socket:
        """Another user's connection is closed unread: it takes no room, and puts nothing into a panel's audit."""
        loop = asyncio.get_running_loop()
        while True:
            connection, _ = await loop.sock_accept(self._socket)
            with contextlib.ExitStack() as unless_own:
                unless_own.enter_context(connection)
                # A Unix socket has no port, and its file's mode keeps others out.
                if not self.port or await loop.run_in_executor(self._peer_thread, self._peers.is_own, connection):
                    unless_own.pop_all()
                    return connection

    async def _accept_all(self) -> None:
        """Accepts one at a time, so that connections past the limit wait in the kernel's queue and use no file."""
        loop, patient_until = asyncio.get_running_loop(), None
        while True:
            try:
                reader, writer = await asyncio.open_connection(sock=await self._accept_own(), limit=CHUNK)
            except OSError:
                await asyncio.sleep(_ROOM_LOOK_SECONDS)
                continue
            patient_until = patient_until or loop.time() + _ROOM_SECONDS
            while (reason := self._why_full()) and loop.time() < patient_until:
                await asyncio.sleep(_ROOM_LOOK_SECONDS)
            if reason:
                await self._turn_away(reader, writer, reason)
            else:
                patient_until = None
                self.connections += 1
                self._tasks.spawn(self._serve(reader, writer), "carry a connection")

    async def _turn_away(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, reason: str) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, ValueError):
            endpoint = await in_time(_read_request(reader, writer), _REFUSAL_SECONDS)
            self._report(StoppedConnection(endpoint, None, reason, at_a_limit=True))
            writer.write(_reply(_UNREACHABLE))

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with contextlib.suppress(OSError, EOFError, ValueError):
                endpoint = await in_time(_read_request(reader, writer), _HANDSHAKE_SECONDS)
                try:
                    await self._carry(endpoint, reader, writer)
                except _Refused as refused:
                    self._report(StoppedConnection(endpoint, str(refused)))
                    writer.write(_reply(_FORBIDDEN))
        finally:
            self.connections -= 1
            self._links.pop(writer, None)
            writer.close()

    async def _answers_for(self, endpoint: Endpoint) -> list[Address]:
        """Empty if only the user's proxy can resolve the name, and the policy lets it."""
        if code := self._rules.refusal(endpoint):
            raise _Refused(code)
        upstream = self._rules.upstream(endpoint, [])
        can_do_without = upstream is not None and upstream.trusted_with_names
        try:
            return await in_time(resolve(endpoint), _LOOKUP_BESIDE_A_PROXY_SECONDS if can_do_without else None)
        except OSError:
            if can_do_without:
                return []
            if upstream:
                raise OSError(
                    "The name was not found here, and only with allow_private is it left to the proxy"
                ) from None
            raise

    async def _carry(self, endpoint: Endpoint, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                answers = await self._answers_for(endpoint)
                addresses = self._rules.usable(endpoint, answers)
                upstream = self._rules.upstream(endpoint, addresses)
                # The rules may have changed during the lookup.
                if not addresses and (answers or not (upstream and upstream.trusted_with_names)):
                    raise _Refused("private_address_refused")
                if upstream:
                    server = await upstream.open(route := upstream.route(endpoint, addresses, answers))
                else:
                    server = await open_streams(await first_to_answer(addresses, endpoint.port))
        except OSError as error:
            self._report(StoppedConnection(endpoint, None, reason_of(error)))
            return writer.write(_reply(_UNREACHABLE))
        # Copying starts at once, so that the browser learns if the server closes a connection that is still unused.
        answering = None if upstream else self._start_answering(endpoint, False, server[0], writer)
        try:
            writer.write(_reply(_GRANTED))
            if not (first := await reader.read(CHUNK)):
                return None
            link = _Link(endpoint, addresses, first[0] == _TLS_HANDSHAKE, upstream is not None and route.is_by_name)
            # A browser may hold a connection unused for a while, and the rules may have changed meanwhile.
            if code := self._refusal_of(link):
                self._report(StoppedConnection(endpoint, code))
                return None
            self._links[writer] = link
            if upstream:
                with self._reporting(endpoint, writer):
                    is_plain = await in_time(upstream.begin(route, first, reader, server), _CONNECT_SECONDS)
                    answering = self._start_answering(endpoint, is_plain, server[0], writer)
            else:
                server[1].write(first)
            if answering:
                await self._exchange(reader, server, answering)
        finally:
            if answering:
                answering.cancel()
            server[1].close()
        return None

    async def _exchange(self, browser: asyncio.StreamReader, server: Streams, answering: asyncio.Task[None]) -> None:
        """Until one side has ended."""
        sending = self._tasks.spawn(_send(browser, server[1]), "carry a browser's bytes")
        try:
            await asyncio.wait([sending, answering], return_when=asyncio.FIRST_COMPLETED)
        finally:
            sending.cancel()
        if answering.done():
            server[1].transport.abort()
            await asyncio.wait([sending])
            await _linger(browser)
        else:
            server[1].close()
            await asyncio.wait([answering], timeout=_LAST_ANSWER_SECONDS)

    @contextlib.contextmanager
    def _reporting(self, endpoint: Endpoint, browser: asyncio.StreamWriter) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._report(StoppedConnection(endpoint, None, reason_of(error)))
            browser.transport.abort()

    def _start_answering(
        self, endpoint: Endpoint, is_plain: bool, server: asyncio.StreamReader, browser: asyncio.StreamWriter
    ) -> asyncio.Task[None]:
        async def answering() -> None:
            if is_plain:
                with self._reporting(endpoint, browser):
                    browser.write(await plain_answer(server))
            with contextlib.suppress(OSError):
                while not browser.is_closing() and (chunk := await server.read(CHUNK)):
                    browser.write(chunk)
                    await browser.drain()
                if browser in self._links:
                    return browser.write_eof()  # It may still be sending.
            return browser.close()

        return self._tasks.spawn(answering(), "carry a server's bytes")


def _reply(status: int) -> bytes:
    return bytes([5, status, 0, 1, 0, 0, 0, 0, 0, 0])


class EgressProxy:
    """The proxy's thread and its listeners. Call its methods on the app's loop, where reports arrive too."""

    def __init__(self) -> None:
        self.most_files = open_files.raise_limit()
        # Qt's loop is the default in the window. On Windows a selector loop ends at 512 sockets.
        if sys.platform == "win32":
            self._loop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.SelectorEventLoop()
        # A slow name must not hold up the others.
        self._loop.set_default_executor(ThreadPoolExecutor(32, "resolve"))
        self._thread = threading.Thread(target=self._loop.run_forever, name="egress", daemon=True)
        self._thread.start()
        self._listeners: set[ProxyListener] = set()

    async def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    def _shortage(self) -> str | None:
        connections = sum(listener.connections for listener in tuple(self._listeners))
        is_full = connections >= open_files.connections_within(self.most_files)
        return open_files.complaint(self.most_files) if is_full else None

    async def open(
        self, rules: Rules, report: Callable[[StoppedConnection], None], path: Path | None = None
    ) -> ProxyListener:
        """A listener on a loopback port, or on a Unix socket at `path`."""
        home = asyncio.get_running_loop()
        listener = ProxyListener(rules, lambda stopped: home.call_soon_threadsafe(report, stopped), self._shortage)
        self._listeners.add(listener)
        await self._run(listener.open(path))
        return listener

    def recheck(self) -> None:
        for listener in self._listeners:
            self._loop.call_soon_threadsafe(listener.recheck)

    async def shut(self, listener: ProxyListener) -> None:
        if listener in self._listeners:
            self._listeners.remove(listener)
            await self._run(listener.close())

    async def close(self) -> None:
        await asyncio.gather(*map(self.shut, list(self._listeners)))
        self._loop.call_soon_threadsafe(self._loop.stop)
        await asyncio.to_thread(self._thread.join)
        self._loop.close()

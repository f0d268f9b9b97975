"""The egress proxy's outgoing connections: direct, or through the user's own proxy."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import ipaddress
import re
import socket
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from horizon._guard.ip_ranges import Address, address_in, reach_of_host
from horizon.backends.origins import Endpoint

_SCHEMES = ("http", "socks4", "socks5")
_LOOPBACK_TOO = "<-loopback>"
_THE_PROXY = "The proxy under [egress] in config.toml"
_REQUEST_LINE = re.compile(rb"([A-Z]+) (/\S*) (HTTP/1\.[01])\r\n")
_STATUS = re.compile(rb"HTTP/1\.[01] (\d{3})")
_END_OF_HEAD = b"\r\n\r\n"
_LONGEST_HEAD = 1024 * 1024


def checked_proxy(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in _SCHEMES or not parts.hostname or not parts.port:
        raise ValueError("write the proxy as http://host:port or socks5://host:port")
    return parts.geturl()


def _in_range(address: Address, entry: str) -> bool:
    with contextlib.suppress(ValueError):
        return address in ipaddress.ip_network(entry.strip("[]"), strict=False)
    return False


def goes_direct(no_proxy: Iterable[str], host: str, addresses: Iterable[Address] = ()) -> bool:
    """An entry is a name with all below it, an address, a range, or `*`."""
    entries = [entry.strip().lower() for listed in no_proxy for entry in listed.split(",") if entry.strip()]
    known = [*addresses] or [*filter(None, [address_in(host)])]
    return (
        (reach_of_host(host) == "loopback" and _LOOPBACK_TOO not in entries)
        or any(entry == "*" or f".{host}".endswith(f".{entry.lstrip('*.')}") for entry in entries)
        or (bool(known) and all(any(_in_range(one, entry) for entry in entries) for one in known))
    )


async def connect(address: Address, port: int) -> socket.socket:
    # Only with the protocol named does asyncio send small writes at once.
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    connection = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        connection.setblocking(False)
        await asyncio.get_running_loop().sock_connect(connection, (str(address), port))
    except BaseException:
        connection.close()
        raise
    return connection


class _KeepsEarlyAnswer(asyncio.StreamReaderProtocol):
    """A server may answer an upload early and hang up. asyncio would drop that answer as the next write fails."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._socket = transport.get_extra_info("socket")

    def connection_lost(self, error: Exception | None) -> None:
        if error:
            # asyncio lends its socket without `recv`, but a duplicate has that.
            with contextlib.suppress(OSError), self._socket.dup() as connection:
                while rest := connection.recv(_LONGEST_HEAD):
                    self.data_received(rest)
        super().connection_lost(None)


async def open_streams(limit: int = 2**16, **where: Any) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Like `asyncio.open_connection`, but an early answer is not lost."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit)
    transport, protocol = await loop.create_connection(lambda: _KeepsEarlyAnswer(reader), **where)
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)


def _require_passage(answer: bytes, tunnels: bool) -> None:
    """Raises OSError if the proxy refused. Any other answer to a plain request goes on to the page."""
    status = int(found[1]) if (found := _STATUS.match(answer)) else 0
    if status == 407:
        raise OSError(f"{_THE_PROXY} refused the sign-in (407). Write it as http://name:password@host:port")
    if tunnels and status != 200:
        raise OSError(f"{_THE_PROXY} refused the connection ({status or 'no HTTP answer'})")


class UpstreamProxy(NamedTuple):
    url: str
    trusted_with_names: bool = False
    """Whether the proxy may resolve names. Their addresses then go unchecked, which only some policies allow."""

    async def open(self, target: Endpoint) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        import python_socks  # Most users have no proxy.
        from python_socks.async_.asyncio import Proxy

        parts = urlsplit(self.url)
        try:
            if parts.scheme == "http":
                return await open_streams(host=parts.hostname, port=parts.port)
            connection = await Proxy.from_url(self.url, rdns=True).connect(target.host.strip("[]"), target.port)
        except python_socks.ProxyError as error:
            raise OSError(f"{_THE_PROXY} refused the connection ({error})") from None
        except OSError:
            raise OSError(f"{_THE_PROXY} did not connect") from None
        return await open_streams(sock=connection)

    @property
    def _authorization(self) -> bytes:
        parts = urlsplit(self.url)
        pair = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
        return b"Proxy-Authorization: Basic " + pair + b"\r\n" if parts.username else b""

    async def begin(
        self,
        named: Endpoint,
        target: Endpoint,
        first: bytes,
        browser: asyncio.StreamReader,
        proxy: tuple[asyncio.StreamReader, asyncio.StreamWriter],
    ) -> bool:
        """Sends the browser's `first` bytes, which say whether it needs a tunnel. True if it got none."""
        is_http = self.url.startswith("http")
        while is_http and (line := _REQUEST_LINE.match(first)) and _END_OF_HEAD not in first:
            if len(first) > _LONGEST_HEAD or not (more := await browser.read(_LONGEST_HEAD)):
                raise OSError("The request's headers did not end")
            first += more
        head, _, rest = first.partition(_END_OF_HEAD)
        if is_http and line and self.trusted_with_names and b"\r\nupgrade:" not in head.lower():
            # Most proxies tunnel only to port 443. Each connection has one request, so none passes unchanged.
            kept = [one for one in head.split(b"\r\n")[1:] if not one.lower().startswith(b"connection:")]
            start = b"%s http://%s:%d%s %s\r\n" % (line[1], named.host.encode(), named.port, line[2], line[3])
            proxy[1].write(start + self._authorization + b"\r\n".join([*kept, b"Connection: close", b"", rest]))
            return True
        if is_http:
            place = f"{target.host}:{target.port}".encode()
            proxy[1].write(b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (place, place, self._authorization))
            _require_passage(await _head_from(proxy[0]), tunnels=True)
        proxy[1].write(first)
        return False


async def _head_from(proxy: asyncio.StreamReader) -> bytes:
    try:
        return await proxy.readuntil(_END_OF_HEAD)
    except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        raise OSError(f"{_THE_PROXY} gave no HTTP answer") from None


async def plain_answer(proxy: asyncio.StreamReader) -> bytes:
    """The head of the answer to a request that got no tunnel."""
    _require_passage(head := await _head_from(proxy), tunnels=False)
    kept = [line for line in head.split(b"\r\n")[:-2] if not line.lower().startswith(b"connection:")]
    return b"\r\n".join([*kept, b"Connection: close", b"", b""])

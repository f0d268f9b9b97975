"""Connects to a judged address: directly, or through the user's own proxy."""

from __future__ import annotations

import asyncio
import socket
from urllib.parse import urlsplit

from horizon._guard.ranges import Address

_SCHEMES = ("http", "socks4", "socks5")


def checked_proxy(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in _SCHEMES or not parts.hostname or not parts.port:
        raise ValueError("write the proxy as http://host:port or socks5://host:port")
    return parts.geturl()


async def _through(upstream: str, address: Address, port: int) -> socket.socket:
    import python_socks  # Most users have no proxy.
    from python_socks.async_.asyncio import Proxy

    try:
        connection: socket.socket = await Proxy.from_url(upstream).connect(str(address), port)
    except (python_socks.ProxyError, OSError):
        raise OSError("The proxy under [egress] in config.toml did not connect") from None
    return connection


async def connect(address: Address, port: int, upstream: str | None) -> socket.socket:
    if upstream:
        return await _through(upstream, address, port)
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

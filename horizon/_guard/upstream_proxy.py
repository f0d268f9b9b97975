"""The user's own proxy: its address, what goes round it, and how the egress proxy speaks to it."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import functools
import ipaddress
import re
import socket
import ssl
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from horizon._guard.ip_ranges import Address, address_in, reach_of_host
from horizon._guard.outgoing import Streams, first_to_answer, open_streams, reason_of, resolve
from horizon.backends.origins import Endpoint, normal_host

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks4": 1080, "socks4a": 1080, "socks5": 1080, "socks5h": 1080}
# As for curl, these two mean that names are resolved here.
_TAKE_ADDRESSES = ("socks4", "socks5")
_LOOPBACK_TOO = "<-loopback>"
_THE_PROXY = "The proxy under [egress] in config.toml"
_REQUEST_LINE = re.compile(rb"([A-Z]+) (/\S*) (HTTP/1\.[01])\r\n")
_STATUS = re.compile(rb"HTTP/1\.[01] (\d{3})")
_END_OF_HEAD = b"\r\n\r\n"
_LONGEST_HEAD = 1024 * 1024


def checked_proxy(url: str) -> str:
    """With its scheme and port spelled out. The error quotes none of it, as it may hold a password."""
    url = url.strip()
    with contextlib.suppress(ValueError):
        parts = urlsplit(url if "://" in url else f"http://{url}")
        sign_in, at, _ = parts.netloc.rpartition("@")
        name = parts.hostname or ""
        host = normal_host(f"[{name}]" if ":" in name else name)
        # A bare / in a password would make the user's name the host.
        if parts.scheme in _DEFAULT_PORTS and host and parts.port != 0 and url.count("@") == parts.netloc.count("@"):
            return f"{parts.scheme}://{sign_in}{at}{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"
    raise ValueError(
        f"write the proxy as scheme://name:password@host:port, or with the host alone. The schemes are "
        f"{', '.join(_DEFAULT_PORTS)}. In a password, write / as %2F, ? as %3F and # as %23"
    )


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


@functools.cache
def _tls_settings() -> ssl.SSLContext:
    """Blocks. From Python 3.13 on, `create_default_context` refuses many a company's authority that curl takes."""
    settings = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    settings.load_default_certs()
    return settings


def _status_of(head: bytes) -> int:
    """0 for what is no HTTP. Raises OSError if the proxy wants a sign-in."""
    status = int(found[1]) if (found := _STATUS.match(head)) else 0
    if status == 407:
        raise OSError(f"{_THE_PROXY} refused the sign-in (407). Write it as http://name:password@host:port")
    return status


class Route(NamedTuple):
    """What the user's proxy is asked for."""

    named: Endpoint
    target: Endpoint
    """The same, or else with an address that was checked in the name's place."""

    @property
    def is_by_name(self) -> bool:
        return address_in(self.target.host) is None

    def refused(self, answer: object) -> OSError:
        cause = ". It was asked for the address that Horizon checked, and may take only names: see allow_private"
        return OSError(f"{_THE_PROXY} refused the connection ({answer}){cause * (self.target != self.named)}")


class UpstreamProxy(NamedTuple):
    url: str
    """From `checked_proxy`."""
    trusted_with_names: bool = False
    """Whether the proxy may resolve names. Their addresses then go unchecked, which only some policies allow."""

    def route(self, named: Endpoint, usable: list[Address], answers: list[Address]) -> Route:
        """`answers` are all the name's addresses. If one is forbidden, the proxy must not be left to choose."""
        takes_names = self.trusted_with_names and urlsplit(self.url).scheme not in _TAKE_ADDRESSES
        if (self.trusted_with_names and not answers) or (takes_names and usable == answers):
            return Route(named, named)
        address = min(usable, key=lambda one: one.version)  # More proxies reach IPv4.
        return Route(named, named._replace(host=f"[{address}]" if address.version == 6 else str(address)))

    async def open(self, route: Route) -> Streams:
        import python_socks  # Most users have no proxy.

        parts = urlsplit(self.url)
        try:
            if parts.scheme.startswith("socks"):
                return await open_streams(await _through_socks(parts, route.target))
            place = Endpoint(parts.hostname or "", parts.port or 0)
            tls = await asyncio.to_thread(_tls_settings) if parts.scheme == "https" else None
            connection = await first_to_answer(await resolve(place), place.port)
            return await open_streams(connection, **({"ssl": tls, "server_hostname": place.host} if tls else {}))
        except python_socks.ProxyError as error:
            raise route.refused(error) from None
        except ssl.SSLCertVerificationError as error:
            cure = "Start Horizon with SSL_CERT_FILE naming a PEM file that has its authority"
            raise OSError(f"{_THE_PROXY} has an untrusted certificate ({error.verify_message}). {cure}") from None
        except ssl.SSLError:
            raise OSError(f"{_THE_PROXY} does not speak TLS. Most take http://, also for HTTPS sites") from None
        except OSError as error:
            # python-socks keeps only the number of the error that it met.
            cause = error.__cause__ if isinstance(error, python_socks.ProxyConnectionError) else None
            reason = reason_of(cause if isinstance(cause, OSError) else error)
            raise OSError(f"{_THE_PROXY} did not connect, on port {parts.port} ({reason})") from None

    @property
    def _authorization(self) -> bytes:
        parts = urlsplit(self.url)
        pair = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
        return b"Proxy-Authorization: Basic " + pair + b"\r\n" if parts.username else b""

    async def begin(self, route: Route, first: bytes, browser: asyncio.StreamReader, proxy: Streams) -> bool:
        """Sends the browser's `first` bytes, which say whether it needs a tunnel. True if it got none."""
        is_http, (named, target) = self.url.startswith("http"), route
        while is_http and (line := _REQUEST_LINE.match(first)) and _END_OF_HEAD not in first:
            if len(first) > _LONGEST_HEAD or not (more := await browser.read(_LONGEST_HEAD)):
                raise OSError("The request's headers did not end")
            first += more
        head, _, rest = first.partition(_END_OF_HEAD)
        if is_http and line and self.trusted_with_names and target == named and b"\r\nupgrade:" not in head.lower():
            # Most proxies tunnel only to port 443. Each connection has one request, so none passes unchanged.
            kept = [one for one in head.split(b"\r\n")[1:] if not one.lower().startswith(b"connection:")]
            start = b"%s http://%s:%d%s %s\r\n" % (line[1], named.host.encode(), named.port, line[2], line[3])
            proxy[1].write(start + self._authorization + b"\r\n".join([*kept, b"Connection: close", b"", rest]))
            return True
        if is_http:
            place = f"{target.host}:{target.port}".encode()
            proxy[1].write(b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (place, place, self._authorization))
            if (status := _status_of(await _head_from(proxy[0]))) // 100 != 2:
                raise route.refused(status or "no HTTP answer")
        proxy[1].write(first)
        return False


async def _through_socks(proxy: SplitResult, target: Endpoint) -> socket.socket:
    from python_socks.async_.asyncio import Proxy

    # python-socks knows only the two versions, and is told apart who resolves names.
    url = proxy._replace(scheme=proxy.scheme.rstrip("ah")).geturl()
    return await Proxy.from_url(url, rdns=True).connect(target.host.strip("[]"), target.port)


async def _head_from(proxy: asyncio.StreamReader) -> bytes:
    try:
        return await proxy.readuntil(_END_OF_HEAD)
    except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        raise OSError(f"{_THE_PROXY} gave no HTTP answer") from None


async def plain_answer(proxy: asyncio.StreamReader) -> bytes:
    """The head of the final answer to a request that got no tunnel. A refusal by the proxy goes on to the page."""
    while _status_of(head := await _head_from(proxy)) // 100 == 1:
        pass
    kept = [line for line in head.split(b"\r\n")[:-2] if not line.lower().startswith(b"connection:")]
    return b"\r\n".join([*kept, b"Connection: close", b"", b""])

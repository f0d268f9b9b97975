"""Addresses, read by the URL standard as browsers read them."""

from __future__ import annotations

import operator
import re
from typing import NamedTuple

import upa_url

_DEFAULT_PORTS = {"http:": 80, "https:": 443}
_AUTHORITY = re.compile(r"[^:]*:[/\\\t\r\n]*([^/\\?#]*)")
# DNS takes 253 characters. Spelling a far longer name in ASCII would hold up the loop for seconds.
_LONGEST_HOST = 2_000


class Endpoint(NamedTuple):
    host: str
    port: int


class URL(NamedTuple):
    """The parts are those of JavaScript's `URL`."""

    href: str
    origin: str
    protocol: str
    username: str
    password: str
    host: str
    hostname: str
    port: str
    pathname: str
    search: str
    hash: str


_parts = operator.attrgetter(*URL._fields)


def parsed(url: str) -> URL | None:
    """None for anything but an HTTP or HTTPS address."""
    authority = _AUTHORITY.match(url)
    if authority is None or len(authority[1].rpartition("@")[2]) > _LONGEST_HOST:
        return None
    try:
        found = upa_url.URL.parse(url)
    except TypeError:  # It holds half of a surrogate pair.
        return None
    return URL(*_parts(found)) if found is not None and found.protocol in _DEFAULT_PORTS else None


def origin_of(url: str) -> str | None:
    found = parsed(url)
    return found.origin if found else None


def endpoint_of(url: str) -> Endpoint | None:
    """The host comes in lower case and ASCII, an IP address in its shortest form, and with no trailing dot."""
    found = parsed(url)
    if found is None:
        return None
    return Endpoint(found.hostname.removesuffix("."), int(found.port or _DEFAULT_PORTS[found.protocol]))


def normal_host(host: str) -> str | None:
    """None unless `host` is a host and nothing more."""
    if set(host) & set("/\\?#@"):
        return None
    found = endpoint_of(f"http://[{host}]" if ":" in host and not host.startswith("[") else f"http://{host}:80")
    return found.host if found else None


def is_local_site(url: str) -> bool:
    """Markup or a file that the app serves, at an address that means nothing to a person and ends with the app."""
    return re.match(r"http://[0-9a-f]{20}\.localhost:\d+/", url) is not None

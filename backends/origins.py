"""Addresses, read by the URL standard as browsers read them."""

from __future__ import annotations

from typing import NamedTuple

from ada_url import URL

_DEFAULT_PORTS = {"http:": 80, "https:": 443}


class Endpoint(NamedTuple):
    host: str
    port: int


def parsed(url: str) -> URL | None:
    """None for anything but an HTTP or HTTPS address."""
    try:
        found = URL(url)
    except ValueError:
        return None
    return found if found.protocol in _DEFAULT_PORTS else None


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

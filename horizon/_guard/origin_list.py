"""The egress proxy's rules for a fixed list of origins, as layout captures and contained tasks have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from horizon._guard.egress import StoppedConnection
from horizon._guard.ip_ranges import Address, reach_of, reach_of_host
from horizon._guard.upstream_proxy import UpstreamProxy
from horizon._json import Json
from horizon.backends.origins import Endpoint, endpoint_of, origin_of

MOST_BLOCKED = 1_000


def can_be_listed(url: str) -> bool:
    """Public and loopback addresses can; other private ones cannot."""
    endpoint = endpoint_of(url)
    return endpoint is not None and reach_of_host(endpoint.host) in ("public", "loopback")


class ListedOrigins:
    """The rules for one listener of the proxy, and a tally of what it stopped."""

    def __init__(self, origins: Iterable[str], proxy_for: Callable[[str, list[Address]], str | None]) -> None:
        self.origins = sorted(set(filter(can_be_listed, origins)))
        self.blocked_total = 0
        self.unreached = ""
        """Why the last connection that was allowed could not be made."""
        self._proxy_for = proxy_for
        self._endpoints = set(map(endpoint_of, self.origins))
        self._plain = {endpoint_of(origin) for origin in self.origins if origin.startswith("http:")}
        self._blocked: Counter[tuple[Endpoint, str]] = Counter()

    def lists(self, url: str) -> bool:
        return origin_of(url) in self.origins

    def refusal(self, endpoint: Endpoint) -> str | None:
        return None if endpoint in self._endpoints else "origin_not_listed"

    def usable(self, endpoint: Endpoint, answers: list[Address]) -> list[Address]:
        """A public name that resolves to this machine is not the loopback origin that someone listed."""
        return [address for address in answers if reach_of(address) == reach_of_host(endpoint.host)]

    def needs_tls(self, endpoint: Endpoint) -> bool:
        return endpoint not in self._plain

    def upstream(self, endpoint: Endpoint, addresses: list[Address]) -> UpstreamProxy | None:
        return UpstreamProxy(proxy) if (proxy := self._proxy_for(endpoint.host, addresses)) else None

    def note(self, stopped: StoppedConnection) -> None:
        if stopped.code is None:
            self.unreached = stopped.reason
            return
        self.blocked_total += 1
        key = stopped.endpoint, stopped.code
        if key in self._blocked or len(self._blocked) < MOST_BLOCKED:
            self._blocked[key] += 1

    @property
    def blocked(self) -> list[Json]:
        return [
            {"host": host, "port": port, "code": code, "count": count}
            for ((host, port), code), count in self._blocked.items()
        ]

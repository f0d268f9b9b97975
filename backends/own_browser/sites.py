"""The sites that a person names, and which cookies and origins belong to them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

from horizon.backends.conditions import Cookie
from horizon.backends.origins import endpoint_of, normal_host

public_suffixes = functools.cache(PublicSuffixList)
"""Blocks the first time."""


def host_of(cookie: Cookie) -> str:
    return normal_host(cookie["domain"].removeprefix(".")) or ""


class Site(NamedTuple):
    host: str
    port: int | None = None
    """It narrows only local storage, since a cookie is for all ports."""
    scheme: str = "https"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    def has_host(self, host: str) -> bool:
        """Its subdomains count, except below a name such as `github.io`, where each has another owner."""
        owner = public_suffixes().privatesuffix
        return host == self.host or (host.endswith(f".{self.host}") and owner(host) == (owner(self.host) or ""))

    def has_origin(self, origin: str) -> bool:
        endpoint = endpoint_of(origin)
        return endpoint is not None and self.has_host(endpoint.host) and self.port in (None, endpoint.port)

    def _lies_under(self, domain: str) -> bool:
        return Site(domain).has_host(self.host)

    def has_cookie(self, cookie: Cookie) -> bool:
        """A parent domain's cookies count if they are sent to this site."""
        host = host_of(cookie)
        return self.has_host(host) or (cookie["domain"].startswith(".") and self._lies_under(host))

    def has_partition(self, top_level_site: str) -> bool:
        top = endpoint_of(top_level_site)
        return top is not None and (self.has_host(top.host) or self._lies_under(top.host))


def is_wanted(cookie: Cookie, sites: Sequence[Site]) -> bool:
    """What a site keeps while it is embedded in another belongs to that other's sign-in too."""
    partition = cookie.get("partition")
    is_own = partition is None or any(site.has_partition(partition["topLevelSite"]) for site in sites)
    return is_own and any(site.has_cookie(cookie) for site in sites)


@dataclass
class SiteData:
    """What a browser holds for the named sites, and nothing of any other."""

    cookies: list[Cookie] = field(default_factory=list)
    local_storage: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """By origin."""
    left_out: list[str] = field(default_factory=list)

    def leave_out_unreadable(self, cookie: Cookie) -> None:
        self.left_out.append(f"a cookie of {cookie['domain']}: it is not UTF-8 text")

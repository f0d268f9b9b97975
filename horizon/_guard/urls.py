"""Where a policy lets a browser go. Nothing here touches the network."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from horizon._guard.ip_ranges import Address, Reach, reach_of, reach_of_host
from horizon._wire.results import Refusal
from horizon.backends.origins import endpoint_of, parsed
from horizon.capture.truncation import cut

if TYPE_CHECKING:
    from horizon._guard.policy import Policy

BLANK = "about:blank"
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_ASK = "Only the person can change this workspace's policy."
_WORDS = {
    "invalid_url": "That is no HTTP or HTTPS address. Agents load a local file with file_path, and markup with html.",
    "url_credentials_refused": "An address may hold no name or password. Use browser_http_auth.",
    "https_required": f"Only HTTPS addresses are allowed. {_ASK}",
    "private_address_refused": f"That address is private. {_ASK} Link-local addresses are never allowed.",
    "host_not_allowed": f"That host is not in allowed_hosts. {_ASK}",
    "port_not_allowed": f"That port is not in allowed_ports. {_ASK}",
}


class UrlRefused(Refusal):
    """`code` says which check failed first."""

    def __init__(self, code: str) -> None:
        super().__init__(code, _WORDS[code])


def checked_url(address: str) -> str:
    """The address in full, as a browser reads it. A bare host means HTTPS, and a bare loopback one HTTP."""
    text = re.sub(r"[\t\r\n]", "", address.strip())
    if text == BLANK:
        return text
    if not _HAS_SCHEME.match(text) and not re.match(r"[/\\](?![/\\])|\.\.?[/\\]", text):
        local = endpoint_of(f"http://{text}")
        text = f"{'http' if local and reach_of_host(local.host) == 'loopback' else 'https'}://{text}"
    url = parsed(text)
    if url is None:
        raise UrlRefused("invalid_url")
    if url.username or url.password:
        raise UrlRefused("url_credentials_refused")
    return url.href


def _permits(policy: Policy, reach: Reach) -> bool:
    return reach == "public" or (policy.allow_private and reach != "link_local")


def _lists(patterns: Iterable[str], host: str) -> bool:
    return any(host == one or (one.startswith("*") and host.endswith(one[1:])) for one in patterns)


def endpoint_refusal(policy: Policy, host: str, port: int) -> str | None:
    """The code that refuses a host, in its normal spelling, and a port."""
    if not _permits(policy, reach_of_host(host)):
        return "private_address_refused"
    if policy.allowed_hosts is not None and not _lists(policy.allowed_hosts, host):
        return "host_not_allowed"
    if policy.allowed_ports is not None and port not in policy.allowed_ports:
        return "port_not_allowed"
    return None


def usable_answers(policy: Policy, answers: Iterable[Address]) -> list[Address]:
    """Those of a name's addresses that may be connected to."""
    return [address for address in answers if _permits(policy, reach_of(address))]


def check_url(url: str, policy: Policy) -> str:
    """Return the address as it was judged, which is the one to use, or raise UrlRefused. No name is resolved."""
    url = checked_url(url)
    if endpoint := endpoint_of(url):
        if policy.require_https and not url.startswith("https:"):
            raise UrlRefused("https_required")
        if code := endpoint_refusal(policy, *endpoint):
            raise UrlRefused(code)
    return url


def is_loopback(url: str) -> bool:
    endpoint = endpoint_of(url)
    return endpoint is not None and reach_of_host(endpoint.host) == "loopback"


def for_audit(address: str) -> str:
    """The address without its query, fragment and `;parameters`, which may hold tokens."""
    try:
        url = parsed(checked_url(address))
    except UrlRefused:
        return "(refused)"
    return cut(f"{url.origin}{url.pathname.partition(';')[0]}", 500) if url else BLANK

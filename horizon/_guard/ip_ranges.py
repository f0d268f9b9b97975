"""Which IP addresses are public. The tables follow IANA's special-purpose registries; Python's vary by version."""

from __future__ import annotations

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

Address = IPv4Address | IPv6Address
Reach = Literal["public", "loopback", "private", "link_local"]

# Clouds keep their metadata services here, the last three outside the link-local blocks.
_LINK_LOCAL = [*map(ip_network, ("169.254.0.0/16", "fe80::/10", "fd00:ec2::254", "fd20:ce::254", "100.100.100.200"))]
_NOT_GLOBAL = [
    *map(
        ip_network,
        (
            "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24",
            "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
            "::/3", "4000::/2", "8000::/1", "2001::/23", "2001:db8::/32", "3fff::/20",
        ),
    )
]  # fmt: skip
# Mapped, translated and NAT64 addresses end in the IPv4 address that they stand for.
_CARRIERS = [*map(ip_network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96"))]
_LOCAL_CARRIERS = [*map(ip_network, ("::/96", "64:ff9b:1::/48"))]


def _last_four(address: IPv6Address) -> IPv4Address:
    return IPv4Address(address.packed[-4:])


def reach_of(address: Address) -> Reach:
    if any(address in block for block in _LINK_LOCAL):
        return "link_local"
    if isinstance(address, IPv6Address):
        if any(address in block for block in _CARRIERS):
            reach = reach_of(_last_four(address))
            return "private" if reach == "loopback" and not address.ipv4_mapped else reach
        if address.sixtofour:
            reach = reach_of(address.sixtofour)
            return "private" if reach == "loopback" else reach
        if any(address in block for block in _LOCAL_CARRIERS) and reach_of(_last_four(address)) == "link_local":
            return "link_local"
    if address.is_loopback:
        return "loopback"
    return "private" if any(address in block for block in _NOT_GLOBAL) else "public"


def address_in(host: str) -> Address | None:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None


def reach_of_host(host: str) -> Reach:
    """For a host in its normal spelling. A name is taken as public until it is resolved."""
    if address := address_in(host):
        return reach_of(address)
    if f".{host}".endswith(".localhost"):
        return "loopback"
    return "private" if host.endswith(".local") else "public"

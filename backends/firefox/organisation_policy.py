"""Asks a started Firefox which of the proxy's preferences are not as Horizon wrote them.

That covers every way to override one: policies.json, the registry, a configuration profile, autoconfig and locks.
"""

from __future__ import annotations

import json

from horizon.backends.firefox.preferences import proxy_preferences
from horizon.backends.firefox.privileged import Privileged
from horizon.backends.organisation_policy import Override

# A container's own proxy outranks these. It does not outrank the list of hosts that get no proxy.
_CHOOSE_THE_PROXY = {
    f"network.proxy.{name}"
    for name in ("type", "http", "ssl", "socks", "socks_port", "socks_version", "socks5_remote_dns")
}


async def overrides(privileged: Privileged, proxy_port: int) -> list[Override]:
    wanted = proxy_preferences(proxy_port)
    in_force = json.loads(await privileged.call("preferences", wanted=wanted))
    return [Override(name, spares_clean=name in _CHOOSE_THE_PROXY) for name in wanted if in_force[name] != wanted[name]]

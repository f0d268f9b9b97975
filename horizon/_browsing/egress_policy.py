"""A workspace's policy as the egress proxy applies it."""

from __future__ import annotations

from collections.abc import Callable

from horizon._browsing.local_site import LocalSite
from horizon._config.file import Config
from horizon._guard import urls
from horizon._guard.ip_ranges import Address
from horizon._guard.policy import Policy
from horizon._guard.upstream_proxy import UpstreamProxy
from horizon.backends.origins import Endpoint, endpoint_of


class EgressPolicy:
    """It always reads the current configuration, from any thread."""

    def __init__(self, workspace_key: str, config: Callable[[], Config], local_site: LocalSite) -> None:
        self._name = workspace_key.partition(":")[2]
        self._config = config
        self._local_site = local_site

    @property
    def policy(self) -> Policy:
        return self._config().policy_of(self._name)

    # The app serves a local page only after the policy has allowed its source, so its address needs no listing.

    def refusal(self, endpoint: Endpoint) -> str | None:
        return None if self._local_site.serves(endpoint) else urls.endpoint_refusal(self.policy, *endpoint)

    def is_open(self, url: str) -> bool:
        """As far as can be said without resolving its name."""
        if (endpoint := endpoint_of(url)) is None or self.refusal(endpoint):
            return False
        return url.startswith("https:") or not self.needs_tls(endpoint)

    def usable(self, endpoint: Endpoint, answers: list[Address]) -> list[Address]:
        return answers[:1] if self._local_site.serves(endpoint) else urls.usable_answers(self.policy, answers)

    def needs_tls(self, endpoint: Endpoint) -> bool:
        return self.policy.require_https and not self._local_site.serves(endpoint)

    def upstream(self, endpoint: Endpoint, addresses: list[Address]) -> UpstreamProxy | None:
        proxy = self._config().egress.proxy_for(endpoint.host, addresses)
        return (
            UpstreamProxy(proxy, self.policy.allow_private) if proxy and not self._local_site.serves(endpoint) else None
        )

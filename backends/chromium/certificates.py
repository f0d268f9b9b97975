"""Exceptions for certificates that Chromium refuses: those that the person accepts, and trusted servers' own.

Chromium can only be told to trust authorities. Its switch for single keys would pass any chain that includes the key.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import re
import ssl
from collections.abc import Sequence
from typing import TYPE_CHECKING

from horizon.backends.certificates import Certificate
from horizon.backends.chromium.switches import proxy_at
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.origins import Endpoint, endpoint_of, origin_of
from horizon.backends.tasks import Tasks

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_HANDSHAKE_SECONDS = 10


async def _presented(endpoint: Endpoint, proxy_port: int) -> str | None:
    """CDP does not say which certificate it refused, so the server is asked again, through the same proxy."""
    import python_socks  # Imported late, as few users list a server's certificate.
    from python_socks.async_.asyncio import Proxy

    unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    with contextlib.suppress(OSError, python_socks.ProxyError):
        async with asyncio.timeout(_HANDSHAKE_SECONDS):
            host = endpoint.host.strip("[]")
            connection = await Proxy.from_url(proxy_at(proxy_port), rdns=True).connect(host, endpoint.port)
            _, writer = await asyncio.open_connection(sock=connection, ssl=unverified, server_hostname=host)
            der = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
            writer.transport.abort()
            return base64.b64encode(der).decode()
    return None


class CertificateExceptions:
    def __init__(self, trusted: Sequence[Certificate], proxy_port: int) -> None:
        self.accepted: set[str] = set()
        """The origins whose certificate the person accepted."""
        self._servers = [one for one in trusted if one.hosts]
        self._proxy_port = proxy_port
        self._tasks = Tasks()

    @property
    def any(self) -> bool:
        return bool(self.accepted or self._servers)

    def decide_for(self, tab: ChromiumTab) -> None:
        tab.session.on("Security.certificateError", lambda event: self._on_error(tab, event))
        tab.session.post("Security.enable")
        tab.session.post("Security.setOverrideCertificateErrors", override=True)

    def _on_error(self, tab: ChromiumTab, event: cdp.CertificateError) -> None:
        async def deciding() -> None:
            action = "continue" if await self._allows(event["requestURL"]) else "cancel"
            if action == "cancel":
                tab.note_refused_certificate(event["requestURL"])
            tab.session.post("Security.handleCertificateError", eventId=event["eventId"], action=action)

        self._tasks.spawn(deciding(), "decide on a certificate")

    async def _allows(self, url: str) -> bool:
        url = re.sub("^ws", "http", url)
        if (endpoint := endpoint_of(url)) is None:
            return False
        if origin_of(url) in self.accepted:
            return True
        names = {endpoint.host.strip("[]"), f"*.{endpoint.host.partition('.')[2]}"}
        listed = [one.der for one in self._servers if names & set(one.hosts)]
        return bool(listed) and await _presented(endpoint, self._proxy_port) in listed

"""The HTTP connection to a WebDriver server, through Selenium. Slow to import, and everything here blocks."""

from __future__ import annotations

import contextlib
import json
from typing import Any
from urllib.parse import ParseResult, unquote, urlparse

import urllib3
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection
from urllib3.contrib.socks import SOCKSProxyManager
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProxyError, SSLError

from horizon._json import Json
from horizon.backends.webdriver.server import CommandFailed, NoAnswer, NotReached, Server

_CONNECT_SECONDS = 15


def _failure(status: int, value: Any) -> CommandFailed:
    with contextlib.suppress(ValueError, TypeError, KeyError):
        value = json.loads(value)["value"]
    told = value if isinstance(value, dict) else {"message": value}
    return CommandFailed(status, str(told.get("error", "")), str(told.get("message", ""))[:2_000])


def _pool_through(proxy: str | None, **options: Any) -> urllib3.PoolManager:
    if not proxy:
        return urllib3.PoolManager(**options)
    if proxy.startswith("socks"):
        return SOCKSProxyManager(proxy, **options)
    address = urllib3.util.parse_url(proxy)
    sign_in = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
    return urllib3.ProxyManager(proxy, proxy_headers=sign_in, **options)


class Connection(RemoteConnection):
    """It speaks to one server alone, and tries each command once."""

    def __init__(self, server: Server, seconds: float) -> None:
        through = {"proxyType": ProxyType.MANUAL, "httpProxy": server.proxy, "sslProxy": server.proxy}
        username, password = server.credentials or (None, None)
        config = ClientConfig(
            server.url,
            proxy=Proxy(through if server.proxy else {"proxyType": ProxyType.DIRECT}),
            username=username,
            password=password,
            # A second try could open a second session, or click twice.
            init_args_for_pool_manager={"init_args_for_pool_manager": {"retries": False}},
        )
        config.timeout = urllib3.Timeout(connect=min(seconds, _CONNECT_SECONDS), read=seconds)
        super().__init__(client_config=config)
        self._server, self._config = server, config

    def get_remote_connection_headers(self, parsed_url: ParseResult, keep_alive: bool = False) -> Any:
        """Selenium asks this before each request. It would follow a redirect to any host, with the credentials."""
        if not str(parsed_url.geturl()).startswith(urlparse(f"{self._server.url}/").geturl()):
            raise NoAnswer("The server redirected to another address.")
        return super().get_remote_connection_headers(parsed_url, keep_alive)

    def command(self, name: str, params: Json) -> Any:
        try:
            reply = self.execute(name, params)  # type: ignore[no-untyped-call]
        except (ConnectTimeoutError, ProxyError) as error:
            raise NotReached(f"No connection was made ({type(error).__name__}).") from None
        except (HTTPError, ValueError, TypeError, RecursionError) as error:
            if isinstance(error, SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise NotReached("Its certificate is not trusted.") from None
            raise NoAnswer(f"No usable answer came ({type(error).__name__}).") from None
        if status := reply.get("status"):
            raise _failure(status, reply["value"])
        # Some hubs still answer in the form that came before the W3C's.
        if name == "newSession" and reply.get("sessionId"):
            return {"sessionId": reply["sessionId"], "capabilities": reply["value"]}
        return reply["value"]

    def fetch(self, path: str) -> Any:
        """GET the JSON of a provider's own API. Selenium can read only WebDriver's answers, so urllib3 sends this."""
        server, config = self._server, self._config
        try:
            with _pool_through(server.proxy, ca_certs=config.ca_certs, timeout=config.timeout) as pool:
                return pool.request("GET", server.url + path, headers=config.get_auth_header(), retries=False).json()
        except (HTTPError, ValueError) as error:
            raise NoAnswer(f"No usable answer came ({type(error).__name__}).") from None

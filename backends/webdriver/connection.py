"""Selenium's connection, held to one server and to one try a command. Slow to import, and everything here blocks."""

from __future__ import annotations

import contextlib
import json
from typing import Any

import urllib3
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ProxyError, SSLError

from horizon._json import Json
from horizon.backends.webdriver.server import CommandFailed, NoAnswer, NotReached, Server

_CONNECT_SECONDS = 15


def _failure(status: int, value: Any) -> CommandFailed:
    with contextlib.suppress(ValueError, TypeError, KeyError):
        value = json.loads(value)["value"]
    told = value if isinstance(value, dict) else {"message": value}
    return CommandFailed(status, str(told.get("error", "")), str(told.get("message", ""))[:2_000])


class Connection(RemoteConnection):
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
        self._server = server

    def _request(self, method: str, url: str, body: str | None = None) -> Json:
        # Selenium follows a redirect to any host, with the credentials.
        if not str(url).startswith(f"{self._server.url}/"):
            raise NoAnswer("The server redirected to another address.")
        return super()._request(method, url, body)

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
        """JSON that is no WebDriver answer."""
        try:
            headers = self._client_config.get_auth_header()
            return self._conn.request("GET", self._server.url + path, headers=headers).json()
        except (HTTPError, ValueError) as error:
            raise NoAnswer(f"No usable answer came ({type(error).__name__}).") from None

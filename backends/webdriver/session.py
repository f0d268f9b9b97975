"""One WebDriver session: opened, commanded window by window, and released."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from horizon._json import Json
from horizon.backends.webdriver.server import CommandFailed, ConnectionThread, NoAnswer, Server

if TYPE_CHECKING:
    from horizon.backends.webdriver.connection import Connection

# With these no command waits for a page, and dialogs stay open to be answered.
_NEEDED = {"pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore"}
_COMMAND_SECONDS = 60
_SLOWEST_TRIP_SECONDS = 0.5
_ASIDE_SECONDS = 15
_RELEASE_SECONDS = 12


class Session:
    def __init__(self, server: Server, session_id: str, granted: Json) -> None:
        self.id = session_id
        self.granted = granted
        """The capabilities in the server's answer."""
        self.round_trip = _SLOWEST_TRIP_SECONDS
        """The seconds that the quickest command has taken."""
        self._server = server
        self._thread = ConnectionThread(server, _COMMAND_SECONDS)
        self._window: str | None = None
        self.busy_with: tuple[str, str | None] | None = None
        """The command last sent, and its window."""

    @classmethod
    async def open(cls, server: Server, capabilities: Json, seconds: float) -> Session:
        asked = {"capabilities": {"alwaysMatch": capabilities | _NEEDED, "firstMatch": [{}]}}
        match await server.once(lambda connection: connection.command("newSession", asked), seconds):
            case {"sessionId": str(session_id), **rest} if session_id:
                granted = rest.get("capabilities")
                return cls(server, quote(session_id, safe=""), granted if isinstance(granted, dict) else {})
            case {"error": str(code), **rest}:
                raise CommandFailed(200, code, str(rest.get("message")))
        raise NoAnswer("Its answer named no session.")

    @property
    def is_mobile(self) -> bool:
        return str(self.granted.get("platformName")).lower() in ("android", "ios")

    async def command(self, name: str, window: str | None = None, /, **params: Any) -> Any:
        """`name` is Selenium's. The session first switches to `window`, with no other command in between."""

        def work(connection: Connection) -> Any:
            if window and window != self._window:
                self._window = None
                connection.command("switchToWindow", {"sessionId": self.id, "handle": window})
                self._window = window
            self.busy_with, began = (name, window), time.monotonic()
            value = connection.command(name, {"sessionId": self.id, **params})
            self.round_trip = min(self.round_trip, time.monotonic() - began)
            return value

        return await self._thread.run(work)

    async def aside(self, name: str, /, **params: Any) -> Any:
        """Sends a command on a second connection, while the first waits for one that is stuck."""
        return await self._server.once(
            lambda connection: connection.command(name, {"sessionId": self.id, **params}), _ASIDE_SECONDS
        )

    def hang_up(self) -> None:
        self._thread.close()


async def release(server: Server, session_id: str) -> None:
    """One that the server no longer knows counts as released. Raises BackendError."""
    try:
        await server.once(lambda connection: connection.command("quit", {"sessionId": session_id}), _RELEASE_SECONDS)
    except CommandFailed as error:
        if error.status != 404 and error.code != "invalid session id":
            raise

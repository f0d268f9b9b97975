"""The CDP connection that Chrome and its kin offer once the person turns it on, and then ask them about."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterator

import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus

from horizon.backends.chromium.connection import Session, Transport
from horizon.backends.contract import BackendError
from horizon.backends.own_browser.data_folders import OwnBrowser
from horizon.backends.tasks import Tasks, in_time

ANSWER_SECONDS = 120
_LARGEST_MESSAGE = 256 * 1024 * 1024
_CLOCK_ERROR_SECONDS = 60
_PORT_FILE = re.compile(rb"([1-9]\d{0,4})\s+(/devtools/browser[\w/-]*)")


def _turned_off(browser: OwnBrowser) -> BackendError:
    scheme = browser.title.lower() if browser.title in ("Edge", "Brave") else "chrome"
    return BackendError(
        f"Remote debugging is off in {browser.title}, or it is not running. Open {scheme}://inspect/#remote-debugging "
        "in it, tick “Allow remote debugging for this browser instance”, and try again. You can untick it afterwards."
    )


class _Socket(Transport):
    def __init__(self, socket: ClientConnection) -> None:
        super().__init__()
        self._socket = socket
        self.tasks = Tasks(ConnectionClosed)
        self.tasks.spawn(self._receive_all(), "read from the person's browser")

    def _put(self, message: bytes) -> None:
        self.tasks.spawn(self._socket.send(message, text=True), "write to the person's browser")

    async def _receive_all(self) -> None:
        try:
            while True:
                text = (await self._socket.recv(decode=False)).decode(errors="replace")
                self.deliver(await asyncio.to_thread(json.loads, text))
        finally:
            self.end_sessions()


async def _started_after(session: Session, moment: float) -> bool:
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    try:
        started = (psutil.Process(one["id"]).create_time() for one in processes if one["type"] == "browser")
        return any(one > moment + _CLOCK_ERROR_SECONDS for one in started)
    except psutil.Error:  # A Flatpak's process ids are its own.
        return False


async def _connect(browser: OwnBrowser) -> tuple[ClientConnection, float]:
    """Also returns when the browser named its port."""
    file = browser.folder / "DevToolsActivePort"
    try:
        named, since = _PORT_FILE.match(file.read_bytes()), file.stat().st_mtime
        if named is None:
            raise _turned_off(browser)
        address = f"ws://127.0.0.1:{named[1].decode()}{named[2].decode()}"
        socket = await connect(
            address,
            proxy=None,
            compression=None,
            ping_interval=None,
            open_timeout=ANSWER_SECONDS,
            close_timeout=1,
            max_size=_LARGEST_MESSAGE,
        )
        return socket, since
    except TimeoutError:
        cure = "Cancel that one, try again, and press Allow."
        raise BackendError(f"Nobody answered the question in {browser.title}. {cure}") from None
    except PermissionError as error:
        raise BackendError(f"{file} cannot be read ({error.strerror}).") from None
    except (OSError, ValueError, InvalidHandshake) as error:
        if isinstance(error, InvalidStatus) and error.response.status_code == 403:
            raise BackendError(f"The connection was not allowed in {browser.title}. Nothing was copied.") from None
        raise _turned_off(browser) from None


@contextlib.asynccontextmanager
async def allowed_session(browser: OwnBrowser) -> AsyncIterator[Session]:
    """Waits for the person to allow it. Raises BackendError."""
    socket, since = await _connect(browser)
    transport = _Socket(socket)
    try:
        # A browser leaves its port's file behind, and by now another may have taken that port.
        if await in_time(_started_after(transport.browser, since), ANSWER_SECONDS):
            raise _turned_off(browser)
        yield transport.browser
    finally:
        await transport.tasks.close()
        await socket.close()

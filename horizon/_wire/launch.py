"""Reaches the app of a home, and starts it when none runs."""

from __future__ import annotations

import asyncio
import contextlib
import os
import subprocess
import sys
import time

from horizon._json import Json
from horizon._wire import detach, protocol
from horizon._wire.connection import Connection, NotRunning
from horizon._wire.home import Home
from horizon._wire.protocol import AppEndpoint
from horizon._wire.results import Refusal
from horizon._wire.x_authority import with_x_authority

_START_SECONDS = 30
_POLL_SECONDS = 0.02
_LARGEST_LOG = 5 * 1024 * 1024
# -P keeps the caller's folder off the import path: a project may have a `secrets.py` or a `mcp` folder of its own.
WINDOW_COMMAND = [sys.executable, "-P", "-m", "horizon.panels"]
TRY_DISPLAY = "--try-display"
_SERVE_COMMAND = [sys.executable, "-P", "-m", "horizon", "serve"]


def desktop() -> dict[str, str]:
    """The variables by which another process would find this one's desktop."""
    named = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
    return {name: value for name, value in os.environ.items() if value and (name in named or name.startswith("QT_"))}


def has_display() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


async def control(home: Home, method: str, params: Json | None = None, seconds: float = protocol.CALL_SECONDS) -> Json:
    """One request to the app itself rather than to a workspace. Raises NotRunning."""
    endpoint = AppEndpoint.read(home)
    if endpoint is None:
        raise NotRunning
    with_app = await Connection.open(endpoint.port, endpoint.control_token)
    try:
        return await with_app.request(method, params, seconds)
    finally:
        await with_app.close()


class Launch:
    """One try at starting the app, detached. Of several at once, the one that gets the home's lock stays."""

    def __init__(self, home: Home, window: bool) -> None:
        self.window = window
        self._home = home
        home.create()
        if home.log.exists() and home.log.stat().st_size > _LARGEST_LOG:
            with contextlib.suppress(OSError):
                home.log.replace(home.log.with_suffix(".old.log"))
        with open(home.log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            self._log_start = log.tell()
            # The starter ends at once, so that the app is no child of a client that kills its process tree.
            self._starter = subprocess.Popen(
                [sys.executable, "-I", "-S", detach.__file__, *(WINDOW_COMMAND if window else _SERVE_COMMAND)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=home.state,
                env=with_x_authority(home.environment()) if sys.platform == "linux" else home.environment(),
                start_new_session=True,
                creationflags=detach.creation_flags(sys.platform)[-1],
            )

    def exit_code(self) -> int | None:
        """None while the app is starting, 0 once it serves."""
        return self._starter.poll()

    def complaint(self) -> str:
        with self._home.log.open("rb") as log:
            log.seek(self._log_start)
            said = log.read(64 * 1024).decode(errors="replace").strip().splitlines()
        return said[-1].removeprefix("horizon: ") if said else f"See {self._home.log}."


async def ensure_running(home: Home, window: bool | None = None, launch: Launch | None = None) -> Json:
    """The running app's status. With `window` None, it gets a window if one can be opened."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        ended = launch.exit_code() if launch else None
        if launch is None or ended is not None:
            with contextlib.suppress(NotRunning):
                return await control(home, "horizon.status")
            if launch is None or ended in (0, protocol.ALREADY_RUNNING):
                launch = start(home, has_display() if window is None else window)
            elif launch.window and window is None:
                window = False
                launch = start(home, window)
            else:
                raise Refusal("browser_unavailable", f"Horizon did not start. {launch.complaint()}")
        await asyncio.sleep(_POLL_SECONDS)
    raise Refusal("browser_unavailable", f"Horizon did not start in {_START_SECONDS} seconds. See {home.log}.")


def start(home: Home, window: bool) -> Launch:
    try:
        return Launch(home, window)
    except OSError as error:
        message = f"Horizon cannot write to {home.state} ({error.strerror}). Set HORIZON_HOME to a folder of yours."
        raise Refusal("browser_unavailable", message) from None

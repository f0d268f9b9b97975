"""safaridriver, as a process of the app's. Everything here blocks."""

from __future__ import annotations

import contextlib
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from horizon.backends.contract import BrowserUnavailable, Unsupported

ENABLE = "Run `safaridriver --enable` once, and close any other Safari panel: Safari takes one session at a time."
_PROGRAM = Path("/usr/bin/safaridriver")
_START_SECONDS = 15
_END_SECONDS = 3


class DriverProcess(NamedTuple):
    pid: int
    started: float
    """Tells it from a later process with the same id."""

    def find(self) -> psutil.Process | None:
        with contextlib.suppress(psutil.Error):
            if (process := psutil.Process(self.pid)).create_time() == self.started:
                return process
        return None

    def end(self) -> None:
        with contextlib.suppress(psutil.Error):
            if process := self.find():
                process.kill()
                process.wait(_END_SECONDS)


def start_driver(configured: Path | None) -> tuple[str, DriverProcess]:
    """Its address, once it listens."""
    if configured is None and sys.platform != "darwin":
        raise Unsupported("Safari needs macOS. Use chromium, firefox, or a target that has Safari.")
    program = configured or _PROGRAM
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    try:
        quiet = subprocess.DEVNULL
        child = psutil.Popen([program, "--port", str(port)], stdin=quiet, stdout=quiet, stderr=quiet)
    except OSError as error:
        raise BrowserUnavailable(f"{program} does not start: {error.strerror}. Check safari_path.") from None
    process, deadline = DriverProcess(child.pid, child.create_time()), time.monotonic() + _START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return f"http://127.0.0.1:{port}", process
        time.sleep(0.05)
    process.end()
    raise BrowserUnavailable(f"{program} did not begin to listen. {ENABLE}")

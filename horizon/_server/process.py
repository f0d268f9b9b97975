"""The life of the app's process, with or without a window."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable

from filelock import FileLock, Timeout

from horizon._config.file import ConfigError, load_config
from horizon._core.app import App
from horizon._core.approvals import Approver
from horizon._history.audit import AuditError
from horizon._server.socket import ToolSocket
from horizon._wire import launch, protocol
from horizon._wire.connection import NotRunning
from horizon._wire.detach import READY_VARIABLE, announce_ready
from horizon._wire.home import Home

_LOCK_TRIES = 400
_LOCK_PAUSE_SECONDS = 0.05


class AlreadyRunning(Exception):
    pass


async def _take(lock: FileLock, home: Home) -> None:
    """The lock's holder may be starting, or on its way out: wait until it serves or lets go."""
    for _ in range(_LOCK_TRIES):
        with contextlib.suppress(Timeout):
            lock.acquire(blocking=False)
            return
        with contextlib.suppress(NotRunning):
            await launch.control(home, "horizon.status")
            break
        await asyncio.sleep(_LOCK_PAUSE_SECONDS)
    raise AlreadyRunning


@contextlib.asynccontextmanager
async def running(home: Home, has_window: bool, approver: Approver | None = None) -> AsyncIterator[App]:
    """The one app of a home, with its socket served."""
    config = load_config(home.config)
    home.create()
    lock = FileLock(home.lock, mode=0o600)
    await _take(lock, home)
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(lock.release)
        app = App(home, config, has_window, approver)
        await app.start()
        stack.push_async_callback(app.close)
        socket = ToolSocket(app)
        await socket.start()
        stack.push_async_callback(socket.close)
        yield app


async def run_app(has_window: bool, started: Callable[[App], Awaitable[None]]) -> int:
    """Serve until a signal or `horizon stop`, and return the process's exit code."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    home, loop = Home.find(), asyncio.get_running_loop()
    try:
        async with running(home, has_window) as app:
            for number in (signal.SIGINT, signal.SIGTERM):
                if sys.platform == "win32":
                    signal.signal(number, lambda *_: loop.call_soon_threadsafe(app.stopping.set))
                else:
                    loop.add_signal_handler(number, app.stopping.set)  # This also wakes Qt's loop.
            if READY_VARIABLE not in os.environ:
                app.welcome_agents()
            await started(app)
            announce_ready()
            await app.stopping.wait()
    except AlreadyRunning:
        print(f"horizon: An app already runs for {home.state}. `horizon stop` ends it.", file=sys.stderr)
        return protocol.ALREADY_RUNNING
    except (ConfigError, AuditError) as error:
        print(f"horizon: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"horizon: {error}. Check that {home.state} is a folder that you can write to.", file=sys.stderr)
        return 1
    return 0

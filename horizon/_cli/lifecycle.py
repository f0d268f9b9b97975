"""`horizon`, `horizon serve` and `horizon stop`."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import functools
import gc
import importlib
import os
import subprocess
import sys
import time
from collections.abc import Mapping

import psutil
from filelock import FileLock, Timeout

from horizon._guard.urls import checked_url
from horizon._json import Json
from horizon._processes import lives
from horizon._wire import launch
from horizon._wire.connection import NotRunning
from horizon._wire.home import Home
from horizon._wire.protocol import AppEndpoint
from horizon._wire.results import Refusal, unless_refused

_COLLECT_SECONDS = 60
_STOP_SECONDS = 40
_KILL_SECONDS = 5
_POLL_SECONDS = 0.02


def app_status(home: Home) -> Json | None:
    try:
        return asyncio.run(launch.control(home, "horizon.status"))
    except NotRunning:
        return None


def _app_process(home: Home) -> psutil.Process | None:
    """The app's process. It must listen on the endpoint's port, as its id may have been reused."""
    endpoint = AppEndpoint.read(home)
    with contextlib.suppress(psutil.Error, OSError):
        if endpoint:
            process = psutil.Process(endpoint.pid)
            listening = [one.laddr.port for one in process.net_connections("tcp") if one.status == "LISTEN"]
            if endpoint.port in listening:
                return process
    return None


def is_locked(home: Home) -> bool:
    """Whether an app holds the home's lock. False if the file is missing, or not the user's to try."""
    if not os.access(home.lock, os.W_OK):
        return False
    try:
        with FileLock(home.lock, mode=0o600, blocking=False):
            return False
    except Timeout:
        return True


def _settled_app(home: Home) -> psutil.Process | None:
    """An app that is starting or ending has no endpoint: wait until it serves or is gone."""
    deadline = time.monotonic() + _STOP_SECONDS
    while (app := _app_process(home)) is None and is_locked(home):
        if time.monotonic() > deadline:
            raise Refusal("browser_unavailable", f"A process holds {home.lock} but does not serve. End it by hand.")
        time.sleep(_POLL_SECONDS)
    return app


def _survivors(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    deadline = time.monotonic() + seconds
    while (processes := list(filter(lives, processes))) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return processes


def stop_app(home: Home) -> bool:
    """Return once the app and its browsers are gone. False if none ran."""
    app = _settled_app(home)
    if app is None:
        return False
    family = [app, *app.children(recursive=True)]
    try:
        asyncio.run(launch.control(home, "horizon.stop"))
    except (NotRunning, Refusal):
        with contextlib.suppress(psutil.Error):
            app.terminate()
    _survivors([app], _STOP_SECONDS)
    for process in _survivors(family, _KILL_SECONDS):
        with contextlib.suppress(psutil.Error):
            process.kill()
    _survivors(family, _KILL_SECONDS)
    return True


def stop(_: argparse.Namespace) -> int:
    print("Horizon has stopped." if stop_app(Home.find()) else "Horizon was not running.")
    return 0


def _collect_garbage() -> None:
    """A closed panel leaves a few large objects in a cycle. At `main`'s threshold they would stay for hours."""
    gc.collect()
    asyncio.get_running_loop().call_later(_COLLECT_SECONDS, _collect_garbage)


def serve(_: argparse.Namespace) -> int:
    from horizon._core.app import App
    from horizon._server.process import run_app

    async def open_window(app: App, desktop: Mapping[str, str]) -> None:
        if not app.has_window:
            try:
                # Imported by name: the window is a higher layer than the commands, and a server may lack Qt.
                window = importlib.import_module("horizon.panels.startup")
            except ImportError as error:
                raise Refusal("no_window", f"The window cannot be loaded ({error}). Run `horizon doctor`.") from None
            os.environ.update(desktop)
            app.has_window = True
            await window.open_beside(app)

    async def started(app: App) -> None:
        app.open_window = functools.partial(open_window, app)
        asyncio.get_running_loop().call_later(_COLLECT_SECONDS, _collect_garbage)
        print(f"Horizon serves {app.home.state} with no window. `horizon stop` ends it.", file=sys.stderr)

    return asyncio.run(run_app(False, started))


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


def make_way_for_window(home: Home) -> bool:
    """True if an app with a window runs. Else the home is left with no app, so that one can start. Raises Refusal."""
    status = app_status(home)
    if status and status["window"]:
        return True
    if not launch.has_display():
        message = "There is no display: DISPLAY and WAYLAND_DISPLAY are unset. Use `horizon serve`, or xvfb-run."
        raise Refusal("no_window", message)
    if status and status.get("opens_window"):
        # Qt ends the process that cannot open its display, so another process tries first.
        trial = subprocess.run([*launch.WINDOW_COMMAND, launch.TRY_DISPLAY], capture_output=True, text=True, timeout=60)
        if trial.returncode:
            raise Refusal("no_window", trial.stderr.strip().rpartition("\n")[2].removeprefix("horizon: "))
        unless_refused(asyncio.run(launch.control(home, "horizon.show", {"url": None, "display": launch.desktop()})))
        return True
    if status:  # It runs inside another program.
        count = status["panels"]
        if count and not _agrees(f"Horizon runs with no window. Close its {count} panel(s), and open a window?"):
            raise Refusal("no_window", "The app with no window runs on. `horizon stop` ends it.")
        stop_app(home)
    return False


def open_window(options: argparse.Namespace) -> int:
    home = Home.find()
    url = checked_url(options.url) if options.url else None
    if make_way_for_window(home):
        asyncio.run(launch.control(home, "horizon.show", {"url": url}))
        return 0
    command = [*launch.WINDOW_COMMAND, *([url] if url else [])]
    if sys.platform != "win32":
        sys.stdout.flush()
        os.execv(command[0], command)
    return subprocess.call(command)

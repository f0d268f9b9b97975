"""`horizon doctor`: checks the browsers, the sandbox, Qt, the configuration and the home, and names each cure."""

from __future__ import annotations

import argparse
import asyncio
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

import horizon
from horizon._cli import system_packages
from horizon._cli.lifecycle import app_status, is_locked
from horizon._config.file import Config, ConfigError, load_config
from horizon._guard import open_files
from horizon._page.bundle import page_scripts
from horizon._task import bubblewrap
from horizon._wire import launch
from horizon._wire.home import Home
from horizon._wire.protocol import REPUBLISH_SECONDS
from horizon._wire.results import Refusal
from horizon.backends import scratch
from horizon.backends.contract import BrowserUnavailable
from horizon.backends.engines import ENGINES
from horizon.backends.inspection import InspectedEngine
from horizon.backends.organisation_policy import Overridden
from horizon.backends.programs import ASK_THE_DOCTOR
from horizon.capture.files import nearest_existing

_QT_SECONDS = 30
_LEAST_FREE_BYTES = 100_000_000
# In a child process: only the window imports Qt, which aborts the process that it cannot start in.
_TRY_QT = (
    "from PySide6 import QtCore, QtWidgets; import qasync; app = QtWidgets.QApplication([]); "
    "print(QtCore.qVersion(), app.platformName())"
)


class Diagnosis(NamedTuple):
    topic: str
    state: Literal["ok", "note", "fault"]
    """A note is something missing that Horizon can work without."""
    words: str


def _config(home: Home) -> tuple[Config, Diagnosis]:
    try:
        config = load_config(home.config)
    except ConfigError as error:
        return Config(), Diagnosis("config", "fault", str(error))
    return config, Diagnosis("config", "ok", f"{home.config}{'' if home.config.exists() else ' (none: the defaults)'}")


def _folder(topic: str, folder: Path, variable: str) -> Diagnosis:
    nearest, is_writable = nearest_existing(folder)
    if not is_writable:
        return Diagnosis(
            topic, "fault", f"{nearest} is no folder that you can write to. Set {variable} to one of yours."
        )
    if (free := shutil.disk_usage(nearest).free) < _LEAST_FREE_BYTES:
        cure = f"Make room, as with `horizon files prune`, or set {variable}."
        return Diagnosis(topic, "fault", f"The disk of {folder} is full: {free // 1_000_000} MB are free. {cure}")
    return Diagnosis(topic, "ok", str(folder))


def _temporary() -> Diagnosis:
    try:
        usual, used = Path(tempfile.gettempdir()), scratch.with_room_for_sockets()
    except FileNotFoundError:
        return Diagnosis(
            "temporary", "fault", "No temporary folder takes a file. Make room on the disk, or set TMPDIR."
        )
    found = _folder("temporary", used, "TMPDIR")
    if found.state == "ok" and scratch.is_too_long(usual):
        words = f"{usual} is too long a path for Chromium's sockets"
        if used == usual:
            return Diagnosis("temporary", "fault", f"{words}. Set TMPDIR to a shorter one.")
        return Diagnosis("temporary", "note", f"{words}, so Chromium uses {used}.")
    return found


def _open_files() -> Diagnosis:
    limit = open_files.raise_limit()
    if limit < open_files.ENOUGH:
        return Diagnosis("files", "note", f"{open_files.complaint(limit)}.")
    return Diagnosis("files", "ok", f"Up to {limit} can be open.")


def _engine(name: str, config: Config) -> Diagnosis:
    configured = config.browser.path_of(name)
    found = ENGINES[name].find(configured)
    try:
        found.require()
        asyncio.run(ENGINES[name](page_scripts()).check_policy(configured))
    except BrowserUnavailable as error:
        is_needed = configured or name == config.browser.backend
        words = str(error).replace(ASK_THE_DOCTOR, "Reinstall it, or see whether a policy forbids its developer tools.")
        partly_works = isinstance(error, Overridden) and error.spares_clean
        return Diagnosis(name, "fault" if is_needed and not partly_works else "note", words)
    return Diagnosis(name, "note" if found.problem else "ok", f"{found.version} {found.path} {found.problem}".strip())


def missing_packages(group: str) -> str | None:
    """What the system lacks of a group, and the command that installs it."""
    needs, manager = system_packages.unmet(group), system_packages.package_manager()
    if not needs:
        return None
    cure = "Install them with your package manager."
    if manager:
        command = system_packages.install_command(manager, system_packages.packages_for(needs, manager))
        cure = f"Run: {shlex.join(system_packages.as_root(command))}"
    return f"The {group} needs {system_packages.describe(needs)}. {cure}"


def _sandbox(config: Config, home: Home) -> list[Diagnosis]:
    if lacking := missing_packages("sandbox"):
        return [Diagnosis("sandbox", "note", lacking)]
    browser = InspectedEngine.find(config.browser.chromium_path).path if sys.platform == "linux" else None
    if browser is None:
        return []
    try:
        asyncio.run(bubblewrap.try_out(browser, home))
    except Refusal as refusal:
        return [Diagnosis("sandbox", "note", str(refusal))]
    return [Diagnosis("sandbox", "ok", f"Chromium starts in {bubblewrap.program()}, for `horizon task`.")]


def _try_qt(environment: dict[str, str]) -> tuple[bool, str]:
    try:
        tried = subprocess.run(
            [sys.executable, "-P", "-c", _TRY_QT],
            env={**os.environ, **environment},
            capture_output=True,
            errors="replace",
            timeout=_QT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {_QT_SECONDS} seconds"
    if tried.returncode == 0:
        return True, tried.stdout.strip()
    return False, tried.stderr.strip().rpartition("\n")[2]


def _window() -> Iterator[Diagnosis]:
    has_display = launch.has_display()
    lacking = missing_packages("window")
    qt_runs, said = _try_qt({"QT_QPA_PLATFORM": "offscreen"})
    if lacking:
        yield Diagnosis("qt", "fault" if has_display else "note", lacking)
    elif qt_runs:
        yield Diagnosis("qt", "ok", said.split()[0])
    else:
        pip = ["-m", "pip", "install", "--force-reinstall", "PySide6-Essentials", "qasync"]
        yield Diagnosis("qt", "fault", f"Qt does not start ({said}). Run: {shlex.join([sys.executable, *pip])}")
    named = " ".join(f"{name}={os.environ[name]}" for name in ("WAYLAND_DISPLAY", "DISPLAY") if os.environ.get(name))
    if not has_display:
        yield Diagnosis(
            "display", "note", "None, so no window. `horizon serve` needs none; `xvfb-run horizon` makes one."
        )
    elif qt_runs and not lacking:
        opens, said = _try_qt({})
        cure = "Qt cannot open it. Use a terminal on your desktop, or `horizon serve` for no window."
        if opens:
            yield Diagnosis("display", "ok", f"{named} ({said.split()[-1]})")
        else:
            yield Diagnosis("display", "fault", f"{named}: {cure}")


def _app(home: Home) -> Diagnosis:
    try:
        status = app_status(home)
        if status is None and is_locked(home):
            time.sleep(2 * REPUBLISH_SECONDS)
            if (status := app_status(home)) is None and is_locked(home):
                cure = "It may be starting or ending. If this stays, check the disk, and end that process."
                return Diagnosis("app", "fault", f"An app runs, but {home.endpoint} does not lead to it. {cure}")
    except Refusal as refusal:
        return Diagnosis("app", "fault", str(refusal))
    if status is None:
        return Diagnosis("app", "ok", "Not running. `horizon` starts it, and so does an agent's first call.")
    window = "a window" if status["window"] else "no window"
    return Diagnosis(
        "app", "ok", f"Process {status['pid']}, with {window} and {status['panels']} panel(s). Log: {home.log}"
    )


def run(_: argparse.Namespace) -> int:
    home = Home.find()
    config, of_config = _config(home)
    with ThreadPoolExecutor() as pool:
        engines = pool.map(lambda name: _engine(name, config), ENGINES)
        sandbox = pool.submit(_sandbox, config, home)
        window = list(_window())
    findings = [
        Diagnosis("horizon", "ok", horizon.__version__),
        Diagnosis("python", "ok", f"{platform.python_version()} {sys.executable}"),
        *engines,
        *sandbox.result(),
        *window,
        of_config,
        _folder("home", home.state, "HORIZON_HOME"),
        _temporary(),
        _open_files(),
        _app(home),
    ]
    for topic, state, words in findings:
        print(f"{state:<6}{topic:<10}{words.strip()}")
    return int(any(finding.state == "fault" for finding in findings))

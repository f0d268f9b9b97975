"""`horizon doctor`."""

from __future__ import annotations

import argparse
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

import horizon
from horizon._cli import system
from horizon._cli.lifecycle import app_status
from horizon._config.file import Config, ConfigError, load_config
from horizon._wire import launch
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from horizon.backends.engines import ENGINES

_QT_SECONDS = 30
# In a child process: only the window imports Qt, which aborts the process that it cannot start in.
_TRY_QT = (
    "from PySide6 import QtCore, QtWidgets; import qasync; app = QtWidgets.QApplication([]); "
    "print(QtCore.qVersion(), app.platformName())"
)


class Finding(NamedTuple):
    topic: str
    state: Literal["ok", "note", "fault"]
    """A note is something missing that Horizon can work without."""
    words: str


def _config(home: Home) -> tuple[Config, Finding]:
    try:
        config = load_config(home.config)
    except ConfigError as error:
        return Config(), Finding("config", "fault", str(error))
    return config, Finding("config", "ok", f"{home.config}{'' if home.config.exists() else ' (none: the defaults)'}")


def _home(home: Home) -> Finding:
    nearest = next(folder for folder in (home.state, *home.state.parents) if os.path.lexists(folder))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return Finding("home", "ok", str(home.state))
    return Finding("home", "fault", f"{nearest} is no folder that you can write to. Set HORIZON_HOME to one of yours.")


def _engine(name: str, config: Config) -> Finding:
    configured = config.browser.path_of(name)
    found = ENGINES[name].find(configured)
    if found.path:
        return Finding(name, "ok", f"{found.version} {found.path}".strip())
    return Finding(name, "fault" if configured or name == config.browser.backend else "note", found.problem)


def missing_packages(group: str) -> str | None:
    """What the system lacks of a group, and the command that installs it."""
    needs, manager = system.unmet(group), system.package_manager()
    if not needs:
        return None
    cure = "Install them with your package manager."
    if manager:
        command = system.install_command(manager, system.packages_for(needs, manager))
        cure = f"Run: {shlex.join(system.as_root(command))}"
    return f"The {group} needs {system.describe(needs)}. {cure}"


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


def _window() -> Iterator[Finding]:
    has_display = launch.has_display()
    lacking = missing_packages("window")
    qt_runs, said = _try_qt({"QT_QPA_PLATFORM": "offscreen"})
    if lacking:
        yield Finding("qt", "fault" if has_display else "note", lacking)
    elif qt_runs:
        yield Finding("qt", "ok", said.split()[0])
    else:
        pip = ["-m", "pip", "install", "--force-reinstall", "PySide6-Essentials", "qasync"]
        yield Finding("qt", "fault", f"Qt does not start ({said}). Run: {shlex.join([sys.executable, *pip])}")
    named = " ".join(f"{name}={os.environ[name]}" for name in ("WAYLAND_DISPLAY", "DISPLAY") if os.environ.get(name))
    if not has_display:
        yield Finding(
            "display", "note", "None, so no window. `horizon serve` needs none; `xvfb-run horizon` makes one."
        )
    elif qt_runs and not lacking:
        opens, said = _try_qt({})
        cure = "Qt cannot open it. Use a terminal on your desktop, or `horizon serve` for no window."
        yield Finding(
            "display", "ok" if opens else "fault", f"{named} ({said.split()[-1]})" if opens else f"{named}: {cure}"
        )


def _app(home: Home) -> Finding:
    try:
        status = app_status(home)
    except Refusal as refusal:
        return Finding("app", "fault", str(refusal))
    if status is None:
        return Finding("app", "ok", "Not running. `horizon` starts it, and so does an agent's first call.")
    window = "a window" if status["window"] else "no window"
    return Finding(
        "app", "ok", f"Process {status['pid']}, with {window} and {status['panels']} panel(s). Log: {home.log}"
    )


def run(_: argparse.Namespace) -> int:
    home = Home.find()
    config, of_config = _config(home)
    with ThreadPoolExecutor() as pool:
        engines = pool.map(lambda name: _engine(name, config), ENGINES)
        window = list(_window())
    findings = [
        Finding("horizon", "ok", horizon.__version__),
        Finding("python", "ok", f"{platform.python_version()} {sys.executable}"),
        *engines,
        *([Finding("sandbox", "note", lacking)] if (lacking := missing_packages("sandbox")) else []),
        *window,
        of_config,
        _home(home),
        _app(home),
    ]
    for topic, state, words in findings:
        print(f"{state:<6}{topic:<10}{words.strip()}")
    return int(any(finding.state == "fault" for finding in findings))

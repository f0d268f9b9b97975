"""The real app as a process, in a home of its own."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from horizon._cli.lifecycle import stop_app
from horizon._wire.home import Home
from horizon.backends.chromium.user_agent import NOTE
from horizon.client import Client

HORIZON = [sys.executable, "-P", "-m", "horizon"]
_WITH_LIMITS = [sys.executable, "-P", str(Path(__file__).with_name("serve_with_limits.py"))]
_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "HORIZON_WORKSPACE")
_WARNING = re.compile(r"^(?:Exception ignored |.*: RuntimeWarning: ).*", re.MULTILINE)
_FAULT = re.compile(rf"^(?:Traceback|\S+ \S+ (?:ERROR|CRITICAL) ).*|{_WARNING.pattern}", re.MULTILINE)
_NOTES = {}
"""What the first app found out about the browser, which saves each later one a start of it."""


def eventually(look, seconds=15):
    """What `look` returns, once that is true."""
    began = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - began
        assert waited < seconds, f"Still false after {seconds} seconds: {look}"
        # A look is often a call, which takes a core from the work that is waited for.
        time.sleep(min(0.02 + waited / 20, 0.25))
    return found


class RunningApp:
    """Nothing runs until `start`, or a command starts the app. Leaving it fails on a logged error or RuntimeWarning."""

    def __init__(self, folder):
        self.home, self.project = folder / "home", folder / "project"
        self.home.mkdir(parents=True)
        self.project.mkdir()
        for name, content in _NOTES.items():
            (self.home / name).touch(0o600)
            (self.home / name).write_bytes(content)
        self.environment = {name: value for name, value in os.environ.items() if name not in _DESKTOP}
        self.environment["HORIZON_HOME"] = str(self.home)
        self.environment["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # For benchmarks too.
        self.process = None
        self.expected_errors = []
        self._clients = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self.stop()
        if (note := self.home / NOTE).exists():
            _NOTES.setdefault(NOTE, note.read_bytes())
        faults = [line for line in _FAULT.findall(self.log) if not any(words in line for words in self.expected_errors)]
        assert not faults, self.log[-5000:]

    @property
    def log(self):
        file = self.home / "horizon.log"
        return file.read_text(errors="replace") if file.exists() else ""

    def configure(self, toml):
        (self.home / "config.toml").write_text(toml, encoding="utf-8")

    def start(self, limits=None):
        """`limits` replaces constants of the app, by dotted name, for a test that would sit out a long timeout."""

        def serving():
            assert self.process.poll() is None, self.log
            endpoint = self.home / "endpoint.json"
            return endpoint.exists() and json.loads(endpoint.read_bytes())["pid"] == self.process.pid

        command = [*_WITH_LIMITS, json.dumps(limits)] if limits else [*HORIZON, "serve"]
        with (self.home / "horizon.log").open("ab") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        eventually(serving, 60)
        return self

    def stop(self):
        if self.process and self.process.poll() is None and sys.platform != "win32":
            self.process.terminate()
        else:
            stop_app(Home.find(self.home))
        if self.process:
            self.process.wait(30)

    def run(self, *words, **options):
        """One `horizon` command, from the project folder."""
        options = {"env": self.environment, "cwd": self.project, "timeout": 90, **options}
        done = subprocess.run([*HORIZON, *words], capture_output=True, encoding="utf-8", **options)
        assert not _WARNING.search(done.stderr), done.stderr
        return done

    def client(self, workspace="tests", **options):
        """A new agent."""
        self._clients.append(Client(workspace, **{"project": self.project, **options}, home=self.home, start=False))
        return self._clients[-1]

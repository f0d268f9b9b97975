"""One Chromium process, and the two pipes by which it speaks CDP. No port is opened that others could reach."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from horizon.backends.contract import BrowserUnavailable
from horizon.backends.programs import last_line, not_started

_LOG_TAIL_BYTES = 4096


if sys.platform == "win32":
    import msvcrt

    def _spawn(command: list[str], environment: Mapping[str, str], ends: tuple[int, int]) -> subprocess.Popen[bytes]:
        handles = [msvcrt.get_osfhandle(end) for end in ends]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )

    def _kill(child: subprocess.Popen[bytes]) -> None:
        child.kill()  # Its helpers are in a job that ends with it.

else:

    def _spawn(command: list[str], environment: Mapping[str, str], ends: tuple[int, int]) -> subprocess.Popen[bytes]:
        # Chromium wants the pipes as descriptors 3 and 4, which Popen cannot arrange.
        return subprocess.Popen(
            ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command],
            stdin=ends[0],
            stdout=ends[1],
            stderr=subprocess.PIPE,
            env=environment,
            # A Ctrl+C is for the app, which closes its own browsers after it has finished their files.
            start_new_session=True,
        )

    def _kill(child: subprocess.Popen[bytes]) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


class Process:
    """Everything here blocks. Chromium ends by itself when the pipes close, so it does not outlive a killed app."""

    def __init__(self, program: Path, switches: list[str], environment: Mapping[str, str]) -> None:
        self._program = program
        self._log_tail = b""
        its_input, to_browser = os.pipe()
        from_browser, its_output = os.pipe()
        self.commands: IO[bytes] = os.fdopen(to_browser, "wb")
        self.messages: IO[bytes] = os.fdopen(from_browser, "rb", buffering=0)
        try:
            command = [str(program), *switches, "--remote-debugging-pipe"]
            self._child = _spawn(command, environment, (its_input, its_output))
        finally:
            os.close(its_input)
            os.close(its_output)
        self._draining = threading.Thread(target=self._drain, name="Chromium's log", daemon=True)
        self._draining.start()

    def _drain(self) -> None:
        assert self._child.stderr
        with self._child.stderr as log:
            while more := os.read(log.fileno(), 65536):
                self._log_tail = (self._log_tail + more)[-_LOG_TAIL_BYTES:]

    def end(self, grace: float) -> None:
        """Kill it, unless it exits by itself within `grace` seconds."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(grace)
        _kill(self._child)
        self._child.wait()

    def why_not_started(self) -> BrowserUnavailable:
        """Reads the cause from its log. Call this after `end`."""
        self._draining.join(1)
        lines = self._log_tail.decode(errors="replace").strip().splitlines()
        if any("sandbox" in line.lower() for line in lines):
            return BrowserUnavailable(
                f"{self._program} cannot set up its sandbox. Allow unprivileged user namespaces, or use your system's "
                "own Chromium or Chrome package (on Debian, with chromium-sandbox)."
            )
        fatal = (line for line in lines if "FATAL" in line)
        return not_started(self._program, next(fatal, last_line(self._log_tail)))

"""Starts the app detached. It exits with 0 once the app serves, or with the app's exit code if that ends first.

It is run as a script, with the standard library alone.
"""

from __future__ import annotations

import os
import subprocess
import sys

READY_VARIABLE = "HORIZON_ANNOUNCE_READY"
# Windows' flags, which `subprocess` names only there.
NO_WINDOW, _OWN_GROUP, _LEAVES_ITS_JOB = 0x0800_0000, 0x200, 0x0100_0000


def announce_ready() -> None:
    """Called by the app. The starter reads its standard output up to the first line."""
    if os.environ.pop(READY_VARIABLE, None):
        print("ready", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def creation_flags(platform: str) -> list[int]:
    """The flags to try in turn. On Windows, a client's job object may forbid its processes to leave it."""
    if platform != "win32":
        return [0]
    # With no console at all, a venv's python.exe would open one for the real interpreter.
    return [NO_WINDOW | _OWN_GROUP | _LEAVES_ITS_JOB, NO_WINDOW | _OWN_GROUP]


def _start(flags: int) -> subprocess.Popen[bytes]:
    environment = {**os.environ, READY_VARIABLE: "1"}
    return subprocess.Popen(
        sys.argv[1:], stdout=subprocess.PIPE, env=environment, start_new_session=True, creationflags=flags
    )


def _main() -> int:
    first, *others = creation_flags(sys.platform)
    try:
        app = _start(first)
    except PermissionError:
        if not others:
            raise
        print("Horizon will end with this client. To keep it, run `horizon` before the client.", file=sys.stderr)
        app = _start(others[0])
    assert app.stdout
    return 0 if any(line.strip() == b"ready" for line in app.stdout) else app.wait() or 1


if __name__ == "__main__":
    os._exit(_main())  # A normal exit would warn of the child that is meant to stay.

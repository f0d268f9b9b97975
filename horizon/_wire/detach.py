"""Runs the app's command, and ends with 0 as soon as that app serves, or with its exit code if it ends first."""

from __future__ import annotations

import os
import subprocess
import sys

READY_VARIABLE = "HORIZON_ANNOUNCE_READY"


def announce_ready() -> None:
    """Called by the app. The starter reads its standard output up to the first line."""
    if os.environ.pop(READY_VARIABLE, None):
        print("ready", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _main() -> int:
    app = subprocess.Popen(
        sys.argv[1:],
        stdout=subprocess.PIPE,
        env={**os.environ, READY_VARIABLE: "1"},
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert app.stdout
    return 0 if any(line.strip() == b"ready" for line in app.stdout) else app.wait() or 1


if __name__ == "__main__":
    os._exit(_main())  # A normal exit would warn of the child that is meant to stay.

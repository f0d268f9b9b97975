"""A program: `watchdog.py SCRATCH COMMAND...` runs Firefox for as long as its own input stays open.

Firefox does not notice that its client is gone. The app holds the other end of this input, so however the app ends,
Firefox is killed and its scratch folder removed.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import threading

import psutil


def kill_tree(root: psutil.Process) -> None:
    with contextlib.suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill()


def supervise(scratch: str, command: list[str]) -> None:
    firefox = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    root = psutil.Process(firefox.pid)

    def kill_when_abandoned() -> None:
        os.read(0, 1)
        kill_tree(root)

    threading.Thread(target=kill_when_abandoned, daemon=True).start()
    firefox.wait()
    if sys.platform != "win32":
        # A child that is busy with a page's script outlasts a parent that crashed.
        with contextlib.suppress(OSError):
            os.killpg(firefox.pid, 9)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    supervise(sys.argv[1], sys.argv[2:])

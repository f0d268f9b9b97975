"""One Firefox process, under its watchdog."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

import psutil

from horizon.backends.browser_folders import Folders
from horizon.backends.firefox import watchdog
from horizon.backends.programs import last_line, not_started
from horizon.backends.tasks import wait_at_most

_SCREEN = (1920, 1080)
OWN_PROCESS = ["--no-remote", "--wait-for-browser"] if sys.platform == "win32" else ["--no-remote"]
# Without the second, a release build ignores the preference that keeps it from Mozilla's settings server.
QUIET = {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
# System access lets assets/firefox/privileged/ run in the browser's own window, to do what BiDi cannot.
_SWITCHES = ["--headless", *OWN_PROCESS, "--remote-debugging-port=0", "--remote-allow-system-access"]


def _environment(folders: Folders, pixel_ratio: float) -> dict[str, str]:
    return {
        **os.environ,
        **QUIET,
        "MOZ_HEADLESS_WIDTH": str(round(_SCREEN[0] * pixel_ratio)),
        "MOZ_HEADLESS_HEIGHT": str(round(_SCREEN[1] * pixel_ratio)),
        "TMPDIR": str(folders.scratch),
    }


class Process:
    def __init__(self, program: Path, folders: Folders, child: asyncio.subprocess.Process) -> None:
        self._program = program
        self._folders = folders
        self._watchdog = child
        self._started: list[psutil.Process] = []

    @classmethod
    async def start(cls, program: Path, folders: Folders, pixel_ratio: float) -> Process:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", watchdog.__file__, str(folders.scratch)),
            *(str(program), *_SWITCHES, "--profile", str(folders.profile), "about:blank"),
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=PIPE,
            env=_environment(folders, pixel_ratio),
            # A Ctrl+C is for the app, which closes its own browsers after it has finished their files.
            start_new_session=True,
        )
        return cls(program, folders, child)

    async def address(self) -> str:
        """Where Firefox says that it listens."""
        assert self._watchdog.stderr
        said = b""
        while more := await self._watchdog.stderr.read(4096):
            said = said[-4096:] + more
            if found := re.search(rb"WebDriver BiDi listening on (ws://\S+)\s", said):
                self._started = await asyncio.to_thread(psutil.Process(self._watchdog.pid).children)
                return found[1].decode()
        raise not_started(self._program, last_line(said))

    async def drain(self) -> None:
        """Firefox would stall on a full pipe."""
        assert self._watchdog.stderr
        while await self._watchdog.stderr.read(65536):
            pass

    async def end(self, grace: float) -> None:
        """Kill Firefox unless it exits within `grace` seconds. Returns once it and its scratch folder are gone."""
        assert self._watchdog.stdin
        try:
            await wait_at_most(self._watchdog.wait(), grace)
        finally:
            self._watchdog.stdin.close()
        await asyncio.to_thread(self._clear_up)
        await self._watchdog.wait()

    def _clear_up(self) -> None:
        """The watchdog does the same, unless it was killed itself."""
        for process in self._started:
            watchdog.kill_tree(process)
        shutil.rmtree(self._folders.scratch, ignore_errors=True)

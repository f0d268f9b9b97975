"""Runs a browser in its ordinary window, with no automation, for the person to use."""

from __future__ import annotations

import asyncio
import contextlib
import os
import subprocess
import tempfile
from collections.abc import Mapping

from horizon.backends.contract import BrowserUnavailable
from horizon.backends.programs import last_line

_LOOK_SECONDS = 0.1
_QUIT_SECONDS = 10
_LOG_TAIL_BYTES = 300


def _end(browser: subprocess.Popen[bytes]) -> None:
    browser.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        browser.wait(_QUIT_SECONDS)
    browser.kill()
    browser.wait()


async def run_until_closed(command: list[str], desktop: Mapping[str, str]) -> None:
    """Cancelling this closes the window. Raises BrowserUnavailable."""
    with tempfile.TemporaryFile() as log:
        try:
            environment = {**os.environ, **desktop}
            browser = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise BrowserUnavailable(f"{command[0]} did not start ({error.strerror}).") from None
        try:
            while browser.poll() is None:
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            await asyncio.shield(asyncio.to_thread(_end, browser))
        if browser.returncode:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
            cause = last_line(log.read())
            raise BrowserUnavailable(f"The browser's window failed ({cause or f'exit code {browser.returncode}'}).")

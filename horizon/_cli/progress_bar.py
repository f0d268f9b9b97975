"""A progress bar on standard error. Where that is no terminal, it draws nothing."""

from __future__ import annotations

import shutil
import sys
import time

_WIDTH = 24


class ProgressBar:
    def __init__(self, total: int) -> None:
        self._total, self._began, self._drawn = total, time.monotonic(), 0

    def clear(self) -> None:
        """Before anything else is printed."""
        if self._drawn:
            print("\r" + " " * self._drawn, end="\r", file=sys.stderr, flush=True)
        self._drawn = 0

    def show(self, done: int, remark: str = "") -> None:
        if not (sys.stderr.isatty() and self._total):
            return
        filled = _WIDTH * done // self._total
        seconds = (time.monotonic() - self._began) * (self._total - done) / (done or 1)
        left = f"{seconds / 60:.0f} min left" if seconds > 90 else f"{seconds:.0f} s left"
        words = ", ".join(filter(None, [f"{done} of {self._total} rows", remark, left * bool(done)]))
        line = f"[{'#' * filled}{'-' * (_WIDTH - filled)}] {words}"[: shutil.get_terminal_size().columns - 1]
        self.clear()
        print(line, end="", file=sys.stderr, flush=True)
        self._drawn = len(line)

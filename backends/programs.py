"""Where a browser's program lies on Windows, and what it says: its version, and why it did not start."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from horizon.backends.contract import BrowserUnavailable

_VERSION_SECONDS = 20
_LONGEST_CAUSE = 300
ASK_THE_DOCTOR = "Run `horizon doctor`."


def windows_folder(variable: str) -> Path:
    """A folder of programs. A client may start its servers without these variables, so each has its usual place."""
    drive = os.environ.get("SYSTEMDRIVE") or "C:"
    usual = {
        "PROGRAMFILES": f"{drive}/Program Files",
        "PROGRAMFILES(X86)": f"{drive}/Program Files (x86)",
        "LOCALAPPDATA": os.path.expanduser("~/AppData/Local"),  # noqa: PTH111 (Path's raises where no home is named)
    }
    return Path(os.environ.get(variable) or usual[variable])


def version_text(program: Path) -> str:
    """What `--version` prints, or nothing if the program does not run. Blocks."""
    try:
        done = subprocess.run([program, "--version"], capture_output=True, timeout=_VERSION_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace")


def last_line(log: bytes) -> str:
    return log.decode(errors="replace").strip().rpartition("\n")[2]


def not_started(program: Path, cause: str) -> BrowserUnavailable:
    cause = cause[:_LONGEST_CAUSE] or "it gave no reason"
    return BrowserUnavailable(f"{program} did not start ({cause}). {ASK_THE_DOCTOR}")

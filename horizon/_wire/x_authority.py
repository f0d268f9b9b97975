"""Finds this login's X11 cookie file. GNOME and KDE give it a new name at each login, so a stored one goes stale."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

# In XDG_RUNTIME_DIR, by Mutter, KWin or SDDM, and GDM.
_USUAL_NAMES = (".mutter-Xwaylandauth.*", "xauth_*", "gdm/Xauthority")


def _inherited(display: str) -> Iterator[str]:
    """A client has the variable, also one that keeps it from its servers."""
    import psutil  # Slow to import, and most starts have no use for it.

    for parent in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            if (variables := parent.environ()).get("DISPLAY") == display:
                yield variables.get("XAUTHORITY", "")


def _in_runtime_folder(folder: str) -> list[str]:
    with contextlib.suppress(OSError):
        files = [file for name in _USUAL_NAMES for file in Path(folder).glob(name)]
        return [str(file) for file in sorted(files, key=lambda file: -file.stat().st_mtime)]
    return []


def with_x_authority(variables: Mapping[str, str]) -> dict[str, str]:
    """With no file found the variable is left out, and X11 then reads ~/.Xauthority."""
    display, others = variables.get("DISPLAY"), dict(variables)
    if not display or os.path.isfile(others.pop("XAUTHORITY", "")):  # noqa: PTH113 - Path's own can raise.
        return dict(variables)
    # A display that SSH forwards has no cookie among the desktop's.
    folder = variables.get("XDG_RUNTIME_DIR") if display.startswith(":") else None
    files = [*_inherited(display), *(_in_runtime_folder(folder) if folder else ())]
    found = next(filter(os.path.isfile, files), None)
    return {**others, "XAUTHORITY": found} if found else others

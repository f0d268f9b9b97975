"""Where one browser process keeps its files. Everything here blocks."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from horizon.backends import scratch
from horizon.backends.uploads import copy_folder

FLATPAK_FIREFOX = "org.mozilla.firefox"


def confinement(engine: str, program: Path) -> Path | None:
    """For a Snap or a Flatpak, which see neither /tmp nor hidden folders, a folder that they can use."""
    if FLATPAK_FIREFOX in (program.name, program.resolve().name):
        return Path.home() / ".var/app" / FLATPAK_FIREFOX / "data/horizon"
    with program.open("rb") as file:
        start = file.read(8192)
    # Ubuntu's /usr/bin/firefox and /usr/bin/chromium-browser are scripts that start a Snap.
    if program.resolve().name == "snap" or (start.startswith(b"#!") and f"/snap/bin/{engine}".encode() in start):
        return Path.home() / f"snap/{engine}/common/horizon"
    return None


@dataclass(frozen=True)
class Folders:
    scratch: Path
    """Removed when the process ends."""
    profile: Path
    clean: bool
    confined: bool

    @classmethod
    def make(cls, engine: str, program: Path, kept: Path | None) -> Folders:
        """`kept` is the folder of a profile that lasts."""
        root = confinement(engine, program)
        if root:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
        profile = _reachable(kept, root) if kept and root else kept
        folder = scratch.make(engine, root or scratch.with_room_for_sockets())
        return cls(folder, profile or folder / "profile", clean=kept is None, confined=root is not None)

    @property
    def downloads(self) -> Path:
        return self.scratch / "downloads"

    def readable(self, files: Sequence[Path], folder: Path) -> list[str]:
        """Paths by which the browser can read these. A confined one, or any for a folder, gets copies in `folder`."""
        if not (self.confined or any(file.is_dir() for file in files)):
            return [*map(str, files)]
        folder.mkdir(exist_ok=True)
        places = [(file, Path(tempfile.mkdtemp(dir=folder))) for file in files]
        return [str(copy_folder(file, into) if file.is_dir() else shutil.copy2(file, into)) for file, into in places]


def _reachable(kept: Path, root: Path) -> Path:
    """A confined browser cannot reach `kept`, so its profile lies under `root`, and `kept` holds a link to it."""
    link = kept / "confined"
    if not (link.is_symlink() and link.readlink().parent == root and link.is_dir()):
        link.unlink(missing_ok=True)
        link.symlink_to(tempfile.mkdtemp(prefix="profile-", dir=root))
    return link.readlink()


def remove_profile(kept: Path) -> None:
    if (link := kept / "confined").is_symlink() and link.readlink().name.startswith("profile-"):
        shutil.rmtree(link.readlink(), ignore_errors=True)
    shutil.rmtree(kept, ignore_errors=True)

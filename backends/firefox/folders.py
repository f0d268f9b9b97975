"""Where one Firefox process keeps its files. Everything here blocks."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from horizon.backends import scratch
from horizon.backends.firefox.locate import confinement


@dataclass(frozen=True)
class Folders:
    scratch: Path
    """Removed when the process ends."""
    profile: Path
    clean: bool
    confined: bool

    @classmethod
    def make(cls, program: Path, kept: Path | None) -> Folders:
        """`kept` is the folder of a profile that lasts."""
        root = confinement(program)
        if root:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
        profile = _reachable(kept, root) if kept and root else kept
        folder = scratch.make("firefox", root)
        return cls(folder, profile or folder / "profile", clean=kept is None, confined=root is not None)

    @property
    def downloads(self) -> Path:
        return self.scratch / "downloads"

    def readable(self, files: Sequence[Path], folder: Path) -> list[str]:
        """Paths by which Firefox can read these files: for a confined one, those of copies below `folder`."""
        if not self.confined:
            return [*map(str, files)]
        return [str(shutil.copy2(file, tempfile.mkdtemp(dir=folder))) for file in files]


def _reachable(kept: Path, root: Path) -> Path:
    """The profile lies where Firefox can reach it, and only a link in `kept` leads there."""
    link = kept / "confined"
    if not (link.is_symlink() and link.readlink().parent == root and link.is_dir()):
        link.unlink(missing_ok=True)
        link.symlink_to(tempfile.mkdtemp(prefix="profile-", dir=root))
    return link.readlink()

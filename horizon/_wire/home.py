"""Where Horizon keeps its configuration and state."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from horizon._wire.atomic_write import replace_file


@dataclass(frozen=True)
class Home:
    config: Path
    state: Path
    chosen: bool

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> Home:
        if folder := folder or os.environ.get("HORIZON_HOME"):
            path = Path(folder).expanduser().resolve()
            return cls(path / "config.toml", path, chosen=True)
        import platformdirs

        config = platformdirs.user_config_path("horizon", appauthor=False)
        return cls(config / "config.toml", platformdirs.user_data_path("horizon", appauthor=False), chosen=False)

    @property
    def endpoint(self) -> Path:
        return self.state / "endpoint.json"

    @property
    def lock(self) -> Path:
        """Held for as long as an app runs, from before its endpoint is written until its browsers are gone."""
        return self.state / "app.lock"

    @property
    def audit(self) -> Path:
        return self.state / "audit.sqlite3"

    def reading_audit(self) -> contextlib.closing[sqlite3.Connection]:
        """Read-only, beside the app that may be writing it. Raises sqlite3.Error."""
        return contextlib.closing(sqlite3.connect(f"{self.audit.as_uri()}?mode=ro", uri=True))

    def profiles_of(self, workspace_folder: str) -> Path:
        return self.state / "profiles" / workspace_folder

    @property
    def log(self) -> Path:
        return self.state / "horizon.log"

    def create(self) -> None:
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)

    def environment(self) -> dict[str, str]:
        """For a process that must find this same home from any folder."""
        return {**os.environ, "HORIZON_HOME": str(self.state) if self.chosen else ""}


def replace_privately(path: Path, text: str) -> None:
    """Readers see the old file or the new one, and only the user can read either."""
    replace_file(path, text.encode())

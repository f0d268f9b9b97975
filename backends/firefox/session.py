"""The state that is shared within one running Firefox, and within one of its containers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from horizon.backends.browser_folders import Folders
from horizon.backends.contract import Credentials, PageScripts
from horizon.backends.firefox.connection import Connection
from horizon.backends.firefox.focus import FocusTurns
from horizon.backends.firefox.interception import Interception
from horizon.backends.firefox.live_view import PictureBudget
from horizon.backends.firefox.privileged import Privileged
from horizon.backends.tasks import Tasks


@dataclass(eq=False)
class Session:
    connection: Connection
    privileged: Privileged
    folders: Folders
    scripts: PageScripts
    interception: Interception
    tasks: Tasks = field(default_factory=Tasks)
    turns: FocusTurns = field(default_factory=FocusTurns)
    budget: PictureBudget = field(default_factory=PictureBudget)


@dataclass(eq=False)
class Container:
    """BiDi calls it a user context."""

    session: Session
    id: str
    credentials: Mapping[str, Credentials] = field(default_factory=dict)
    download_names: set[str] = field(default_factory=set)

    @property
    def folder(self) -> Path:
        """For its downloads, and for copies of its uploads."""
        return self.session.folders.downloads / self.id

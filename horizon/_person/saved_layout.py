"""What the window brings back after a restart: workspaces, their layout, and their panels' addresses."""

from __future__ import annotations

import logging
import time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from horizon._browsing.profiles import PROFILE_NAME
from horizon._wire.home import replace_privately

log = logging.getLogger(__name__)
Side = Annotated[int, Field(ge=100, le=16_000)]
Share = Annotated[float, Field(gt=0, le=1)]


class SavedPanel(BaseModel):
    backend: str
    url: str
    """The current tab's."""
    tabs_before: list[str] = []
    tabs_after: list[str] = []
    label: str = ""
    profile: str | None = Field(None, pattern=PROFILE_NAME)
    visible: bool = True
    viewport: tuple[Side, Side]
    follows: bool = False
    for_agent: bool = False
    """An agent opened it and the person never used it, so it may be closed to make room."""


class SavedWorkspace(BaseModel):
    key: str
    title: str = ""
    panels: list[SavedPanel] = []
    heights: list[Share] = []
    widths: list[list[Share]] = []


class SavedLayout(BaseModel):
    version: Literal[1] = 1
    theme: Literal["system", "light", "dark"] = "system"
    geometry: str = ""
    """Qt's own record of the window's place, in hexadecimal."""
    sidebar: bool = True
    activity: bool = True
    current: str | None = None
    workspaces: list[SavedWorkspace] = []


def load_layout(path: Path) -> SavedLayout:
    """Blocks. A file that is damaged, or from a newer Horizon, is set aside rather than overwritten."""
    try:
        return SavedLayout.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        pass
    except ValidationError:
        aside = path.rename(path.with_suffix(f".unread-{time.time_ns()}"))
        log.warning("The saved layout cannot be read, and is set aside as %s", aside)
    return SavedLayout()


def save_layout(path: Path, layout: SavedLayout) -> None:
    """Blocks."""
    try:
        replace_privately(path, layout.model_dump_json(indent=1))
    except OSError as error:
        log.warning("The layout could not be saved: %s", error)

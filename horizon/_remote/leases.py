"""The remote sessions that this app holds, on disk, so that the next start can release those of a crash."""

from __future__ import annotations

import asyncio
import logging
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from horizon._wire.home import replace_privately
from horizon.backends.webdriver.safari import DriverProcess

log = logging.getLogger(__name__)


class Lease(BaseModel):
    """One open session. It holds no credentials: those are read from config.toml again."""

    model_config = ConfigDict(frozen=True)

    target: str | None
    url: str
    session_id: str
    driver: DriverProcess | None = None
    opened_at: float = Field(default_factory=time.time)


class _File(BaseModel):
    version: Literal[1] = 1
    sessions: list[Lease]


class Leases:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: list[Lease] = []
        self._writing = asyncio.Lock()

    def _read(self) -> list[Lease]:
        try:
            return _File.model_validate_json(self._path.read_bytes()).sessions
        except FileNotFoundError:
            pass
        except ValidationError:
            aside = self._path.rename(self._path.with_suffix(f".unread-{time.time_ns()}"))
            log.warning("The list of remote sessions cannot be read, and is set aside as %s", aside)
        return []

    async def load(self) -> list[Lease]:
        """Returns the leases that an earlier run left."""
        async with self._writing:
            left = await asyncio.to_thread(self._read)
            self._held += left
        return left

    async def add(self, lease: Lease) -> None:
        self._held.append(lease)
        await self._save()

    async def remove(self, lease: Lease) -> None:
        self._held.remove(lease)
        await self._save()

    async def _save(self) -> None:
        async with self._writing:
            try:
                await asyncio.to_thread(replace_privately, self._path, _File(sessions=self._held).model_dump_json())
            except OSError as error:
                log.warning("The list of remote sessions could not be saved: %s", error)

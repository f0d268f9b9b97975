"""Browser contexts, shared by a panel and its duplicates, or by the panels of one profile."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from horizon._guard.egress import Door, Egress, Rules, Stopped
from horizon._page.bundle import CHANNEL
from horizon._wire.home import replace_privately
from horizon._wire.results import Refusal
from horizon.backends.bounded import BoundedDict
from horizon.backends.contract import Capabilities, Context, Credentials, Device, Engine

PROFILE_FORMAT = 1
_MOST_VISITED = 50


def _prepare_profile(folder: Path) -> Path:
    for level in (*reversed(folder.parents[:3]), folder, folder / "browser"):
        level.mkdir(mode=0o700, exist_ok=True)
    marker = folder / "profile.json"
    if not marker.exists():
        replace_privately(marker, json.dumps({"version": PROFILE_FORMAT}))
    try:
        usable = json.loads(marker.read_bytes())["version"] <= PROFILE_FORMAT
    except (ValueError, KeyError, TypeError):
        usable = False
    if not usable:
        raise Refusal(
            "version_mismatch", f"{marker} is damaged or from a newer Horizon. Upgrade, or use another profile."
        )
    return folder / "browser"


class SharedContext:
    def __init__(self, profile: Path | None) -> None:
        self.context: Context
        self.door: Door | None = None
        """None for a browser outside the egress proxy."""
        self.opener: Callable[[], Awaitable[Context]]
        self._reopening = asyncio.Lock()
        self.on_stopped: list[Callable[[Stopped], None]] = []
        """Told of each connection that the egress proxy did not make."""
        self.profile = profile
        self.channel = CHANNEL
        """Of the page scripts in it."""
        self.users = 1
        self.credentials: dict[str, Credentials] = {}
        self.permissions: dict[tuple[str, str], bool] = {}
        """By origin and name."""
        self.untrusted: set[str] = set()
        """The origins that the person went on to, in spite of their certificates."""
        self.visited = BoundedDict[str, None](_MOST_VISITED)
        """The latest origins of its tabs, which may have stored something."""

    async def reopen_if_dead(self) -> bool:
        """After its browser is gone. A clean context starts empty again."""
        async with self._reopening:
            if self.context.alive:
                return False
            self.context, self.permissions = await self.opener(), {}
            if self.credentials:
                await self.context.set_credentials(dict(self.credentials))
            return True

    def report(self, stopped: Stopped) -> None:
        for listener in self.on_stopped:
            listener(stopped)

    async def set_permission(self, origin: str, name: str, granted: bool) -> None:
        self.permissions[origin, name] = granted
        await self.context.set_permission(origin, name, "granted" if granted else "denied")

    async def forget_permission(self, origin: str, name: str) -> None:
        self.permissions.pop((origin, name), None)
        await self.context.set_permission(origin, name, "prompt")

    async def set_credentials(self, origin: str | None, credentials: Credentials | None) -> None:
        """With no credentials, forget those of the origin, or of every origin."""
        if credentials and origin:
            self.credentials[origin] = credentials
        else:
            self.credentials = {known: kept for known, kept in self.credentials.items() if origin not in (None, known)}
        await self.context.set_credentials(dict(self.credentials))


@dataclass(frozen=True)
class Remote:
    target: str
    device: Device


class Opened(NamedTuple):
    """What a panel runs on."""

    shared: SharedContext
    backend: str
    capabilities: Capabilities
    profile: str | None = None
    remote: Remote | None = None


class Contexts:
    def __init__(self, egress: Egress) -> None:
        self._egress = egress
        self._profiles: dict[Path, SharedContext] = {}
        self._locks: dict[Path, asyncio.Lock] = {}

    async def _open(self, engine: Engine, program: Path | None, profile: Path | None, rules: Rules) -> SharedContext:
        folder = profile and await asyncio.to_thread(_prepare_profile, profile)
        shared = SharedContext(profile)
        shared.door = door = await self._egress.open(rules, shared.report)
        shared.opener = lambda: engine.open_context(program, folder, door.port)
        try:
            shared.context = await shared.opener()
        except BaseException:
            await self._egress.shut(door)
            raise
        return shared

    async def acquire(self, engine: Engine, program: Path | None, profile: Path | None, rules: Rules) -> SharedContext:
        if profile is None:
            return await self._open(engine, program, None, rules)
        async with self._locks.setdefault(profile, asyncio.Lock()):
            shared = self._profiles.get(profile)
            if shared:
                await shared.reopen_if_dead()
                shared.users += 1
            else:
                self._profiles[profile] = shared = await self._open(engine, program, profile, rules)
            return shared

    async def release(self, shared: SharedContext) -> None:
        async with self._locks[shared.profile] if shared.profile else asyncio.Lock():
            shared.users -= 1
            if shared.users == 0:
                if shared.profile and self._profiles.get(shared.profile) is shared:
                    del self._profiles[shared.profile]
                try:
                    await shared.context.close()
                finally:
                    if shared.door:
                        await self._egress.shut(shared.door)

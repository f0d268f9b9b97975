"""Browser contexts, shared by a panel and its duplicates, or by the panels of one profile."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from horizon._browsing import profiles
from horizon._guard.egress import EgressProxy, ProxyListener, Rules, StoppedConnection
from horizon._page.bundle import CHANNEL
from horizon._wire.results import Refusal
from horizon.backends import scratch
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.browser_folders import remove_profile
from horizon.backends.contract import BrowserUnavailable, Capabilities, Context, Credentials, Device, Engine
from horizon.backends.tasks import in_time

_MOST_VISITED = 50
_EXTENSIONS_SECONDS = 60
ShowWindow = Callable[[Path, int], Awaitable[None]]
"""Shows a profile's folder behind a proxy port, until the person closes it."""


def with_the_person() -> Refusal:
    return Refusal("user_active", "The person has this session open in a browser window of their own. Wait for them.")


class SharedContext:
    def __init__(self, profile: Path | None) -> None:
        self.context: Context
        self.proxy_listener: ProxyListener | None = None
        """None for a browser outside the egress proxy."""
        self.opener: Callable[[Path | None], Awaitable[Context]]
        """Opens the context that is kept in a folder, or a clean one."""
        self.folder: Path | None = None
        """The folder in which the browser stores it. A clean context gets one only when it is lent."""
        self.is_lent = False
        """The person has it in an ordinary window."""
        self._reopening = asyncio.Lock()
        self.on_stopped: list[Callable[[StoppedConnection], None]] = []
        """Told of each connection that the egress proxy did not make."""
        self.profile = profile
        self.channel = CHANNEL
        """The prefix that marks the messages of its page scripts."""
        self.users = 1
        self.credentials: dict[str, Credentials] = {}
        self.permissions: dict[tuple[str, str], bool] = {}
        """By origin and name."""
        self.untrusted: set[str] = set()
        """The origins that the person went on to, in spite of their certificates."""
        self.visited = BoundedDict[str, None](_MOST_VISITED)
        """The latest origins of its tabs, which may have stored something."""

    async def reopen_if_dead(self) -> bool:
        """Reopen it if its browser is gone, and say whether it was. A clean context starts empty again."""
        if self.is_lent:
            raise with_the_person()
        return await self._reopen()

    async def _reopen(self) -> bool:
        async with self._reopening:
            if self.context.alive:
                return False
            self.context = await self.opener(self.folder)
            self.permissions = {}
            if self.credentials:
                await self.context.set_credentials(dict(self.credentials))
            return True

    async def move_to_folder(self, fill: Callable[[Context], Awaitable[None]]) -> None:
        """Gives a clean context a folder that an ordinary window can open. `fill` gets the context kept there."""
        folder = await asyncio.to_thread(scratch.make, "profile")
        try:
            kept = await self.opener(folder)
            try:
                await fill(kept)
            finally:
                await kept.close()
        except BaseException:
            await asyncio.to_thread(remove_profile, folder)
            raise
        self.folder = folder

    async def show_in(self, window: ShowWindow) -> None:
        """Its browser closes for as long as the person's window is open."""
        assert self.proxy_listener and self.folder
        await self.context.close()
        try:
            await window(self.folder, self.proxy_listener.port)
        finally:
            if self.users > 1:  # `lending` counts as one user, so a panel is still open.
                await self._reopen()

    def report(self, stopped: StoppedConnection) -> None:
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


class OpenedContext(NamedTuple):
    """What a panel runs on."""

    shared: SharedContext
    backend: str
    capabilities: Capabilities
    profile: str | None = None
    remote: Remote | None = None


class Contexts:
    def __init__(self, egress: EgressProxy) -> None:
        self._egress = egress
        self._profiles: dict[Path, SharedContext] = {}
        self._locks: dict[Path, asyncio.Lock] = {}
        self._taken: set[Path] = set()

    async def _open(self, engine: Engine, program: Path | None, profile: Path | None, rules: Rules) -> SharedContext:
        shared = SharedContext(profile)
        shared.folder = profile and await asyncio.to_thread(profiles.prepare, profile)
        shared.proxy_listener = proxy_listener = await self._egress.open(rules, shared.report)

        async def opener(folder: Path | None) -> Context:
            context = await engine.open_context(program, folder, proxy_listener.port)
            try:
                # A clean context gets none, even once it has been lent and so has a folder.
                if profile and engine.extensions:
                    await in_time(context.load_extensions(engine.extensions), _EXTENSIONS_SECONDS)
            except BaseException as error:
                await context.close()
                if isinstance(error, TimeoutError):
                    raise BrowserUnavailable("browser.extensions did not load in time. List fewer.") from None
                raise
            return context

        shared.opener = opener
        try:
            shared.context = await shared.opener(shared.folder)
        except BaseException:
            await self._egress.shut(proxy_listener)
            raise
        return shared

    async def make_profile(self, engine: Engine, program: Path | None, profile: Path, keyring: bool) -> None:
        """One that exists stays as it is. Raises Refusal or BackendError."""
        async with self._locks.setdefault(profile, asyncio.Lock()):
            if profile in self._taken:
                return
            if (new := await asyncio.to_thread(profiles.begin, profile)) and keyring:
                await engine.use_keyring(program, new)
            await asyncio.to_thread(profiles.prepare, profile)

    async def acquire(self, engine: Engine, program: Path | None, profile: Path | None, rules: Rules) -> SharedContext:
        if profile is None:
            return await self._open(engine, program, None, rules)
        async with self._locks.setdefault(profile, asyncio.Lock()):
            if profile in self._taken:
                raise with_the_person()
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
                    if shared.proxy_listener:
                        await self._egress.shut(shared.proxy_listener)
                    if shared.folder and not shared.profile:
                        await asyncio.to_thread(remove_profile, shared.folder)

    @contextlib.asynccontextmanager
    async def alone_with(self, profile: Path) -> AsyncIterator[None]:
        """Reserve a profile that nobody uses, so that no panel opens on it meanwhile. Raises Refusal."""
        async with self._locks.setdefault(profile, asyncio.Lock()):
            if profile in self._profiles or profile in self._taken:
                raise Refusal("panel_exists", f"The profile {profile.name} is in use. Close its panels and windows.")
            self._taken.add(profile)
        try:
            yield
        finally:
            self._taken.remove(profile)

    async def show_profile(self, profile: Path, rules: Rules, show: ShowWindow) -> list[StoppedConnection]:
        """Returns the connections that were not made."""
        stopped = BoundedDict[StoppedConnection, None](_MOST_VISITED)
        async with self.alone_with(profile):
            folder = await asyncio.to_thread(profiles.prepare, profile)
            proxy_listener = await self._egress.open(rules, lambda one: stopped.update({one: None}))
            try:
                await show(folder, proxy_listener.port)
            finally:
                await self._egress.shut(proxy_listener)
        return [*stopped]

    @contextlib.asynccontextmanager
    async def lending(self, shared: SharedContext) -> AsyncIterator[None]:
        """Lend it to the person. Meanwhile agents are kept out of it, and it outlives its panels. Raises Refusal."""
        if shared.is_lent:
            raise with_the_person()
        shared.is_lent = True
        shared.users += 1
        try:
            yield
        finally:
            shared.is_lent = False
            await self.release(shared)

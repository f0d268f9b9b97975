"""Opens and releases the sessions of remote targets and of Safari."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import logging
import time
from collections.abc import Callable
from typing import Any

from horizon._browsing.contexts import OpenedContext, Remote, SharedContext
from horizon._config.file import Config
from horizon._config.remote_targets import RemoteTarget
from horizon._guard.secrets import references
from horizon._json import Json
from horizon._page.bundle import SHARED_CHANNEL, page_scripts
from horizon._redaction.store import SecretStore
from horizon._remote.leases import Lease, Leases
from horizon._remote.limits import LEASES_FILE, REMOTE, SAFARI
from horizon._wire.home import Home
from horizon._wire.results import Refusal, invalid
from horizon.backends.contract import BackendError, BrowserUnavailable, Context, Credentials, Device
from horizon.backends.origins import endpoint_of, origin_of
from horizon.backends.webdriver import safari
from horizon.backends.webdriver.context import WebDriverContext
from horizon.backends.webdriver.providers import Cause, cause_of, device_of
from horizon.backends.webdriver.server import CommandFailed, Server
from horizon.backends.webdriver.session import Session, release
from horizon.capture.secret_spellings import each_text

log = logging.getLogger(__name__)
_SAFARI_SECONDS = 40
_LONGEST_SESSION_SECONDS = 24 * 3600
_REFUSALS: dict[Cause, tuple[str, str]] = {
    "unreachable": ("browser_unavailable", "cannot be reached. Check its url, and that its server runs."),
    "authentication": ("remote_authentication_failed", "refused the sign-in. The person must check {credentials}."),
    "entitlement": ("remote_not_entitled", "refused the session: the account's plan or limits do not allow it."),
    "device": ("remote_device_unavailable", "has no such browser or device free. Try later, or another target."),
    "request": ("browser_unavailable", "refused the request. The person must check its url and capabilities."),
    "unknown": (
        "remote_allocation_unknown",
        "gave no clear answer, so a session may be open and billed. Do not try again: ask the person to look there.",
    ),
}


async def _never_reopened(_: object) -> Context:
    raise BrowserUnavailable("Its session has ended. Close this panel and create another.")


class RemoteSessions:
    def __init__(self, home: Home, config: Callable[[], Config], secrets: SecretStore) -> None:
        self._log_file = home.log
        self._config = config
        self._secrets = secrets
        self._leases = Leases(home.state / LEASES_FILE)

    async def _expanded(self, value: Any, url: str) -> Any:
        match value:
            case str():
                return await self._secrets.expand(value, self._config().secrets, origin_of(url) or "")
            case list():
                return [await self._expanded(one, url) for one in value]
            case dict():
                return {key: await self._expanded(one, url) for key, one in value.items()}
        return value

    async def _server(self, url: str, target: RemoteTarget | None) -> Server:
        endpoint = endpoint_of(url)
        signs_in = [target.username, target.access_key] if target and target.username else None
        credentials = Credentials(*await self._expanded(signs_in, url)) if signs_in else None
        return Server(url, credentials, endpoint and self._config().egress.proxy_for(endpoint.host))

    def _note(self, what: str, error: Exception) -> None:
        """A server's own words go to the log alone: they may repeat a credential in a form that is not known."""
        told = f"{error.status} {error.code}: {error.told}" if isinstance(error, CommandFailed) else str(error)
        log.warning("%s: %r", what, self._secrets.scrub(told))

    def _refusal(self, name: str, target: RemoteTarget, error: BackendError) -> Refusal:
        self._note(f"The target {name} opened no session", error)
        code, words = _REFUSALS[cause_of(error)]
        used = references(f"{target.username} {target.access_key} {target.capabilities}", self._config().secrets)
        credentials = " and ".join(f"${one}" for one in dict.fromkeys(used)) or "its username and access_key"
        return Refusal(code, f"The target {name} {words.format(credentials=credentials)} See {self._log_file}.")

    async def _hold(self, server: Server, session: Session, lease: Lease) -> WebDriverContext:
        context = WebDriverContext(
            session, page_scripts(shared_world=True), functools.partial(self._release, server, lease)
        )
        await self._leases.add(lease)
        return context

    @staticmethod
    async def _started(context: WebDriverContext, remote: Remote | None = None) -> OpenedContext:
        await context.start()
        shared = SharedContext(None)
        shared.context, shared.opener, shared.channel = context, _never_reopened, SHARED_CHANNEL
        return OpenedContext(shared, REMOTE if remote else SAFARI, context.capabilities, remote=remote)

    async def open_target(self, name: str) -> OpenedContext:
        """Asks for a session only once. A refusal after it has opened releases it."""
        targets = self._config().targets
        if (target := targets.get(name)) is None:
            known = f"Use {' or '.join(targets)}." if targets else "The person adds one as [targets.NAME]."
            raise invalid(f"config.toml has no such target. {known}")
        server = await self._server(target.url, target)
        api = await self._server(target.api_url, target) if target.api_url else None
        asked: Json = await self._expanded(target.capabilities, target.url)
        try:
            session = await Session.open(server, asked, target.allocation_seconds)
        except BackendError as error:
            raise self._refusal(name, target, error) from None
        context = await self._hold(server, session, Lease(target=name, url=target.url, session_id=session.id))
        async with contextlib.AsyncExitStack() as undo:
            undo.push_async_callback(context.close)
            device = await device_of(session, asked, target.is_browserstack, api)
            device = Device(**each_text(vars(device), self._secrets.scrub))
            if target.require_physical_device and not device.physical:
                said = "did not confirm a physical device" if device.physical is None else "gave a virtual device"
                raise Refusal("remote_device_rejected", f"The target {name} {said}, so its session was given back.")
            opened = await self._started(context, Remote(name, device))
            undo.pop_all()
        return opened

    async def open_safari(self) -> OpenedContext:
        url, driver = await asyncio.to_thread(safari.start_driver, self._config().browser.safari_path)
        async with contextlib.AsyncExitStack() as undo:
            undo.push_async_callback(asyncio.to_thread, driver.end)
            try:
                session = await Session.open(Server(url), {}, _SAFARI_SECONDS)
            except BackendError as error:
                self._note("Safari opened no session", error)
                raise BrowserUnavailable(f"Safari opened no session. {safari.ENABLE}") from None
            context = await self._hold(
                Server(url), session, Lease(target=None, url=url, session_id=session.id, driver=driver)
            )
            undo.push_async_callback(context.close)
            opened = await self._started(context)
            undo.pop_all()
        return opened

    async def _release(self, server: Server, lease: Lease) -> None:
        """A session that cannot be released stays on the list, for the next start."""
        try:
            # The port of a driver that is gone may be another program's by now.
            if lease.driver is None or lease.driver.find():
                await release(server, lease.session_id)
        except BackendError as error:
            self._note(f"A session of {lease.target or 'Safari'} was not released", error)
            if lease.driver is None:
                return
        if lease.driver:
            await asyncio.to_thread(lease.driver.end)
        await self._leases.remove(lease)

    async def _release_left(self, lease: Lease) -> None:
        target = self._config().targets.get(lease.target or "")
        try:
            # A target that has moved since may have other credentials, which are not for the old address.
            same = target and origin_of(target.url) == origin_of(lease.url)
            await self._release(await self._server(lease.url, target if same else None), lease)
        except Refusal as refusal:
            self._note(f"A session of {lease.target} was not released", refusal)
        if time.time() - lease.opened_at > _LONGEST_SESSION_SECONDS:
            with contextlib.suppress(ValueError):
                await self._leases.remove(lease)

    async def release_left(self) -> None:
        """Release what an earlier run left."""
        await asyncio.gather(*map(self._release_left, await self._leases.load()))

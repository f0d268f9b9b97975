"""Signing in through an ordinary window, for the providers that refuse an automated browser."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from horizon._browsing.contexts import ShowWindow
from horizon._conditions import storage
from horizon._core.app import App
from horizon._core.kept_tabs import KeptTabs
from horizon._core.panel import Panel
from horizon._core.workspace import Workspace
from horizon._guard.urls import check_url, for_audit
from horizon._history.record import StepRecord
from horizon._page.connection import Interrupted
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, Context

_COPY_SECONDS = 120
_LONGEST_REMARK = 500


class WantedProfile(NamedTuple):
    """A profile to sign in to, which may be new. For what is None, config.toml decides."""

    name: str
    backend: str | None = None
    keyring: bool | None = None


@contextlib.contextmanager
def as_refusal() -> Iterator[None]:
    try:
        yield
    except BackendError as error:
        raise Refusal("browser_unavailable", str(error)) from None


def _window(app: App, backend: str, url: str, desktop: Mapping[str, str]) -> ShowWindow:
    async def show(folder: Path, proxy_port: int) -> None:
        await app.engines[backend].run_ordinary(app.config.browser.path_of(backend), folder, proxy_port, url, desktop)

    return show


async def on_profile(
    app: App, workspace: Workspace, address: str, desktop: Mapping[str, str], wanted: WantedProfile
) -> list[str]:
    """Show a profile in an ordinary window. Returns what the policy blocked. Raises Refusal."""
    await app.reload_config()
    profile = wanted.name
    backend, url = wanted.backend or app.config.browser.backend, check_url(address, workspace.policy)
    folder = await app.ready_profile(workspace, backend, profile, wanted.keyring)
    with as_refusal():
        stopped = await app.contexts.show_profile(folder, workspace.boundary, _window(app, backend, url, desktop))
    details = {"profile": profile, "url": for_audit(url)}
    app.history.finish(StepRecord(workspace.key, None, "person", "person", "sign_in", details))
    return [f"{one.endpoint.host}:{one.endpoint.port}: {one.code}" for one in stopped if one.code]


async def _move_to_folder(panel: Panel) -> list[str]:
    """A clean context lives in memory, so what it holds is copied. Returns what was left out. Raises Refusal."""
    shared = panel.opened.shared
    left_out: list[str] = []

    async def fill(kept: Context) -> None:
        if shared.context.alive:
            origins = [*filter(panel.around.boundary.is_open, shared.visited)]
            taken = await storage.current_state(shared.context, [], origins)
            left_out.extend(taken.left_out + (await storage.restore(kept, [], taken.state)).left_out)

    try:
        async with asyncio.timeout(_COPY_SECONDS):
            await shared.move_to_folder(fill)
    except (TimeoutError, Interrupted):
        raise Refusal("browser_unavailable", "The panel's storage could not be copied. Use a profile.") from None
    return left_out


async def _lend(app: App, panel: Panel, url: str) -> None:
    shared = panel.opened.shared
    kept = [await KeptTabs.of(one) for one in app.panels if one.opened.shared is shared]
    try:
        for one in kept:
            await one.panel.recording.stop_network()
            await one.panel.tabs.set_aside()
        left_out = [] if shared.folder else await _move_to_folder(panel)
        remark = f"Not kept: {'; '.join(left_out)}"[:_LONGEST_REMARK] if left_out else ""
        panel.record("person", "sign_in", remark=remark, url=for_audit(url))
        await shared.show_in(_window(app, panel.opened.backend, url, {}))
    finally:
        for one in kept:
            if not (one.panel.closed or app.stopping.is_set()):
                await one.reopen()


async def for_panel(app: App, panel: Panel) -> None:
    """Show a panel's session in an ordinary window, then give its panels their tabs back. Raises Refusal."""
    url = check_url(panel.page.url, panel.policy)
    try:
        with as_refusal():
            async with app.contexts.lending(panel.opened.shared):
                await _lend(app, panel, url)
    finally:
        app.changed()

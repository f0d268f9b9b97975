"""Signing in through an ordinary window, for the providers that refuse a driven browser."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from horizon._browsing.contexts import Window, with_the_person
from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._core.workspace import Workspace
from horizon._guard.urls import check_url, for_audit
from horizon._history.record import StepRecord
from horizon._page.navigation import navigate
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError

_LOAD_SECONDS = 30


@contextlib.contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except BackendError as error:
        raise Refusal("browser_unavailable", str(error)) from None


def _window(app: App, backend: str, url: str, desktop: Mapping[str, str]) -> Window:
    async def show(folder: Path, proxy_port: int) -> None:
        await app.engines[backend].run_ordinary(app.config.browser.path_of(backend), folder, proxy_port, url, desktop)

    return show


async def on_profile(
    app: App, workspace: Workspace, backend: str | None, profile: str, address: str, desktop: Mapping[str, str]
) -> list[str]:
    """Returns what the policy blocked. Raises Refusal."""
    await app.reload_config()
    backend, url = backend or app.config.browser.backend, check_url(address, workspace.policy)
    folder = app.profile_folder(workspace, backend, profile)
    await app.update_trust(app.engines[backend])
    with _as_refusal():
        stopped = await app.contexts.show_profile(folder, workspace.boundary, _window(app, backend, url, desktop))
    details = {"profile": profile, "url": for_audit(url)}
    app.history.finish(StepRecord(workspace.key, None, "person", "person", "sign_in", details))
    return [f"{one.endpoint.host}:{one.endpoint.port}: {one.code}" for one in stopped if one.code]


async def for_panel(app: App, panel: Panel) -> None:
    """The panel, and those that share its session, then go on at their addresses. Raises Refusal."""
    shared = panel.opened.shared
    if shared.is_lent:
        raise with_the_person()
    addresses = {one: one.page.url for one in app.panels if one.opened.shared is shared}
    show = _window(app, panel.opened.backend, check_url(panel.page.url, panel.policy), {})
    panel.record("person", "sign_in", url=for_audit(panel.page.url))
    shared.is_lent = True
    for one in addresses:
        await one.recording.stop_network()
        one.tabs.set_aside()
    with _as_refusal():
        try:
            await app.contexts.lend(shared, show)
        finally:
            for one in (one for one in addresses if not (one.closed or app.stopping.is_set())):
                await one.tabs.open()
                with contextlib.suppress(Refusal):  # The panel shows why.
                    await navigate(one.page, addresses[one], "commit", _LOAD_SECONDS)

"""The person's commands to the app and its workspaces. Those to one panel are in `panel_commands`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from horizon._browsing import profiles
from horizon._browsing.profiles import Profile
from horizon._core import sign_in_copy, signing_in
from horizon._core.app import MOST_WORKSPACES, App
from horizon._core.panel import Panel
from horizon._core.sign_in_copy import CopyReport
from horizon._core.signing_in import WantedProfile
from horizon._guard.urls import BLANK
from horizon._json import Json
from horizon._page.navigation import refresh_ways
from horizon._person.flow_draft import FlowDraft, log_of
from horizon._person.flow_runs import run_flow
from horizon._person.history import PersonHistory
from horizon._person.panel_commands import PanelCommands
from horizon._person.policy_editing import edit_policy
from horizon._person.saved_layout import SavedLayout, SavedPanel, load_layout, save_layout
from horizon._person.saved_tabs import SavedTabs
from horizon._person.state import AppState, PanelState, WorkspaceState
from horizon._server.process import run_app
from horizon._wire.detach import READY_VARIABLE
from horizon._wire.results import invalid, well_formed
from horizon.backends.contract import BackendError
from horizon.backends.own_browser import data_folders
from horizon.backends.own_browser.data_folders import OwnBrowser


def _panel(shown: PanelState) -> Panel:
    assert isinstance(shown, Panel)
    return shown


class Person:
    def __init__(self, app: App) -> None:
        self.app: AppState = app
        self._app = app
        self.history = PersonHistory(app, self.saved)
        self._saved_tabs = SavedTabs()
        self._layout_file = app.home.state / "layout.json"

    def at(self, panel: PanelState) -> PanelCommands:
        """It keeps the person's input in order, so a panel needs just one."""
        return PanelCommands(self._app, _panel(panel))

    def pause_agents(self, pause: bool) -> None:
        self._app.pause_agents(pause)

    def stop_rows(self, rows_run: str) -> None:
        """Stops the rows of a run over a CSV that are under way, and lets no other begin."""
        self._app.row_runs.stop(rows_run)

    def quit(self) -> None:
        self._app.quit_for_person()

    @property
    def is_quitting(self) -> bool:
        return self._app.stopping.is_set()

    def workspace(self, key: str) -> WorkspaceState:
        """It is made, or brought back, if need be. Raises Refusal."""
        workspace = self._app.workspace(key)
        workspace.listed = True
        return workspace

    def rename(self, workspace: WorkspaceState, title: str) -> None:
        self._app.workspaces[workspace.key].title = title
        self._app.changed()

    def remove(self, workspace: WorkspaceState) -> None:
        self._app.tasks.spawn(self._app.remove_workspace(self._app.workspaces[workspace.key]), "remove a workspace")

    async def edit_policy(self, workspace_key: str, changes: Json) -> None:
        await edit_policy(self._app, workspace_key, changes)

    async def open_panel(
        self,
        workspace: WorkspaceState,
        url: str | None,
        beside: PanelState | None = None,
        for_agent: bool = False,
        tabs_before: Sequence[str] = (),
        tabs_after: Sequence[str] = (),
        **options: Any,
    ) -> PanelState:
        """The page loads in the background. `for_agent` restores one that an agent had opened. Raises Refusal."""
        panel = await self._app.open_panel(
            self._app.workspaces[workspace.key], beside=_panel(beside) if beside else None, **options
        )
        if not panel.closed:
            panel.record("person", "create")
            panel.use.by_person = not for_agent
            await self._saved_tabs.open(panel, tabs_before, url or BLANK, tabs_after)
        return panel

    async def run_flow(self, key: str, path: Path, values: Mapping[str, str], profile: Profile | None = None) -> Json:
        return await run_flow(self._app, key, path, values, profile)

    def has_steps_of(self, panel_id: str) -> bool:
        return log_of(self._app, panel_id) is not None

    def draft_of(self, panel_id: str, first: float, last: float) -> FlowDraft:
        """Of the panel's steps that began from `first` to `last`. Raises Refusal."""
        return FlowDraft(self._app, panel_id, first, last)

    async def profiles(self, workspace: WorkspaceState) -> list[Profile]:
        return await asyncio.to_thread(profiles.listed, self._app.profiles_of(self._app.workspaces[workspace.key]))

    async def make_profile(self, workspace: WorkspaceState, profile: Profile, keyring: bool | None) -> None:
        """Raises Refusal."""
        await self._app.reload_config()
        await self._app.ready_profile(self._app.workspaces[workspace.key], profile.backend, profile.name, keyring)

    async def delete_profile(self, workspace: WorkspaceState, profile: Profile) -> None:
        """Raises Refusal while it is in use."""
        folder = self._app.profile_folder(self._app.workspaces[workspace.key], profile.backend, profile.name)
        async with self._app.contexts.alone_with(folder):
            await asyncio.to_thread(profiles.remove, folder)

    async def sign_in_elsewhere(self, panel: PanelState) -> None:
        """In an ordinary window of its browser. Raises Refusal."""
        await signing_in.for_panel(self._app, _panel(panel))

    async def own_browsers(self) -> dict[str, str]:
        """The title of each by its name, the last used first."""
        return await asyncio.to_thread(data_folders.installed)

    async def own_browser(self, name_or_folder: str) -> OwnBrowser:
        """Raises Refusal."""
        try:
            return await asyncio.to_thread(data_folders.find, name_or_folder)
        except BackendError as error:
            raise invalid(str(error)) from None

    async def copy_sign_in_to_profile(
        self, workspace: WorkspaceState, profile: WantedProfile, browser: OwnBrowser, sites: str
    ) -> CopyReport:
        """Raises Refusal."""
        return await sign_in_copy.into_profile(
            self._app, self._app.workspaces[workspace.key], browser, [sites], profile
        )

    async def copy_sign_in_to_panel(self, panel: PanelState, browser: OwnBrowser, sites: str) -> CopyReport:
        """Raises Refusal."""
        return await sign_in_copy.into_panel(self._app, _panel(panel), browser, [sites])

    def close_panel(self, panel: PanelState) -> None:
        _panel(panel).record("person", "close")
        self._app.tasks.spawn(self._app.close_panel(_panel(panel)), "close the person's panel")

    def show(self, panel: PanelState, visible: bool = True) -> None:
        _panel(panel).show(visible)

    async def read_ways(self, panel: PanelState) -> None:
        """Brings the current tab's `ways` up to date."""
        await refresh_ways(_panel(panel).page)

    def saved(self, panel: PanelState) -> SavedPanel | None:
        """What to save of a panel. Of an address that holds a secret, only the origin is saved."""
        if panel.opened.remote or not (tabs := self._saved_tabs.of(_panel(panel))):  # A remote session may cost money.
            return None
        return SavedPanel(
            backend=panel.opened.backend,
            url=tabs.current,
            tabs_before=tabs.before,
            tabs_after=tabs.after,
            label=well_formed(panel.label),
            profile=panel.opened.profile,
            visible=panel.visible,
            viewport=panel.tabs.size,
            for_agent=not _panel(panel).use.by_person,
        )

    async def load_layout(self) -> SavedLayout:
        """Its workspaces are made, and left empty."""
        layout = await asyncio.to_thread(load_layout, self._layout_file)
        del layout.workspaces[MOST_WORKSPACES - 1 :]
        for saved in layout.workspaces:
            self._app.workspace(saved.key).title = saved.title
        return layout

    async def save_layout(self, layout: SavedLayout) -> None:
        await asyncio.wrap_future(self._app.writer.submit(save_layout, self._layout_file, layout))


async def run_with_window(open_window: Callable[[Person, bool], Awaitable[object]]) -> int:
    """`open_window` is told whether an agent started the app. Returns the process's exit code."""

    async def started(app: App) -> None:
        await open_window(Person(app), READY_VARIABLE in os.environ)

    return await run_app(True, started)

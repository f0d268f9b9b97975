"""The app: engines, workspaces and panels. The socket and the window are two fronts to it."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import functools
import logging
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from horizon._browsing.contexts import Contexts, OpenedContext
from horizon._browsing.egress_policy import EgressPolicy
from horizon._browsing.local_site import LocalSite
from horizon._browsing.profiles import PROFILE_NAME, uses_keyring
from horizon._browsing.tabs import DEFAULT_VIEWPORT
from horizon._conditions.emulation import Settings
from horizon._config.file import Config, ConfigError, load_config, stamp_of
from horizon._core.abandoned_panels import longest_abandoned
from horizon._core.activity_setting import LiveSetting
from horizon._core.approvals import Approver
from horizon._core.control import Agent, paused
from horizon._core.panel import Panel, Surroundings
from horizon._core.row_runs import RowRuns
from horizon._core.runs import Runs
from horizon._core.workspace import Workspace
from horizon._flows.step_log import ClosedStepLogs
from horizon._guard.egress import EgressProxy
from horizon._history.activity import Activity
from horizon._history.audit import Audit
from horizon._history.record import History, StepRecord
from horizon._page.bundle import page_scripts
from horizon._recording.session_report import masker_for, report_from_files
from horizon._redaction.redactors import Redactors
from horizon._redaction.store import SecretStore
from horizon._remote.limits import LEASES_FILE, SAFARI, require_unrestricted, still_allocating
from horizon._wire.home import Home
from horizon._wire.person_settings import PersonSettings
from horizon._wire.results import Refusal, invalid
from horizon.backends import scratch
from horizon.backends.certificates import read_certificates
from horizon.backends.contract import BackendError, BrowserUnavailable, Engine, Size, Unsupported
from horizon.backends.engines import ENGINES
from horizon.backends.extensions import read_extension
from horizon.backends.tasks import Tasks, in_time

if TYPE_CHECKING:
    from horizon._remote.sessions import RemoteSessions

log = logging.getLogger(__name__)

MOST_PANELS = 64
MOST_WORKSPACES = 256
_CLOSE_SECONDS = 15


class App:
    def __init__(
        self,
        home: Home,
        config: Config,
        has_window: bool,
        approver: Approver | None = None,
        engines: Mapping[str, Engine] | None = None,
    ) -> None:
        self.home = home
        self.config: Config = config
        self.has_window = has_window
        self.workspaces: dict[str, Workspace] = {}
        self.secrets = SecretStore()
        self.history = History()
        self.audit = Audit(home.audit, self.secrets.scrub)
        self.activity = Activity(LiveSetting(self.workspaces))
        self.history.on_progress.append(self.activity.record)
        self.history.on_finished += [self.audit.record, self.activity.record]
        self.runs = Runs()
        self.row_runs = RowRuns(self.history)
        self.closed_steps = ClosedStepLogs()
        self.local_site = LocalSite()
        self._person_settings = PersonSettings.read(home)
        self.writer = ThreadPoolExecutor(1, "state")
        """Writes the home's small files, in order."""
        self.stopping = asyncio.Event()
        """Set it to end the app."""
        self.on_change: list[Callable[[], None]] = []
        """Called whenever something that the window shows has changed."""
        self.on_show: list[Callable[[str | None, str | None], None]] = []
        """Called when a person has run `horizon [URL]` again, or the demo: with the address, and a workspace's key."""
        self.on_panel_closed: list[Callable[[Panel], None]] = [self.row_runs.on_panel_closed]
        self.open_window: Callable[[Mapping[str, str]], Awaitable[None]] | None = None
        """Gives a window to an app that has none, on the display that these variables name."""
        self.on_closing: list[Callable[[], Awaitable[None]]] = []
        """Awaited as the app ends, while its panels are still open."""
        self.tasks = Tasks(Refusal)
        self.engines = engines or {name: kind(page_scripts()) for name, kind in ENGINES.items()}
        for engine in self.engines.values():
            engine.notes = home.state
        self.approver = approver
        """An embedding program's, which answers in the person's place."""
        self._egress = EgressProxy()
        self.contexts = Contexts(self._egress)
        self._config_stamp: object = None
        self._opening = 0
        self._allocating: set[tuple[Workspace, Agent | None, str]] = set()

    @functools.cached_property
    def _remotes(self) -> RemoteSessions:
        from horizon._remote.sessions import RemoteSessions  # Most runs have no use for it.

        return RemoteSessions(self.home, lambda: self.config, self.secrets)

    def changed(self) -> None:
        for listener in self.on_change:
            listener()

    async def start(self) -> None:
        await self.audit.open()
        self.history.continue_after(await self.audit.last_event_id())
        self.tasks.spawn(asyncio.to_thread(scratch.clear_abandoned), "clear what a killed app left")
        if (self.home.state / LEASES_FILE).exists():
            self.tasks.spawn(self._remotes.release_left(), "release the sessions that a killed app left")
        backend = self.config.browser.backend
        self.tasks.spawn(self._start_early(backend), "start the browser early")

    async def _start_early(self, backend: str) -> None:
        await self.update_trust(self.engines[backend])
        await self.engines[backend].start(self.config.browser.path_of(backend))

    async def update_trust(self, engine: Engine) -> None:
        try:
            files = [self.home.config.parent / one for one in self.config.browser.trusted_certificates]
            engine.trusted = await asyncio.to_thread(read_certificates, files) if files else ()
        except ValueError as error:
            raise ConfigError(f"{self.home.config}: browser.trusted_certificates: {error}.") from None

    async def _update_extensions(self, engine: Engine) -> None:
        folders = [self.home.config.parent / one for one in self.config.browser.extensions]
        try:
            engine.extensions = await asyncio.to_thread(lambda: tuple(map(read_extension, folders)))
        except ValueError as error:
            raise ConfigError(f"{self.home.config}: browser.extensions: {error}.") from None

    @property
    def panels(self) -> list[Panel]:
        return [panel for workspace in self.workspaces.values() for panel in workspace.panels.values()]

    def workspace(self, key: str) -> Workspace:
        if key not in self.workspaces:
            if sum(workspace.listed for workspace in self.workspaces.values()) >= MOST_WORKSPACES:
                cure = "Remove one in its window." if self.has_window else "Restart it."
                raise Refusal("limit_reached", f"Horizon holds at most {MOST_WORKSPACES} workspaces. {cure}")
            boundary = EgressPolicy(key, lambda: self.config, self.local_site)
            self.workspaces[key] = Workspace(key, boundary, Redactors(self.secrets, key))
            self.changed()
        return self.workspaces[key]

    @property
    def paused(self) -> bool:
        return self._person_settings.paused

    def _change_person_settings(self, **changes: Any) -> None:
        def write() -> None:
            try:
                settings.write(self.home)
            except OSError as error:
                log.warning("The person's pause or quit could not be saved: %s", error)

        if (settings := dataclasses.replace(self._person_settings, **changes)) != self._person_settings:
            self._person_settings = settings
            self.writer.submit(write)

    def welcome_agents(self) -> None:
        """The person has started Horizon."""
        self._change_person_settings(quit_at=0)

    def quit_for_person(self) -> None:
        self._change_person_settings(quit_at=time.time())
        self.writer.submit(asyncio.get_running_loop().call_soon_threadsafe, self.stopping.set)

    def pause_agents(self, pause: bool) -> None:
        self._change_person_settings(paused=pause)
        action = "pause" if pause else "resume"
        for panel in self.panels:
            panel.control.pause(pause)
            panel.record("person", action)
        for key in self.workspaces:
            self.history.finish(StepRecord(key, None, "person", "person", action))
        self.changed()

    async def remove_workspace(self, workspace: Workspace) -> None:
        workspace.listed, workspace.title = False, ""
        self.changed()
        await asyncio.gather(*map(self.close_panel, list(workspace.panels.values())))

    async def reload_config(self) -> None:
        """Cheap while the file is unchanged. A faulty file is refused, and the last good one stays in force."""
        stamp = stamp_of(self.home.config)
        if stamp == self._config_stamp:
            return
        config = await asyncio.to_thread(load_config, self.home.config)
        self._config_stamp = stamp
        if config != self.config:
            self.config = config
            self._egress.recheck()
            for panel in self.panels:
                panel.approvals.withdraw()
            self.changed()
            await asyncio.shield(asyncio.gather(*map(self._close_if_unguardable, self.panels)))

    async def _close_if_unguardable(self, panel: Panel) -> None:
        if panel.opened.shared.proxy_listener is None and panel.policy.restricts_addresses:
            panel.record("system", "close", "action_not_allowed")
            await self.close_panel(panel)

    def profiles_of(self, workspace: Workspace) -> Path:
        return self.home.profiles_of(workspace.folder_name)

    def profile_folder(self, workspace: Workspace, backend: str, name: str) -> Path:
        """Raises Refusal."""
        if not re.fullmatch(PROFILE_NAME, name) or backend not in self.engines:
            raise invalid("A profile is on chromium or firefox, and its name has up to 64 letters, digits, - and _.")
        return self.profiles_of(workspace) / backend / name.lower()

    async def ready_profile(self, workspace: Workspace, backend: str, name: str, keyring: bool | None = None) -> Path:
        """The folder of a profile that is about to be opened. A new one is made. Raises Refusal.

        `keyring` says whether a new one uses the system keyring, and None leaves that to the configuration.
        """
        folder, browser = self.profile_folder(workspace, backend, name), self.config.browser
        engine = self.engines[backend]
        await self.update_trust(engine)
        await self._update_extensions(engine)
        try:
            wanted = browser.keyring if keyring is None else keyring
            await self.contexts.make_profile(engine, browser.path_of(backend), folder, wanted)
        except BackendError as error:
            raise Refusal("browser_unavailable", str(error)) from None
        if keyring is False and await asyncio.to_thread(uses_keyring, folder):
            raise invalid(f"The profile {name} already uses the keyring. Choose a new name, or delete it first.")
        return folder

    async def _context_for(self, workspace: Workspace, backend: str, profile: str | None) -> OpenedContext:
        if (engine := self.engines.get(backend)) is None:
            raise Refusal(
                "unsupported_backend", f"This Horizon has no {backend} backend. Use {' or '.join(self.engines)}."
            )
        if profile and not engine.capabilities.profiles:
            raise Refusal("unsupported_backend", f"The {backend} backend keeps no profiles.")
        if profile:
            folder = await self.ready_profile(workspace, backend, profile)
        else:
            folder = None
            await self.update_trust(engine)
        shared = await self.contexts.acquire(engine, self.config.browser.path_of(backend), folder, workspace.boundary)
        return OpenedContext(shared, backend, engine.capabilities, profile)

    async def _session_for(
        self, workspace: Workspace, owner: Agent | None, target: str | None, profile: str | None
    ) -> OpenedContext:
        """Open a session on a remote target, or in the local Safari if `target` is None."""
        require_unrestricted(workspace.policy)
        if profile:
            raise Refusal("unsupported_backend", "Remote targets and Safari keep no profiles.")
        if target is None:
            return await self._remotes.open_safari()
        if (request := (workspace, owner, target)) in self._allocating:
            raise still_allocating()
        self._allocating.add(request)
        try:
            return await self._remotes.open_target(target)
        finally:
            self._allocating.remove(request)

    def _surroundings(self, workspace: Workspace) -> Surroundings:
        own = workspace.key, workspace.boundary, workspace.redactors
        return Surroundings(*own, self.history, self.changed, self.home.state / "files", lambda: self.config)

    async def open_panel(
        self,
        workspace: Workspace,
        *,
        backend: str | None = None,
        target: str | None = None,
        owner: Agent | None = None,
        label: str = "",
        visible: bool = True,
        profile: str | None = None,
        beside: Panel | None = None,
        viewport: Size = DEFAULT_VIEWPORT,
    ) -> Panel:
        """A panel at about:blank; `beside` another, it shares that one's context. Raises Refusal."""

        async def opening() -> Panel:
            await self.reload_config()
            name = backend or self.config.browser.backend
            if beside:
                opened = beside.opened
                opened.shared.users += 1
            elif target or name == SAFARI:
                opened = await self._session_for(workspace, owner, target, profile)
            else:
                opened = await self._context_for(workspace, name, profile)
            try:
                panel_id = await self.audit.new_panel_id(workspace.key)
                size = beside.tabs.viewport if beside else viewport
                panel = Panel(panel_id, opened, self._surroundings(workspace), label, visible, size)
                await panel.open()
                if beside and beside.emulating.in_force:
                    await panel.emulating.change(Settings(**beside.emulating.in_force))
            except BaseException:
                await self.contexts.release(opened.shared)
                raise
            policy = workspace.policy  # It may have changed during the wait.
            if opened.shared.proxy_listener is None and policy.restricts_addresses:
                await self._close(panel)
                require_unrestricted(policy)
            if owner:
                panel.control.claim(owner)
            panel.control.pause(self.paused)
            workspace.panels[panel.id], workspace.listed = panel, True
            self.changed()
            return panel

        if owner and self.paused:
            raise paused()
        await self._make_room(beside)
        self._opening += 1
        task = self.tasks.spawn(opening(), "open a panel")
        task.add_done_callback(self._opened)
        try:
            # A caller that gives up leaves a whole panel behind, never half of one.
            return await asyncio.shield(task)
        except Unsupported as error:
            raise Refusal("unsupported_backend", str(error)) from None
        except BrowserUnavailable as error:
            raise Refusal("browser_unavailable", str(error)) from None
        except BackendError as error:
            raise Refusal("browser_unavailable", f"The browser opened no page ({error}). Try again.") from None

    async def _make_room(self, needed: Panel | None) -> None:
        """Raises Refusal."""
        while len(self.panels) + self._opening >= MOST_PANELS:
            if (abandoned := longest_abandoned(one for one in self.panels if one is not needed)) is None:
                raise Refusal("limit_reached", f"Horizon holds at most {MOST_PANELS} panels, all in use. Close one.")
            abandoned.record("system", "close", "abandoned")
            await self.close_panel(abandoned)

    def _opened(self, _: object) -> None:
        self._opening -= 1

    async def _close(self, panel: Panel) -> None:
        await self.audit.mark_closed(panel.id)
        await panel.close()
        await self.contexts.release(panel.opened.shared)

    async def close_panel(self, panel: Panel) -> None:
        if self.workspaces[panel.workspace_key].panels.pop(panel.id, None):
            # A script may close its own panel as its last step.
            if (run := panel.run) and run.task is not asyncio.current_task():
                run.stop(Refusal("panel_not_found", "The panel was closed."))
            self.closed_steps.keep(panel.id, panel.flow.log)
            for listener in self.on_panel_closed:
                listener(panel)
            self.changed()
            await asyncio.wait([self.tasks.spawn(self._close(panel), "close a panel")], timeout=_CLOSE_SECONDS)

    async def export_report(self, workspace_key: str, panel_id: str) -> Path:
        """For a panel that is open, or long gone."""
        if panel := next((one for one in self.panels if one.id == panel_id), None):
            panel.note_page(panel.page)
            await panel.recording.flush()
        masker = panel.recording.masker if panel else masker_for(self.config)
        source = self.home.state / "files" / panel_id
        return await report_from_files(self.audit, workspace_key, panel_id, source, masker, is_open=panel is not None)

    async def close(self) -> None:
        self.runs.stop("Horizon is ending.", lambda _: True)
        self.row_runs.end_all("Horizon has ended.")
        for listener in self.on_closing:
            await listener()
        await asyncio.gather(*map(self.close_panel, self.panels))
        await self.tasks.finish(_CLOSE_SECONDS)
        await asyncio.gather(*map(self.close_panel, self.panels))  # Those that were still opening.
        for engine in self.engines.values():
            with contextlib.suppress(BackendError, TimeoutError):
                await in_time(engine.close(), _CLOSE_SECONDS)
        await asyncio.to_thread(self.local_site.close)
        await self._egress.close()
        await self.audit.close()
        await asyncio.to_thread(self.writer.shutdown)

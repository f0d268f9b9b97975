"""A panel: builds its parts, and passes each event of its tabs to those that need it."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from horizon._browsing.console import ConsoleLog
from horizon._browsing.contexts import OpenedContext
from horizon._browsing.downloads import Downloads
from horizon._browsing.egress_policy import EgressPolicy
from horizon._browsing.live_view import LiveView
from horizon._browsing.obstacles import ALLOWABLE, Block, Obstacles
from horizon._browsing.tabs import Tabs
from horizon._conditions.emulation import PanelEmulation
from horizon._conditions.mocks import Mock, Mocks
from horizon._config.file import Config
from horizon._core.agent_scripts import AgentScripts
from horizon._core.approvals import Approvals
from horizon._core.control import Agent, PanelControl
from horizon._core.idempotency import IdempotencyKeys
from horizon._core.notes import Notes
from horizon._core.panel_use import PanelUse
from horizon._core.readers import Readers
from horizon._core.runs import Run, Variables
from horizon._flows import file
from horizon._flows.builder import make_flow
from horizon._flows.flow_secrets import FlowSecrets
from horizon._flows.model import Flow
from horizon._flows.recorder import FlowRecorder
from horizon._flows.step_log import StepLog
from horizon._guard.egress import StoppedConnection
from horizon._guard.policy import Policy
from horizon._history.record import Actor, History, StepRecord, TargetLabel
from horizon._page.load_waits import before_reading
from horizon._page.navigation import refresh_title
from horizon._page.page import Page
from horizon._page.screenshot import SecretsOf
from horizon._page.snapshot import observe
from horizon._recording.recording import Recording
from horizon._redaction.redactors import Redactors
from horizon._wire.results import Refusal
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.contract import Capabilities, Size
from horizon.backends.origins import Endpoint, origin_of
from horizon.backends.tasks import Tasks

_MOST_SCRIPTING_AGENTS = 4
_SHOWN_EVENTS = (
    events.NavigationStarted, events.NavigationEnded, events.Committed, events.Loaded, events.DialogOpened,
    events.DialogClosed, events.AuthRefused, events.Crashed, events.Closed,
)  # fmt: skip


class Surroundings(NamedTuple):
    """What a panel has of its workspace and the app."""

    workspace_key: str
    boundary: EgressPolicy
    redactors: Redactors
    history: History
    changed: Callable[[], None]
    files: Path
    config: Callable[[], Config]


class Panel:
    def __init__(
        self, panel_id: str, opened: OpenedContext, around: Surroundings, label: str, visible: bool, viewport: Size
    ) -> None:
        self.id, self.label, self.visible = panel_id, label, visible
        self.opened, self.around = opened, around
        self.closed = False
        self.in_order = asyncio.Lock()
        self.tasks = Tasks(Refusal)
        scrub, changed = around.redactors.store.scrub, around.changed
        self.control = PanelControl(changed)
        self.use = PanelUse()
        self.tabs = Tabs(opened, viewport, self.record, self._on_event, self._on_selected)
        self.readers = Readers(self.tabs.refs)
        self.run: Run | None = None
        """The script that is at work here."""
        self.script_variables = BoundedDict[Agent, Variables](_MOST_SCRIPTING_AGENTS)
        self.idempotency_keys = IdempotencyKeys()
        self.live_view = LiveView()
        self.console = ConsoleLog(scrub)
        self.obstacles = Obstacles(self.record, scrub, changed)
        self.downloads = Downloads(self.folder / "downloads")
        self.approvals = Approvals(panel_id, self.control, self.record, changed)
        self.scripts = AgentScripts(self.tabs, lambda: self.policy, self.record)
        masker = around.redactors.for_files(panel_id)
        browser = opened.shared, self.tabs, self.live_view
        self.recording = Recording(
            self.folder, masker, *browser, self.record, changed, lambda: self.policy.record_steps, self.secrets
        )
        self.notes = Notes(changed)
        self.emulating = PanelEmulation(opened.shared, self.tabs, self.resize, changed)
        self.mocks = Mocks(around.boundary.is_open, changed)
        log = StepLog(around.workspace_key, FlowSecrets(around.redactors, panel_id))
        self.flow = FlowRecorder(
            self.tabs, self.downloads, self.emulating, self.mocks, lambda: self.control.handoff is not None, log
        )
        self.on_signal: Callable[[Page, str, str], None] | None = None
        """Set by the window. It gets the page, topic and text of each signal that the probe sends for the person."""

    async def open(self) -> None:
        """Open its first tab, which is blank."""
        await self.tabs.open()
        self.opened.shared.on_stopped.append(self._on_stopped)
        self.around.history.on_finished.insert(0, self._note_step)  # First, as it gives the record its pictures.

    @property
    def page(self) -> Page:
        """The current tab."""
        return self.tabs.current

    @property
    def workspace_key(self) -> str:
        return self.around.workspace_key

    @property
    def capabilities(self) -> Capabilities:
        return self.opened.capabilities

    @property
    def policy(self) -> Policy:
        return self.around.boundary.policy

    @property
    def folder(self) -> Path:
        """Where all of this panel's files are saved."""
        return self.around.files / self.id

    def standing_blocks(self) -> list[Block]:
        """Newest first, without those that the policy has allowed since."""
        refusal = self.around.boundary.refusal
        blocks = reversed(self.obstacles.blocks.all)
        return [one for one in blocks if one.code not in ALLOWABLE or refusal(Endpoint(one.host, one.port)) == one.code]

    def secrets(self) -> SecretsOf | None:
        """Looks up, by origin, the secrets that a picture must not show. None while no secret is in use."""
        store = self.around.redactors.store
        return functools.partial(store.values_for, declared=self.around.config().secrets) if store.in_use else None

    @property
    def is_lent(self) -> bool:
        return self.opened.shared.is_lent

    @property
    def is_secure(self) -> bool:
        """Whether the page came over HTTPS, from a server that proved who it is."""
        page, request = self.page, self.page.requests.document
        is_mocked = request and request.mocked
        is_doubtful = page.load.failed or page.origin in self.opened.shared.untrusted or is_mocked
        return page.url.startswith("https:") and not is_doubtful

    def has_credentials_for(self, origin: str) -> bool:
        return origin in self.opened.shared.credentials

    def show(self, visible: bool = True) -> None:
        self.visible = visible
        self.around.changed()

    def forget(self, agent: Agent) -> None:
        self.readers.forget(agent)
        self.script_variables.pop(agent, None)
        if self.control.last_owner == agent:
            self.control.leave(agent)
            self.use.forget(agent.name)  # A panel that it had released is left for another agent.
            self.approvals.withdraw()
            self.record("system", "claim_ended", agent=agent.name)

    def begin(self, actor: Actor, action: str, **details: object) -> StepRecord:
        return StepRecord(self.workspace_key, self.id, actor, actor, action, details)

    def record(
        self,
        actor: Actor,
        action: str,
        outcome: str = "ok",
        about: TargetLabel | None = None,
        remark: str = "",
        **details: Any,
    ) -> StepRecord:
        """Only the `details` are audited."""
        step = self.begin(actor, action, **details)
        step.subject, step.remark = about, remark
        self.around.history.finish(step, outcome)
        return step

    async def resize(self, size: Size, zoom: float = 1) -> None:
        await self.tabs.resize(size, zoom)
        self.live_view.restart()
        self.around.changed()

    async def change_mocks(self, added: Mock | None = None, removed: Collection[Mock] = ()) -> None:
        if added:
            self.mocks.add(added)
        self.mocks.all = [one for one in self.mocks.all if one not in removed]
        await self.tabs.mock(self.mocks.answer if self.mocks.all else None)
        self.around.changed()

    async def revive(self) -> bool:
        """Replace a crashed or hung tab, before a navigation or a reload. Raises Refusal."""
        return await self.tabs.revive(self.recording.stop_network)

    async def look_unless_seen(self) -> None:
        """So that the recorder learns where the last step led."""
        page = self.page
        if page.seen is None and not page.blocked:
            await before_reading(page)
            await observe(page, self.tabs.refs, self.around.redactors.for_person)

    async def save_flow(self, path: Path, parameters: Mapping[str, str], project: Path | None) -> Flow:
        """Raises Refusal."""
        await self.look_unless_seen()
        self.flow.close_last(self.page.seen)
        secrets = self.flow.log.secrets

        def saving() -> Flow:
            made = make_flow([*self.flow.steps], parameters, secrets.passwords, secrets.mask, project)
            file.save(path, made)
            return made

        return await asyncio.to_thread(saving)

    def note_page(self, page: Page) -> None:
        self.recording.journal.page({**page.address(), "backend": self.opened.backend, "label": self.label})

    def _note_step(self, step: StepRecord) -> None:
        if step.panel_id == self.id:
            self.use.note(step)
            self.recording.steps.record(step)
            self.flow.record(step)

    def _on_stopped(self, stopped: StoppedConnection) -> None:
        self.obstacles.on_stopped(stopped, self.page.requests.document)

    def _on_selected(self, page: Page) -> None:
        self.obstacles.take_challenge()
        self.live_view.follow(page)
        self.note_page(page)
        self.around.changed()

    def _on_event(self, page: Page, event: events.Event) -> None:
        if isinstance(event, events.Committed) and not event.same_document:
            self.scripts.note_document(page)
        match event:
            case events.PopupOpened(tab):
                for popup in (one for one in self.tabs.all if one.tab is tab):
                    self.scripts.note_document(popup)
            case events.DialogOpened(message=text) if text.startswith(f"{self.opened.shared.channel}:"):
                self.scripts.answer(page, event)
            case events.ConsoleLine(text=text) if text.startswith(f"{self.opened.shared.channel}:"):
                self._on_signal(page, *text.split(":", 2)[1:])
            case events.ConsoleLine():
                self.recording.journal.console(self.console.add(event))
            case events.ConsoleDropped(count):
                self.console.skip(count)
                self.recording.journal.skip_console(count)
            case events.RequestStarted() | events.ResponseStarted() | events.RequestEnded():
                self.recording.recent.note(page.id, event)
                if isinstance(event, events.RequestStarted) and event.kind in ("document", "frame"):
                    self._before_document(event)
            case events.DownloadStarted(download):
                self.downloads.add(download, self.policy.allow_downloads)
            case events.Loaded(stage):
                page.tasks.spawn(self._show_title(page), "read a title")
                if stage == "load" and page is self.page and self.recording.pictures.owed:
                    self.recording.pictures.take()
            case events.Crashed() if not self.closed:
                self.record("system", "crash", "panel_crashed")
            case _ if page is self.page:
                self._on_event_of_current(event)
        if isinstance(event, _SHOWN_EVENTS):
            self.around.changed()

    def _before_document(self, request: events.RequestStarted) -> None:
        if request.kind == "document" and (origin := origin_of(request.url)):
            self.opened.shared.visited[origin] = None
        if self.emulating.in_force:
            self.tasks.spawn(self.emulating.grant(request.url), "grant emulated permissions")

    def _on_signal(self, page: Page, topic: str, text: str = "") -> None:
        """From assets/page/probe/signals.js."""
        if topic == "typed":
            self.around.redactors.store.typed_by_anyone[self.id].note("", text)
            page.forms.note_private_entry()
        elif self.on_signal:
            self.on_signal(page, topic, text)

    def _on_event_of_current(self, event: events.Event) -> None:
        match event:
            case events.Picture():
                self.live_view.put(event)
            case events.Committed(same_document=False):
                self.approvals.withdraw()
                self.console.errors = 0
            case events.Committed():
                self.note_page(self.page)
            case events.NavigationStarted():
                self.obstacles.take_challenge()
            case events.AuthRefused():
                self.obstacles.on_challenge(event)

    async def _show_title(self, page: Page) -> None:
        await refresh_title(page)
        self.note_page(page)
        self.around.changed()

    async def close(self) -> None:
        self.closed = True
        self.flow.close_last(self.page.seen)
        self.control.answer("declined", "The panel was closed.")
        self.approvals.withdraw()
        self.notes.wake()
        self.opened.shared.on_stopped.remove(self._on_stopped)
        self.around.history.on_finished.remove(self._note_step)
        await self.tabs.stop_following()
        await self.tasks.close()
        await self.recording.close()
        await self.downloads.close()
        await self.tabs.close()
        self.around.redactors.store.typed_by_anyone.pop(self.id, None)

"""A panel: its tabs in one browser context, and all that agents and the person share of them."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import itertools
from collections import deque
from collections.abc import Callable
from pathlib import Path

from horizon._browsing.boundary import Blocks, Boundary
from horizon._browsing.contexts import SharedContext
from horizon._browsing.downloads import Downloads
from horizon._browsing.live_view import LiveView
from horizon._config.targets import Remote
from horizon._core.approvals import Approvals
from horizon._core.control import Agent, Control
from horizon._guard.egress import Stopped
from horizon._guard.secrets import Vault
from horizon._history.audit import Actor, Audit
from horizon._page.navigation import refresh_title
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.refs import Refs
from horizon._recording.recording import Recording
from horizon._wire.results import Json, Refusal
from horizon.backends import events
from horizon.backends.contract import Capabilities, Size, Tab
from horizon.backends.origins import endpoint_of
from horizon.backends.tasks import Tasks

DEFAULT_VIEWPORT = Size(1280, 800)
MOST_TABS = 20
_POPUPS_IN_A_FLOOD = 5
_CONSOLE_LINES = 1_000
_LONGEST_CONSOLE_LINE = 2_000
_MOST_READERS = 32
_TYPED = ":typed:"
"""After the channel, starts the lines by which assets/page/probe/typed.js reports a secret."""
_SHOWN_EVENTS = (
    events.NavigationStarted, events.NavigationEnded, events.Committed, events.Loaded, events.DialogOpened,
    events.DialogClosed, events.AuthRefused, events.Crashed,
)  # fmt: skip


@dataclasses.dataclass(eq=False)
class Panel:
    id: str
    workspace_key: str
    backend: str
    capabilities: Capabilities
    shared: SharedContext
    audit: Audit
    folder: Path
    """For all that is saved of it."""
    changed: Callable[[], None]
    boundary: Boundary
    vault: Vault
    label: str = ""
    visible: bool = True
    profile: str | None = None
    viewport: Size = DEFAULT_VIEWPORT
    remote: Remote | None = None

    def __post_init__(self) -> None:
        self.page: Page
        """The current tab."""
        self.pages: list[Page] = []
        self.closed = False
        self.control = Control(self.changed)
        self.live_view = LiveView()
        self.downloads = Downloads(self.folder / "downloads")
        self.recording = Recording(self)
        self.approvals = Approvals(self)
        self.blocks = Blocks()
        self.unreached: Stopped | None = None
        """The latest connection that the egress proxy did not make. A browser does not learn why."""
        self.shared.on_stopped.append(self._on_stopped)
        self.console: deque[Json] = deque(maxlen=_CONSOLE_LINES)
        self.challenge: events.AuthRefused | None = None
        """A sign-in that the current document's server asked for, and did not get."""
        self.refs = Refs()
        self.in_order = asyncio.Lock()
        self.waits: dict[Agent, object] = {}
        self.tasks = Tasks(Refusal)
        self._readers: dict[Agent, Reader] = {}
        self.reviving: asyncio.Task[None] | None = None
        self._refused_popups = 0
        self._tab_numbers = itertools.count(1)
        self._observation_numbers = itertools.count(1)

    def reader(self, agent: Agent) -> Reader:
        reader = self._readers.pop(agent, None) or Reader(self.refs, self._observation_numbers)
        self._readers = dict([*self._readers.items(), (agent, reader)][-_MOST_READERS:])
        return reader

    def forget(self, agent: Agent) -> None:
        self._readers.pop(agent, None)
        if self.control.last_owner == agent:
            self.control.leave(agent)
            self.approvals.withdraw()
            self.record("system", "claim_ended", agent=agent.name)

    def record(self, actor: Actor, action: str, outcome: str = "ok", **details: object) -> None:
        self.audit.record(self.workspace_key, self.id, actor, actor, action, outcome, details)

    def _on_stopped(self, stopped: Stopped) -> None:
        request = self.pages and self.page.document_request
        if not request or request.ended or stopped.endpoint == endpoint_of(request.url):
            self.unreached = stopped
            self.changed()
        if stopped.code:
            block = self.blocks.add(self.vault.scrub(stopped.endpoint.host), stopped.endpoint.port, stopped.code)
            if self.blocks.is_worth_an_entry(block):
                self.record("system", "blocked", block.code, host=block.host, port=block.port, count=block.count)
                self.changed()

    async def open_tab(self) -> Page:
        if len(self.pages) >= MOST_TABS:
            raise Refusal("limit_reached", f"A panel holds at most {MOST_TABS} tabs. Close one.")
        return self._adopt(await self.shared.context.open_tab(self.viewport))

    def _adopt(self, tab: Tab, opener: Page | None = None) -> Page:
        page = Page(f"t{next(self._tab_numbers)}", tab, opener)
        page.listen(lambda event: self._on_event(page, event))
        self.pages.append(page)
        self.select(page)
        return page

    def select(self, page: Page) -> None:
        self.page = page
        self.viewport = page.tab.own_viewport or self.viewport
        self.challenge = None
        self.live_view.follow(page)
        self.note_page(page)
        self.changed()

    async def close_tab(self, page: Page) -> None:
        if len(self.pages) == 1:
            await self.open_tab()
        await page.tab.close()
        if page in self.pages:
            page.tab.emit(events.Closed())

    def discard(self, lost: list[Page]) -> None:
        """The current one stays `page`, as crashed, until another is opened."""
        self.pages = [page for page in self.pages if page not in lost]
        self.refs.keep(lambda _, element: element.frame.page not in lost)
        for page in lost:
            if not page.crashed:
                page.tab.emit(events.Crashed())

    async def resize(self, viewport: Size) -> None:
        if not self.capabilities.resize:
            raise Refusal("unsupported_backend", "This browser's size cannot be changed.")
        self.viewport = viewport
        await asyncio.gather(*(page.tab.resize(viewport) for page in self.pages if not page.blocked))
        self.viewport = self.page.tab.own_viewport or self.viewport
        self.live_view.restart()
        self.changed()

    def _on_event(self, page: Page, event: events.Event) -> None:
        match event:
            case events.Picture() if page is self.page:
                self.live_view.put(event)
            case events.ConsoleLine(text=text) if text.startswith(self.shared.channel + _TYPED):
                self.recording.masker.typed(text.partition(_TYPED)[2])
            case events.ConsoleLine(level, text, uncaught):
                sequence = self.console[-1]["sequence"] + 1 if self.console else 1
                line = {"sequence": sequence, "level": level, "text": self.vault.scrub(text)[:_LONGEST_CONSOLE_LINE]}
                self.console.append({**line, "uncaught": True} if uncaught else line)
                self.recording.journal.console(self.console[-1])
            case events.RequestStarted() | events.ResponseStarted() | events.RequestEnded():
                self.recording.recent.note(page.id, event)
            case events.DownloadStarted(download):
                self.downloads.add(download, self.boundary.policy.allow_downloads)
            case events.PopupOpened(tab) if len(self.pages) >= MOST_TABS or self.closed:
                self._refuse_popup(tab, page)
            case events.PopupOpened(tab):
                self._adopt(tab, page).tasks.spawn(tab.resize(self.viewport), "size a popup")
            case events.Committed(same_document=False):
                if page is self.page:
                    self.approvals.withdraw()
                self.refs.keep(lambda _, element: element.frame.page is not page)
            case events.Committed() if page is self.page:
                self.note_page(page)
            case events.NavigationStarted() if page is self.page:
                self.challenge = None
            case events.AuthRefused() if page is self.page:
                self.challenge = event
            case events.Loaded():
                page.tasks.spawn(self._show_title(page), "read a title")
            case events.Crashed() if not self.closed:
                self.record("system", "crash", "panel_crashed")
            case events.Closed() if page in self.pages and not self.closed:
                self._drop(page)
        if isinstance(event, _SHOWN_EVENTS):
            self.changed()

    def _refuse_popup(self, popup: Tab, opener: Page) -> None:
        self.tasks.spawn(popup.close(), "close a popup too many")
        self.record("system", "popup", "limit_reached")
        self._refused_popups += 1
        if self._refused_popups % _POPUPS_IN_A_FLOOD == 0:
            self.tasks.spawn(opener.tab.close(), "close a tab that keeps opening popups")

    async def _show_title(self, page: Page) -> None:
        await refresh_title(page)
        self.note_page(page)
        self.changed()

    def note_page(self, page: Page) -> None:
        self.recording.journal.page({**page.address(), "backend": self.backend, "label": self.label})

    def _drop(self, page: Page) -> None:
        self.pages.remove(page)
        self.refs.keep(lambda _, element: element.frame.page is not page)
        if not self.pages:
            self.tasks.spawn(self.open_tab(), "replace the last tab")
        elif page is self.page:
            self.select(page.opener if page.opener and page.opener in self.pages else self.pages[-1])
        self.changed()

    async def close(self) -> None:
        self.closed = True
        self.control.answer("declined", "The panel was closed.")
        self.approvals.withdraw()
        self.shared.on_stopped.remove(self._on_stopped)
        await self.tasks.close()
        await self.recording.close()
        await self.downloads.close()
        for page in self.pages:
            page.tab.emit(events.Closed())
            page.tasks.cancel()
        # The last user closes the context, and its tabs with it.
        if self.shared.users > 1:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*(page.tab.close() for page in self.pages)), 10)

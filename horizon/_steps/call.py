"""One call of an agent's: what a tool's handler and the step runner are given."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from horizon._core.app import App
from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._core.workspace import Workspace
from horizon._guard.file_roots import FileRoots
from horizon._guard.policy import Policy
from horizon._guard.project_files import ProjectFiles
from horizon._history.record import StepRecord, TargetLabel
from horizon._json import Json
from horizon._page.page import Page
from horizon._page.reader import DEFAULT_BYTES, Reader
from horizon._steps.deadline import Deadline
from horizon._wire.results import Refusal


@dataclass
class Call:
    app: App
    workspace: Workspace
    agent: Agent
    deadline: Deadline
    record: StepRecord
    within: Callable[[str, Json, Reader | None], Awaitable[tuple[Json, Call]]]
    """Makes another call as part of this one, through the gate. It may have a reader of its own."""
    found_panel: Panel | None = None
    own_reader: Reader | None = None
    input_sent: bool = False
    page_stirred: bool = False
    acted_on: str | None = None
    """The ref of the last step's target."""
    revived_from: str | None = None
    """The address of the tab that had to be replaced for this call."""
    timeout_millis: int | None = None
    """The call's timeout, if the caller gave one."""

    @property
    def policy(self) -> Policy:
        return self.workspace.policy

    @cached_property
    def redact(self) -> Callable[[str], str]:
        return self.workspace.redactors.for_agent(self.policy)

    @property
    def reply_bytes(self) -> int:
        """The size of a page of a reply, unless the call names one."""
        return self.agent.reply_bytes or DEFAULT_BYTES

    def patience_millis(self, wanted: int) -> int:
        """How long a call that may take long works before it answers. A client's limit is not an inner call's."""
        seconds = None if self.own_reader else self.agent.reply_seconds
        return min(wanted, seconds * 1000) if seconds else wanted

    @property
    def files(self) -> FileRoots:
        return FileRoots(self.policy, self.agent.project)

    @property
    def project_files(self) -> ProjectFiles:
        return ProjectFiles(self.files, self.app.home)

    def saved_file(self, name: str) -> Path:
        """A file that the agent may use, or one that Horizon saved for a panel that is open in its workspace."""
        path, folders = Path(os.path.normpath(name)), (panel.folder for panel in self.workspace.panels.values())
        is_own = any(map(path.is_relative_to, folders)) and os.path.isfile(path)  # noqa: PTH113 - As in FileRoots.
        return path if is_own else self.files.file(name)

    @property
    def panel(self) -> Panel:
        assert self.found_panel
        return self.found_panel

    @property
    def page(self) -> Page:
        return self.panel.page

    def subject_of(self, ref: str | None) -> TargetLabel | None:
        return TargetLabel(*self.reader.name_of(ref), ref) if ref and ref in self.reader.refs.names else None

    def with_current_tab(self, result: Json) -> Json:
        """Adds `tab_id` if the current tab is not the one that this agent last heard of."""
        known, self.reader.tab_id = self.reader.tab_id, self.page.id
        return result if known in ("", self.page.id) else {**result, "tab_id": self.page.id}

    def require_known_tab(self) -> None:
        """Input that was meant for one tab must not land in another, which opened or came to the front meanwhile."""
        if (known := self.reader.tab_id) not in ("", self.page.id):
            is_open = any(page.id == known for page in self.panel.tabs.all)
            cure = f"or go back to {known} with browser_tabs" if is_open else f"as {known} has closed"
            message = f"Another tab has become the current one, so nothing was sent. Take a snapshot, {cure}."
            raise Refusal("tab_changed", message, self.page.address(), tab_id=self.page.id)

    @property
    def reader(self) -> Reader:
        return self.own_reader or self.panel.readers.of(self.agent)

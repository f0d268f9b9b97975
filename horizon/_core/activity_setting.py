"""What the live timeline needs to know of the app's panels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from horizon._core.panel import Panel
from horizon._core.workspace import Workspace
from horizon._history.captions import page_name
from horizon._history.record import StepRecord


class LiveSetting:
    def __init__(self, workspaces: Mapping[str, Workspace]) -> None:
        self._workspaces = workspaces

    def _panel(self, step: StepRecord) -> Panel | None:
        workspace = self._workspaces.get(step.workspace_key)
        return workspace.panels.get(step.panel_id or "") if workspace else None

    def redact(self, step: StepRecord, text: str) -> str:
        # A run may end after its workspace was removed, and then nothing shows it.
        workspace = self._workspaces.get(step.workspace_key)
        return workspace.redactors.for_timeline(step.panel_id, text) if workspace else ""

    def place_of(self, step: StepRecord) -> str:
        panel = self._panel(step)
        return (panel.label or page_name(step.title or panel.page.title, panel.page.url)) if panel else ""

    def pictures_of(self, step: StepRecord) -> Path | None:
        panel = self._panel(step)
        return panel.recording.pictures.folder if panel else None

    def wait_of(self, step: StepRecord) -> Callable[[], bool] | None:
        if (panel := self._panel(step)) is None:
            return None
        control, approvals = panel.control, panel.approvals
        approval, handoff = approvals.pending, control.handoff
        if step.action == "approval":
            return lambda: approvals.pending is approval
        if handoff:
            return lambda: control.handoff is handoff
        return lambda: control.user_active and not panel.closed

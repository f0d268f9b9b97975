"""Keeps the outline of a waiting approval on its target as the page moves."""

from __future__ import annotations

import asyncio

from horizon._person import Approval, PageState, PanelState
from horizon.panels.kit.timers import timer
from horizon.panels.view.agent_overlay import AgentOverlay

_HOLD_SECONDS = 0.15
_AFTERWARDS_MILLIS = 150


class ApprovalOutline:
    def __init__(self, overlay: AgentOverlay, panel: PanelState) -> None:
        self._overlay, self._panel = overlay, panel
        self._about: tuple[Approval, PageState, bool] | None = None
        self._measuring: asyncio.Task[None] | None = None
        self._is_due = False
        # A page may hear of a scroll only after it has been drawn.
        self._afterwards = timer(overlay, _AFTERWARDS_MILLIS, self._follow)

    def refresh(self) -> None:
        approval, page = self._panel.approvals.pending, self._panel.page
        about = (approval, page, page.blocked) if approval else None
        if about != self._about:
            earlier, self._about = self._about, about
            self._overlay.pin(None, asking=approval is not None)
            if earlier is None or earlier[1] is page:  # Another tab's picture is still shown, and this one's will come.
                self._follow()

    async def before_picture(self) -> None:
        """The picture waits for the target's place, so that the two move together. A late place is not guessed."""
        if measuring := self._follow():
            self._afterwards.start()
            await asyncio.wait([measuring], timeout=_HOLD_SECONDS)
            if not measuring.done():
                self._overlay.pin(None, asking=self._about is not None)

    def _follow(self) -> asyncio.Task[None] | None:
        if self._about is None or self._panel.closed:
            return None
        self._is_due = True
        if self._measuring is None or self._measuring.done():
            self._measuring = self._panel.tasks.spawn(self._measure(), "outline an approval's target")
        return self._measuring

    async def _measure(self) -> None:
        box = None
        while self._is_due and (approval := self._panel.approvals.pending):
            self._is_due, about, earlier = False, self._about, box
            box = await approval.target_box(self._panel.page)
            is_current = not self._is_due or box == earlier
            if about and about is self._about and is_current and not self._panel.closed:
                self._overlay.pin(box, asking=True)

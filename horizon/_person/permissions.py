"""A page's requests for the camera, the location and the like, which only the person can grant."""

from __future__ import annotations

from typing import NamedTuple

from horizon._core.panel import Panel
from horizon._page.all_frames import ask_all
from horizon._page.page import Page

_NAMES = ("camera", "microphone", "geolocation", "notifications")


class PermissionRequest(NamedTuple):
    page: Page
    commits: int
    origin: str
    names: tuple[str, ...]


class Permissions:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._asked: PermissionRequest | None = None

    @property
    def asked(self) -> PermissionRequest | None:
        asked, page = self._asked, self._panel.page
        return asked if asked and (asked.page, asked.commits) == (page, page.load.commits) else None

    async def _hold(self, page: Page, hold: bool) -> None:
        await ask_all(page, lambda frame: frame.script.hold_requests(hold=hold))

    def on_request(self, page: Page, names: list[str]) -> None:
        """An agent that works alone is not kept waiting: its page is refused."""
        panel, control = self._panel, self._panel.control
        names += self.asked.names if self.asked else ()
        new = tuple(one for one in _NAMES if one in names and (page.origin, one) not in panel.opened.shared.permissions)
        is_theirs = control.owner is None or control.user_active or control.handoff is not None
        if hold := bool(new) and is_theirs and page is panel.page and page.origin != "null":
            self._asked = PermissionRequest(page, page.load.commits, page.origin, new)
            panel.around.changed()
        page.tasks.spawn(self._hold(page, hold), "hold a request for permission")

    def answer(self, asked: PermissionRequest, granted: bool) -> None:
        async def answering() -> None:
            try:
                for name in asked.names:
                    await self._panel.opened.shared.set_permission(asked.origin, name, granted)
            finally:
                await self._hold(asked.page, False)

        self._asked = None
        self._panel.record("person", "permission", "approved" if granted else "denied", names=[*asked.names])
        asked.page.tasks.spawn(answering(), "answer a request for permission")
        self._panel.around.changed()

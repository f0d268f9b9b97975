"""What Chromium's and Firefox's tabs do alike: keep track of the open dialog, and pass calls on to their frames."""

from __future__ import annotations

from abc import abstractmethod
from typing import Protocol

from horizon.backends import events
from horizon.backends.contract import BackendError, Size
from horizon.backends.popups import OpenableTab


class FrameCalls(Protocol):
    """The part of each engine's `JavaScriptRunner` that a tab offers unchanged."""

    async def child_frame(self, frame: str | None, request: str) -> str | None: ...
    async def reveal_closed_roots(self, frame: str | None, request: str) -> bool: ...
    async def load(self, frame: str | None, source: str) -> None: ...


class LocalTab(OpenableTab):
    javascript: FrameCalls
    _dialog: events.DialogOpened | None = None

    async def child_frame(self, frame: str | None, request: str) -> str | None:
        return await self.javascript.child_frame(frame, request)

    async def reveal_closed_roots(self, frame: str | None, request: str) -> bool:
        return await self.javascript.reveal_closed_roots(frame, request)

    async def load_script(self, frame: str | None, source: str) -> None:
        await self.javascript.load(frame, source)

    def _zoomed(self, viewport: Size) -> Size:
        return Size(round(viewport.width * self.zoom), round(viewport.height * self.zoom))

    def _dialog_opened(self, kind: str, message: str, default: str | None) -> None:
        self._dialog = events.DialogOpened(kind, message, default or "")
        self.report(self._dialog)

    def dialog_closed(self) -> None:
        if self._dialog:
            self._dialog = None
            self.report(events.DialogClosed())

    async def answer_dialog(self, accept: bool, text: str | None) -> None:
        if self._dialog is None:
            raise BackendError("No dialog is open.")
        await self._send_dialog_answer(accept, self._dialog.default if text is None else text)

    @abstractmethod
    async def _send_dialog_answer(self, accept: bool, text: str) -> None: ...

"""One window of a session. Its commands wait while it shows a dialog, which only a refused command reveals."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Any

from horizon._json import Json
from horizon.backends import events
from horizon.backends.contract import BackendError
from horizon.backends.webdriver.server import CommandFailed
from horizon.backends.webdriver.session import Session

_STUCK_SECONDS = 0.5


class Window:
    def __init__(self, session: Session, handle: str, emit: Callable[[events.Event], None]) -> None:
        self.session = session
        self.handle = handle
        self.emit = emit
        self.used_at = time.monotonic()
        self.dialogs = 0
        """How many it has shown."""
        self.free = asyncio.Event()
        """Set while no dialog is open."""
        self.free.set()
        self._dialog_turn = asyncio.Lock()
        self._stuck = False

    async def attempt(self, name: str, **params: Any) -> tuple[bool, Any]:
        """Whether the command got through with no dialog in its way, and its value."""
        await self.free.wait()
        try:
            return True, await self.session.command(name, self.handle, **params)
        except CommandFailed as error:
            if error.code != "unexpected alert open":
                raise
        await self.look_for_dialog()
        return False, None

    async def command(self, name: str, **params: Any) -> Any:
        """For commands that can be repeated."""
        while True:
            done, value = await self.attempt(name, **params)
            if done:
                return value

    async def perform(self, device: Json) -> bool:
        """False if a dialog came in between. WebKit does not answer at all while a dialog that a key opened is up."""
        performing = asyncio.ensure_future(self.attempt("actions", actions=[device]))
        try:
            while not (await asyncio.wait([performing], timeout=_STUCK_SECONDS))[0]:
                self._stuck = self.session.busy_with == ("actions", self.handle)
                if self._stuck and self.free.is_set():
                    with contextlib.suppress(BackendError):
                        await self.look_for_dialog()
            return performing.result()[0]
        finally:
            self._stuck = False
            performing.cancel()

    async def _on_dialog(self, name: str, **params: Any) -> Any:
        session = self.session
        return await (session.aside(name, **params) if self._stuck else session.command(name, self.handle, **params))

    async def look_for_dialog(self) -> None:
        async with self._dialog_turn:
            try:
                text = await self._on_dialog("w3cGetAlertText")
            except CommandFailed as error:
                if error.code != "no such alert":
                    raise
                self._dialog_closed()
            else:
                if self.free.is_set():
                    self.free.clear()
                    self.dialogs += 1
                    self.emit(events.DialogOpened("unknown", str(text or "")))

    def _dialog_closed(self) -> None:
        if not self.free.is_set():
            self.free.set()
            self.emit(events.DialogClosed())

    async def answer_dialog(self, accept: bool, text: str | None) -> None:
        async with self._dialog_turn:
            if self.free.is_set():
                raise BackendError("No dialog is open.")
            if accept and text is not None:
                try:
                    await self._on_dialog("w3cSetAlertValue", text=text)
                except CommandFailed as error:
                    # Only a prompt takes text.
                    if error.code not in ("element not interactable", "unsupported operation"):
                        raise
            await self._on_dialog("w3cAcceptAlert" if accept else "w3cDismissAlert")
            self._dialog_closed()

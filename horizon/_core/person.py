"""What the person does to a panel from the window. Each of these makes agents yield, and is audited."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Coroutine
from typing import Any, Literal

from backends.contract import Credentials
from backends.inputs import Input, PointerMove, Wheel
from horizon._core.addresses import checked_url, for_audit
from horizon._core.panel import Panel
from horizon._page.page import Interrupted

_MOST_QUEUED = 2_000
_INPUT_SECONDS = 5


class Person:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._queue: deque[Input] = deque()
        self._sender: asyncio.Task[None] | None = None

    def _did(self, action: str, work: Coroutine[Any, Any, object] | None = None, **details: object) -> None:
        self._panel.control.person_acted()
        self._panel.record("person", action, "ok", **details)
        if work:
            self._panel.tasks.spawn(work, f"the person's {action}")

    def send(self, given: Input) -> None:
        """Queue real input. Moving the pointer is no takeover, and is left out while an agent's call runs."""
        control = self._panel.control
        if isinstance(given, PointerMove):
            if control.calls_running and not control.user_active:
                return
        elif control.user_active:
            control.person_acted()
        else:
            self._did("input")  # One entry a spell of work, and nothing of what was typed.
        last = self._queue[-1] if self._queue else None
        if isinstance(last, PointerMove) and isinstance(given, PointerMove):
            self._queue.pop()
        elif isinstance(last, Wheel) and isinstance(given, Wheel):
            self._queue.pop()
            given = Wheel(given.x, given.y, given.delta_x + last.delta_x, given.delta_y + last.delta_y)
        if len(self._queue) < _MOST_QUEUED:
            self._queue.append(given)
        if self._sender is None or self._sender.done():
            self._sender = self._panel.tasks.spawn(self._send_queued(), "the person's input")

    async def _send_queued(self) -> None:
        while self._queue:
            page, given = self._panel.page, self._queue.popleft()
            try:
                if isinstance(given, PointerMove):
                    await asyncio.wait_for(page.unless_blocked(page.tab.send([given])), _INPUT_SECONDS)
                    continue
                async with page.tab.focus_turn():
                    await asyncio.wait_for(page.unless_blocked(page.tab.send([given])), _INPUT_SECONDS)
            except (Interrupted, TimeoutError):
                self._queue.clear()

    def navigate(self, address: str) -> None:
        """Raises Refusal for what is no address. A page that fails to load shows the browser's own error."""
        url = checked_url(address)
        self._did("navigate", self._panel.page.tab.navigate(url), url=for_audit(url))

    def back(self) -> None:
        self._did("back", self._panel.page.tab.traverse(-1))

    def forward(self) -> None:
        self._did("forward", self._panel.page.tab.traverse(1))

    def reload(self) -> None:
        self._did("reload", self._panel.page.tab.reload())

    def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        self._did("dialog", self._panel.page.tab.answer_dialog(accept, text), accept=accept)

    def sign_in(self, credentials: Credentials | None) -> None:
        """Answer the panel's `challenge` and load the page again; None dismisses it."""
        panel = self._panel
        challenge, panel.challenge = panel.challenge, None
        panel.changed()

        async def retry(origin: str) -> None:
            await panel.shared.set_credentials(origin, credentials)
            request = panel.page.document_request
            await (
                panel.page.tab.navigate(request.url) if request and request.status == 401 else panel.page.tab.reload()
            )

        if challenge and credentials:
            self._did("http_auth", retry(challenge.origin))

    def hand_back(self, state: Literal["done", "declined"] = "done", note: str = "") -> None:
        self._panel.record("person", "hand_back", state)
        self._panel.control.hand_back(state, note)

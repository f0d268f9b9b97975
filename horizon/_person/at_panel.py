"""What the person does to a panel from the window. Each of these makes agents yield, and is audited."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any, Literal

from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._core.recovery import revive
from horizon._guard.urls import check_url, for_audit
from horizon._history.activity import Deed
from horizon._history.captions import VERBS, place_of, quoted
from horizon._page.page import Page
from horizon._person.input import Gesture, News, PersonInput, Touched, lets_go
from horizon.backends.contract import Credentials
from horizon.backends.inputs import PointerButton, PointerMove


class Person:
    def __init__(self, app: App, panel: Panel) -> None:
        self.on_news: Callable[[News], None] = lambda news: None
        self._activity = app.activity
        self._panel = panel
        self._passwords = app.workspaces[panel.workspace_key].passwords
        self._input = PersonInput(panel, self._passwords, self._tell)
        self._dragging = False
        self._last_deed: Deed | None = None

    def _show(self, action: str, subject: str = "", remark: str = "") -> None:
        self._last_deed = self._activity.add(self._panel, None, VERBS.get(action, VERBS["use"]), subject)
        self._last_deed.remark = remark
        self._activity.tell(self._last_deed)

    def _did(self, action: str, work: Coroutine[Any, Any, object], subject: str = "", **details: object) -> None:
        self._panel.control.person_acted()
        self._panel.record("person", action, "ok", **details)
        self._show(action, subject)
        self._panel.tasks.spawn(work, f"the person's {action}")

    def _tell(self, news: News) -> None:
        if not isinstance(news, Touched):
            return self.on_news(news)
        subject, last = self._passwords.struck(quoted(news.name)) or "the page", self._last_deed
        if not (
            last and last is self._activity.deeds[-1] and (last.verb, last.subject) == (VERBS[news.action], subject)
        ):
            self._show(news.action, subject)
        return None

    def send(self, given: Gesture) -> None:
        """Queue real input. Moving the pointer is no takeover, and is left out while an agent's call runs."""
        control = self._panel.control
        if not self._panel.capabilities.manual_steering:
            return
        if isinstance(given, PointerButton):
            self._dragging = given.down
        if isinstance(given, PointerMove) and not self._dragging:
            if control.calls_running and not control.user_active:
                return
        elif not lets_go(given):  # The keys that handed the panel back come up afterwards.
            if not control.person_at_work:
                self._panel.record("person", "input")  # One entry a spell of work, and nothing of what was typed.
            control.person_acted()
        self._input.add(given)

    async def _load(self, url: str | None) -> None:
        """With no address, the current one again. A tab that crashed or hangs is replaced first."""
        panel, address = self._panel, url or self._panel.page.url
        revived, panel.unreached = await revive(panel), None
        await (panel.page.tab.navigate(address) if url or revived else panel.page.tab.reload())

    def navigate(self, address: str) -> None:
        """Raises Refusal for what is no address, or one that the policy keeps out."""
        url = check_url(address, self._panel.boundary.policy)
        self._did("navigate", self._load(url), place_of(url), url=for_audit(url))

    def back(self) -> None:
        self._did("back", self._panel.page.tab.traverse(-1))

    def forward(self) -> None:
        self._did("forward", self._panel.page.tab.traverse(1))

    def reload(self) -> None:
        self._did("reload", self._load(None))

    def open_tab(self, address: str | None = None) -> None:
        """Raises Refusal for what is no address, or one that the policy keeps out."""
        url = address and check_url(address, self._panel.boundary.policy)

        async def opening() -> None:
            page = await self._panel.open_tab()
            if url:
                await page.tab.navigate(url)

        self._did("tabs", opening(), "a new tab", operation="new")

    def select_tab(self, page: Page) -> None:
        self._panel.control.person_acted()
        self._panel.record("person", "tabs", operation="select", tab_id=page.id)
        self._panel.select(page)

    def close_tab(self, page: Page) -> None:
        self._did("close_tab", self._panel.close_tab(page), tab_id=page.id)

    def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        self._did("dialog", self._panel.page.tab.answer_dialog(accept, text), accept=accept)

    def choose_files(self, page: Page, files: Sequence[Path]) -> None:
        self._did("set_files", page.tab.choose_files(files), "the page", count=len(files))

    def sign_in(self, credentials: Credentials | None) -> None:
        """Answer the panel's `challenge` and load the page again; None dismisses it."""
        panel = self._panel
        challenge, panel.challenge = panel.challenge, None
        panel.changed()

        async def retry(origin: str) -> None:
            await panel.shared.set_credentials(origin, credentials)
            page = panel.page
            # The challenge comes before its response, which says whether it was the document's own.
            await page.until(lambda: not page.navigating and page.document_request and page.document_request.status, 2)
            request = page.document_request
            await (page.tab.navigate(request.url) if request and request.status == 401 else page.tab.reload())

        if challenge and credentials:
            self._passwords.note(challenge.origin, credentials.password)
            self._did("http_auth", retry(challenge.origin))

    def take_over(self) -> None:
        self._panel.record("person", "take_over")
        self._panel.control.hold()
        self._show("take_over")

    def hand_back(self, state: Literal["done", "declined"] = "done", note: str = "") -> None:
        control = self._panel.control
        if control.owner or control.held or control.handoff or control.in_doubt:
            self._panel.record("person", "hand_back", state)
            self._show("hand_back" if state == "done" else "decline", remark=note)
        control.hand_back(state, note)

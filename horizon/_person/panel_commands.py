"""What the person does to a panel from the window. What reaches its page makes agents yield, and is audited."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any, Literal

from horizon._browsing.downloads import DownloadEntry
from horizon._conditions.emulation import Settings
from horizon._core.app import App
from horizon._core.approvals import Approval
from horizon._core.panel import Panel
from horizon._guard.urls import check_url, for_audit
from horizon._history.record import TargetLabel
from horizon._json import Json, if_set
from horizon._page.navigation import refresh_title
from horizon._page.page import Page
from horizon._person.commenting import Commenting
from horizon._person.find_in_page import FindInPage
from horizon._person.flow_teaching import FlowTeaching
from horizon._person.gestures import Copied, Gesture, LinkForNewTab, News, Touched
from horizon._person.input import PersonInput, lets_go
from horizon._person.permissions import Permissions
from horizon._person.recording_commands import RecordingCommands
from horizon._person.state import PageState
from horizon._wire.results import Refusal, well_formed
from horizon.backends.contract import Credentials, Size
from horizon.backends.inputs import PointerButton, PointerMove
from horizon.backends.origins import origin_of

_ERROR_PAGE_SECONDS = 5


def _page(shown: PageState) -> Page:
    assert isinstance(shown, Page)
    return shown


class PanelCommands:
    def __init__(self, app: App, panel: Panel) -> None:
        self.on_news: Callable[[News], None] = lambda news: None
        self.recording = RecordingCommands(app, panel)
        self.commenting, self.finding, self.permissions = Commenting(panel), FindInPage(panel), Permissions(panel)
        self._panel = panel
        panel.on_signal = self._on_signal
        self._history = app.history
        self._passwords = panel.around.redactors.typed_by_person
        self._input = PersonInput(panel, self._passwords, self._tell)
        self.teaching = FlowTeaching(app, panel, self._input)
        self._dragging = False

    def _did(
        self, action: str, work: Coroutine[Any, Any, object], taught: Json | None = None, **details: object
    ) -> None:
        """`taught` has the arguments by which a flow would do the same."""

        async def doing() -> None:
            with contextlib.closing(work):
                if taught is not None:
                    await self._input.teaching.command("tabs" if action == "close_tab" else action, taught, step.began)
                self._input.note_landed()
                await work

        self._panel.control.person_acted()
        step = self._panel.begin("person", action, **details)
        step.url = str(details.get("url", ""))
        self._history.finish(step)
        self._input.note_landed()
        self._panel.tasks.spawn(doing(), f"the person's {action}")

    def _tell(self, news: News) -> None:
        if isinstance(news, Touched):
            # The audit has one `input` entry for a whole spell of the person's work. This is a part of it.
            step = self._panel.begin("person", "input").part(news.action)
            step.subject = TargetLabel("", news.name)
            self._history.finish(step)
        elif isinstance(news, LinkForNewTab):
            with contextlib.suppress(Refusal):  # As for a plain click, the policy has the last word.
                self.open_tab(news.url, select=False)
        else:
            self.on_news(news)

    def _on_signal(self, page: Page, topic: str, text: str) -> None:
        if topic == "permission":
            self.permissions.on_request(page, text.split())
        elif topic == "copied" and text and self._input.is_fresh and self._panel.control.person_at_work:
            self.on_news(Copied(well_formed(text)))

    def redacted(self, text: str) -> str:
        return self._panel.around.redactors.for_person(text)

    def is_at_work(self) -> None:
        """Make agents yield without sending input, as while an input method composes text."""
        self._panel.control.person_acted()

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
        revived = await panel.revive()
        panel.obstacles.before_loading()
        await (panel.page.tab.navigate(address) if url or revived else panel.page.tab.reload())

    def navigate(self, address: str) -> None:
        """Raises Refusal for what is no address, or one that the policy keeps out."""
        url = check_url(address, self._panel.policy)
        self._did("navigate", self._load(url), {"url": url}, url=for_audit(url))

    def back(self) -> None:
        self._did("back", self._panel.page.tab.traverse(-1), {})

    def forward(self) -> None:
        self._did("forward", self._panel.page.tab.traverse(1), {})

    def reload(self) -> None:
        self._did("reload", self._load(None), {})

    def load_again(self) -> None:
        """Unlike a reload, it never sends a form a second time."""
        page = self._panel.page
        is_posted = page.requests.document and page.requests.document.method != "GET"
        self._did("reload", self._load(page.url.partition("#")[0] if is_posted else None), {})

    def open_tab(self, address: str | None = None, select: bool = True) -> None:
        """Raises Refusal for what is no address, or one that the policy keeps out."""
        url = address and check_url(address, self._panel.policy)

        async def opening() -> None:
            page = await self._panel.tabs.open(select)
            if url:
                await page.tab.navigate(url)

        self._did(
            "tabs",
            opening(),
            {"operation": "new", **if_set(url=url)} if select else None,
            operation="new",
        )

    def _place_of(self, page: PageState) -> int:
        return self._panel.tabs.all.index(_page(page)) + 1

    def select_tab(self, page: PageState) -> None:
        async def selecting() -> None:
            if page in self._panel.tabs.all:
                self._panel.tabs.select(_page(page))

        self._did(
            "tabs",
            selecting(),
            {"operation": "select", "tab": self._place_of(page)},
            operation="select",
            tab_id=page.id,
        )

    def close_tab(self, page: PageState) -> None:
        taught = {"operation": "close", "tab": self._place_of(page)}
        self._did("close_tab", self._panel.tabs.close_one(_page(page)), taught, tab_id=page.id)

    def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        taught = {"accept": accept, **({} if text is None else {"text": text})}
        self._did("dialog", self._panel.page.tab.answer_dialog(accept, text), taught, accept=accept)

    def choose_files(self, page: PageState, files: Sequence[Path]) -> None:
        self._did("set_files", _page(page).tab.choose_files(files), {"files": [*map(str, files)]}, count=len(files))

    def start_flow(self) -> None:
        self.teaching.start()

    def sign_in(self, credentials: Credentials | None) -> None:
        """Answer the panel's `challenge` and load the page again; None dismisses it."""
        panel = self._panel
        challenge = panel.obstacles.take_challenge()
        panel.around.changed()

        async def retry(origin: str) -> None:
            await panel.opened.shared.set_credentials(origin, credentials)
            page = panel.page
            # The challenge comes before its response, which says whether it was the document's own.
            requests = page.requests
            await page.until(lambda: not page.load.navigating and requests.document and requests.document.status, 2)
            request = requests.document
            await (page.tab.navigate(request.url) if request and request.status == 401 else page.tab.reload())

        if challenge and credentials:
            self._passwords.note(challenge.origin, credentials.password)
            self._did("http_auth", retry(challenge.origin))

    def emulate(self, **settings: Any) -> None:
        self._did("emulate", self._panel.emulating.change(Settings(**settings)), settings, **settings)

    def clear_mocks(self) -> None:
        clearing = self._panel.change_mocks(removed=self._panel.mocks.all)
        self._did("mock", clearing, {"operation": "clear"}, operation="clear")

    def accept_certificate(self, url: str) -> None:
        """Go on despite a bad certificate, if `url`, which the person was shown, is still the failing address."""
        panel, request = self._panel, self._panel.page.requests.document

        async def going_on(origin: str) -> None:
            # Firefox has the certificate only once its error page is there.
            await panel.page.until(lambda: not panel.page.load.navigating, _ERROR_PAGE_SECONDS)
            if (now := panel.page.requests.document) and now.url == url:
                await panel.opened.shared.context.accept_certificate(panel.page.tab, origin)
                await self._load(url)

        if request and request.url == url and request.met_a_bad_certificate and (origin := origin_of(url)):
            panel.opened.shared.untrusted.add(origin)
            self._did("certificate", going_on(origin), url=for_audit(url))

    def stop_script(self) -> None:
        if run := self._panel.run:
            self._panel.record("person", "stop_script")
            run.stop(Refusal("stopped_by_person", f"The person stopped the {run.kind}. Ask them before you go on."))

    def take_over(self) -> None:
        self._panel.record("person", "take_over")
        self._panel.control.hold()

    def hand_back(self, state: Literal["done", "declined"] = "done", note: str = "") -> None:
        """Agents go on once the person's last input has landed and settled."""
        panel, control = self._panel, self._panel.control

        async def returning() -> None:
            try:
                await self._input.settle()
            finally:
                control.returning = None
            if control.owner or control.held or control.handoff or control.in_doubt:
                panel.record("person", "hand_back", state, remark=note)
            control.hand_back(state, note)

        if control.returning is None:
            control.returning = panel.tasks.spawn(returning(), "hand a panel back")
            panel.around.changed()

    def answer(self, approval: Approval, approved: bool, note: str = "") -> None:
        self._panel.approvals.answer(approval, approved, note)

    def resize(self, size: Size, zoom: float) -> None:
        if zoom != self._panel.tabs.zoom:
            self._did("zoom", self._panel.resize(size, zoom), percent=round(100 * zoom))
        elif size != self._panel.tabs.size:
            self._panel.tasks.spawn(self._panel.resize(size, zoom), "fit a page to its panel")

    def cancel_download(self, entry: DownloadEntry) -> None:
        self._panel.tasks.spawn(self._panel.downloads.cancel(entry), "cancel a download")

    def read_title(self) -> None:
        async def reading(page: Page, known: str) -> None:
            await refresh_title(page)
            if page.title != known:
                self._panel.around.changed()

        self._panel.tasks.spawn(reading(self._panel.page, self._panel.page.title), "read a title")

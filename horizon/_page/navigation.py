"""Navigates a page to an address, and reports how far the load got."""

from __future__ import annotations

import asyncio
import contextlib
import time

from horizon._json import Json, if_set
from horizon._page.connection import NO_ANSWER, Interrupted
from horizon._page.page import Page
from horizon._page.watch import Watch, described, watching
from horizon._wire.results import Refusal, with_page
from horizon.backends import events
from horizon.backends.contract import BackendError, NavigationFailed
from horizon.backends.network import is_certificate_error
from horizon.backends.origins import origin_of
from horizon.backends.tasks import in_time

_TITLE_SECONDS = 0.5
_WAYS_SECONDS = 5.0
_ROUTE_SECONDS = 3.0
# How long the events of an outcome may trail the browser's answer.
_TRAILING_SECONDS = 1.0
_BAD_CERTIFICATE = (
    "The server's certificate is not trusted. The person can go on from the window, or list it under "
    "browser.trusted_certificates in config.toml, for new panels."
)


async def refresh_title(page: Page) -> None:
    with contextlib.suppress(*NO_ANSWER):
        page.note_title((await in_time(page.top.script.identify(), _TITLE_SECONDS))["title"])


async def refresh_ways(page: Page) -> None:
    with contextlib.suppress(*NO_ANSWER):
        page.note_ways(await in_time(page.tab.ways(), _WAYS_SECONDS))


def auth_required(challenge: events.AuthRefused) -> Refusal:
    message = (
        "The server wants a sign-in, or refused the one given. Set credentials that you were given with "
        "browser_http_auth, or use browser_handoff. Never guess them."
    )
    return Refusal("http_auth_required", message, described(challenge))


class _Navigation:
    def __init__(self, page: Page, url: str, seconds: float) -> None:
        self.page = page
        self.url = url
        self.deadline = time.monotonic() + seconds
        self.commits = page.load.commits
        self.earlier_request = page.requests.document
        self.arrived = self.downloaded = False
        self.challenge: events.AuthRefused | None = None

    @property
    def left(self) -> float:
        return max(0, self.deadline - time.monotonic())

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Committed(url, same_document):
                self.arrived |= not same_document or url.partition("#")[2] == self.url.partition("#")[2]
            case events.DownloadStarted():
                self.downloaded = True
            case events.AuthRefused():
                self.challenge = event

    @property
    def status(self) -> int | None:
        request = self.page.requests.document
        return request.status if request and request is not self.earlier_request else None

    def refuse_if_challenged(self) -> None:
        request = self.page.requests.document
        if (
            self.challenge
            and request
            and self.challenge.origin == origin_of(request.url)
            and self.status in (401, None)
        ):
            raise auth_required(self.challenge)

    async def run(self, wait: str) -> str:
        page = self.page
        try:
            outcome = await in_time(page.unless_blocked(page.tab.navigate(self.url)), self.left)
        except NavigationFailed as error:
            # The browser's error page is on its way; a call that came before it would be cut short.
            await page.until(lambda: self.arrived, _TRAILING_SECONDS)
            self.refuse_if_challenged()
            if is_certificate_error(str(error)):
                facts = {"reason": "certificate", "detail": str(error)}
                raise Refusal("navigation_failed", _BAD_CERTIFICATE, facts, reason="certificate") from None
            message = "The page could not be loaded: see `reason`. Check the address, and that its server runs."
            raise Refusal("navigation_failed", message, {"reason": str(error)}) from None
        if outcome == "download":
            await page.until(lambda: self.downloaded, self.left)
            return "download"
        if outcome == "aborted":
            await page.until(lambda: self.downloaded or self.arrived or self.status in (204, 205), _TRAILING_SECONDS)
            if self.downloaded:
                return "download"
            return "no_content" if self.status in (204, 205) and not self.arrived else "superseded"
        if not await page.until(lambda: self.arrived, self.left):
            return "timed_out"
        if page.load.commits > self.commits and origin_of(page.url):
            await page.until(lambda: self.status or page.load.reached("load"), min(self.left, _TRAILING_SECONDS))
        if self.status == 401:
            await page.until(lambda: self.challenge, 0.2)
            self.refuse_if_challenged()
        mine = self.commits + 1
        reached = await page.until(lambda: page.load.reached(wait) or page.load.commits > mine, self.left)
        if page.load.commits > mine:
            return "superseded"
        return wait if reached else "timed_out"

    @property
    def stays_in_document(self) -> bool:
        address, mark, _ = self.url.partition("#")
        return bool(mark) and address == self.page.url.partition("#")[0] and not self.page.load.navigating

    async def run_within_document(self, wait: str) -> str:
        """For a change of fragment. No event says when a router has drawn its view, so this is watched like a click."""
        page, watch = self.page, None
        async with contextlib.AsyncExitStack() as stack:
            with contextlib.suppress(BackendError, TimeoutError):
                async with asyncio.timeout(min(self.left, _ROUTE_SECONDS)):
                    watch = await stack.enter_async_context(watching(page, "history", None))
            state = await self.run(wait)
            if watch and state == wait:
                await self._settle(watch)
            return state

    async def _settle(self, watch: Watch) -> None:
        with contextlib.suppress(*NO_ANSWER):
            # The page hears of its new address in a task of its own.
            await in_time(self.page.top.script.next_paint(), _TRAILING_SECONDS)
            await watch.settle(min(self.deadline, time.monotonic() + _ROUTE_SECONDS), False, lambda: None)


async def navigate(page: Page, url: str, wait: str, seconds: float) -> Json:
    if wait == "dispatched":
        navigations, before = page.load.navigations, page.url
        page.tasks.spawn(page.tab.navigate(url), "navigate")
        await page.until(lambda: page.load.navigations > navigations or page.url != before, _TRAILING_SECONDS)
        return {"completed": True, "state": wait, "loading": page.load.in_progress or page.load.routed_at is not None}

    navigation = _Navigation(page, url, seconds)
    with page.listening(navigation.on_event):
        try:
            state = await (navigation.run_within_document if navigation.stays_in_document else navigation.run)(wait)
        except (TimeoutError, Interrupted):
            state = "timed_out"
    # A script that never ends keeps the next document from committing.
    if state == "timed_out" and not navigation.arrived and navigation.status is not None:
        page.note_no_answer()
    if page.crashed or page.closed:
        raise page.refusal()
    if page.dialog and state == "timed_out":
        state = "dialog"
    result = {"completed": state in (wait, "download"), "state": state, **if_set(status=navigation.status)}
    request = page.requests.document
    result["loading"] = (page.load.in_progress or page.load.awaits_view) and state != "download"
    result["redirected"] = bool(request and request is not navigation.earlier_request and request.redirected)
    facts = page.dialog_facts()
    if navigation.arrived:
        await refresh_title(page)
        facts |= {"committed_url": page.address()["url"], "title": page.title}
    return with_page(result, facts)

"""Runs scripts through bridge.js in a window's document, and turns what that reports into events."""

from __future__ import annotations

import asyncio
import itertools
import secrets
import time
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from horizon import assets
from horizon.backends import events
from horizon.backends.contract import BackendError, FrameGone, PageScripts, ScriptFailed, Size
from horizon.backends.origins import origin_of
from horizon.backends.webdriver.server import CommandFailed
from horizon.backends.webdriver.window import Window

_KEY = secrets.token_hex(8)
_OTHER = "another document"
# chromedriver runs a script again if a navigation cut it short, so each names the document that it is for.
_EXCHANGE = f"""((work, [name, given, done]) => document["{_KEY}"]?.name === name
  ? document["{_KEY}"].exchange(given, work).then(done) : done("{_OTHER}"))"""
_SLOW = ("script timeout", "timeout")
_CUT_SHORT = ("no such frame", "javascript error", "unknown error")
_TRIES = 3
# A navigation that ends with no document, as a download does, gives no sign of that.
_SILENCE_SECONDS = 2.0
_SILENCE_AT_SAME_ADDRESS_SECONDS = 30.0


class _News(BaseModel):
    sequence: int
    kind: Literal["leaving", "console", "request", "response", "ended"]
    id: int = 0
    text: str = ""
    method: str = ""
    status: int = 0
    level: events.ConsoleLevel = "info"
    uncaught: bool = False


class _Outcome(BaseModel):
    failed: bool
    text: str


class _Report(BaseModel):
    """The page can reach the bridge, so this is checked as any input is."""

    url: str
    stage: Literal["commit", "dom_content_loaded", "load"]
    width: int = Field(ge=0, le=16_384)
    height: int = Field(ge=0, le=16_384)
    x: float
    y: float
    status: int
    redirected: bool
    notice: str | None
    """The text of a page that is the browser's own."""
    news: list[_News]
    outcome: _Outcome | None = None


@dataclass
class PendingNavigation:
    request_id: str
    url: str | None
    """None if the page set out by itself."""
    alive_at: float
    result: asyncio.Future[Literal["committed", "aborted"]]


def _bare(url: str) -> str:
    return url.partition("#")[0]


class Bridge:
    def __init__(self, window: Window, scripts: PageScripts) -> None:
        self._window = window
        self._emit = window.emit
        # The library finds a `globalThis` of its own, as one window object can outlive its first document.
        start = f"() => {{ {scripts.probe}\nreturn ((globalThis) => {scripts.library})({{}}); }}"
        source = assets.text("webdriver/bridge.js").replace("export ", "", 1)
        self._install = f"""{source}
            if (!document["{_KEY}"]) Object.defineProperty(document, "{_KEY}", {{ value: bridge({start}) }});
            return document["{_KEY}"].adopt(arguments[0]);"""
        self._adopting = asyncio.Lock()
        self._numbers = itertools.count(1)
        self._jobs: set[int] = set()
        self._name = ""
        self._heard = 0
        self._stage = "load"
        self.url = "about:blank"
        self.failure: str | None = None
        """What the browser shows in place of a page that did not load."""
        self.viewport = Size(1, 1)
        self.scroll = (0.0, 0.0)
        self.navigation: PendingNavigation | None = None

    @property
    def at_work(self) -> bool:
        """A script is running. Its answers bring the page's news too, so no poll is needed."""
        return bool(self._jobs) and not self.navigation

    @property
    def settled(self) -> bool:
        return self._stage == "load" and not self.navigation

    async def browser_url(self) -> str:
        """WebKit gives the address that it is on its way to."""
        return str(await self._window.command("getCurrentUrl"))

    async def _script(self, command: str, script: str, *args: object) -> str | None:
        """None if a dialog, a navigation or a busy page kept it from answering."""
        try:
            reply = await self._window.command(command, script=script, args=list(args))
        except CommandFailed as error:
            if error.code in _SLOW:
                return None
            raise
        return None if reply is None else str(reply)

    @staticmethod
    def _read(reply: str) -> _Report:
        try:
            return _Report.model_validate_json(reply)
        except ValidationError:
            raise BackendError("The page has broken the script that Horizon reads it with.") from None

    async def _adopt(self, earlier: str) -> None:
        """Installs the bridge in the document that replaced `earlier`, and reports its commit."""
        async with self._adopting:
            name = f"d{next(self._numbers)}"
            if self._name != earlier or not (reply := await self._script("w3cExecuteScript", self._install, name)):
                return
            report = self._read(reply)
            unreached = await self.browser_url() if report.notice is not None else ""
            self.url = unreached if origin_of(unreached) else report.url
            self.failure = report.notice if origin_of(unreached) and not report.status else None
            self._name, self._heard, self._stage = name, 0, "commit"
            self._announce(report)

    def _announce(self, report: _Report) -> None:
        asked = self.navigation and self.navigation.url
        redirected = report.redirected or bool(asked and _bare(asked) != _bare(self.url))
        self._emit(events.RequestStarted(self._name, self.url, "load", "document", redirected))
        if report.status:
            self._emit(events.ResponseStarted(self._name, report.status))
        self._emit(events.Committed(self.url, failed=self.failure is not None))
        self._emit(events.RequestEnded(self._name, None if self.failure is None else "not loaded"))
        self.end_navigation("committed")
        self._take(report)

    def _take(self, report: _Report) -> None:
        self.viewport = Size(max(report.width, 1), max(report.height, 1))
        self.scroll = report.x, report.y
        if report.notice is None and report.url != self.url and origin_of(report.url) == origin_of(self.url):
            self.url = report.url
            self._emit(events.Committed(self.url, same_document=True))
        if self.failure is not None:
            self.failure = report.notice or ""
        for news in report.news:
            if news.sequence > self._heard:
                self._heard = news.sequence
                self._tell(news)
        if report.stage != self._stage and report.stage != "commit":
            self._stage = report.stage
            self._emit(events.Loaded(report.stage))

    def _tell(self, news: _News) -> None:
        request_id = f"{self._name}.{news.id}"
        match news.kind:
            case "leaving" if not self.navigation:
                self.start_navigation(None)
            case "console":
                self._emit(events.ConsoleLine(news.level, news.text, news.uncaught))
            case "request":
                self._emit(events.RequestStarted(request_id, news.text, news.method, "fetch"))
            case "response":
                self._emit(events.ResponseStarted(request_id, news.status))
            case "ended":
                self._emit(events.RequestEnded(request_id, news.text or None))

    def start_navigation(self, url: str | None) -> PendingNavigation:
        self.end_navigation("aborted")
        result = asyncio.get_running_loop().create_future()
        self.navigation = PendingNavigation(f"n{next(self._numbers)}", url, time.monotonic(), result)
        self._emit(events.NavigationStarted())
        self._emit(events.RequestStarted(self.navigation.request_id, url or self.url, "load", "document"))
        return self.navigation

    def end_navigation(self, result: Literal["committed", "aborted"]) -> None:
        navigation, self.navigation = self.navigation, None
        if navigation:
            navigation.result.set_result(result)
            self._emit(events.RequestEnded(navigation.request_id))
            self._emit(events.NavigationEnded())

    async def _exchange(self, name: str, job: int | None, work: str, argument: str) -> _Report | None:
        """Raises FrameGone once the next document is announced."""
        given = {"heard": self._heard, "job": job, "awaited": list(self._jobs), "argument": argument}
        reply = await self._script("w3cExecuteScriptAsync", f"{_EXCHANGE}({work}, arguments)", name, given)
        if reply == _OTHER:
            await self._adopt(name)
        if reply == _OTHER or name != self._name:
            raise FrameGone("The document is gone.")
        report = None if reply is None else self._read(reply)
        if report:
            self._take(report)
        return report

    async def look(self) -> None:
        """Catch up with the page."""
        navigation = self.navigation
        try:
            report = await self._exchange(self._name, None, "null", "")
        except FrameGone:
            return
        except CommandFailed as error:
            if error.code in _CUT_SHORT:
                return
            raise
        if navigation:
            silence = _SILENCE_AT_SAME_ADDRESS_SECONDS if navigation.url == self.url else _SILENCE_SECONDS
            if report is None or await self.browser_url() != self.url:
                navigation.alive_at = time.monotonic()
            elif navigation is self.navigation and time.monotonic() - navigation.alive_at > silence:
                self.end_navigation("aborted")

    async def run(self, work: str, argument: str = "", if_no_script: str | None = None) -> str:
        """Await `work(tools, argument)` in the present document, once, however often the bridge must be asked.

        `if_no_script` takes its place if it does not compile.
        """
        self._window.used_at = time.monotonic()
        name, job, failures = self._name, next(self._numbers), 0
        self._jobs.add(job)
        try:
            while True:
                try:
                    report = await self._exchange(name, job, work, argument)
                except CommandFailed as error:
                    failures += 1
                    if error.code not in _CUT_SHORT or failures == _TRIES:
                        raise
                    work = if_no_script or work
                    continue
                if report and report.outcome:
                    if report.outcome.failed:
                        raise ScriptFailed(report.outcome.text)
                    return report.outcome.text
        finally:
            self._jobs.discard(job)

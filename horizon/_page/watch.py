"""Verifies an action: watches for the effects that it caused, and waits until they have settled."""

from __future__ import annotations

import asyncio
import contextlib
import math
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass, field

from horizon._json import Json, if_set
from horizon._page.all_frames import ask_all
from horizon._page.connection import Interrupted
from horizon._page.frames import Element, Frame
from horizon._page.load_waits import arrive
from horizon._page.page import Page
from horizon._page.rejection import is_long_poll, unanswered_among
from horizon._step_model.actions import kind_of
from horizon.backends import events
from horizon.backends.contract import BackendError
from horizon.backends.tasks import in_time
from horizon.capture.request import Request
from horizon.capture.truncation import cut

EVIDENCE = (
    "page", "value", "navigation", "request", "dialog", "popup", "download", "scroll", "focus",
    "clipboard", "print",
)  # fmt: skip

# How long each sign of unfinished work may delay the reply, in seconds from the input.
_NO_EFFECT = 1.5  # Three looks, 500 ms apart, though an effect in between is seen at once.
_NO_TURN_TO_DRAW = 8.0
_TIMERS = 1.2
_REQUEST_AFTER_RESULT = 2.5
_REQUEST = 5.0
_SUBMISSION = math.inf  # The step's own timeout bounds it.
_SPINNER_ALONE = 3.0
_SPINNER_AT_WORK = 10.0
_POPUP = 5.0
_AFTER_REQUEST = 0.6
_AFTER_HEADERS = 1.5  # A body may come well after its headers, and is drawn later still.

_CHAINED_REQUESTS = 10
_LOOK_MILLIS = 50
_CHILD_SECONDS = 0.5
_MOST_NOTED = 500
_LISTED = 5
_LONGEST_REALM = 200


def in_order(*kinds: Iterable[str]) -> list[str]:
    """The kinds of evidence in any of these."""
    found = set[str]().union(*kinds)
    return [kind for kind in EVIDENCE if kind in found]


def described(challenge: events.AuthRefused) -> Json:
    return {**vars(challenge), "realm": cut(challenge.realm, _LONGEST_REALM)}


def _shape(url: str) -> str:
    """The address without its query and its numbers, which change from one poll to the next."""
    return re.sub(r"\d+", "0", url.partition("?")[0])


@dataclass
class _Look:
    """The frames' reports at one moment, added up."""

    evidence: set[str] = field(default_factory=set)
    busy: bool = False
    spinner: bool = False
    locked: bool = False
    unanswered: bool = False
    """A socket has acknowledged the action's message, and nothing has been drawn since."""
    lost: bool = False
    undrawn: bool = False
    """The target's frame has had too few turns to draw since the input."""
    timers_end_at: float = 0
    """0 if the action has no timer left."""
    requests: int = 0


class Watch:
    def __init__(self, page: Page, pasted: str | None = None) -> None:
        self.page = page
        self.copied = ""
        self.needless = False
        """The target was chosen, or had the caret, already."""
        self._pasted = pasted
        self._redrawn: set[Frame] = set()
        self.missed = False
        """The input was about to land on something else, and was stopped."""
        self.submitted = False
        """A form was submitted."""
        self.submitter: Json = {}
        """The control that the action was to press: see `submitterOf` in assets/page/verify/submission_feedback.js."""
        self.url, self.before = page.url, page.seen.lines if page.seen else []
        self.settled = True
        self.is_hurried = False
        """The next look is the last."""
        self.chooser = False
        self.challenge: events.AuthRefused | None = None
        self._frames: list[Frame] = []
        self._main: Frame = page.top
        self._look = _Look()
        self._seen: set[str] = set()
        self._commits = page.load.commits
        self._was_loading, self._was_navigating = page.load.in_progress, page.load.navigating
        self._noise = Counter(map(_shape, page.noise.heard))
        self._requests: list[Request] = []
        self._looked_at = 0
        """How many requests there were when the last look began."""
        self._own_urls: set[str] = set()
        self._background_urls: set[str] = set()
        self._errors: list[str] = []
        self.invalid: list[str] = []
        self._after_dialog = page.dialog is not None
        self._popup_due = False
        self._can_submit = True
        self._request_ended_at = 0.0

    def _on_event(self, event: events.Event) -> None:
        match event:
            # Only the page knows whether the action was what moved it within its document.
            case events.Committed(same_document=False) if not self._was_navigating:
                self._seen.add("navigation")
            case events.RequestStarted(request_id) if len(self._requests) < _MOST_NOTED:
                self._requests.append(self.page.requests.in_flight[request_id])
            case events.ConsoleLine(text=text, uncaught=True) if not self._noise[_shape(text)]:
                self._errors = [*self._errors, cut(text, 300)][:_LISTED]
            case events.DialogOpened() if self.page.dialog:  # Not one that Horizon hid and answered.
                self._seen.add("dialog")
            case events.FileChooserOpened():
                self.chooser = True
                self._seen.add("dialog")
            case events.PopupRequested():
                self._popup_due = True
            case events.PopupOpened():
                self._seen.add("popup")
            case events.DownloadStarted():
                self._seen.add("download")
            case events.AuthRefused():
                self.challenge = event
            case events.Closed():
                self._seen.add("navigation")

    async def _arm(self, action: str, target: Element | None, guard: str | None, elsewhere: str | None) -> None:
        async def question(frame: Frame) -> Json:
            if target and frame.id == target.frame.id:
                return await target.script.arm(action=action, guard=guard, pasted=self._pasted)
            return await frame.script.arm(action=action, guard=elsewhere, pasted=self._pasted)

        answers = (await ask_all(self.page, question, _CHILD_SECONDS)).flattened()
        self._frames = [answer.frame for answer in answers]
        self.submitter = next(filter(None, (one.value["submitter"] for one in reversed(answers))), {})
        self._main = next((frame for frame in self._frames if target and frame.id == target.frame.id), self.page.top)
        if target and self._main.id != target.frame.id:
            self.submitter = (await question(target.frame))["submitter"] or {}
            self._main = target.frame
            self._frames.append(target.frame)

    def _is_own(self, request: Request) -> bool:
        if request.url in self._own_urls:
            return True
        if request.url in self._background_urls or request.kind == "other" or self._noise[_shape(request.url)] > 1:
            return False
        return request.kind == "document" or not self._was_loading

    def own_requests(self) -> list[Request]:
        return [request for request in self._requests if self._is_own(request)]

    def unanswered_writes(self) -> list[Request]:
        """What the action submitted from this document, and the server may yet refuse."""
        is_due = self._can_submit and self.page.load.commits == self._commits
        return [one for one in unanswered_among(self.own_requests()) if not is_long_poll(one)] if is_due else []

    @property
    def evidence(self) -> list[str]:
        found = self._seen | self._look.evidence
        loads = ("script", "document") if found & {"navigation", "download"} else ("script",)
        if self.page.load.commits == self._commits and any(one.kind not in loads for one in self.own_requests()):
            found.add("request")
        return in_order(found)

    @property
    def lost(self) -> bool:
        """The page redrew or moved the button between the press and the release, so it got no click."""
        return self._look.lost

    @property
    def timers_end_at(self) -> float:
        """When the timers that the action left will have run, or 0."""
        return self._look.timers_end_at

    def _in_flight(self) -> int:
        """The action's unfinished requests, other than the traced fetches that the probe counts itself."""
        return sum(
            not request.ended and request.url not in self._own_urls and not (request.kind == "fetch" and request.status)
            for request in self.own_requests()
            if request.kind != "stream"
        )

    async def _look_at(self, frame: Frame, millis: int) -> Json | None:
        try:
            if frame is self._main:
                report = await frame.script.look(millis=millis, adopt=self._after_dialog)
            else:
                report = await frame.within(_CHILD_SECONDS, lambda _: frame.script.look(millis=0))
        except BackendError:
            report = None
        except TimeoutError:
            return None
        if report and report["redrawn"]:
            self._redrawn.add(frame)
        if report is None and frame in self._frames:
            # The document that was watched is gone.
            self._frames.remove(frame)
            if frame.host and (frame is self._main or any(one.kind == "frame" for one in self.own_requests())):
                self._seen.add("navigation")
        return report

    async def _take_look(self) -> None:
        if self._main not in self._frames and self._frames:
            self._main = self._frames[0]
        reports = [await self._look_at(self._main, _LOOK_MILLIS)]
        reports += await asyncio.gather(*(self._look_at(frame, 0) for frame in self._frames if frame is not self._main))
        look = _Look(undrawn=bool(reports[0] and reports[0]["undrawn"]))
        for report in filter(None, reports):
            look.evidence.update(report["evidence"])
            look.busy |= report["busy"]
            look.spinner |= report["spinner"]
            look.locked |= report["locked"]
            look.unanswered |= report["unanswered"]
            self.needless |= bool(report["needless"])
            self.copied = report["copied"] or self.copied
            if report["timer_millis"]:
                look.timers_end_at = max(look.timers_end_at, time.monotonic() + report["timer_millis"] / 1000)
            look.requests += report["requests"]
            self.missed |= report["missed"]
            look.lost |= report["lost"]
            self.submitted |= report["submitted"] and not self._after_dialog
            self._own_urls.update(url.partition("#")[0] for url in report["own"])
            self._background_urls.update(url.partition("#")[0] for url in report["background"])
            self.invalid = report["invalid"] or self.invalid
        look.requests += self._in_flight()
        if self._look.requests and len(self.own_requests()) <= _CHAINED_REQUESTS:
            self._request_ended_at = time.monotonic()
        self._look = look

    def _patience(self, sent_at: float, expects_effect: bool) -> float:
        """How many seconds from the input to keep watching, by the signs of work in the last look."""
        look, evidence = self._look, self.evidence
        working = look.requests or look.timers_end_at
        streaming = any(
            request.kind == "stream" or request.status for request in self.own_requests() if not request.ended
        )
        # A frame gets its new document a moment after the response has come.
        frame_due = evidence == ["request"] and any(request.kind == "frame" for request in self.own_requests())
        after_request = self._request_ended_at - sent_at + _AFTER_REQUEST
        answered_at = max((one.answered_at for one in self.own_requests()), default=0)
        spinner_seconds = _SPINNER_AT_WORK if working else _SPINNER_ALONE
        signs = [
            (expects_effect and not evidence, _NO_TURN_TO_DRAW if look.undrawn else _NO_EFFECT),
            (look.busy, max(_TIMERS, after_request)),
            (look.requests, _REQUEST_AFTER_RESULT if "page" in evidence else _REQUEST),
            (look.requests and self.unanswered_writes(), _SUBMISSION),
            (look.spinner, _NO_EFFECT if streaming else spinner_seconds),
            (look.spinner, min(answered_at - sent_at + _AFTER_HEADERS, _SPINNER_AT_WORK)),
            (look.locked and working, _SPINNER_AT_WORK if look.requests else _SPINNER_ALONE),
            (self._popup_due, _POPUP),
            # The route has changed, and a timer may be about to draw its view.
            (look.timers_end_at and "navigation" in evidence and "page" not in evidence, _SPINNER_ALONE),
            (frame_due, max(_NO_EFFECT, after_request)),
        ]
        return max((seconds for holds, seconds in signs if holds), default=0)

    def _cut_short(self) -> bool:
        return self.page.blocked or self.chooser or bool(self._seen & {"popup", "download"})

    def _left_document(self) -> bool:
        return self.page.load.has_left(self._commits)

    async def settle(self, deadline: float, expects_effect: bool, after_first_look: Callable[[], object]) -> None:
        """Return as soon as the effect has settled. Raises TimeoutError if the page never says what happened."""
        page, sent_at, looks_left = self.page, time.monotonic(), 1
        while not self._cut_short():
            if self._left_document():
                after_first_look()
                await page.until(lambda: not page.load.navigating or self._cut_short(), deadline - time.monotonic())
                if page.load.navigating and not self._cut_short():
                    self.settled = False
                    return
                if page.load.commits != self._commits:
                    self.settled = await arrive(page, deadline)
                    return
                continue
            self._looked_at = len(self._requests)
            try:
                looking = page.unless_blocked(self._take_look(), lambda: self._left_document() or self._cut_short())
                await in_time(looking, max(deadline - time.monotonic(), _NO_EFFECT))
            except Interrupted:
                continue
            after_first_look()
            now = time.monotonic()
            if not self._frames:
                await page.until(self._left_document, _NO_EFFECT)
            if self._left_document():
                continue
            if (
                self.missed
                or self.is_hurried
                or not self._frames
                or now >= min(deadline, sent_at + self._patience(sent_at, expects_effect))
            ):
                if looks_left and any(one.url not in self._own_urls for one in self._requests[self._looked_at :]):
                    looks_left -= 1
                    continue
                self._drop_unattributed()
                look = self._look
                self.settled = not (look.requests or look.spinner or look.unanswered or self._popup_due)
                if expects_effect and not self.evidence:
                    await self._credit_redraws()
                    self._drop_unattributed()
                    self.settled &= bool(self.evidence) or not look.undrawn
                return

    def _drop_unattributed(self) -> None:
        """A fetch that began after the last look is no evidence: only a look can tell it from a background poll."""
        late = self._requests[self._looked_at :]
        self._requests[self._looked_at :] = [one for one in late if one.kind != "fetch" or one.url in self._own_urls]

    async def _credit_redraws(self) -> None:
        with contextlib.suppress(BackendError, Interrupted):
            for frame in self._redrawn:
                if await frame.script.credit_redraws():
                    self._seen.add("page")

    def mishaps(self) -> Json:
        """What went wrong because of the action, for the result's `page`."""
        failed = [request.failure for request in self.own_requests() if request.failure]
        return if_set(
            failed_requests=failed[:_LISTED],
            errors=self._errors,
            invalid_fields=self.invalid,
            http_auth_required=self.challenge and described(self.challenge),
        )

    @contextlib.asynccontextmanager
    async def running(
        self, action: str, target: Element | None, guard: str | None, elsewhere: str | None
    ) -> AsyncIterator[Watch]:
        page = self.page
        self._can_submit = kind_of(action) not in ("types", "looks")
        try:
            if not page.dialog:
                await self._arm(action, target, guard, elsewhere)
            else:
                # The watch of the action that opened the dialog is still on, and sees what the answer does.
                self._frames = [*dict.fromkeys([page.asking_frame, page.top])]
                self._main = page.asking_frame
            page.noise.note_watching(True)
            with page.listening(self._on_event):
                yield self
        finally:
            page.noise.note_watching(False)
            page.note_asking(self._main if page.dialog and page.load.commits == self._commits else page.top)
            # A guard that stayed on past a dialog would stop the person's input.
            for frame in self._frames if page.load.commits == self._commits and not page.closed else ():
                page.tasks.spawn(frame.unawaited.unguard() if page.dialog else frame.unawaited.disarm(), "end a watch")


def watching(
    page: Page,
    action: str,
    target: Element | None,
    guard: str | None = None,
    elsewhere: str | None = None,
    pasted: str | None = None,
) -> contextlib.AbstractAsyncContextManager[Watch]:
    """`guard` is for the target's frame and `elsewhere` for the others; see assets/page/verify/watch.js.

    `pasted` is the only text that the action may paste.
    """
    return Watch(page, pasted).running(action, target, guard, elsewhere)

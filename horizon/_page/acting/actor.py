"""What every action needs: its target, a way to send input, and a watch on what follows."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from horizon._json import Json
from horizon._page import search
from horizon._page.acting.step import Step
from horizon._page.connection import Interrupted
from horizon._page.frames import Element
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.rejection import Submission
from horizon._page.submission import Means, submission_of
from horizon._page.verification import Watch, in_order, watching
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, Box, Capabilities
from horizon.backends.inputs import Input
from horizon.capture.request import Request

T = TypeVar("T")
_INPUT_SECONDS = 10
_SIGNED_OUT = "The server did not take the form, and asks for a sign-in."
_LOST = "The page redrew or moved the control under the press, so it got no click. Look, then click again."


@dataclass
class Outcome:
    verified: bool
    evidence: list[str]
    attempts: int = 1
    fields: Json = field(default_factory=dict)
    page: Json = field(default_factory=dict)
    harmless: bool = False
    """If it had no effect, that is because there was nothing to do."""
    is_misread: bool = False
    """The target does not hold what it was given."""
    is_unexpected: bool = False
    """It had an effect, but not the one that the step expects."""
    submits: bool = False
    rejected: bool = False
    """It submitted something, and the page refused it."""

    @classmethod
    async def of(cls, watch: Watch, means: Means) -> Outcome:
        fields: Json = {} if watch.settled else {"settled": False}
        if watch.chooser:
            fields["file_chooser"] = True
        outcome = cls(
            bool(watch.evidence), watch.evidence, fields=fields, page=watch.mishaps(), harmless=watch.needless
        )
        if watch.lost and not {"navigation", "dialog", "popup", "download"} & {*watch.evidence}:
            outcome.verified, outcome.fields["hint"] = False, _LOST
        elif submission := await submission_of(watch, means):
            outcome._judge(submission)
            if messages := outcome.page.get("error_messages"):
                watch.page.forms.note_refusal(messages)
        return outcome

    def _judge(self, submission: Submission) -> None:
        refused = [*self.page.get("invalid_fields", ())] if submission.is_sure else []
        names = {one.partition(": ")[0] for one in refused}
        refused += [one for one in submission.invalid_fields() if one.partition(": ")[0] not in names]
        told = [one for one in submission.error_messages() if not any(one in field for field in refused)]
        self.page |= {key: found for key, found in (("invalid_fields", refused), ("error_messages", told)) if found}
        self.submits, self.rejected = submission.is_meant, bool(refused or told) or submission.has_failed_request()
        if submission.has_met_a_sign_in():
            self.rejected, self.fields["hint"] = True, _SIGNED_OUT

    def read_back(self, holds: bool, otherwise: str) -> Outcome:
        """For an action that is verified by reading its target."""
        self.verified, self.is_misread = holds, not holds
        self.harmless = False
        self.evidence = in_order(set(self.evidence) - {"value"}, ["value"] * holds)
        if not holds:
            self.fields["hint"] = otherwise
        return self

    def include(self, part: Outcome) -> None:
        """For an action that is made of several."""
        self.evidence, self.attempts = in_order(self.evidence, part.evidence), 1
        self.fields = part.fields
        self.page |= part.page
        self.submits, self.rejected = self.submits or part.submits, self.rejected or part.rejected

    def result(self) -> Json:
        verdict = {"verified": self.verified, **({"rejected": True} if self.rejected else {})}
        return {**verdict, "attempts": self.attempts, "evidence": self.evidence, **self.fields}


@dataclass
class Clipboard:
    """What a workspace's agents last copied."""

    text: str = field(default="", repr=False)


class Checks(Protocol):
    """What an action must ask of its caller. Each of these may raise to stop it."""

    approved: bool
    """The person allowed this input once, so it is not sent again."""

    def before_input(self, counts: bool) -> None:
        """`counts` says whether the input can have an effect."""

    def file(self, name: str) -> Path: ...

    async def text_for(self, field: Element, text: str) -> str:
        """The text with any secrets in their place."""

    async def before_step(self, step: Step, target: Callable[[Step], Awaitable[Element | None]]) -> None: ...

    async def before_click(self, x: float, y: float, count: int) -> None: ...

    async def before_key(self, chord: str) -> None: ...


@dataclass
class Actor:
    page: Page
    reader: Reader
    capabilities: Capabilities
    seconds: float
    """How long one action may take to settle."""
    last_moment: float
    checks: Checks
    clipboard: Clipboard
    sent: bool = False
    stirred: bool = False
    """It has scrolled, or moved the pointer or the focus, so the page may have changed."""
    acted_on: Element | None = None
    still_to_do: Step | None = None
    """What is left of the step, once its text is in and only a key remains."""
    left_untyped: bool = False
    """More text was to follow that key."""
    requests: list[Request] = field(default_factory=list)
    """Those that the action itself made."""
    on_aim: Callable[[Element, float, float, Box, bool], None] = field(default=lambda *_: None)
    """Told where in the viewport the action will land, and whether it scrolled to get there."""
    on_target: Callable[[Element], Awaitable[object]] | None = None
    before_stirring: Callable[[], Awaitable[object]] | None = None
    """Awaited once the target is known. Until then an action only reads."""
    before_effect: Callable[[], Awaitable[object]] | None = None
    """Awaited once, before the first input that can have an effect."""
    _turn: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._turn.enter_async_context(self.page.tab.focus_turn())
            yield

    async def target(self, step: Step) -> Element | None:
        if step.ref:
            self.acted_on = search.by_ref(self.page, self.reader, step.ref)
        elif step.selector:
            self.acted_on = await search.by_selector(self.page, self.reader, step.selector)
        elif step.role or step.name:
            self.acted_on = await search.by_name(self.page, self.reader, step.role, step.name, step.action or "")
        elif step.x is not None and step.y is not None:
            self.acted_on = await search.by_point(self.page, step.x, step.y)
        if self.acted_on and self.on_target and step.has_target:
            await self.on_target(self.acted_on)
        if self.before_stirring:
            await self.before_stirring()
        return self.acted_on

    async def needed_target(self, step: Step) -> Element:
        target = await self.target(step)
        assert target
        return target

    async def control(self, step: Step) -> Element:
        """The target, or the control that it stands for."""
        target = await self.needed_target(step)
        return target.sibling(await target.script.control())

    async def afterwards(self, question: Callable[[], Awaitable[T]]) -> T | None:
        """None if the action took the element, or its document, off the page."""
        with contextlib.suppress(Refusal, BackendError, Interrupted):
            if not self.page.load.navigating:
                return await question()
        return None

    def stir(self) -> None:
        """Before a script moves the focus."""
        self.checks.before_input(False)
        self.stirred = True

    async def change(self, work: Coroutine[Any, Any, T], counts: bool = True) -> T | None:
        """The one way in which an action reaches the page. It returns None early if that opens a dialog."""
        try:
            if counts and self.before_effect and not self.sent:
                await self.before_effect()
            if self.page.blocked:
                raise Interrupted
            self.checks.before_input(counts)
        except BaseException:
            work.close()
            raise
        self.sent |= counts
        self.stirred = True
        try:
            with contextlib.suppress(Interrupted):
                return await asyncio.wait_for(self.page.unless_blocked(work), max(self.seconds, _INPUT_SECONDS))
        except TimeoutError:
            self.page.note_no_answer()
            raise
        return None

    async def send(self, inputs: Sequence[Input], counts: bool = True) -> None:
        """A batch is finished even if the call is cancelled, so that no key or button stays down."""
        await self.change(self.page.tab.send(inputs), counts)

    async def settle(
        self, watch: Watch, means: Means = "other", *, expects_effect: bool = True, last: bool = True
    ) -> Outcome:
        """`last` lets other tabs have the focus while this one settles."""

        def end_turn() -> None:
            if last:
                self.page.tasks.spawn(self._turn.pop_all().aclose(), "give up the focus")

        await watch.settle(min(time.monotonic() + self.seconds, self.last_moment), expects_effect, end_turn)
        if self.page.crashed:
            raise Interrupted
        self.clipboard.text = watch.copied or self.clipboard.text
        self.requests += watch.own_requests()
        return await Outcome.of(watch, means)

    async def answer_dialog(self, accept: bool, text: str | None) -> Outcome:
        is_consent = accept and self.page.dialog is not None and self.page.dialog.kind in ("confirm", "prompt")
        self.page.forms.note_entered(text)
        async with watching(self.page, "dialog", None) as watch:
            self.checks.before_input(True)
            await self.page.tab.answer_dialog(accept, text)
            return await self.settle(watch, "answer" if is_consent else "other", expects_effect=False)

"""What every action needs: its target, a way to send input, and a watch on what follows."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from backends.contract import Capabilities
from backends.inputs import Input
from horizon._page import finding
from horizon._page.acting.step import Step
from horizon._page.frames import Element
from horizon._page.page import Interrupted, Page
from horizon._page.reader import Reader
from horizon._page.watching import EVIDENCE, Watch, watching
from horizon._wire.results import Json

_INPUT_SECONDS = 10


@dataclass
class Outcome:
    verified: bool
    evidence: list[str]
    attempts: int = 1
    fields: Json = field(default_factory=dict)
    page: Json = field(default_factory=dict)

    @classmethod
    def of(cls, watch: Watch) -> Outcome:
        fields: Json = {} if watch.settled else {"settled": False}
        if watch.chooser:
            fields["file_chooser"] = True
        return cls(bool(watch.evidence), watch.evidence, fields=fields, page=watch.mishaps())

    def read_back(self, holds: bool, otherwise: str) -> Outcome:
        """For an action that is verified by reading its target."""
        self.verified = holds
        self.evidence = [kind for kind in EVIDENCE if (holds if kind == "value" else kind in self.evidence)]
        if not holds:
            self.fields["hint"] = otherwise
        return self

    def result(self) -> Json:
        return {"verified": self.verified, "attempts": self.attempts, "evidence": self.evidence, **self.fields}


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
    sent: bool = False
    still_to_do: Step | None = None
    """What is left of the step, once its text is in and only a key remains."""
    left_untyped: bool = False
    """More text was to follow that key."""
    _turn: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._turn.enter_async_context(self.page.tab.focus_turn())
            yield

    async def target(self, step: Step) -> Element | None:
        if step.ref:
            return finding.by_ref(self.page, self.reader, step.ref)
        if step.selector:
            return await finding.by_selector(self.page, self.reader, step.selector)
        if step.x is not None and step.y is not None:
            return await finding.by_point(self.page, step.x, step.y)
        return None

    async def needed_target(self, step: Step) -> Element:
        target = await self.target(step)
        assert target
        return target

    async def control(self, step: Step) -> Element:
        """The target, or the control that it stands for."""
        target = await self.needed_target(step)
        return target.sibling(await target.ask("control"))

    async def text_field(self, step: Step) -> tuple[Element, str]:
        """The same, if it takes text, with its kind: line, lines, number or picked."""
        target = await self.needed_target(step)
        found = await target.ask("field")
        return target.sibling(found["id"]), found["kind"]

    async def change(self, work: Coroutine[Any, Any, object], counts: bool = True) -> None:
        """The one way in which an action reaches the page. It returns early if that opens a dialog."""
        try:
            if self.page.blocked:
                raise Interrupted
            self.checks.before_input(counts)
        except BaseException:
            work.close()
            raise
        self.sent |= counts
        try:
            with contextlib.suppress(Interrupted):
                await asyncio.wait_for(self.page.unless_blocked(work), max(self.seconds, _INPUT_SECONDS))
        except TimeoutError:
            self.page.unresponsive = True
            raise

    async def send(self, inputs: Sequence[Input], counts: bool = True) -> None:
        """A batch is finished even if the call is cancelled, so that no key or button stays down."""
        await self.change(self.page.tab.send(inputs), counts)

    async def settle(self, watch: Watch, *, expects_effect: bool = True, last: bool = True) -> Outcome:
        """`last` lets other tabs have the focus while this one settles."""

        def end_turn() -> None:
            if last:
                self.page.tasks.spawn(self._turn.pop_all().aclose(), "give up the focus")

        await watch.settle(min(time.monotonic() + self.seconds, self.last_moment), expects_effect, end_turn)
        if self.page.crashed:
            raise Interrupted
        return Outcome.of(watch)

    async def answer_dialog(self, accept: bool, text: str | None) -> Outcome:
        async with watching(self.page, "dialog", None) as watch:
            self.checks.before_input(True)
            await self.page.tab.answer_dialog(accept, text)
            return await self.settle(watch, expects_effect=False)

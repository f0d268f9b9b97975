"""What every action needs: its target, a way to send input, and a watch on what follows."""

from __future__ import annotations

import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from horizon._history.record import Aim, StepRecord, TargetLabel
from horizon._page import search
from horizon._page.connection import Interrupted
from horizon._page.frames import Element
from horizon._page.locating.descriptions import describe
from horizon._page.locating.locator import locate_step
from horizon._page.outcome import Outcome
from horizon._page.page import Page
from horizon._page.submission import Means
from horizon._page.watch import Watch
from horizon._recording.step_pictures import StepPictures
from horizon._step_model.step import Step
from horizon._steps.call import Call
from horizon._steps.guard import Guard
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, Capabilities
from horizon.backends.inputs import Input
from horizon.backends.tasks import in_time

T = TypeVar("T")
_INPUT_SECONDS = 10


@dataclass
class Actor:
    """One try at a step. What it learns of the target goes into the step's record."""

    call: Call
    record: StepRecord
    guard: Guard
    page: Page
    timeout_millis: int
    """How long the action may take to settle."""
    sent: bool = False
    stirred: bool = False
    """It has scrolled, or moved the pointer or the focus, so the page may have changed."""
    acted_on: Element | None = None
    loose_row: str = ""
    """The text of the target's row, if the step gave only a part of a cell."""
    still_to_do: Step | None = None
    """What is left of the step, once its text is in and only a key remains."""
    left_untyped: bool = False
    """Typing stopped at a key that needs approval, and more text was to follow it."""
    _turn: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @property
    def capabilities(self) -> Capabilities:
        return self.call.panel.capabilities

    @property
    def _pictures(self) -> StepPictures:
        return self.call.panel.recording.pictures

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._turn.enter_async_context(self.page.tab.focus_turn())
            yield

    async def target(self, step: Step) -> Element | None:
        """Until this returns, an action only reads, so the picture of the page before it is still true."""
        if step.has_target:
            self.acted_on, self.loose_row = await locate_step(self.page, self.call.reader, self.call.redact, step)
            await self._describe(self.acted_on, step)
        await self._end_picture()
        return self.acted_on

    async def _end_picture(self) -> None:
        self._pictures.skip_put_off()
        await self._pictures.taken()

    async def _describe(self, element: Element, step: Step) -> None:
        record = self.record
        record.place = record.place or await describe(element)
        # An earlier step of the same call may have renamed it since the agent last looked.
        if (found := record.place["target"]) and (ref := self.call.reader.refs.known(element)):
            record.subject = record.subject or TargetLabel(found["role"], found["name"], ref)
        if point := step.point:
            box = await search.in_viewport(element.frame, await element.script.bounds())
            record.place["at"] = [round(point.x - box.x), round(point.y - box.y)]
        if step.to_ref:
            record.goal = await describe(search.by_ref(self.page, self.call.reader, step.to_ref))

    def note_aim(self, element: Element, aim: Aim, scrolled: bool) -> None:
        """`scrolled` says whether the page had to move to bring the element into view."""
        call, record = self.call, self.record
        if not self.sent:
            record.aim = aim
            # A frame cannot tell that the page around it has scrolled.
            if (scrolled or element.frame.host) and not self._pictures.was_skipped:
                self._pictures.take()
        call.panel.recording.point_at(aim)
        record.subject = record.subject or call.subject_of(call.reader.refs.known(element))
        call.app.history.progress(record)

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
        """Call this before a page script moves the focus."""
        self.guard.before_input(False)
        self.stirred = True

    async def _picture_before(self) -> None:
        pictures = self._pictures
        if self.guard.commits and pictures.was_skipped:
            self.record.before = pictures.take()
        elif not self.sent:
            self.record.before = pictures.current
        await self._end_picture()

    async def change(self, work: Coroutine[Any, Any, T], counts: bool = True) -> T | None:
        """Sends input, or a script that changes the page. It returns None early if that opens a dialog.

        `counts` is False for input that cannot have an effect, such as moving the pointer to its target.
        """
        try:
            if counts:
                await self._picture_before()
            if self.page.blocked:
                raise Interrupted
            self.guard.before_input(counts)
        except BaseException:
            work.close()
            raise
        self.sent |= counts
        self.record.sent |= counts
        self.stirred = True
        try:
            with contextlib.suppress(Interrupted):
                return await in_time(self.page.unless_blocked(work), max(self.timeout_millis / 1000, _INPUT_SECONDS))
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
        """Waits for the effect. `last` says that no more input follows, so other tabs may have the focus meanwhile."""

        def end_turn() -> None:
            if last:
                self.page.tasks.spawn(self._turn.pop_all().aclose(), "give up the focus")

        give_up = min(time.monotonic() + self.timeout_millis / 1000, self.call.deadline.settled_by)
        await watch.settle(give_up, expects_effect, end_turn)
        if self.page.crashed:
            raise Interrupted
        self.call.workspace.clipboard = watch.copied or self.call.workspace.clipboard
        self.record.requests += watch.own_requests()
        return await Outcome.of(watch, means)


Performer = Callable[[Actor, Step], Awaitable[Outcome]]
PERFORMERS: dict[str, Performer] = {}


def performs(*actions: str) -> Callable[[Performer], Performer]:
    """Makes a function the one that performs these of `ACTIONS`."""

    def enter(performer: Performer) -> Performer:
        PERFORMERS.update(dict.fromkeys(actions, performer))
        return performer

    return enter

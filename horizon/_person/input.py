"""Sends the person's keys, pointer and clipboard to a page in order, and reports cursors, menus and pickers back."""

from __future__ import annotations

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from typing import TypeGuard

from horizon._core.panel import Panel
from horizon._history.record import Aim
from horizon._json import Json
from horizon._page.connection import NO_RESULT, Interrupted
from horizon._page.frames import Frame
from horizon._page.load_waits import come_to_rest
from horizon._page.page import Page
from horizon._page.search import descend, in_viewport
from horizon._person.gestures import (
    Copied,
    Copy,
    FocusedField,
    Gesture,
    Hover,
    LinkForNewTab,
    Menu,
    News,
    Paste,
    Pick,
    Picker,
    Touched,
)
from horizon._person.teaching import Teaching
from horizon._redaction.store import TypedSecrets
from horizon._wire.results import Refusal, well_formed
from horizon.backends.contract import BackendError
from horizon.backends.inputs import MODIFIERS, Input, InsertText, Key, PointerButton, PointerMove, Wheel, stroke
from horizon.backends.tasks import in_time

_MOST_QUEUED = 2_000
_LONGEST_RUN = 32
_INPUT_SECONDS = 5
_DRAIN_SECONDS = 20
_HOVER_PACE_SECONDS = 0.05
_PAGE_MOVED_ON = (BackendError, Refusal)


def lets_go(given: Gesture) -> TypeGuard[Key | PointerButton]:
    return isinstance(given, Key | PointerButton) and not given.down


def _is_typing(given: Gesture) -> bool:
    return isinstance(given, Key) and (len(given.key) == 1 or given.key == "Shift")


def _needs_attending(given: Gesture) -> bool:
    """Whether the page script must watch this gesture, to report what came of it."""
    if isinstance(given, Key):
        return given.down and given.key not in MODIFIERS
    return not isinstance(given, PointerMove | Wheel)


def _text_of(given: Gesture) -> str:
    if isinstance(given, Key):
        return given.key if given.down and len(given.key) == 1 else ""
    return given.text if isinstance(given, InsertText) else ""


class PersonInput:
    def __init__(self, panel: Panel, passwords: TypedSecrets, tell: Callable[[News], None]) -> None:
        self._panel = panel
        self.teaching = Teaching(panel)
        self._passwords = passwords
        self._tell = tell
        self._queue: deque[Gesture] = deque()
        self._sender: asyncio.Task[None] | None = None
        self._looker: asyncio.Task[None] | None = None
        self._unseen_point: tuple[float, float] | None = None
        self._landed_at = -math.inf

    @property
    def is_fresh(self) -> bool:
        """Whether the person's input is recent enough that a browser would count it as a user gesture."""
        return bool(self._sender and not self._sender.done()) or time.monotonic() < self._landed_at + _INPUT_SECONDS

    def note_landed(self) -> None:
        self._landed_at = time.monotonic()

    async def settle(self) -> None:
        """Return once all input so far has reached the page, and the page has answered it."""
        if self._sender:
            await asyncio.wait([self._sender], timeout=_DRAIN_SECONDS)
        await come_to_rest(self._panel.page, self._landed_at)

    def add(self, given: Gesture) -> None:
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

    def _next_run(self) -> list[Gesture]:
        """One gesture; or, when typing has got ahead of the page, the characters that wait."""
        run = [self._queue.popleft()]
        while self._queue and len(run) < _LONGEST_RUN and _is_typing(run[0]) and _is_typing(self._queue[0]):
            run.append(self._queue.popleft())
        return run

    async def _send_queued(self) -> None:
        while self._queue:
            page, run = self._panel.page, self._next_run()
            attended = any(map(_needs_attending, run))
            try:
                async with page.tab.focus_turn() if attended else contextlib.nullcontext():
                    await self.teaching.before(run)
                    await in_time(self._deliver(page, run, attended), _INPUT_SECONDS)
                    await self.teaching.after(run)
            except (Interrupted, TimeoutError):
                # What was meant for a page that hangs must not land later, but no key or button may stay down.
                ups = [one for one in (*run, *self._queue) if lets_go(one)]
                self._queue.clear()
                page.tasks.spawn(page.tab.send(ups), "let go of the person's keys")
            except _PAGE_MOVED_ON:
                pass
            if attended:
                self.note_landed()
                if self._queue and self._panel.control.person_at_work:
                    self._panel.control.person_acted()  # On a slow page, their input may outlast their turn.

    async def _deliver(self, page: Page, run: list[Gesture], attended: bool) -> None:
        frame, given = None, run[0]
        if attended:
            # A page whose script cannot be reached still gets the input.
            with contextlib.suppress(*_PAGE_MOVED_ON):
                point = (given.x, given.y) if type(given) is PointerButton else None
                frame, found = await descend(page, lambda script: script.attend, point)
                # Noted ahead as well: the page may send the password off, or be gone, before it can be asked.
                if (field := found.get("password")) and (text := "".join(map(_text_of, run))):
                    self._passwords.note(f"{frame.document} {field['id']} ahead", field["value"] + text)
                    page.forms.note_persons_password()
        if inputs := [one for gesture in run for one in await self._inputs_for(gesture, frame)]:
            await page.unless_blocked(page.tab.send(inputs))
        if frame:
            await self._report(page, frame, await frame.script.attended())
        if isinstance(given, PointerMove | PointerButton | Wheel):
            self._unseen_point = given.x, given.y
            self._panel.recording.point_at(Aim(given.x, given.y))
            if self._looker is None or self._looker.done():
                self._looker = self._panel.tasks.spawn(self._look_under_pointer(), "find the cursor's shape")

    async def _inputs_for(self, given: Gesture, frame: Frame | None) -> list[Input]:
        match given:
            case Copy(cut):
                taken = await frame.script.copy_out(cut=cut) if frame else None
                if taken and taken["text"]:
                    self._tell(Copied(well_formed(taken["text"])))
                return stroke("Delete") if taken and taken["erase"] else []
            case Paste(text):
                return [InsertText(text)] if frame is None or await frame.script.paste_in(text=text) else []
            case Pick(control, value):
                await control.script.pick(value=value)
                return []
        return [given]

    async def _report(self, page: Page, frame: Frame, found: Json) -> None:
        for field, value in found["passwords"].items():
            self._passwords.note(f"{frame.document} {field}", value)
            page.forms.note_persons_password()
        if frame.host is None and page.title != (title := well_formed(found["title"])):
            page.note_title(title)
            self._panel.around.changed()
        for action, key in (("click", "name"), ("type", "typed")):
            if key in found:
                self._tell(Touched(action, found[key]))
        if found.get("opens"):
            self._tell(LinkForNewTab(found["opens"]))
        if found.get("copied"):
            self._tell(Copied(well_formed(found["copied"])))
        self._tell(FocusedField(found["field"] and await in_viewport(frame, found["field"])))
        if picker := found.get("picker"):
            box = await in_viewport(frame, picker["box"])
            self.teaching.picker = offered = Picker(frame.element(picker["id"]), box, picker)
            self._tell(offered)
        if menu := found.get("menu"):
            self._tell(Menu(**menu))

    async def _look_under_pointer(self) -> None:
        while point := self._unseen_point:
            self._unseen_point = None
            with contextlib.suppress(*NO_RESULT):
                _, found = await in_time(
                    descend(self._panel.page, lambda script: script.hover_at, point), _INPUT_SECONDS
                )
                self._tell(Hover(found["cursor"], well_formed(found["link"]), well_formed(found["tip"])))
            await asyncio.sleep(_HOVER_PACE_SECONDS)

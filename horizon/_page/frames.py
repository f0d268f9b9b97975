"""Frames and their elements, and how Python calls the page script that runs in them."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from horizon._json import Json
from horizon._page.bundle import rare_methods
from horizon._page.connection import PageConnection
from horizon._page.script_api import ElementScript, Facade, FrameScript
from horizon._page.script_refusals import PageRefusal
from horizon.backends.contract import FrameGone, Unsupported

T = TypeVar("T")
_ANSWER_SECONDS = 12.0
# A style can change with no mutation, so a walk is soon out of date.
_JUST_NOW_SECONDS = 0.03
_NO_WALK: Json = {"name": "", "lines": [], "made": [], "cuts": 0}


class Frame:
    def __init__(self, page: PageConnection, frame_id: str | None = None, host: Element | None = None) -> None:
        self.page = page
        self.id = frame_id
        self.host = host
        """The iframe element that holds this frame."""
        self.depth: int = host.frame.depth + 1 if host else 0
        self.document = ""
        self.opaque = False
        """The backend cannot enter the frames in this one."""
        self._is_top = host is None
        """Only the current top frame's answers say whether the page is responsive."""
        self._children: dict[int, Frame] = {}
        self._markup = 0
        """How often the document's scripts have parsed markup with shadow roots."""
        self._searched: tuple[str, int] | None = None
        self._last_walk = _NO_WALK
        self._overdue: asyncio.Task[Any] | None = None
        self._walked_at = 0.0

    def note_replaced(self) -> None:
        self._is_top = False
        self.forget_walk()  # Its refs keep it alive.

    def forget_walk(self) -> None:
        self._last_walk = _NO_WALK
        for child in self._children.values():
            child.forget_walk()

    @property
    def was_just_walked(self) -> bool:
        """In a run of steps, the walk for one step's diff then serves to find the next one's target."""
        return self._is_top and time.monotonic() < self._walked_at + _JUST_NOW_SECONDS

    def note_touched(self) -> None:
        self._walked_at = 0.0

    @property
    def script(self) -> FrameScript:
        return Facade(self._ask)

    @property
    def unawaited(self) -> FrameScript:
        """For a background call that must be sent even while a dialog is open. Its reply is not parsed."""
        return Facade(self._send)

    async def _send(self, request: Json) -> str:
        tab, text = self.page.tab, json.dumps(request)
        if reply := await tab.call(self.id, text):
            return reply
        await tab.load_script(self.id, rare_methods())
        if reply := await tab.call(self.id, text):
            return reply
        raise FrameGone("The frame has another document.")

    async def _ask(self, request: Json) -> Any:
        self.note_touched()
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                reply = json.loads(await self.page.unless_blocked(self._send(request)))
        except TimeoutError:
            if self._is_top:
                self.page.note_no_answer()
            raise
        if self._is_top:
            self.page.note_answer()
        self.page.script_cuts.note(reply.pop("cuts", ()))
        reply = self.page.script_cuts.moved(reply)
        if reply["document"] != self.document:
            self.document = reply["document"]
            self._children = {}
        if "refusal" in reply:
            reason, details = reply["refusal"], reply["details"]
            raise Obscured(reason, details, self) if "cover" in details else PageRefusal(reason, details)
        self._markup = reply.get("markup", 0)
        return reply.get("value")

    async def walk(self, mark: str = "") -> Json:
        """The whole document's snapshot rows. The page sends only those that differ from its last walk.

        `made` caches the `Line` that the caller builds from each row, for as long as that row is unchanged.
        """
        old = self._last_walk
        walked = await self.script.walk(known=old["name"], mark=mark)
        walked["cuts"] = self.page.script_cuts.count
        if walked["cuts"] != old["cuts"] and walked["before"] + walked["after"]:
            # A cached row may be cut in the middle of a secret that was not yet known, so fetch them all.
            walked |= await self.script.walk(known="", mark=mark)
        start, end = walked["before"], len(old["lines"]) - walked["after"]
        walked["made"] = old["made"][:start] + [None] * len(walked["lines"]) + old["made"][end:]
        walked["lines"] = old["lines"][:start] + walked["lines"] + old["lines"][end:]
        self._last_walk, self._walked_at = walked, time.monotonic()
        return walked

    def element(self, element_id: int) -> Element:
        return Element(self, self.document, element_id)

    async def with_closed_roots(self, question: Callable[[], Awaitable[T]]) -> T:
        """Ask the question in such a way that it sees into closed shadow roots.

        The probe reports those that scripts attach, but the browser must search for those declared in markup.
        Few pages have any, so the question runs during the search, and is repeated only if that finds some.
        """
        if self._searched == (self.document, self._markup):
            answer = await question()
            if self._searched == (self.document, self._markup):
                return answer
        parsed, searched = (await self.script.identify())["parsed"], (self.document, self._markup)
        searching = self.page.unless_blocked(self.page.tab.reveal_closed_roots(self.id, '{"method":"adoptRoot"}'))
        found, answer = await asyncio.gather(searching, question())
        if parsed:
            self._searched = searched
        return await question() if found else answer

    async def child(self, element_id: int) -> Frame:
        if element_id not in self._children:
            host = self.element(element_id)
            try:
                frame_id = await self.page.unless_blocked(self.page.tab.child_frame(self.id, host.request))
            except Unsupported:
                self.opaque = True
                raise
            if frame_id is None:
                raise FrameGone("The element holds no frame.")
            self._children.setdefault(element_id, Frame(self.page, frame_id, host))
        return self._children[element_id]

    def forget_child(self, element_id: int) -> None:
        self._children.pop(element_id, None)

    async def within(self, seconds: float, work: Callable[[Frame], Coroutine[Any, Any, T]]) -> T:
        """Run `work` with a time limit. Raises TimeoutError, at once if an earlier call is still overdue."""
        if self._overdue and not self._overdue.done():
            raise TimeoutError

        task = self.page.tasks.spawn(work(self), "a call to a frame")
        await asyncio.wait([task], timeout=seconds)
        if not task.done():
            self._overdue = task
            raise TimeoutError
        return task.result()


@dataclass(frozen=True)
class Element:
    frame: Frame
    document: str
    id: int
    _unchecked: Json = field(default_factory=dict, compare=False)

    def seen_as(self, role: str, name: str) -> Element:
        """The same element, but its first call is refused if its role or name has changed from these."""
        return Element(self.frame, self.document, self.id, {"seen": {"role": role, "name": name}})

    @property
    def request(self) -> str:
        """Makes the page script return this element itself."""
        return json.dumps({"method": "element", "document": self.document, "id": self.id})

    @property
    def script(self) -> ElementScript:
        return Facade(self._ask)

    @property
    def document_script(self) -> FrameScript:
        """Its frame's script, whose calls are refused once the frame has another document."""
        return Facade(lambda request: self.frame._ask({**request, "document": self.document}))

    async def _ask(self, request: Json) -> Any:
        request = {**request, **self._unchecked, "document": self.document, "id": self.id}
        self._unchecked.clear()
        try:
            return await self.frame._ask(request)
        except FrameGone:
            raise PageRefusal("other_document") from None

    def sibling(self, element_id: int) -> Element:
        return Element(self.frame, self.document, element_id)


class Obscured(PageRefusal):
    """A refusal that names the element which lies over the target."""

    def __init__(self, reason: str, details: Json, frame: Frame) -> None:
        super().__init__(reason, details)
        element_id, self.role, self.name, self.words = details["cover"]
        self.element = frame.element(element_id)

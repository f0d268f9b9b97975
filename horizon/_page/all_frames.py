"""Puts one question to every frame of a page, and gathers the answers into a tree."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from horizon._json import Json
from horizon._page.frames import Frame
from horizon._page.page import Page
from horizon.backends.contract import BackendError, FrameGone, Unsupported

_CHILD_SECONDS = 2.0
_MOST_CHILDREN = 100
_DEEPEST = 10


@dataclass
class Answer:
    """One frame's answer. `inner` has its child frames' answers by the iframe's id, or None for one that was late."""

    frame: Frame
    document: str
    value: Json
    inner: dict[int, Answer | None] = field(default_factory=dict)
    unasked: dict[int, str] = field(default_factory=dict)
    """The child frames that were skipped, each with the limit that they exceeded."""

    def flattened(self) -> list[Answer]:
        return [self, *(answer for child in self.inner.values() if child for answer in child.flattened())]

    @property
    def whole(self) -> bool:
        """No frame was late. Asking again would not bring those that a limit left out."""
        asked = (child for element_id, child in self.inner.items() if element_id not in self.unasked)
        return self.frame.opaque or all(child is not None and child.whole for child in asked)

    @property
    def limit(self) -> str | None:
        return next((limit for answer in self.flattened() for limit in answer.unasked.values()), None)


Question = Callable[[Frame], Coroutine[Any, Any, Json]]


async def ask_below(frame: Frame, value: Json, question: Question, seconds: float = _CHILD_SECONDS) -> Answer:
    """Put the question to each frame that `value` lists, and so on down. Each has a deadline of its own."""

    async def ask_child(element_id: int) -> Answer | None:
        # A second try finds the new document of a frame that navigated or was moved.
        for _ in range(2):
            try:
                child = await frame.child(element_id)
                return await ask_below(child, await child.within(seconds, question), question, seconds)
            except Unsupported:
                break
            except BackendError:
                frame.forget_child(element_id)
            except TimeoutError:
                break
        return None

    answer = Answer(frame, frame.document, value, dict.fromkeys(value["frames"]))
    asked = value["frames"][:_MOST_CHILDREN] if frame.depth < _DEEPEST else []
    limit = f"over {_MOST_CHILDREN} frames" if asked else f"frames nested over {_DEEPEST} deep"
    answer.unasked = dict.fromkeys(value["frames"][len(asked) :], limit)
    if asked:
        answer.inner.update(zip(asked, await asyncio.gather(*map(ask_child, asked)), strict=True))
    return answer


async def ask_all(page: Page, question: Question, seconds: float = _CHILD_SECONDS) -> Answer:
    """Ask the top frame, through a few changes of its document if need be, and then every frame below it."""
    for _ in range(5):
        frame, commits = page.top, page.load.commits
        try:
            return await ask_below(frame, await question(frame), question, seconds)
        except FrameGone:
            await page.until(lambda: page.load.commits != commits, 0.2)  # noqa: B023
    raise FrameGone("The page keeps navigating.")

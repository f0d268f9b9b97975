"""What a CDP session and a BiDi connection both do: give events to their handlers, and replies to their commands."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping

from horizon._json import Json

log = logging.getLogger(__name__)


def text_of(result: Mapping[str, object]) -> str:
    """The value of a script that should give a string. In its own world, a page can make that give none at all."""
    return str(result.get("value"))


class MessageDispatcher:
    def __init__(self) -> None:
        self._handlers: defaultdict[str, list[Callable[[Json], object]]] = defaultdict(list)
        self._replies: dict[int, asyncio.Future[Json]] = {}
        """By the id of each command that awaits one."""

    def _on(self, event: str, handler: Callable[[Json], object]) -> None:
        self._handlers[event].append(handler)

    def deliver(self, message: Json) -> None:
        if event := message.get("method"):
            for handler in self._handlers.get(event, ()):
                try:
                    handler(message.get("params", {}))
                except Exception:
                    # An error in one tab's handler must not keep events from the others.
                    log.exception("%s could not be handled", event)
        # The error for a command that the browser could not parse has no id.
        elif (reply := self._replies.get(message.get("id", 0))) and not reply.done():
            reply.set_result(message)

    def _answer_all(self, failure: Json) -> None:
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result(failure)

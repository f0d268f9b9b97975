"""What a panel keeps for each agent that reads it."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator

from horizon._core.control import Agent
from horizon._page.reader import Reader
from horizon._page.refs import Refs
from horizon.backends.bounded_dict import BoundedDict

_MOST_READERS = 32


class Readers:
    def __init__(self, refs: Refs) -> None:
        self._refs = refs
        self._readers = BoundedDict[Agent, Reader](_MOST_READERS)
        self._observation_numbers = itertools.count(1)
        self._waits: dict[Agent, object] = {}

    def of(self, agent: Agent) -> Reader:
        self._readers[agent] = reader = self._readers.get(agent) or Reader(self._refs, self._observation_numbers)
        return reader

    def forget(self, agent: Agent) -> None:
        self._readers.pop(agent, None)

    @contextlib.contextmanager
    def waiting(self, agent: Agent) -> Iterator[Callable[[], bool]]:
        """An agent has one wait at a time. What this yields says whether a newer one has begun."""
        self._waits[agent] = this_wait = object()
        try:
            yield lambda: self._waits.get(agent) is not this_wait
        finally:
            if self._waits.get(agent) is this_wait:
                del self._waits[agent]

"""A mapping that forgets its oldest entries."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class BoundedDict(OrderedDict[K, V]):
    """Setting a key makes it the newest. Past `most` entries the oldest goes, and `on_evicted` is called with it."""

    def __init__(self, most: int, on_evicted: Callable[[K, V], object] | None = None) -> None:
        super().__init__()
        self._most = most
        self._on_evicted = on_evicted

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._most:
            oldest = self.popitem(last=False)
            if self._on_evicted:
                self._on_evicted(*oldest)

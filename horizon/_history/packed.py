"""Holds what is kept of each step, but seldom read again, in about a twentieth of the memory."""

from __future__ import annotations

import marshal
import zlib
from typing import Generic, TypeVar, cast

T = TypeVar("T")
_QUICKEST = 1


class Packed(Generic[T]):
    """Of plain texts, numbers, tuples, lists and dicts. It never leaves the process."""

    __slots__ = ("_bytes",)

    def __init__(self, value: T) -> None:
        self._bytes = zlib.compress(marshal.dumps(value), _QUICKEST)  # type: ignore[arg-type]

    def unpacked(self) -> T:
        return cast("T", marshal.loads(zlib.decompress(self._bytes)))

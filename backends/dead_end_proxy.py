"""A proxy port that leads nowhere, for what a shared browser would send outside any panel's context."""

from __future__ import annotations

import functools
import socket


@functools.cache
def _reserved() -> socket.socket:
    """The socket is bound but never listens, so no other program can listen on its port."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def port() -> int:
    return int(_reserved().getsockname()[1])

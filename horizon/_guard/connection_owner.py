"""Tells whether a loopback connection comes from a process of this user.

Chromium gives a SOCKS proxy no password, so the system is asked who holds the other end.
"""

from __future__ import annotations

import contextlib
import os
import socket
import struct
import sys
from collections.abc import Iterator

import psutil

from horizon.backends.bounded_dict import BoundedDict

End = tuple[str, int]
_MOST_REMEMBERED = 32

if sys.platform == "linux":
    # See sock_diag(7).
    _NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
    _ESTABLISHED = 1
    _ANY = 0xFFFF_FFFF
    _HEADER = struct.Struct("=IHHII")
    _QUESTION = struct.Struct("=BBxxI36sIII")
    _ENDS = struct.Struct("!HH16s16s")
    _STATE_AND_USER = struct.Struct("=xB62xI")

    def _kernel_says_own(peer: End, listener: End) -> bool | None:
        """None if the kernel will not say, as in some containers."""
        ends = _ENDS.pack(peer[1], listener[1], socket.inet_aton(peer[0]), socket.inet_aton(listener[0]))
        question = _QUESTION.pack(socket.AF_INET, socket.IPPROTO_TCP, _ANY, ends, 0, _ANY, _ANY)
        header = _HEADER.pack(_HEADER.size + len(question), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0)
        try:
            with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
                kernel.send(header + question)
                answer = kernel.recv(4096, socket.MSG_DONTWAIT)
        except OSError:
            return None
        if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:
            return None
        state, user = _STATE_AND_USER.unpack_from(answer, _HEADER.size)
        # A socket that its process has closed is listed as root's.
        return bool(state == _ESTABLISHED and user == os.geteuid())

else:

    def _kernel_says_own(peer: End, listener: End) -> bool | None:
        return None


def _user_of(process: psutil.Process) -> object:
    if sys.platform == "win32":
        return process.username()
    return process.uids().effective


class Peers:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._recent = BoundedDict[psutil.Process, None](_MOST_REMEMBERED)

    def is_own(self, connection: socket.socket) -> bool:
        """False if it cannot be told. Blocks."""
        try:
            peer, listener = connection.getpeername(), connection.getsockname()
        except OSError:
            return False
        said = _kernel_says_own(peer, listener)
        return self._is_held_by_own_process(peer, listener) if said is None else said

    def _candidates(self) -> Iterator[psutil.Process]:
        """A browser makes all its connections from one process, so the search of all of them is rare."""
        yield from reversed([*self._recent])
        yield from reversed([*psutil.process_iter()])

    def _is_held_by_own_process(self, peer: End, listener: End) -> bool:
        user = _user_of(psutil.Process())
        for process in self._candidates():
            with contextlib.suppress(psutil.Error, OSError):
                held = process.net_connections("tcp4") if _user_of(process) == user else []
                if any((one.laddr, one.raddr) == (peer, listener) for one in held):
                    self._recent[process] = None
                    return True
        return False

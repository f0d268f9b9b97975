"""How many files this process may open, and so how many connections the egress proxy can carry."""

from __future__ import annotations

import contextlib
import sys

_WANTED = 10_240
"""The most that macOS grants."""
_KEPT_FOR_THE_APP = 80
ENOUGH = 1_024

if sys.platform == "win32":

    def raise_limit() -> int:
        return _WANTED  # Sockets do not count against a limit there.

else:
    import resource

    def raise_limit() -> int:
        """As far as the system lets a process. Returns the limit then in force."""
        soft, hard = (
            _WANTED if one == resource.RLIM_INFINITY else one for one in resource.getrlimit(resource.RLIMIT_NOFILE)
        )
        if soft < (wanted := min(hard, _WANTED)):
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
                return wanted
        return soft


def connections_within(limit: int) -> int:
    """How many connections fit within a limit on open files. Each takes two sockets."""
    return max(1, (limit - _KEPT_FOR_THE_APP) // 2)


def complaint(limit: int) -> str:
    return f"Horizon may open only {limit} files, too few for many connections. Raise the hard limit of `ulimit -n`"

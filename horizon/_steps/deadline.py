"""When the gate gives up on a call. Each stage ends earlier than that, to leave time for the stages after it."""

from __future__ import annotations

import time

_TO_SEND = 0.2
"""To redact and send a reply."""
_TO_ANSWER = 2.0
"""To read the page after a wait, and send the reply."""
_TO_READ_BACK = 3.0
"""To read an action's target back, read the page, and send the reply."""
_SHORTEST_STEP = 2.0
_BEYOND_A_TIMEOUT = 5.0


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.began = time.monotonic()
        self._at = self.began + seconds

    def allow(self, timeout_millis: int) -> None:
        """Make room for a timeout that the caller chose."""
        self._at = max(self._at, self.began + timeout_millis / 1000 + _BEYOND_A_TIMEOUT)

    @property
    def seconds_left(self) -> float:
        return self._at - time.monotonic()

    def for_wait(self, wanted_millis: int) -> float:
        """In seconds. It leaves time to answer, however long the call was queued."""
        return max(0, min(wanted_millis / 1000, self.seconds_left - _TO_ANSWER))

    def for_snapshot(self, wanted_seconds: float) -> float:
        return min(wanted_seconds, self.seconds_left - _TO_SEND)

    @property
    def settled_by(self) -> float:
        """The moment, on the monotonic clock, after which no action waits for its effect."""
        return self._at - _TO_READ_BACK

    @property
    def allows_a_step(self) -> bool:
        return self.seconds_left >= _TO_READ_BACK + _SHORTEST_STEP

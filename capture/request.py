"""The one model of a network request: for a page's watch, the list of recent requests, and a capture's table."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from horizon.backends import events
from horizon.backends.network import is_certificate_error
from horizon.capture.truncation import cut


@dataclass(slots=True, eq=False)
class Request:
    id: str
    url: str
    method: str
    kind: events.RequestKind = "other"
    redirected: bool = False
    status: int | None = None
    error: str | None = None
    ended: bool = False
    mocked: bool = False
    started_at: float = field(default_factory=time.monotonic)
    answered_at: float = 0.0
    """When its headers came, or 0. Only a live request has a true one."""

    @classmethod
    def started_by(cls, event: events.RequestStarted) -> Request:
        return cls(event.id, event.url, event.method, event.kind, event.redirected)

    def apply(self, event: events.ResponseStarted | events.RequestEnded) -> None:
        self.mocked |= event.mocked
        if isinstance(event, events.ResponseStarted):
            self.status, self.answered_at = event.status, time.monotonic()
        else:
            self.ended = True
            self.error = event.error or self.error

    @property
    def holds_up_drawing(self) -> bool:
        return self.kind in ("script", "frame") or (self.kind == "fetch" and not self.status)

    @property
    def failure(self) -> str | None:
        """One line that says how it failed, if it did. A request that the page itself aborted has not failed."""
        if self.status and self.status < 400:
            return None
        outcome = self.status or self.error
        if not outcome or ("ABORTED" in str(outcome) and not self.mocked):
            return None
        return f"{self.method} {cut(self.url, 200)}: {outcome}{' (mocked)' if self.mocked else ''}"

    @property
    def met_a_bad_certificate(self) -> bool:
        return is_certificate_error(self.error or "")

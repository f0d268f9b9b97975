"""Where a tab is, and how far its document or its client-side route has loaded. `load_waits.py` waits on this."""

from __future__ import annotations

import time

from horizon._page.idle_noise import IdleNoise
from horizon._page.requests import Requests
from horizon.backends import events

_STAGES = ("commit", "dom_content_loaded", "load")
# When a route's requests start, from the change of address. A router may ask for its view just before that.
_ROUTE_ASKS_SECONDS = (-0.1, 3.0)
_ROUTE_SECONDS = 10.0


class LoadState:
    def __init__(self, requests: Requests, noise: IdleNoise) -> None:
        self.url = "about:blank"
        self.stage = "load"
        self.failed = False
        """The document is the browser's error page."""
        self.commits = 0
        """How many documents this tab has had."""
        self.navigating = False
        self.navigations = 0
        self.has_arrived = True
        """The document's first requests were waited for."""
        self.was_read = True
        """A reading has waited for it to draw something. A route change that no action watched resets this."""
        self.shown_at = 0.0
        """When the document was parsed, or last changed its route with no action watching."""
        self.routed_at: float | None = None
        """When the route changed, until the new view is known to be there."""
        self.is_route_awaited = False
        """A reading has begun to wait for that view."""
        self._requests, self._noise = requests, noise

    def reached(self, stage: str) -> bool:
        return _STAGES.index(self.stage) >= _STAGES.index(stage)

    def has_left(self, commits: int) -> bool:
        """Whether the document that was current at this count of commits is gone, or about to go."""
        return self.navigating or self.commits != commits

    @property
    def in_progress(self) -> bool:
        return self.navigating or self.stage != "load"

    @property
    def is_parsed(self) -> bool:
        return self.reached("dom_content_loaded") and not self.navigating

    @property
    def awaits_view(self) -> bool:
        """The route has changed, and the requests made then are unanswered. The old view may still be showing."""
        if self.routed_at is None or time.monotonic() > self.routed_at + _ROUTE_SECONDS:
            return False
        in_flight = self._requests.in_flight.values()
        first, last = (self.routed_at + seconds for seconds in _ROUTE_ASKS_SECONDS)
        return any(one.holds_up_drawing and first <= one.started_at <= last for one in in_flight)

    @property
    def is_readable(self) -> bool:
        return self.is_parsed and not self.awaits_view

    def note_arrived(self) -> None:
        self.has_arrived = True

    def note_read(self) -> None:
        self.was_read = True

    def note_route_awaited(self) -> None:
        self.is_route_awaited = True

    def note_view_shown(self) -> None:
        self.routed_at = None

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.NavigationStarted() if not self.navigating:
                self.navigations += 1
                self.navigating = True
            case events.NavigationEnded() | events.Crashed() | events.Closed():
                self.navigating = False
            case events.Committed(same_document=False):
                self.url, self.failed = event.url, event.failed
                self.commits += 1
                self.stage = "commit"
                self.navigating = self.has_arrived = self.was_read = False
                self.routed_at = None
            case events.Committed(url) if url != self.url:
                self.url = url
                self.routed_at = time.monotonic()
                self.is_route_awaited = False
                if not self._noise.is_watched:
                    self.shown_at = self.routed_at
                    self.was_read = False
            case events.Loaded(stage) if not self.reached(stage):
                if self.stage == "commit":
                    self.shown_at = time.monotonic()
                self.stage = stage

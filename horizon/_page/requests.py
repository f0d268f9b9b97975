"""The network requests of a tab's current document."""

from __future__ import annotations

from collections import deque

from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.capture.request import Request

_MOST_IN_FLIGHT = 2_000


class Requests:
    def __init__(self) -> None:
        self.document: Request | None = None
        """The latest request for a top document, which may not have committed yet."""
        self.in_flight = BoundedDict[str, Request](_MOST_IN_FLIGHT)
        self.failed: deque[Request] = deque(maxlen=200)
        """Those that failed, other than the document's own."""

    @property
    def are_quiet(self) -> bool:
        """Nothing is in flight that the page may need before it draws."""
        return not any(one.holds_up_drawing for one in self.in_flight.values())

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.RequestStarted():
                self.in_flight[event.id] = started = Request.started_by(event)
                if event.kind == "document":
                    self.document = started
            case events.ResponseStarted() | events.RequestEnded() if request := self.in_flight.get(event.id):
                had_failed = request.failure
                request.apply(event)
                if request.ended:
                    del self.in_flight[event.id]
                if request.failure and not had_failed and request.kind != "document":
                    self.failed.append(request)
            case events.Committed(same_document=False):
                self.failed.clear()
                for key in [key for key, one in self.in_flight.items() if one is not self.document]:
                    del self.in_flight[key]

"""A panel's last requests, from the events that every tab reports anyway."""

from __future__ import annotations

import itertools

from horizon._json import Json
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.network import RECENT_REQUESTS
from horizon.capture.truncation import cut

_LONGEST_URL = 2_000


class RecentRequests:
    def __init__(self) -> None:
        self._requests = BoundedDict[tuple[str, str], Json](RECENT_REQUESTS)
        self._numbers = itertools.count(1)

    def note(self, tab_id: str, event: events.RequestStarted | events.ResponseStarted | events.RequestEnded) -> None:
        key = tab_id, event.id
        if isinstance(event, events.RequestStarted):
            named = {
                "request_id": f"r{next(self._numbers)}",
                "method": event.method,
                "url": cut(event.url, _LONGEST_URL),
            }
            self._requests[key] = {**named, "pending": True}
        elif request := self._requests.get(key):
            request.update({"mocked": True} if event.mocked else {})
            if isinstance(event, events.ResponseStarted):
                request["status"] = event.status
            else:
                request.pop("pending", None)
                request.update({"error": event.error} if event.error else {})

    def listed(self) -> list[Json]:
        return [dict(request) for request in self._requests.values()]

    def find(self, request_id: str) -> tuple[str, str, Json] | None:
        """Its tab, the backend's id of it, and what is listed."""
        return next(((*key, dict(one)) for key, one in self._requests.items() if one["request_id"] == request_id), None)

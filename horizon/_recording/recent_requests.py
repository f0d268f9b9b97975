"""A panel's last requests, which agents can list with no capture running."""

from __future__ import annotations

import itertools

from horizon._json import Json, if_set
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.network import RECENT_REQUESTS
from horizon.capture.request import Request
from horizon.capture.truncation import cut

_LONGEST_URL = 2_000


def _listed(request_id: str, request: Request) -> Json:
    return if_set(
        request_id=request_id,
        method=request.method,
        url=request.url,
        pending=not request.ended,
        mocked=request.mocked,
        status=request.status,
        error=request.error,
    )


class RecentRequests:
    """A page forgets a document's requests when it leaves the document, so this keeps copies of its own."""

    def __init__(self) -> None:
        self._requests = BoundedDict[tuple[str, str], tuple[str, Request]](RECENT_REQUESTS)
        """By the tab's id and the backend's id. Each comes with the id by which agents know it."""
        self._numbers = itertools.count(1)

    def note(self, tab_id: str, event: events.RequestStarted | events.ResponseStarted | events.RequestEnded) -> None:
        key = tab_id, event.id
        if isinstance(event, events.RequestStarted):
            request = Request.started_by(event)
            request.url = cut(request.url, _LONGEST_URL)
            self._requests[key] = f"r{next(self._numbers)}", request
        elif key in self._requests:
            self._requests[key][1].apply(event)

    def listed(self) -> list[Json]:
        return [_listed(*one) for one in self._requests.values()]

    def find(self, request_id: str) -> tuple[str, str, Json] | None:
        """Its tab's id, the backend's id for it, and what is listed of it."""
        return next(((*key, _listed(*one)) for key, one in self._requests.items() if one[0] == request_id), None)

"""Works out which of a tab's pages a request belongs to, for a HAR's `pages`.

A visit begins with the request for its document.
"""

from __future__ import annotations

import itertools
from typing import NamedTuple

from horizon.backends import events

_numbers = itertools.count(1)


class PageVisit(NamedTuple):
    id: str
    url: str


def _visit_to(url: str) -> PageVisit:
    return PageVisit(f"page_{next(_numbers)}", url)


class VisitTracker:
    def __init__(self) -> None:
        self._shown = _visit_to("about:blank")
        self._coming: PageVisit | None = None
        self._document = ""
        self._is_answered = False

    def of(self, request_id: str = "") -> PageVisit:
        """The visit of a request or a socket that begins now."""
        # Firefox may report a document's first requests before it reports the document's commit.
        is_coming = self._is_answered or request_id == self._document
        return self._coming if self._coming and is_coming else self._shown

    def follow(self, event: events.Event) -> None:
        match event:
            case events.RequestStarted(kind="document"):
                self._document, self._is_answered = event.id, False
                self._coming = self._coming if self._coming and event.redirected else _visit_to(event.url)
            case events.ResponseStarted() if event.id == self._document:
                self._is_answered = True
            case events.Committed(same_document=False):
                # A page restored from the browser's memory had no request, so its visit begins here.
                self._shown, self._coming = self._coming or _visit_to(event.url), None
            case events.NavigationEnded():
                self._coming = None

"""Reports the requests that a Content Security Policy blocked as failed requests.

Browsers report few of these themselves, so `assets/blocked.js` writes a marked console line for each.
"""

from __future__ import annotations

import functools
import itertools
import json
import re
import secrets
from typing import cast

from horizon.assets.bundler import bundle
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict

BLOCKED = "blocked by the page's Content Security Policy"
# The script uses the console because its lines arrive in order with the page's requests.
_MARK = secrets.token_hex(12)
_LINE = re.compile(rf"{_MARK} (fetch|stream|frame|script|other) (\S{{1,40}}) (\S+)")
_REMEMBERED = 500
_LONGEST_URL = 2_000
_numbers = itertools.count(1)


@functools.cache
def reporting_script() -> str:
    return f"{bundle('blocked')}.reportBlocked({json.dumps(_MARK)})"


class BlockedRequests:
    def __init__(self) -> None:
        self._under_way = BoundedDict[str, str](_REMEMBERED)
        self._reported = BoundedDict[str, str](_REMEMBERED)
        """The addresses, by request, of those that the browser has reported by itself."""

    def instead_of(self, event: events.Event) -> list[events.Event] | None:
        """The events that replace one of the script's console lines. None for any other event."""
        match event:
            case events.RequestStarted():
                self._under_way[event.id] = event.url[:_LONGEST_URL]
            case events.RequestEnded():
                if (url := self._under_way.pop(event.id, None)) and event.error == BLOCKED:
                    self._reported[event.id] = url
            case events.ConsoleLine(text=text) if text.startswith(_MARK):
                found = _LINE.fullmatch(text)
                return self._request(*found.groups()) if found else []
        return None

    def _request(self, kind: str, method: str, url: str) -> list[events.Event]:
        if reported := next((request_id for request_id, one in self._reported.items() if one == url), None):
            del self._reported[reported]
        if reported or url.endswith("/favicon.ico"):
            return []
        started = events.RequestStarted(f"b{next(_numbers)}", url, method.upper(), cast(events.RequestKind, kind))
        return [started, events.RequestEnded(started.id, BLOCKED)]

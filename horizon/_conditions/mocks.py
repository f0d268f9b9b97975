"""One panel's mocks, and which of them answers a request."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable
from dataclasses import dataclass

from horizon._conditions.har_replay import HarReplay
from horizon._json import Json
from horizon._wire.results import Refusal
from horizon.backends.conditions import InterceptedRequest, MockResponse
from horizon.backends.network import Headers, header
from horizon.capture.wildcards import matches

MOST_MOCKS = 100


@dataclass(eq=False)
class Mock:
    given: Json
    """The arguments that added it."""
    answer: MockResponse
    har: HarReplay | None = None
    id: str = ""
    hits: int = 0
    last_hit: int = 0
    """The panel's count of hits when this mock was last hit."""

    def fits(self, method: str, url: str) -> bool:
        return (
            self.hits != self.given.get("times")
            and self.given.get("method", method) == method
            and matches([self.given.get("url_pattern") or ""], url)
            and (self.har is None or self.har.has(method, url))
        )


def _readable_by_its_page(asked: InterceptedRequest, headers: Headers) -> Headers:
    """Adds CORS headers, and forbids caching: a cached mock would later pass for the server's answer."""
    kept = [(name, value) for name, value in headers if name.lower() != "cache-control"]
    kept.append(("Cache-Control", "no-store"))
    if (origin := header(asked.headers, "origin")) and not header(headers, "access-control-allow-origin"):
        kept += [("Access-Control-Allow-Origin", origin), ("Access-Control-Allow-Credentials", "true")]
    return kept


class Mocks:
    def __init__(self, is_open: Callable[[str], bool], changed: Callable[[], None]) -> None:
        """`is_open` says whether the policy lets the browser go to an address."""
        self.all: list[Mock] = []
        self.hits = 0
        self._is_open, self._changed = is_open, changed
        self._numbers = itertools.count(1)

    def add(self, mock: Mock) -> None:
        if len(self.all) >= MOST_MOCKS:
            raise Refusal("limit_reached", f"A panel holds at most {MOST_MOCKS} mocks. Remove one.")
        mock.id = f"m{next(self._numbers)}"
        self.all.append(mock)

    def hit_since(self, hits: int) -> list[str]:
        return [mock.id for mock in self.all if mock.last_hit > hits]

    def answer(self, asked: InterceptedRequest) -> MockResponse | None:
        """The latest mock that fits decides."""
        announced = asked.method == "OPTIONS" and header(asked.headers, "access-control-request-method")
        fitting = [one for one in reversed(self.all) if one.fits(announced or asked.method, asked.url)]
        if not fitting or not self._is_open(asked.url):
            return None
        if announced:
            mock = fitting[0]
            # This is a CORS preflight. The mock answers it too, as the server may be gone.
            allowed = [("Access-Control-Allow-Methods", announced), ("Access-Control-Max-Age", "0")]
            allowed += [("Access-Control-Allow-Headers", header(asked.headers, "access-control-request-headers"))]
            is_only_late = not (mock.har or mock.answer.status or mock.answer.fails)
            return None if is_only_late else MockResponse(204, _readable_by_its_page(asked, allowed))
        for mock in fitting:
            if answer := mock.har.answer(asked) if mock.har else mock.answer:
                self.hits += 1
                mock.hits += 1
                mock.last_hit = self.hits
                self._changed()
                headers = _readable_by_its_page(asked, answer.headers)
                return dataclasses.replace(answer, headers=headers, seconds=mock.answer.seconds)
        return None

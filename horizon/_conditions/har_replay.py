"""Answers requests from a HAR file."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from horizon._conditions.har_file import HarFile
from horizon._conditions.request_bodies import NO_BODY, Body, Fields, Fit, body_fit, body_of, query_fields, value_fit
from horizon._wire.results import invalid
from horizon.backends.conditions import InterceptedRequest, MockResponse
from horizon.backends.network import header
from horizon.capture.masking import MASK


class _Entry(NamedTuple):
    query: Fields
    body: Body | None
    answer: MockResponse


def _split(url: str) -> tuple[str, Fields]:
    place, _, query = url.partition("#")[0].partition("?")
    return place, query_fields(query)


def _gist(answer: MockResponse) -> tuple[int | None, str, bytes]:
    return answer.status, header(answer.headers, "location"), answer.body


class HarReplay:
    def __init__(self, path: Path, allowed: Callable[[str], Path]) -> None:
        """Blocks. Raises Refusal. `allowed` is asked for each file that the HAR names."""
        self._entries: defaultdict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self._turns: Counter[int] = Counter()
        self.usable = self.unusable = 0
        for method, url, body, answer in HarFile(path, allowed).entries():
            if answer:
                place, query = _split(url)
                self._entries[method, place].append(_Entry(query, body, answer))
            if answer and body:
                self.usable += 1
            else:
                self.unusable += 1
        self._masked = [key for key in self._entries if MASK in key[1]]
        """Those with a masked part in their path, such as an account's number."""
        if not self.usable:
            raise invalid(f"{path.name} has no entry with both its bodies. Capture with include_http_bodies.")

    def has(self, method: str, url: str) -> bool:
        return bool(self._at(method, url))

    def _at(self, method: str, url: str) -> list[tuple[Fit, _Entry]]:
        place, query = _split(url)
        keys = [(method, place), *(key for key in self._masked if key[0] == method)]
        fits = ((value_fit(key[1], place), self._entries.get(key, ())) for key in keys)
        entries = ((fit, one) for fit, some in fits if fit for one in some)
        return [(fit, one) for of_place, one in entries if (fit := min(of_place, value_fit(one.query, query)))]

    def answer(self, asked: InterceptedRequest) -> MockResponse | None:
        """None if the file lacks the request. One that was made several times gets its answers in their order.

        A request that may be in the file, but cannot be told from others, fails: a guess could be another's answer,
        and the live server would get what was meant for the file.
        """
        has_body = asked.method not in ("GET", "HEAD")
        body = body_of(asked.body, header(asked.headers, "content-type")) if has_body else NO_BODY
        fits = [(min(fit, body_fit(one.body, body)), one) for fit, one in self._at(asked.method, asked.url)]
        best = max((fit for fit, _ in fits), default=Fit.NO)
        if best == Fit.NO:
            return None
        fitting = [one for fit, one in fits if fit == best]
        is_in_doubt = best == Fit.LIKELY and len({_gist(one.answer) for one in fitting}) > 1
        if best == Fit.UNREADABLE or is_in_doubt:
            return MockResponse(fails=True)
        turn = self._turns[id(fitting[0])]
        self._turns[id(fitting[0])] += 1
        return fitting[min(turn, len(fitting) - 1)].answer

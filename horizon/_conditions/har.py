"""Answers requests from a HAR file."""

from __future__ import annotations

import base64
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl

from horizon._wire.results import Json, invalid
from horizon.backends.conditions import Answer, Asked
from horizon.capture.masking import MASK

_LARGEST_FILE = 256 * 1024 * 1024
# The file has each body unpacked, and no longer as long as it was.
_OUTDATED = ("content-encoding", "content-length", "transfer-encoding", "connection", "keep-alive")
_NO_BODY = ("Body unavailable", "Not the real body", "Truncated")


class _Entry(NamedTuple):
    query: dict[str, str]
    sent: bytes | None
    answer: Answer


def _split(url: str) -> tuple[str, dict[str, str]]:
    place, _, query = url.partition("#")[0].partition("?")
    return place, dict(parse_qsl(query, keep_blank_values=True))


def _answer_of(response: Json) -> Answer | None:
    """None if the file does not say what the server sent."""
    status, content = int(response["status"]), response.get("content", {})
    text, is_redirect = content.get("text"), status // 100 == 3 and status != 304
    is_missing = text is None and not is_redirect and (content.get("size", 0) > 0 or status == 304)
    if not 200 <= status <= 599 or is_missing or content.get("comment", "").startswith(_NO_BODY):
        return None
    is_binary = content.get("encoding") == "base64"
    body = base64.b64decode(text or "") if is_binary else (text or "").encode(errors="replace")
    headers = [
        (name, line if is_binary or name.lower() != "content-type" else _as_utf8(line))
        for one in response.get("headers", ())
        if (name := one["name"]).lower() not in _OUTDATED and not name.startswith(":")
        for line in one["value"].splitlines()
        if MASK not in line
    ]
    return Answer(200 if status == 304 else status, headers, body)


def _as_utf8(content_type: str) -> str:
    kind, names_one, _ = content_type.lower().partition("charset=")
    return f"{kind}charset=utf-8" if names_one else content_type


class Har:
    def __init__(self, path: Path) -> None:
        """Blocks. Raises Refusal."""
        self._entries: defaultdict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self._turns: Counter[int] = Counter()
        self.usable = self.unusable = 0
        if path.stat().st_size > _LARGEST_FILE:
            raise invalid(f"{path.name} is over 256 MiB.")
        try:
            for entry in json.loads(path.read_bytes())["log"]["entries"]:
                self._add(entry["request"], _answer_of(entry["response"]))
        except json.JSONDecodeError as error:
            raise invalid(f"{path.name} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
            raise invalid(f"{path.name} is no HAR file: it needs log.entries, with requests and responses.") from None
        if not self.usable:
            raise invalid(f"{path.name} has no response with its body. Capture with include_http_bodies.")

    def _add(self, request: Json, answer: Answer | None) -> None:
        if answer is None:
            self.unusable += 1
            return
        place, query = _split(request["url"])
        sent = request.get("postData", {}).get("text")
        self._entries[request["method"].upper(), place].append(
            _Entry(query, sent and sent.encode(errors="replace"), answer)
        )
        self.usable += 1

    def has(self, method: str, url: str) -> bool:
        return bool(self._fitting(method, url))

    def _fitting(self, method: str, url: str) -> list[_Entry]:
        place, query = _split(url)
        alike = (one for one in self._entries.get((method, place), ()) if one.query.keys() == query.keys())
        return [one for one in alike if all(value in (query[name], MASK) for name, value in one.query.items())]

    def answer(self, asked: Asked) -> Answer:
        """A request that was made several times gets its answers in their order, and then the last one again."""
        fitting = self._fitting(asked.method, asked.url)
        fitting = [one for one in fitting if asked.body and one.sent == asked.body] or fitting
        turn = self._turns[id(fitting[0])]
        self._turns[id(fitting[0])] += 1
        return fitting[min(turn, len(fitting) - 1)].answer

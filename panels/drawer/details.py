"""The drawer's details of one request (its headers and bodies) or of one WebSocket (its frames)."""

from __future__ import annotations

import asyncio
import json
import re
import shlex
import time
from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QApplication, QWidget

from horizon._json import Json
from horizon._person import well_formed
from horizon.capture.exchanges import Exchange, Exchanges
from horizon.capture.masking import MASK
from horizon.capture.record_log import epoch_of
from horizon.panels.kit.choices import ChoiceRow
from horizon.panels.kit.toast import toast
from horizon.panels.kit.widgets import Button, code_box, column, row

_LONGEST_BODY, _LONGEST_FRAME = 20_000, 300
_FRAMES_A_PAGE = 100
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[][{},:]|[^][{},:\s]+')
_CURLS_OWN = ("host", "content-length", "accept-encoding", "connection")


def _indented(text: str) -> str:
    """JSON is spread over lines. Its strings and numbers stay as they were written."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    pieces, depth = [], 0
    for token in _JSON_TOKEN.findall(text[:_LONGEST_BODY]):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        line = "\n" + "  " * depth
        if token in ("{", "[", ","):
            token += line
        elif token in ("}", "]"):
            token = line + token
        elif token == ":":
            token = ": "
        pieces.append(token)
    return "".join(pieces)


def curl_command(records: dict[str, Json]) -> str:
    """For a POSIX shell. What the capture masked stays masked."""
    request = records["http_request"]
    words = ["curl", "--globoff", "--compressed", "--url", request["url"]]
    if request["method"] == "HEAD":
        words.append("--head")
    elif request["method"] != "GET":
        words += ["--request", request["method"]]
    for name, value in records.get("http_response", {}).get("request_headers") or request["headers"]:
        if name[:1] not in (":", "@") and name.lower() not in _CURLS_OWN:
            words += ["--header", f"{name}: {value}"]
    if request.get("payload") and not (request.get("encoding") or request.get("truncated")):
        words += ["--data-raw", request["payload"]]
    return shlex.join(words)


def _payload(record: Json, longest: int) -> str:
    if reason := record.get("body_unavailable"):
        return str(reason)
    shown = _indented(record.get("payload", ""))
    notes = (
        record.get("body_substituted"),
        record.get("encoding") == "base64" and "binary, as base64",
        record.get("truncated") and "cut in the capture",
        len(shown) > longest and "only its start is shown",
    )
    return "".join(f"[{note}] " for note in notes if note) + shown[:longest]


def _headers(exchange: Exchange, records: dict[str, Json]) -> Iterator[str]:
    yield f"{exchange.method} {exchange.url[:_LONGEST_BODY]}"
    yield " ".join(map(str, filter(None, (exchange.status, exchange.error)))) or "No answer yet"
    request = records.get("http_request") or records.get("websocket_created", {})
    response = records.get("http_response") or records.get("websocket_opened", {})
    timings: Json = next((record["timings"] for record in reversed(records.values()) if "timings" in record), {})
    sections = {
        "Response headers": response.get("headers"),
        "Request headers": response.get("request_headers") or request.get("headers"),
        "Timings": [(name, f"{millis} ms") for name, millis in timings.items() if millis >= 0],
    }
    for title, pairs in sections.items():
        if pairs:
            yield f"\n{title}"
            yield from (f"  {name}: {value[:_LONGEST_BODY]}" for name, value in pairs)


def _bodies(records: dict[str, Json]) -> Iterator[str]:
    for title, kind in (("Request", "http_request"), ("Response", "http_response_body")):
        if body := _payload(records.get(kind, {}), _LONGEST_BODY):
            yield f"{title}\n{body}\n"


def _frames(table: Exchanges, exchange: Exchange, pages_back: int) -> Iterator[str]:
    """Newest first."""
    end = exchange.frame_count - pages_back * _FRAMES_A_PAGE
    start = max(0, end - _FRAMES_A_PAGE)
    for record in reversed(table.frames(exchange, start, end - start)):
        epoch = epoch_of(record["at"])
        at = f"{time.strftime('%H:%M:%S', time.localtime(epoch))}.{int(epoch % 1 * 1000):03}"
        way = "↑" if record["kind"].endswith("sent") else "↓"
        yield " ".join([at, way, *_payload(record, _LONGEST_FRAME).split()])


class RequestDetails(QWidget):
    def __init__(self, wake: Callable[[], None], close: Callable[[], None]) -> None:
        super().__init__()
        self.text = code_box("Details")
        self._wake = wake
        self._exchange: Exchange | None = None
        self._shown: object = None
        self._pages_back, self._command = 0, ""
        self._part = ChoiceRow({"headers": "Headers", "content": "Body"}, lambda _: wake())
        self._older = Button("Older frames", "earlier", lambda: self._turn(1))
        self._newer = Button("Newer frames", "later", lambda: self._turn(-1))
        self._curl = Button("Copy as cURL", "copy", self._copy)
        heading = row(
            self._part, self._older, self._newer, self._curl, Button("Close the details", "close", close), spacing=2
        )
        self.setLayout(column(heading, self.text, spacing=4))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._command)
        toast(self, "Copied as cURL." + " Fill in the values that are masked." * (MASK in self._command))

    def _turn(self, pages: int) -> None:
        self._pages_back = max(0, self._pages_back + pages)
        self._wake()

    async def show_exchange(self, table: Exchanges, exchange: Exchange) -> None:
        """Raises OSError if the capture's file is gone."""
        if exchange is not self._exchange:
            self._exchange, self._pages_back = exchange, 0
        is_socket, headers = exchange.type == "websocket", self._part.chosen == "headers"
        self._part.buttons["content"].restyle(f"Frames ({exchange.frame_count:,})" if is_socket else "Body")
        self._curl.setVisible(not is_socket)
        last_page = max(0, exchange.frame_count - 1) // _FRAMES_A_PAGE
        self._pages_back = back = min(self._pages_back, last_page)
        for button, possible in ((self._older, back < last_page), (self._newer, back > 0)):
            button.setVisible(is_socket and not headers)
            button.setEnabled(possible)
        # New frames do not move what the person is reading.
        live = is_socket and not (
            headers or back or self.text.verticalScrollBar().value() or self.text.textCursor().hasSelection()
        )
        key = exchange, headers, back, len(exchange.offsets)
        if key == self._shown and not live:
            return

        def read() -> str:
            if is_socket and not headers:
                return "\n".join(_frames(table, exchange, back)) or "No frames yet."
            records = table.details(exchange)
            self._command = "" if is_socket else well_formed(curl_command(records))
            return "\n".join(_headers(exchange, records) if headers else _bodies(records)) or "No body was captured."

        self._shown, text = key, well_formed(await asyncio.to_thread(read))
        if text != self.text.toPlainText():
            self.text.setPlainText(text)

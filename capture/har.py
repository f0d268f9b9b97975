"""Writes HAR 1.2 from a capture's file, one entry at a time. Names with an underscore come from Chrome's DevTools."""

from __future__ import annotations

from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO
from urllib.parse import parse_qsl

from horizon._json import Json, if_set
from horizon.backends.network import Headers, header
from horizon.capture.exchanges import Exchange, Exchanges
from horizon.capture.files import reserve
from horizon.capture.record_log import encoded, epoch_of, timestamp

_TEXT, _BINARY = 1, 2


def _named(pairs: Headers) -> list[Json]:
    return [{"name": name, "value": value} for name, value in pairs]


def _cookies(texts: list[str]) -> list[Json]:
    pairs = [text.strip().partition("=") for text in texts if text.strip()]
    return _named([(name, value) for name, _, value in pairs])


def _remark(record: Json) -> Json:
    """A HAR comment that says what is wrong with a payload, if anything is."""
    if problem := record.get("body_unavailable"):
        return {"comment": f"Body unavailable. {problem}"}
    if problem := record.get("body_substituted"):
        return {"comment": f"Not the real body. {problem}"}
    return {"comment": f"Truncated from {record['payload_bytes']} bytes."} if record.get("truncated") else {}


def _request(row: Exchange, asked: Json, answer: Json) -> Json:
    headers = answer.get("request_headers") or asked.get("headers", [])
    request = {
        "method": row.method,
        "url": row.url,
        "httpVersion": answer.get("protocol", ""),
        "cookies": _cookies(header(headers, "cookie").split(";")),
        "headers": _named(headers),
        "queryString": _named(parse_qsl(row.url.partition("#")[0].partition("?")[2], keep_blank_values=True)),
        "headersSize": -1,
        "bodySize": asked.get("payload_bytes", 0 if row.method == "GET" else -1),
    }
    if missing := answer.get("request_bytes_missing"):
        asked = {**asked, "body_unavailable": f"The browser left out {missing} bytes of it."}
    if "payload" in asked or "body_unavailable" in asked:
        binary = {"_encoding": "base64"} if "encoding" in asked else {}
        text = {"mimeType": header(headers, "content-type"), "text": asked.get("payload", "")}
        request["postData"] = {**text, **binary, **_remark(asked)}
    return request


def _response(row: Exchange, answer: Json, body: Json, end: Json) -> Json:
    headers = answer.get("headers", [])
    set_cookies = [line for name, value in headers if name.lower() == "set-cookie" for line in value.split("\n")]
    content = {"size": body.get("payload_bytes", end.get("size", 0)), "mimeType": header(headers, "content-type")}
    content |= {name: body[key] for name, key in (("text", "payload"), ("encoding", "encoding")) if key in body}
    return {
        "status": row.status or 0,
        "statusText": answer.get("status_text", ""),
        "httpVersion": answer.get("protocol", ""),
        "cookies": _cookies([line.partition(";")[0] for line in set_cookies]),
        "headers": _named(headers),
        "content": content | _remark(body),
        "redirectURL": header(headers, "location"),
        "headersSize": -1,
        "bodySize": end.get("size", -1),
        **if_set(_error=row.error),
    }


def _entry(row: Exchange, records: dict[str, Json]) -> Json:
    answer = records.get("http_response") or records.get("websocket_opened", {})
    end = records.get("http_completed", {})
    # Without the browser's own timings, the records' times give the two main phases.
    wait = max(0, epoch_of(answer["at"]) - row.started_at) * 1000 if answer else row.millis or 0
    seen = {"wait": round(wait, 3), "receive": round(max(0, (row.millis or 0) - wait), 3)}
    measured = end.get("timings", {})
    timings: Json = {"blocked": -1, "dns": -1, "connect": -1, "ssl": -1, "send": 0, "wait": 0, "receive": 0}
    timings |= measured if "wait" in measured else seen
    return {
        **if_set(pageref=row.page_id),
        "startedDateTime": timestamp(row.started_at),
        "time": round(sum(millis for name, millis in timings.items() if millis > 0 and name != "ssl"), 3),
        "request": _request(row, records.get("http_request", {}), answer),
        "response": _response(row, answer, records.get("http_response_body", {}), end),
        "cache": {},
        "timings": timings,
        "_resourceType": row.type,
        **if_set(_mocked=row.mocked),
        **({"_unfinished": True, "comment": "Unfinished when the capture was read."} if row.millis is None else {}),
    }


def _page(page_id: str, url: str, started: float) -> Json:
    """The title is the address, as in the files of DevTools."""
    timings = {"onContentLoad": -1, "onLoad": -1}
    return {"startedDateTime": timestamp(started), "id": page_id, "title": url, "pageTimings": timings}


def _write_messages(file: BinaryIO, table: Exchanges, row: Exchange) -> None:
    file.write(b',"_webSocketMessages":[')
    for number, frame in enumerate(table.records_at(row.frame_offsets)):
        message = {
            "type": "send" if frame["kind"].endswith("sent") else "receive",
            "time": epoch_of(frame["at"]),
            "opcode": _BINARY if "encoding" in frame else _TEXT,
            "data": frame["payload"],
        }
        file.write(b"," * bool(number) + encoded(message | _remark(frame)))
    file.write(b"]")


def write_har(table: Exchanges, path: Path) -> None:
    log: Json = {"version": "1.2", "creator": {"name": "Horizon", "version": version("horizon-browser")}}
    log["pages"] = [_page(page_id, url, started) for page_id, (url, started) in table.pages.items()]
    if dropped := table.lost:
        log["comment"] = f"Incomplete: {dropped} records were dropped from the capture."
    with path.open("wb") as file:
        file.write(b'{"log":' + encoded(log)[:-1] + b',"entries":[')
        for number, row in enumerate(table.rows):
            file.write(b"," * bool(number) + b"\n" + encoded(_entry(row, table.details(row)))[:-1])
            if row.type == "websocket":
                _write_messages(file, table, row)
            file.write(b"}")
        file.write(b"\n]}}\n")


def export_har(capture: Path) -> Path:
    """Writes the HAR file beside the capture's own, and returns its path."""
    table = Exchanges.of(capture)
    write_har(table, path := reserve(capture.parent, f"{capture.stem}.har"))
    return path

"""Reports the console and the uncaught errors of one page, frame or worker."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections import deque
from collections.abc import Callable

from horizon._json import Json
from horizon.backends import console, events
from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError
from horizon.backends.tasks import Tasks

_LEVELS: dict[str, events.ConsoleLevel] = {
    "debug": "debug", "verbose": "debug", "warning": "warning", "error": "error", "assert": "error",
}  # fmt: skip
_LINES_BETWEEN_RELEASES = 1_000
_LONGEST_STACK = 8_000
_PREVIEWED_LENGTH = 100
_MOST_WAITING = 100
_ASK_SECONDS = 0.5
_PLACE = re.compile(r"^    at (?:.* \()?(http\S+):(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE)


def _is_abridged(member: Json) -> bool:
    """A preview cuts a long value. What is left could be a part of a secret, which nothing would recognise."""
    value = member.get("value", "")
    return "…" in value and len(value.encode("utf-16-le", "surrogatepass")) == 2 * _PREVIEWED_LENGTH


def _abridged_in(value: Json) -> list[Json]:
    return [member for member in value.get("preview", {}).get("properties", ()) if _is_abridged(member)]


def _member(member: Json) -> str:
    if "whole" in member:
        return str(member["whole"])
    if _is_abridged(member):
        return "…"
    if member["type"] == "string":
        return console.quoted(member["value"])
    return _previewed(member["valuePreview"]) if "valuePreview" in member else member.get("value") or member["type"]


def _previewed(preview: Json) -> str:
    members, more = preview["properties"], preview["overflow"]
    if preview.get("subtype") == "array":
        return console.list_text(map(_member, members), more)
    return console.object_text(((member["name"], _member(member)) for member in members), more)


def _text(value: Json) -> str:
    if value["type"] == "string":
        return str(value["value"])
    if "preview" in value and value.get("subtype") in (None, "array"):
        return _previewed(value["preview"])
    if value["type"] == "boolean":
        return str(value["value"]).lower()
    return str(value.get("description") or value.get("subtype") or value["type"])


class Console:
    def __init__(self, session: Session, report: Callable[[events.Event], None]) -> None:
        self._session = session
        self._report = report
        self._lines = 0
        self._waiting: deque[Json] = deque()
        """Calls that wait for their whole values, and the calls after those."""
        self._tasks = Tasks()
        session.on("Runtime.consoleAPICalled", self._on_call)
        session.on("Runtime.exceptionThrown", self._on_error)
        session.on("Log.entryAdded", self._on_entry)
        session.post("Runtime.enable")
        session.post("Log.enable")

    def _count(self) -> None:
        self._lines += 1
        if self._lines % _LINES_BETWEEN_RELEASES == 0:
            # The page's process keeps every logged object alive for us until then.
            self._session.post("Runtime.releaseObjectGroup", objectGroup="console")

    def _on_call(self, event: Json) -> None:
        self._count()
        if not (self._waiting or any(map(_abridged_in, event["args"]))):
            self._tell(event)
            return
        self._waiting.append(event)
        if len(self._waiting) == 1:
            self._tasks.spawn(self._tell_waiting(), "complete console lines")
        elif len(self._waiting) > _MOST_WAITING:
            self._tell(self._waiting.popleft())

    async def _complete(self, value: Json) -> None:
        if not (abridged := _abridged_in(value)):
            return
        found = await self._session.send("Runtime.getProperties", objectId=value["objectId"], ownProperties=True)
        wholes = {one["name"]: one["value"] for one in found["result"] if "value" in one}
        for member in abridged:
            if whole := wholes.get(member["name"]):
                member["whole"] = console.quoted(_text(whole)) if whole["type"] == "string" else _text(whole)

    async def _tell_waiting(self) -> None:
        while self._waiting:
            event = self._waiting[0]
            with contextlib.suppress(BackendError, TimeoutError):
                async with asyncio.timeout(_ASK_SECONDS):
                    for value in event["args"]:
                        await self._complete(value)
            if self._waiting[0] is event:
                self._tell(self._waiting.popleft())

    def _tell(self, event: Json) -> None:
        level = _LEVELS.get(event["type"], "info")
        stack = console.stack_of(event.get("stackTrace", {}).get("callFrames", ())) if level == "error" else ()
        self._report(events.ConsoleLine(level, console.line_of([*map(_text, event["args"])]), stack=stack))

    def _on_error(self, event: Json) -> None:
        self._count()
        details = event["exceptionDetails"]
        text = _text(details["exception"]).partition("\n    at ")[0] if "exception" in details else details["text"]
        # An error that was thrown again, as frameworks do, has its first place only in its own text.
        own = _PLACE.finditer(details.get("exception", {}).get("description", "")[:_LONGEST_STACK])
        # A rejection that no script made, such as that of `Response.json`, is put at the very start of the document.
        placed = [details] if details.get("lineNumber") or details.get("columnNumber") else []
        stack = console.stack_of(
            [{"url": one[1], "lineNumber": int(one[2]) - 1, "columnNumber": int(one[3]) - 1} for one in own]
            or details.get("stackTrace", {}).get("callFrames", placed)
        )
        self._report(events.ConsoleLine("error", text, True, stack))

    def _on_entry(self, event: Json) -> None:
        """The browser's own messages. A worker's are heard from that worker."""
        entry = event["entry"]
        if entry["source"] != "worker" and not entry.get("url", "").endswith("/favicon.ico"):
            self._report(events.ConsoleLine(_LEVELS.get(entry["level"], "info"), entry["text"]))

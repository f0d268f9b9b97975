"""Reports the console and the uncaught errors of one page, frame or worker."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from horizon.backends import console, events
from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError
from horizon.backends.tasks import Tasks

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_LEVELS: dict[str, events.ConsoleLevel] = {
    "debug": "debug", "verbose": "debug", "warning": "warning", "error": "error", "assert": "error",
}  # fmt: skip
_LINES_BETWEEN_RELEASES = 1_000
_LONGEST_STACK = 8_000
_PREVIEWED_LENGTH = 100
_MOST_WAITING = 100
_ASK_SECONDS = 0.5
_PLACE = re.compile(r"^    at (?:.* \()?(http\S+):(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE)


def _is_abridged(member: cdp.PropertyPreview) -> bool:
    """A preview cuts a long value. What is left could be a part of a secret, which no redactor would recognise."""
    value = member.get("value") or ""
    return "…" in value and len(value.encode("utf-16-le", "surrogatepass")) == 2 * _PREVIEWED_LENGTH


def _abridged_in(value: cdp.RemoteObject) -> list[cdp.PropertyPreview]:
    preview = value.get("preview")
    return [*filter(_is_abridged, preview["properties"])] if preview else []


def _member(member: cdp.PropertyPreview) -> str:
    if whole := member.get("whole"):
        return whole
    if _is_abridged(member):
        return "…"
    if member["type"] == "string":
        return console.quoted(member.get("value") or "")
    if preview := member.get("valuePreview"):
        return _previewed(preview)
    return member.get("value") or member["type"]


def _previewed(preview: cdp.ObjectPreview) -> str:
    members, more = preview["properties"], preview["overflow"]
    if preview.get("subtype") == "array":
        return console.list_text(map(_member, members), more)
    return console.object_text(((member["name"], _member(member)) for member in members), more)


def _text(value: cdp.RemoteObject) -> str:
    if value["type"] == "string":
        return str(value.get("value"))
    if (preview := value.get("preview")) and value.get("subtype") in (None, "array"):
        return _previewed(preview)
    if value["type"] == "boolean":
        return str(value.get("value")).lower()
    return value.get("description") or value.get("subtype") or value["type"]


def _frames_of(details: cdp.ExceptionDetails) -> list[console.CallFrame]:
    """Where an uncaught error came from."""
    # If an error is caught and thrown again, as frameworks do, only its description has the original stack.
    thrown = details.get("exception")
    description = (thrown.get("description") or "") if thrown else ""
    if places := _PLACE.findall(description[:_LONGEST_STACK]):
        return [
            {"url": url, "lineNumber": int(line) - 1, "columnNumber": int(column) - 1} for url, line, column in places
        ]
    if trace := details.get("stackTrace"):
        return trace["callFrames"]
    # A rejection that no script made, such as that of `Response.json`, is put at the very start of the document.
    line, column = details["lineNumber"], details["columnNumber"]
    if (url := details.get("url")) and (line or column):
        return [{"url": url, "lineNumber": line, "columnNumber": column}]
    return []


class Console:
    def __init__(self, session: Session, report: Callable[[events.Event], None]) -> None:
        self._session = session
        self._report = report
        self._lines = 0
        self._waiting: deque[cdp.ConsoleAPICalled] = deque()
        """Calls whose cut values are being fetched in full, and later calls, which keep their order."""
        self._tasks = Tasks()
        session.on("Runtime.consoleAPICalled", self._on_call)
        session.on("Runtime.exceptionThrown", self._on_error)
        session.on("Log.entryAdded", self._on_entry)
        session.post("Runtime.enable")
        session.post("Log.enable")

    def _count(self) -> None:
        self._lines += 1
        if self._lines % _LINES_BETWEEN_RELEASES == 0:
            # The page's process keeps every logged object alive until it is released.
            self._session.post("Runtime.releaseObjectGroup", objectGroup="console")

    def _on_call(self, event: cdp.ConsoleAPICalled) -> None:
        self._count()
        if not (self._waiting or any(map(_abridged_in, event["args"]))):
            self._tell(event)
            return
        self._waiting.append(event)
        if len(self._waiting) == 1:
            self._tasks.spawn(self._tell_waiting(), "complete console lines")
        elif len(self._waiting) > _MOST_WAITING:
            self._tell(self._waiting.popleft())

    async def _complete(self, value: cdp.RemoteObject) -> None:
        if not (abridged := _abridged_in(value)):
            return
        found = await self._session.send("Runtime.getProperties", objectId=value.get("objectId"), ownProperties=True)
        wholes = {one["name"]: one.get("value") for one in found["result"]}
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

    def _tell(self, event: cdp.ConsoleAPICalled) -> None:
        level = _LEVELS.get(event["type"], "info")
        stack = console.stack_if_error(level, event.get("stackTrace"))
        self._report(events.ConsoleLine(level, console.line_of([*map(_text, event["args"])]), stack=stack))

    def _on_error(self, event: cdp.ExceptionThrown) -> None:
        self._count()
        details = event["exceptionDetails"]
        thrown = details.get("exception")
        text = _text(thrown).partition("\n    at ")[0] if thrown else details["text"]
        self._report(events.ConsoleLine("error", text, True, console.stack_of(_frames_of(details))))

    def _on_entry(self, event: cdp.EntryAdded) -> None:
        """The browser's own messages. A worker's are reported by that worker's own session."""
        entry = event["entry"]
        if entry["source"] != "worker" and not (entry.get("url") or "").endswith("/favicon.ico"):
            self._report(events.ConsoleLine(_LEVELS.get(entry["level"], "info"), entry["text"]))

"""The journal: a panel's console, pages, steps and requests on disk, for a session report at any later time."""

from __future__ import annotations

import re
from pathlib import Path

from horizon._json import Json, without
from horizon.backends.network import Recalled
from horizon.backends.origins import is_local_site
from horizon.capture.masking import Masker
from horizon.capture.network_log import record_of
from horizon.capture.record_log import FORMAT, RecordLog

CONSOLE, JOURNAL, STEPS, REQUESTS = "console.ndjson", "journal.ndjson", "steps.ndjson", "requests.ndjson"
PICTURES = "pictures"
"""A folder, with a numbered JPEG for each."""
_LARGEST_BODY = 16 * 1024
_LARGEST_FILE = 16 * 1024 * 1024
_ON_THE_WAY = re.compile(
    r"\b(?:(?:sign|log)[ -]?(?:in|on)|anmeld(?:en|ung)|connexion|iniciar sesión|inloggen)\b"
    r"|^\W*(?:loading|redirecting|please wait|just a moment|untitled)\W*$",
    re.IGNORECASE,
)


def session_title(pages: list[Json]) -> str:
    """The one name of a session, from its page notes, oldest first. It is never empty.

    That is its label, or else the page for which it was opened: the first that is not a sign-in or a wait on the way
    there. So the name does not change as the session goes on.
    """
    labels = (page.get("label") for page in reversed(pages))
    # A browser gives a page with no title its address for one.
    titles = [title for page in pages if (title := page.get("title", "").strip()) and not _is_address(title, page)]
    wanted = (title for title in titles if not _ON_THE_WAY.search(title))
    name = next(filter(None, labels), "") or next(wanted, "") or next(iter(titles), "")
    return " ".join(name.split()) or next(
        filter(None, map(_host_of, pages)), "Untitled page" if pages else "Blank page"
    )


def _is_address(title: str, page: Json) -> bool:
    url: str = page.get("url", "")
    return title.rstrip("/") in (url.rstrip("/"), url.partition("://")[2].rstrip("/"))


def host_in(url: str) -> str:
    """With its port. `urlsplit` would raise at the brackets of a mask, which a noted address may hold."""
    found = re.match(r"[^:/?#]+://(?:[^/?#]*@)?([^/?#]*)", url)
    return found[1] if found else ""


def _host_of(page: Json) -> str:
    """Empty for markup or a file that the app serves, whose host means nothing to a person."""
    url = page.get("url", "")
    return "" if is_local_site(url) else host_in(url)


class Journal:
    def __init__(self, folder: Path, masker: Masker) -> None:
        self._console = RecordLog(folder / CONSOLE, masker, _LARGEST_FILE)
        self._notes = RecordLog(folder / JOURNAL, masker, _LARGEST_FILE)
        self._steps = RecordLog(folder / STEPS, masker, _LARGEST_FILE)
        self._requests = RecordLog(folder / REQUESTS, masker, _LARGEST_FILE, _LARGEST_BODY)
        self._logs = self._console, self._notes, self._steps, self._requests
        self._last_page: Json = {}

    def console(self, line: Json) -> None:
        fields = without(line, "sequence")
        self._console.add("console", {"version": FORMAT, **fields})

    def skip_console(self, count: int) -> None:
        self._console.dropped += count

    def page(self, facts: Json) -> None:
        if facts != self._last_page and facts["url"] != "about:blank":
            self._last_page = facts
            self._notes.add("page", {"version": FORMAT, **facts})

    def row(self, facts: Json) -> None:
        """Notes which row of a run over a CSV the session is. The audit learns that only if the row ends."""
        self._notes.add("row", {"version": FORMAT, **facts})

    def step(self, event_id: int, remark: str, parts: list[Json], **runs: Json) -> None:
        """Notes what a call's audit entry lacks: page text, and how each of its actions went."""
        self._steps.add("step", {"version": FORMAT, "event_id": event_id, "remark": remark, "parts": parts, **runs})

    def run(self, run_id: str, facts: Json) -> None:
        """Notes how a script or a flow ended."""
        self._steps.add("run", {"version": FORMAT, "run": run_id, **facts})

    def request(self, recalled: Recalled) -> None:
        for event in filter(None, recalled):
            kind, fields = record_of(event)
            self._requests.add(kind, {"version": FORMAT, **fields})

    async def flush(self) -> None:
        for log in self._logs:
            await log.flush()

    async def close(self) -> None:
        await self.flush()
        for log in self._logs:
            if log.dropped:
                await log.end_with("records_dropped")

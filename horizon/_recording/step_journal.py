"""A recorder: what the session report shows of each step, beyond the audit."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from horizon._browsing.tabs import Tabs
from horizon._history.record import RUNS, StepRecord
from horizon._history.verdicts import verdict_of
from horizon._json import Json, if_set
from horizon._recording.step_pictures import StepPictures
from horizon.backends.tasks import Tasks
from horizon.capture.journal import Journal
from horizon.capture.request import Request
from horizon.capture.truncation import cut, shortened

_AS_THEY_ARE = ("action", "outcome", "remark", "evidence", "sent", "began", "millis")
_LONGEST_DIFF = 6_000
_LONGEST_URL = 2_000
_MOST_REQUESTS = 20
_RECALL_SECONDS = 5
_END_SECONDS = 1


def _named(run: StepRecord | None) -> Json | None:
    """Each of a run's calls says this much of it, as a run that is killed notes no end."""
    if run is None:
        return None
    return if_set(id=run.details["id"], action=run.action, title=run.subject and run.subject.name, began=run.began)


class StepJournal:
    def __init__(self, journal: Journal, pictures: StepPictures, tabs: Tabs, in_full: Callable[[], bool]) -> None:
        self._journal, self._pictures, self._tabs, self._in_full = journal, pictures, tabs, in_full
        self._tasks = Tasks(TimeoutError)

    def _requests_of(self, step: StepRecord) -> list[Request]:
        """Its own, and for a navigation its document and what failed meanwhile. A failed one is left out last."""
        found, of_page = [*step.requests], self._tabs.current.requests
        if (step.effect == "navigates" or "navigation" in step.evidence) and not step.steps:
            began = time.monotonic() - (time.time() - step.began)
            loaded = dict.fromkeys(filter(None, (of_page.document, *of_page.failed)))
            found += [one for one in loaded if one.started_at >= began and one not in step.requests]
        kept = sorted(found, key=lambda one: not one.failure)[:_MOST_REQUESTS]
        return sorted(kept, key=lambda one: one.started_at)

    def record(self, step: StepRecord) -> None:
        step.listed_requests = self._requests_of(step)
        # As soon as a step ends, and all at once: the next one may leave the document, and its bodies with it.
        for request in step.listed_requests:
            # A page that loaded well is in the picture and the diff, and would soon fill the log.
            is_plain_load = request not in step.requests and not request.failure
            if self._in_full() and request.kind != "script" and not is_plain_load:
                self._tasks.spawn(self._recall(request), "keep a step's request")
        step.viewport = self._tabs.viewport
        if step.is_part:
            if step.action in RUNS:
                self._pictures.take_put_off()
                if verdict_of(step.outcome) == "failed" and not self._tabs.current.closed:
                    step.after = self._pictures.take()  # It may have failed between two steps.
                self._journal.run(step.details["id"], {**self._described(step), "agent": step.name})
            return
        parts = step.steps or [step]
        self._picture(step, last := parts[-1])
        if len(parts) == 1 and last.start is None:
            last.diff = step.diff
        runs = if_set(run=_named(step.run), awaits=_named(step.awaits))
        if step.remark or step.subject or last.after or last is not step or runs:
            self._journal.step(step.number, step.remark, [*map(self._described, parts)], **runs)

    def _picture(self, step: StepRecord, last: StepRecord) -> None:
        pictures, page = self._pictures, self._tabs.current
        changed = step.effect != "none" or step.action == "hand_back"
        if (changed or step.diff) and page.url != "about:blank":
            last.before = last.before or (pictures.current if changed else 0)
            if step.effect == "navigates" and page.load.in_progress:
                last.after = pictures.promise()
            elif changed and last is step and not step.judged and verdict_of(step.outcome) == "done":
                last.after = pictures.take_soon(of_an_action=False)
            else:
                last.after = pictures.keep_or_take(last.after) if changed else pictures.take_if_changed()

    def _described(self, part: StepRecord) -> Json:
        diff = shortened(part.diff, _LONGEST_DIFF, "\n…")
        in_full = {"diff": diff, "notes": part.notes, "before": part.before, "after": part.after}
        facts = {
            **{name: getattr(part, name) for name in _AS_THEY_ARE},
            "title": part.effect == "navigates" and part.title,
            "target": part.subject and part.subject._asdict(),
            "aim": part.aim and [part.aim.x, part.aim.y, *(part.aim.box or ())],
            "viewport": [*(part.viewport or self._tabs.viewport)],
            "requests": [
                {
                    "id": one.id,
                    "method": one.method,
                    "url": cut(one.url, _LONGEST_URL),
                    "status": one.status,
                    "error": one.error,
                    "mocked": one.mocked,
                }
                for one in part.listed_requests
            ],
            **(in_full if self._in_full() else {}),
        }
        return if_set(**facts)

    async def _recall(self, request: Request) -> None:
        """The step may have opened a popup, or answered another tab's dialog, so any tab may have the request."""
        async with asyncio.timeout(_RECALL_SECONDS):
            for page in [page for page in self._tabs.all if page.requests.in_flight.get(request.id) is request]:
                await page.until(lambda: request.ended, _END_SECONDS)
            for page in [*self._tabs.all]:
                if recalled := await page.tab.recall(request.id):
                    self._journal.request(recalled)
                    return

    async def flush(self) -> None:
        await self._pictures.flush()
        await self._tasks.finish(_RECALL_SECONDS)

"""A recorder: what the session report shows of each step, beyond the audit."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from horizon._browsing.tabs import Tabs
from horizon._history.record import RUNS, StepRecord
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
    title = run.subject.name if run and run.subject else ""
    return run and if_set(id=run.details["id"], action=run.action, title=title, began=run.began)


class StepJournal:
    def __init__(self, journal: Journal, pictures: StepPictures, tabs: Tabs, in_full: Callable[[], bool]) -> None:
        self._journal, self._pictures, self._tabs, self._in_full = journal, pictures, tabs, in_full
        self._tasks = Tasks(TimeoutError)

    def record(self, step: StepRecord) -> None:
        # As soon as a step ends, and all at once: the next one may leave the document, and its bodies with it.
        for request in step.requests[:_MOST_REQUESTS] if self._in_full() else ():
            if request.kind != "script":
                self._tasks.spawn(self._recall(request), "keep a step's request")
        step.viewport = self._tabs.viewport
        if step.is_part:
            if step.action in RUNS:
                self._journal.run(step.details["id"], self._described(step))
            return
        parts = step.steps or [step]
        self._picture(step, last := parts[-1])
        if len(parts) == 1:
            last.diff = step.diff
        runs = if_set(run=_named(step.run), awaits=_named(step.awaits))
        if step.remark or step.subject or last.after or last is not step or runs:
            self._journal.step(step.number, step.remark, [*map(self._described, parts)], **runs)

    def _picture(self, step: StepRecord, last: StepRecord) -> None:
        pictures, page = self._pictures, self._tabs.current
        changed = step.effect != "none" or step.action == "hand_back"
        if (changed or step.diff) and page.url != "about:blank":
            last.before = last.before or (pictures.latest if changed else 0)
            if step.effect == "navigates" and page.load.in_progress:
                last.after = pictures.promise()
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
                for one in part.requests[:_MOST_REQUESTS]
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

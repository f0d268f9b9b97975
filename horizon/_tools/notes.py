"""The tool for what the person has pointed at."""

from __future__ import annotations

import asyncio
import contextlib
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Counted, Short, Shown
from horizon._core.notes import Note
from horizon._history.captions import quoted
from horizon._history.record import TargetLabel
from horizon._json import Json, if_set
from horizon._page.note_anchors import refind
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Timeout, Tool
from horizon._wire.results import with_page


class Notes(OnPanel):
    operation: Shown[Literal["list", "wait", "resolve"]] = "list"
    note_id: Shown[Short | None] = None
    reply: Counted[str] = Field("", max_length=2_000)
    timeout_millis: Shown[Timeout] = 40_000

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        if (self.operation == "resolve") != bool(self.note_id) or (self.reply and not self.note_id):
            raise ValueError("resolve needs note_id, and only resolve takes note_id and reply")
        return self


async def _element_of(call: Call, note: Note) -> Json:
    subject, ref = note.subject, ""
    if not call.page.blocked and (
        found := await refind(call.page, subject.element, subject.url, subject.facts["selector"])
    ):
        subject.element = found[0]
        ref = call.reader.introduce(subject.element, subject.facts["role"], subject.facts["name"]).ref
    other_url = "" if subject.url == call.page.url else subject.url
    return if_set(note_id=note.id, ref=ref, **subject.facts, url=other_url)


@Tool(
    queued=False,
    needs="panel",
    caption=lambda record: ("resolve", quoted(record.subject.name)) if record.subject else ("notes", "notes"),
    returns="`notes`, each with `note_id`, the person's `text` and the `path` of a picture; in `page.notes` each one's "
    "`ref`, `role`, `name`, `selector`, and from a development build its `component` and `source`. `list` gives the "
    "open notes; `wait` gives the unread ones, or `timed_out`; `resolve` gives `resolved`. While notes are unread, "
    "every reply about the panel counts them in `notes_waiting`.",
)
async def browser_notes(call: Call, given: Notes) -> Json:
    """The person's comments on elements. Read them at notes_waiting; resolve each with a reply."""
    notes = call.panel.notes
    if given.note_id:
        note = notes.resolve(given.note_id, call.agent, given.reply)
        call.record.subject, call.record.remark = TargetLabel("", note.text), given.reply
        return {"resolved": note.id}
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(call.deadline.for_wait(given.timeout_millis)):
            while given.operation == "wait" and not (notes.unread_by(call.agent) or call.panel.closed):
                await notes.next_news()
    found = notes.open if given.operation == "list" else notes.unread_by(call.agent)
    elements = [await _element_of(call, note) for note in found]
    for note in found:
        note.read_by.add(call.agent)
    call.app.changed()
    listed = [{"note_id": one.id, "text": one.text, **if_set(path=one.picture and str(one.picture))} for one in found]
    result = {"notes": listed, **if_set(timed_out=given.operation == "wait" and not found)}
    return with_page(result, if_set(notes=elements))

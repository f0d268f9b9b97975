"""Wait: holds the later steps back until the page shows a text."""

from __future__ import annotations

import time

from horizon._page import search
from horizon._page.outcome import Outcome
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.observing import until
from horizon._wire.results import Refusal


@performs("wait")
async def wait_for_text(actor: Actor, step: Step) -> Outcome:
    call, page = actor.call, actor.page
    seconds = call.deadline.for_wait(round(actor.seconds * 1000))

    async def is_shown() -> bool | None:
        if page.dialog:
            raise page.refusal()
        call.panel.control.require_free(call.agent)
        found = await search.find(call.page, call.reader, 0, visible=True, text=step.text)
        return True if found.total else None

    if not await until(call, is_shown, time.monotonic() + seconds):
        raise Refusal("wait_timeout", "The page did not come to show that text. Take a snapshot to see what it does.")
    return Outcome(True, [], attempts=0)

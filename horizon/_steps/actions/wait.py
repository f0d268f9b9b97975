"""Wait: holds the later steps back until the page shows a text."""

from __future__ import annotations

import time

from horizon._page.outcome import Outcome
from horizon._step_model import patterns
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.observing import look, until
from horizon._wire.results import Refusal


@performs("wait")
async def wait_for_text(actor: Actor, step: Step) -> Outcome:
    call, page = actor.call, actor.page
    give_up = time.monotonic() + call.deadline.for_wait(actor.timeout_millis)
    wanted = patterns.escaped(step.text or "")

    async def is_shown() -> bool | None:
        if page.dialog:
            raise page.refusal()
        call.panel.control.require_free(call.agent)
        now = await look(call, max(give_up - time.monotonic(), 1))
        texts = [text for line in (now.lines if now else ()) for text in (line.name, *line.details.get("cells", ()))]
        return patterns.occurs(wanted, call.redact(" ".join(" ".join(texts).split())), as_whole_words=True) or None

    if not await until(call, is_shown, give_up):
        raise Refusal("wait_timeout", "The page did not come to show that text. Take a snapshot to see what it does.")
    return Outcome(True, [], attempts=0)

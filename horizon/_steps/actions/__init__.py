"""The actions. Each checks its target, sends real input once inside a watch, and returns an `Outcome`."""

from __future__ import annotations

import importlib
from pathlib import PurePath

from horizon._page import search
from horizon._page.frames import Obscured
from horizon._page.outcome import Outcome
from horizon._page.script_refusals import PageRefusal
from horizon._step_model.step import Step
from horizon._steps.actions.actor import PERFORMERS, Actor

_LONGEST_ENTERED = 2_000
for _module in ("pointer", "text", "keyboard", "select", "check", "upload", "navigation", "wait", "dialog"):
    importlib.import_module(f"{__name__}.{_module}")


async def perform(actor: Actor, step: Step) -> Outcome:
    assert step.action
    if not step.declared.is_input:
        return await PERFORMERS[step.action](actor, step)
    await actor.guard.before_step(step, actor.target)
    entered = [step.value or "", *(step.values or ()), *(PurePath(name).name for name in step.files or ())]
    actor.page.forms.note_entered(*(one[:_LONGEST_ENTERED] for one in entered))
    try:
        async with actor.turn():
            return await PERFORMERS[step.action](actor, step)
    except PageRefusal as refusal:
        actor.stirred |= refusal.scrolled
        if isinstance(refusal, Obscured):
            refusal.page["covered_by"] = search.line_of_cover(actor.call.reader, refusal)
        raise

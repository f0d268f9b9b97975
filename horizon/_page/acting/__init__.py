"""The actions. Each checks its target, sends real input once inside a watch, and returns an `Outcome`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from pathlib import PurePath

from horizon._page import search
from horizon._page.acting import check, history, keyboard, pointer, select, text, upload
from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.step import Step
from horizon._page.frames import Obscured
from horizon._page.refusals import PageRefusal

_LONGEST_ENTERED = 2_000
_ACTIONS: dict[str, Callable[[Actor, Step], Awaitable[Outcome]]] = {
    "click": pointer.click,
    "hover": pointer.hover,
    "drag": pointer.drag,
    "scroll": pointer.scroll,
    "fill": text.fill,
    "type": text.type_keys,
    "press": keyboard.press,
    "select": select.select,
    "check": check.check,
    "set_files": upload.set_files,
    "back": history.move,
    "forward": history.move,
    "reload": history.move,
}


async def perform(actor: Actor, step: Step) -> Outcome:
    assert step.action
    await actor.checks.before_step(step, actor.target)
    entered = [step.value or "", *(step.values or ()), *(PurePath(name).name for name in step.files or ())]
    actor.page.forms.note_entered(*(one[:_LONGEST_ENTERED] for one in entered))
    try:
        async with actor.turn():
            return await _ACTIONS[step.action](actor, step)
    except PageRefusal as refusal:
        actor.stirred |= refusal.scrolled
        if isinstance(refusal, Obscured):
            refusal.page["covered_by"] = search.line_of_cover(actor.reader, refusal)
        raise

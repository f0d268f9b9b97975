"""Back, forward and reload."""

from __future__ import annotations

from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.step import Step
from horizon._page.verification import watching


async def move(actor: Actor, step: Step) -> Outcome:
    tab = actor.page.tab
    possible = True

    async def start() -> None:
        nonlocal possible
        if step.action == "reload":
            await tab.reload()
        else:
            possible = await tab.traverse(-1 if step.action == "back" else 1)

    async with watching(actor.page, "history", None) as watch:
        await actor.change(start())
        if not possible:
            return Outcome(False, [], 0, {"hint": f"There is no page to go {step.action} to."})
        return await actor.settle(watch)

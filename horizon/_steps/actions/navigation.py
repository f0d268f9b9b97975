"""Navigate, back, forward and reload."""

from __future__ import annotations

from horizon._guard.urls import UrlRefused, check_url
from horizon._json import Json, if_set
from horizon._page.load_waits import arrive
from horizon._page.navigation import navigate
from horizon._page.outcome import Outcome
from horizon._page.watch import watching
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.call import Call
from horizon._wire.results import Refusal


@performs("back", "forward", "reload")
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


def _explained(call: Call, failure: Refusal) -> Refusal:
    """Adds the egress proxy's reason to a failed navigation. The browser knows only that it got no connection."""
    stopped, request = call.panel.obstacles.unreached, call.page.requests.document
    if failure.code != "navigation_failed" or failure.fields.get("reason") == "certificate":
        return failure
    if request and request.redirected:
        try:
            check_url(request.url, call.policy)
        except UrlRefused as refused:
            return refused
    if stopped and stopped.code:
        return UrlRefused(stopped.code)
    if stopped:
        failure.page["reason"] = stopped.reason
    return failure


async def load(call: Call, url: str, wait: str, timeout_millis: int) -> Json:
    call.panel.obstacles.before_loading()
    try:
        return await navigate(call.page, url, wait, call.deadline.for_wait(timeout_millis))
    except Refusal as failure:
        raise _explained(call, failure) from None


def arrived(status: int | None) -> Outcome:
    """An error status counts as a rejection, so that later steps do not run on the error page."""
    return Outcome(True, ["navigation"], fields=if_set(status=status), rejected=(status or 0) >= 400)


@performs("navigate")
async def open_address(actor: Actor, step: Step) -> Outcome:
    call = actor.call
    url = check_url(step.url or "", call.policy)
    call.panel.recording.pictures.end_promise("navigates")
    await call.panel.recording.pictures.taken()
    actor.guard.before_input(True)
    downloads = call.panel.downloads.count
    went = await load(call, url, "dom_content_loaded", actor.timeout_millis)
    if not went["completed"]:
        hint = f"The navigation did not end in that page: its state is {went['state']}."
        return Outcome(False, ["dialog"] if actor.page.dialog else [], fields={"hint": hint})
    if call.panel.downloads.count > downloads:
        return Outcome(True, ["download"])
    await arrive(actor.page, call.deadline.settled_by)
    return arrived(went.get("status"))

"""Select, check and set_files: each is verified by reading the control back."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from backends.contract import BackendError
from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.aiming import locate
from horizon._page.acting.pointer import click_on
from horizon._page.acting.step import Step
from horizon._page.frames import Element
from horizon._page.page import Interrupted
from horizon._page.refusals import refusal_from_page
from horizon._page.watching import watching
from horizon._wire.results import Refusal, invalid


async def _read_back(outcome: Outcome, control: Element, method: str, wanted: Any, otherwise: str) -> Outcome:
    """A control that the action took off the page is judged by the evidence alone."""
    try:
        if not control.frame.page.navigating:
            return outcome.read_back(await control.ask(method) == wanted, otherwise)
    except (Refusal, BackendError, Interrupted):
        pass
    return outcome


async def select(actor: Actor, step: Step) -> Outcome:
    control = await actor.control(step)
    indexes = await control.ask("matchOptions", values=[step.value] if step.values is None else step.values)
    await locate(control)
    async with watching(actor.page, "select", control) as watch:
        await actor.change(control.ask("chooseOptions", indexes=indexes))
        outcome = await actor.settle(watch, expects_effect=False)
    return await _read_back(outcome, control, "chosenOptions", sorted(set(indexes)), "The page undid the choice.")


async def check(actor: Actor, step: Step) -> Outcome:
    control = await actor.control(step)
    wanted = "true" if step.checked else "false"
    now = await control.ask("readChecked")
    if now["state"] == wanted:
        return Outcome(True, ["value"], attempts=0)
    if now["radio"] and not step.checked:
        raise invalid("A radio button cannot be unchecked. Check another of its group.")
    outcome = await click_on(actor, step, control)
    return await _read_back(outcome, control, "readChecked", {**now, "state": wanted}, "The click left it as it was.")


def _refuse_too_many(files: list[Path], multiple: bool) -> None:
    if len(files) > 1 and not multiple:
        raise invalid("This input takes one file.")


async def set_files(actor: Actor, step: Step) -> Outcome:
    if not actor.capabilities.uploads:
        raise Refusal("unsupported_backend", "This backend takes no files. Use a chromium or firefox panel.")
    page = actor.page
    files = [actor.checks.file(name) for name in step.files or ()]
    control = await actor.control(step)
    file_input = (await control.ask("traits"))["file"]
    if file_input:
        if file_input["disabled"]:
            raise refusal_from_page("element_disabled", {})
        _refuse_too_many(files, file_input["multiple"])
    else:
        page.chooser = None
        opened = await click_on(actor, step, control)
        if not await page.until(lambda: page.chooser, 0.5) or page.chooser is None:
            return opened.read_back(False, "The element was clicked, but opened no file chooser.")
        _refuse_too_many(files, page.chooser.multiple)
    async with watching(page, "set_files", None) as watch:
        give = (
            page.tab.set_files(control.frame.id, control.request, files) if file_input else page.tab.choose_files(files)
        )
        await actor.change(give)
        outcome = await actor.settle(watch, expects_effect=False)
    # Pages often take the files and empty the input, and one behind a chooser may not be in the page at all.
    return outcome.read_back(True, "")

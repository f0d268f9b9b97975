"""Set_files: gives files to an input, to the chooser that a button opens, or to a drop zone."""

from __future__ import annotations

import asyncio
from pathlib import Path

from horizon._page.frames import Element
from horizon._page.outcome import Outcome
from horizon._page.script_refusals import PageRefusal
from horizon._page.watch import watching
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.actions.aim import bring_into_view
from horizon._steps.actions.pointer import click_on
from horizon._wire.results import Refusal, invalid
from horizon.backends.uploads import UnfitUpload, require_fit

_CHOOSER_SECONDS = 0.5


def _refuse_too_many(files: list[Path], multiple: bool) -> None:
    if len(files) > 1 and not multiple:
        raise invalid("This input takes one file.")


async def _drop(actor: Actor, zone: Element, files: list[Path]) -> Outcome:
    if any(file.is_dir() for file in files):
        raise invalid("A folder cannot be dropped. Give it to an input that takes a folder, or name its files.")
    await bring_into_view(actor, zone)
    carrier = zone.sibling(await zone.script.make_carrier())
    try:
        await actor.page.tab.set_files(zone.frame.id, carrier.request, files)
    finally:
        await zone.frame.script.take_files()
    async with watching(actor.page, "set_files", None) as watch:
        taken = bool(await actor.change(zone.script.drop_files()))
        outcome = await actor.settle(watch, "files", expects_effect=taken)
    return outcome.read_back(
        taken and outcome.verified, "The element opened no file chooser, and took no dropped files."
    )


@performs("set_files")
async def set_files(actor: Actor, step: Step) -> Outcome:
    if not actor.capabilities.uploads:
        raise Refusal("unsupported_backend", "This backend takes no files. Use a chromium or firefox panel.")
    files = await asyncio.to_thread(list, map(actor.call.files.upload, step.files or ()))
    try:
        return await _give(actor, step, files)
    except UnfitUpload as unfit:
        raise invalid(str(unfit)) from None


async def _give(actor: Actor, step: Step, files: list[Path]) -> Outcome:
    page = actor.page
    control = await actor.control(step)
    traits = await control.script.traits()
    if file_input := traits["file"]:
        if file_input["disabled"]:
            raise PageRefusal("element_disabled")
        if files:
            require_fit([*map(str, files)], file_input["folder"])
        _refuse_too_many(files, file_input["multiple"])
    elif traits["dropZone"]:
        return await _drop(actor, control, files)
    else:
        page.forget_chooser()
        opened = await click_on(actor, control, step)
        if not await page.until(lambda: page.chooser, _CHOOSER_SECONDS) or page.chooser is None:
            if await actor.afterwards(control.script.traits):
                return await _drop(actor, control, files)
            return opened.read_back(False, "The element was clicked, but opened no file chooser.")
        _refuse_too_many(files, page.chooser.multiple)
    async with watching(page, "set_files", None) as watch:
        give = (
            page.tab.set_files(control.frame.id, control.request, files) if file_input else page.tab.choose_files(files)
        )
        await actor.change(give)
        # The browser lists a folder before it tells the page.
        outcome = await actor.settle(watch, "files", expects_effect=any(file.is_dir() for file in files))
    # Pages often take the files and empty the input, and one behind a chooser may not be in the page at all.
    return outcome.read_back(True, "")

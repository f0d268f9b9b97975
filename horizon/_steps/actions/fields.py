"""Whatever takes text: how it is found, entered, emptied and read."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from horizon._page import search
from horizon._page.frames import Element
from horizon._page.script_api import Entered, FieldKind
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor
from horizon._steps.actions.aim import bring_into_view
from horizon._steps.actions.blur_check import change_on_leaving
from horizon._steps.actions.pointer import click_on
from horizon._wire.results import Refusal
from horizon.backends.inputs import InsertText, holding, stroke


@dataclass(frozen=True)
class Field:
    actor: Actor
    element: Element
    kind: FieldKind
    """`rich` is edited in place. `code` and `terminal` have a hidden input. `keys` is anything else with the focus."""
    exact: bool
    """It holds code, in which every sign counts."""
    opens_on_click: bool
    command: str
    """The modifier of the page's shortcuts."""
    decimal_sign: str

    @property
    def is_editor(self) -> bool:
        return self.kind in ("rich", "code")

    async def bring_up(self) -> None:
        await bring_into_view(self.actor, self.element)
        if self.opens_on_click:
            await click_on(self.actor, self.element, last=False, expects_effect=False)

    async def enter(self, *, replacing: bool, fills: bool = False) -> Entered:
        """Give it the focus, with all selected or the caret at the end. Returns what it held."""
        self.actor.stir()
        before = await self.element.script.enter_field(all=replacing, fills=fills)
        if refusal := await change_on_leaving(self.actor):
            raise refusal
        if self.kind == "code" and not replacing and not before["hadFocus"]:
            await self.actor.send(holding([self.command], stroke("ArrowDown" if self.command == "Meta" else "End")))
        return before

    async def _select_all(self) -> None:
        await self.actor.send(holding([self.command], stroke("a")))

    async def clear(self) -> None:
        """Empty a selected field, and put its value back if the page then takes the field away."""
        if self.kind in ("terminal", "keys"):
            return
        if self.kind == "code":
            await self._select_all()
        await self.actor.send(stroke("Delete"))
        try:
            await self.element.script.recheck_field()
        except Refusal:
            with contextlib.suppress(Refusal):
                await self.element.script.restore_field()
            raise

    async def pick(self, value: str) -> None:
        """Sets a date, a colour or the like, for which the keys to type differ between locales."""
        if key := await self.actor.change(self.element.script.approach_value(value=value)):
            await self.actor.send(stroke(key))
        if not key or (await self.element.frame.script.filled_text())[0]["value"] != value:
            await self.actor.change(self.element.script.set_value(value=value))

    async def paste_over_all(self, text: str) -> None:
        """Replaces all the text by a paste event, without using the browser's clipboard."""
        await self._select_all()
        if not text:
            await self.actor.send(stroke("Delete"))
        elif await self.actor.change(self.element.script.paste(text=text)) is False:
            await self.actor.send([InsertText(text)])

    async def whole_text(self) -> str:
        """Read by selecting all, because an editor draws only the lines in view, and wraps them."""
        await self._select_all()
        text = await self.actor.afterwards(self.element.document_script.selection_text)
        await self.actor.send(stroke("ArrowRight"))
        return str(text or "")


async def find_field(actor: Actor, step: Step) -> Field:
    target = await actor.target(step)
    # The script knows by this option's presence that the field is the focus, and was not named.
    options = {} if target else {"any_kind": step.action == "type"}
    target = target or await search.with_focus(actor.page)
    while (found := await target.script.field(**options)).get("frame"):
        frame = await target.frame.child(target.id)
        target = frame.element(await frame.script.body())
    actor.acted_on = element = target.sibling(found["id"])
    traits = found["exact"], found["opensOnClick"], found["command"], found["decimalSign"]
    return Field(actor, element, found["kind"], *traits)

"""Select: in a <select> directly, and in a custom list as a person would, by opening it and clicking an option."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Collection

from horizon._page.frames import Element
from horizon._page.outcome import Outcome
from horizon._page.script_api import ListState, Option
from horizon._page.script_refusals import PageRefusal
from horizon._page.watch import watching
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.actions.aim import bring_into_view
from horizon._steps.actions.keyboard import press_on
from horizon._steps.actions.pointer import click_on
from horizon._wire.results import Refusal
from horizon.backends.inputs import InsertText

_MOST_WORDS_OF_A_TAG = 2  # Its label, and the sign that removes it.
_MOST_SCROLLS = 60


@performs("select")
async def select(actor: Actor, step: Step) -> Outcome:
    target = await actor.needed_target(step)
    found = await target.script.list_control()
    control, values = target.sibling(found["id"]), [step.value or ""] if step.values is None else step.values
    if not found["native"]:
        return await _CustomList(actor, control, found["hasRole"]).choose(values)
    indexes = await control.script.match_options(values=values)
    await bring_into_view(actor, control)
    async with watching(actor.page, "select", control) as watch:
        await actor.change(control.script.choose_options(indexes=indexes))
        outcome = await actor.settle(watch, expects_effect=False)
    chosen = await actor.afterwards(control.script.chosen_options)
    return (
        outcome if chosen is None else outcome.read_back(chosen == sorted(set(indexes)), "The page undid the choice.")
    )


def _stands_for(words: str, label: str, labels: Collection[str]) -> bool:
    """A widget may show more of its choice than the option, or less. "Pro Plus" is not "Pro" if both are offered."""
    if label in words:
        return not any(label in other and other != label and other in words for other in labels)
    return words in label and words not in labels


class _CustomList:
    def __init__(self, actor: Actor, control: Element, has_role: bool) -> None:
        self._actor = actor
        self._has_role = has_role
        self._control = control
        self._outcome = Outcome(True, [], attempts=0)
        self._labels: set[str] = set()
        self._offered: set[str] = set()

    async def _state(self) -> ListState | None:
        state = await self._actor.afterwards(self._control.script.list_state)
        if state is None and (
            successor := await self._actor.afterwards(self._control.document_script.drop_down_successor)
        ):
            self._control = self._control.sibling(successor)
            return await self._actor.afterwards(self._control.script.list_state)
        return state

    async def _click(self, element: Element) -> Outcome:
        outcome = await click_on(self._actor, element, last=False)
        self._outcome.include(outcome)
        return outcome

    async def _opened(self) -> ListState:
        state = await self._control.script.list_state()
        if not state["open"] and state["closes"]:
            await self._click(self._control)
            state = await self._state() or await self._control.script.list_state()
        self._offered |= {*state["labels"]}
        return state

    async def _close(self) -> None:
        if not ((state := await self._state()) and state["open"] and state["closes"]):
            return
        if self._has_role:
            await press_on(self._actor, None, "Escape", last=False)
        # Escape may close the dialog around such a list. Neighbours that were drawn again only look like its items.
        elif not state["search"] and self._offered & {*state["labels"]}:
            with contextlib.suppress(PageRefusal):
                await click_on(self._actor, self._control, last=False, expects_effect=False)

    async def _look_for(self, value: str) -> Option | None:
        try:
            found = await self._control.script.option(value=value)
        except Refusal as refusal:
            if refusal.code != "no_such_element":
                raise
            return None
        return found

    async def _search(self, box: Element, text: str) -> None:
        async with watching(self._actor.page, "fill", box, "text", elsewhere="keys") as watch:
            await box.script.enter_field(all=True)
            await self._actor.send([InsertText(text)])
            await self._actor.settle(watch, "keys", expects_effect=False, last=False)

    async def _option(self, value: str, state: ListState) -> Option:
        """Looks among the options that are drawn, and then uses the list's search box or scrolls through it."""
        if found := await self._look_for(value):
            return found
        offered = await self._control.script.offered_options()
        if state["search"] and value:
            await self._search(self._control.sibling(state["search"]), value)
            if not ((found := await self._look_for(value)) or offered["options"]):
                offered = await self._control.script.offered_options()  # Some lists offer nothing before a search.
        else:
            for count in range(_MOST_SCROLLS):
                more = await self._control.script.scroll_options(from_top=count == 0)
                if not more or (found := await self._look_for(value)):
                    break
        if not found:
            raise PageRefusal("no_such_option", offered)
        return found

    async def _choose_one(self, value: str) -> bool:
        state = await self._opened()
        option = await self._option(value, state)
        self._labels.add(label := option["label"])
        if label in state["chosen"] or (label in state["displayed"] and state["multiple"]):
            return True
        clicked = await self._click(self._control.sibling(option["id"]))
        if (after := await self._state()) is None:
            return clicked.verified
        news = (words for words in after["displayed"] if words not in state["displayed"])
        shown = label in after["displayed"] or any(_stands_for(words, label, self._offered) for words in news)
        if clicked.verified and not (shown or self._has_role) and not self._actor.page.dialog:
            added = Counter(after["beside"]) - Counter(state["beside"])
            is_tagged = label in added and added.total() <= _MOST_WORDS_OF_A_TAG
            return is_tagged or await self._is_marked(label)
        return (clicked.verified or label in state["displayed"]) and (shown or label in after["chosen"])

    async def _is_marked(self, label: str) -> bool:
        """A filter's button keeps its own words, so only its list shows the choice."""
        with contextlib.suppress(PageRefusal):
            await self._opened()
            return (await self._control.script.option(value=label))["marked"]
        return False

    async def _drop_others(self, chosen: list[str]) -> None:
        for label in chosen:
            if label not in self._labels and await self._opened() and (option := await self._look_for(label)):
                await self._click(self._control.sibling(option["id"]))

    async def choose(self, values: list[str]) -> Outcome:
        try:
            state = await self._opened()
            if len(values) != 1 and not state["multiple"] and not state["search"]:
                raise PageRefusal("single_select")
            taken = [await self._choose_one(value) for value in values]
            if state["multiple"]:
                await self._drop_others(state["chosen"])
        except Refusal as refusal:
            if refusal.code in ("no_such_element", "ambiguous_option", "element_disabled", "invalid_input"):
                await self._close()
            raise
        await self._close()
        return self._outcome.read_back(all(taken), "The option was clicked, but the list does not show it as chosen.")

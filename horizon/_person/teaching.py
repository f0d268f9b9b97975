"""Turns the person's keys and clicks into the steps of a flow, while they record one."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import math
from collections.abc import Sequence

from horizon._core.panel import Panel
from horizon._flows.recorder import Taken
from horizon._json import Json
from horizon._page.connection import Interrupted
from horizon._page.frames import Element
from horizon._page.places import describe
from horizon._page.search import descend, with_focus
from horizon._page.snapshot import observe
from horizon._page.submission import Means
from horizon._person.gestures import Copy, Gesture, Paste, Pick, Picker
from horizon._person.step_watch import StepWatch
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError
from horizon.backends.inputs import MODIFIERS, InsertText, Key, PointerButton

_LEAST_DRAG = 8
_EDITING = ("Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End")
_CHECKABLE = ("checkbox", "radio", "switch")
_UNANSWERED = (BackendError, Refusal, Interrupted, TimeoutError)
_SECONDS = 3


class Teaching:
    def __init__(self, panel: Panel) -> None:
        self.picker: Picker | None = None
        self._panel, self._flow = panel, panel.flow
        self._held: set[str] = set()
        self._pressed: tuple[PointerButton, Taken] | None = None
        self._typing: tuple[Element, Taken] | None = None
        self._watch: StepWatch | None = None

    @property
    def _is_on(self) -> bool:
        """What they do in a handoff stays theirs to do."""
        return self._flow.teaching and self._panel.control.handoff is None

    async def look(self) -> None:
        """The last step has had its effect by now."""
        await self._end_watch()
        page = self._panel.page
        with contextlib.suppress(*_UNANSWERED):
            await asyncio.wait_for(
                observe(page, self._panel.tabs.refs, self._panel.around.redactors.for_person), _SECONDS
            )
        self._end_typing()
        self._flow.close_last(page.seen)

    def _end_typing(self) -> None:
        if self._typing:
            self._panel.page.forms.note_entered(self._typing[1].arguments["value"])
        self._typing = None

    async def _end_watch(self) -> None:
        if watch := self._watch:
            self._watch = None
            await watch.end()

    async def _begin_watch(self, taken: Taken, target: Element, means: Means) -> None:
        await self._end_watch()
        self._watch = StepWatch(self._panel, taken, target, means)
        await self._watch.armed()

    def _add(self, action: str, arguments: Json, place: Json | None = None) -> Taken:
        page = self._panel.page
        began_at = "" if action == "navigate" else page.url
        self._flow.add(taken := Taken(action, arguments, place, began_at=began_at, before=page.seen, is_persons=True))
        return taken

    async def command(self, action: str, arguments: Json) -> None:
        """For what the window does rather than the page."""
        if not self._is_on:
            return
        if action == "set_files" and self._pressed:
            self._pressed[1].action, self._pressed[1].arguments = action, arguments
        else:
            await self.look()
            self._add(action, arguments)

    async def _at(self, given: PointerButton) -> Element:
        frame, found = await descend(self._panel.page, lambda script: script.acted_at, (given.x, given.y))
        return frame.element(found["id"])

    async def _on_press(self, given: PointerButton) -> None:
        if given.count > 1 and self._pressed and self._pressed[1].action == "click":
            self._pressed[1].arguments["count"] = given.count
            return
        self._pressed = None
        await self.look()
        place = await describe(element := await self._at(given))
        if place["revealer"]:
            self._add("hover", {}, await describe(element.sibling(place["revealer"])))
        arguments: Json = {"button": given.button} if given.button != "left" else {}
        arguments |= {"modifiers": sorted(self._held)} if self._held else {}
        if place["target"]["role"] in _CHECKABLE and not arguments:
            state = await element.script.read_checked()
            taken = self._add(
                "check", {"checked": False} if state["state"] == "true" and not state["radio"] else {}, place
            )
        else:
            taken = self._add("click", arguments, place)
        self._pressed = given, taken
        await self._begin_watch(taken, element, "click")

    async def _on_release(self, given: PointerButton) -> None:
        if self._pressed and math.dist((given.x, given.y), (self._pressed[0].x, self._pressed[0].y)) >= _LEAST_DRAG:
            start, taken = self._pressed
            goal = await describe(await self._at(given))
            taken.action, taken.arguments = (
                "drag",
                {"delta_x": round(given.x - start.x), "delta_y": round(given.y - start.y)},
            )
            if taken.place and goal["target"]["name"] not in ("", taken.place["target"]["name"]):
                taken.goal, taken.arguments = goal, {}

    async def _field(self) -> tuple[Element, str] | None:
        with contextlib.suppress(Refusal):
            focus = await with_focus(self._panel.page)
            found = await focus.script.field()
            return focus.sibling(found["id"]), found["kind"]
        return None

    async def _on_text(self, run: Sequence[Gesture]) -> None:
        given, found = run[0], await self._field()
        key = given.key if isinstance(given, Key) else ""
        commands = self._held - {"Shift"}
        breaks_line = key == "Enter" and not self._held and found and found[1] in ("lines", "rich", "code")
        edits = (
            not key or (len(key) == 1 and (not commands or key in "az")) or key in (*_EDITING, "Shift") or breaks_line
        )
        typing = self._typing[1] if self._typing and found and self._typing[0] == found[0] else None
        if found and edits:
            if typing is None:
                await self.look()
                place = {**await describe(found[0]), "focused": True}
                self._typing = (
                    found[0],
                    (typing := self._add("type" if found[1] == "terminal" else "fill", {"value": ""}, place)),
                )
            if typing.action == "type":  # A terminal's line cannot be read back.
                typing.arguments["value"] = functools.reduce(_typed_on, run, typing.arguments["value"])
        elif typing and found and key == "Enter" and not self._held:
            typing.arguments["submit"] = True
            self._end_typing()
            await self._begin_watch(typing, found[0], "enter")
        elif key and key != "Tab":
            for one in run:
                if isinstance(one, Key) and one.down and one.key not in MODIFIERS:
                    await self.look()
                    place = {**await describe(focus := await with_focus(self._panel.page)), "focused": True}
                    taken = self._add("press", {"key": "+".join([*sorted(self._held), one.key])}, place)
                    if not commands or one.key not in "cvx":  # Under a watch, the clipboard is the agents'.
                        await self._begin_watch(taken, focus, "enter" if one.key == "Enter" else "keys")

    async def _on_pick(self, given: Pick) -> None:
        await self.look()
        options = self.picker.facts.get("options", ()) if self.picker and isinstance(given.value, int) else ()
        label = next((one["label"] for one in options if one["value"] == given.value), None)
        self._add(
            "fill" if label is None else "select", {"value": label or str(given.value)}, await describe(given.control)
        )

    async def before(self, run: Sequence[Gesture]) -> None:
        """`run` is about to reach the page."""
        try:
            match run[0] if self._is_on else None:
                case PointerButton() as given:
                    await (self._on_press(given) if given.down else self._on_release(given))
                case Pick() as given:
                    await self._on_pick(given)
                case Key() | InsertText() | Paste() | Copy(cut=True) if any(map(_is_stroke, run)):
                    await self._on_text(run)
        except _UNANSWERED:
            self._flow.left_out["inputs that the page did not describe"] += 1
        for one in run:
            if isinstance(one, Key) and one.key in MODIFIERS:
                (self._held.add if one.down else self._held.discard)(one.key)

    async def after(self, run: Sequence[Gesture]) -> None:
        if self._watch and any(isinstance(one, Key) or (type(one) is PointerButton and not one.down) for one in run):
            self._watch.note_sent()
        if self._typing and self._typing[1].action == "fill":
            with contextlib.suppress(*_UNANSWERED):
                self._typing[1].arguments["value"] = (await self._typing[0].script.field_text())["value"]


def _is_stroke(given: Gesture) -> bool:
    return not isinstance(given, Key) or (given.down and given.key not in MODIFIERS)


def _typed_on(text: str, given: Gesture) -> str:
    if isinstance(given, Key) and given.down:
        return text[:-1] if given.key == "Backspace" else text + given.key * (len(given.key) == 1)
    return text + given.text if isinstance(given, InsertText | Paste) else text

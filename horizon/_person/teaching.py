"""Turns the person's keys and clicks into steps while they record a flow, with the record and watch of an agent's.

Their input has gone to the page before its meaning is known: a press may become a double click or a drag.
So a step is amended as it goes. Only the flow recorder is told, as nothing that the person types belongs in the audit.
"""

from __future__ import annotations

import contextlib
import functools
import math
import re
from collections.abc import Sequence

from horizon._core.panel import Panel
from horizon._flows.omissions import UNDESCRIBED
from horizon._history.record import FlowCall, StepRecord
from horizon._json import Json, if_set
from horizon._page.connection import NO_RESULT
from horizon._page.frames import Element
from horizon._page.locating.descriptions import describe
from horizon._page.search import descend, with_focus
from horizon._page.snapshot import observe
from horizon._page.submission import Means
from horizon._person.gestures import Copy, Gesture, Paste, Pick, Picker
from horizon._person.step_watch import StepWatch
from horizon._step_model.actions import ACTIONS
from horizon._step_model.step import Step
from horizon._wire.results import Refusal
from horizon.backends.inputs import MODIFIERS, InsertText, Key, PointerButton
from horizon.backends.tasks import in_time

_LEAST_DRAG = 8
_EDITING = ("Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End")
_SECONDS = 3


class Teaching:
    def __init__(self, panel: Panel) -> None:
        self.picker: Picker | None = None
        self._panel, self._flow = panel, panel.flow
        self._held: set[str] = set()
        self._pressed: tuple[PointerButton, StepRecord] | None = None
        self._typing: tuple[Element, StepRecord] | None = None
        self._watch: StepWatch | None = None

    @property
    def _is_on(self) -> bool:
        """What they do in a handoff stays theirs to do."""
        return self._flow.teaching and self._panel.control.handoff is None

    async def look(self) -> None:
        """The last step has had its effect by now."""
        await self._end_watch()
        page = self._panel.page
        with contextlib.suppress(*NO_RESULT):
            await in_time(observe(page, self._panel.tabs.refs, self._panel.around.redactors.for_person), _SECONDS)
        self._end_typing()
        self._flow.close_last(page.seen)

    def _end_typing(self) -> None:
        if self._typing:
            self._panel.page.forms.note_entered(_step_of(self._typing[1]).value)
        self._typing = None

    async def _end_watch(self) -> None:
        if watch := self._watch:
            self._watch = None
            await watch.end()

    async def _begin_watch(self, record: StepRecord, target: Element, means: Means) -> None:
        await self._end_watch()
        self._watch = StepWatch(self._panel, record, target, means)
        await self._watch.armed()

    def _new_record(self, action: str) -> StepRecord:
        record = self._panel.begin("person", "input").part(action)
        record.url, record.seen = self._panel.page.url, self._panel.page.seen
        return record

    def _add(self, action: str, arguments: Json, place: Json) -> StepRecord:
        record = self._new_record(action)
        record.place = place
        self._replace(record, action, arguments)
        return record

    def _replace(self, record: StepRecord, action: str, arguments: Json) -> None:
        # Not validated, since its target is the record's `place`.
        record.action, record.given = action, Step.model_construct(action=action, **arguments)
        self._flow.record(record)

    def _amend(self, record: StepRecord, **arguments: object) -> None:
        self._replace(record, record.action, _step_of(record).action_arguments() | arguments)

    async def command(self, action: str, arguments: Json, began: float) -> None:
        """For what the window does rather than the page. `began` is the time that the activity has for it."""
        if not self._is_on:
            return
        if action == "set_files" and self._pressed:
            self._replace(self._pressed[1], action, arguments)
            return
        await self.look()
        record = self._new_record(action)
        record.replayed, record.outcome, record.began = [FlowCall(action, arguments)], "ok", began
        self._flow.record(record)

    async def _at(self, given: PointerButton) -> Element:
        frame, found = await descend(self._panel.page, lambda script: script.acted_at, (given.x, given.y))
        return frame.element(found["id"])

    async def _on_press(self, given: PointerButton) -> None:
        if given.count > 1 and self._pressed and self._pressed[1].action == "click":
            self._amend(self._pressed[1], count=given.count)
            return
        self._pressed = None
        await self.look()
        place = await describe(element := await self._at(given))
        if place["revealer"]:
            self._add("hover", {}, await describe(element.sibling(place["revealer"])))
        arguments: Json = {"button": given.button} if given.button != "left" else {}
        arguments |= if_set(modifiers=sorted(self._held))
        if re.fullmatch(ACTIONS["check"].roles, place["target"]["role"]) and not arguments:
            state = await element.script.read_checked()
            record = self._add("check", {"checked": state["state"] != "true" or state["radio"]}, place)
        else:
            record = self._add("click", arguments, place)
        self._pressed = given, record
        await self._begin_watch(record, element, "click")

    async def _on_release(self, given: PointerButton) -> None:
        if self._pressed and math.dist((given.x, given.y), (self._pressed[0].x, self._pressed[0].y)) >= _LEAST_DRAG:
            start, record = self._pressed
            goal = await describe(await self._at(given))
            if record.place and goal["target"]["name"] not in ("", record.place["target"]["name"]):
                record.goal = goal
            offset = {"delta_x": round(given.x - start.x), "delta_y": round(given.y - start.y)}
            self._replace(record, "drag", {} if record.goal else offset)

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
                typing = self._add("type" if found[1] == "terminal" else "fill", {"value": ""}, place)
                self._typing = found[0], typing
            if typing.action == "type":  # A terminal's line cannot be read back.
                self._amend(typing, value=functools.reduce(_typed_on, run, _step_of(typing).value or ""))
        elif typing and found and key == "Enter" and not self._held:
            self._amend(typing, submit=True)
            self._end_typing()
            await self._begin_watch(typing, found[0], "enter")
        elif key and key != "Tab":
            for one in run:
                if isinstance(one, Key) and _is_stroke(one):
                    await self.look()
                    place = {**await describe(focus := await with_focus(self._panel.page)), "focused": True}
                    record = self._add("press", {"key": "+".join([*sorted(self._held), one.key])}, place)
                    if not commands or one.key not in "cvx":  # Under a watch, the clipboard is the agents'.
                        await self._begin_watch(record, focus, "enter" if one.key == "Enter" else "keys")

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
        except NO_RESULT:
            self._flow.leave_out(self._new_record("input"), UNDESCRIBED, "inputs that the page did not describe")
        for one in run:
            if isinstance(one, Key) and one.key in MODIFIERS:
                (self._held.add if one.down else self._held.discard)(one.key)

    async def after(self, run: Sequence[Gesture]) -> None:
        if self._watch and any(isinstance(one, Key) or (type(one) is PointerButton and not one.down) for one in run):
            self._watch.note_sent()
        if self._typing and self._typing[1].action == "fill":
            with contextlib.suppress(*NO_RESULT):
                field, record = self._typing
                self._amend(record, value=(await field.script.field_text())["value"])


def _step_of(record: StepRecord) -> Step:
    assert isinstance(record.given, Step)
    return record.given


def _is_stroke(given: Gesture) -> bool:
    return not isinstance(given, Key) or (given.down and given.key not in MODIFIERS)


def _typed_on(text: str, given: Gesture) -> str:
    if isinstance(given, Key) and given.down:
        return text[:-1] if given.key == "Backspace" else text + given.key * (len(given.key) == 1)
    return text + given.text if isinstance(given, InsertText | Paste) else text

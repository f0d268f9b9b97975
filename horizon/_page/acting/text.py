"""Fill and type."""

from __future__ import annotations

import contextlib
import re

from backends.contract import BackendError
from backends.inputs import Input, InsertText, stroke
from horizon._page.acting import readback
from horizon._page.acting.actor import Actor, Outcome
from horizon._page.acting.aiming import locate
from horizon._page.acting.keyboard import press_on
from horizon._page.acting.step import Step, has_key
from horizon._page.frames import Element
from horizon._page.page import Interrupted
from horizon._page.refusals import refusal_from_page
from horizon._page.watching import EVIDENCE, Watch, watching
from horizon._wire.results import Json, Refusal

_NOT_HELD = "The field does not hold the text: it cut, changed or rejected it."
_SHOWN_VALUE = 300
_KEYS = {"\n": "Enter", "\t": "Tab"}


async def _clear(actor: Actor, field: Element) -> None:
    """Empty a selected field, and put its value back if the page then takes the field away."""
    await actor.send(stroke("Delete"))
    try:
        await field.ask("recheckField")
    except Refusal:
        with contextlib.suppress(Refusal):
            await field.ask("restoreField")
        raise


async def _read(actor: Actor, field: Element, method: str) -> list[Json] | None:
    """None when the page has moved on, or shows a dialog."""
    if actor.page.navigating:
        return None
    try:
        fields: list[Json] | None = await field.frame.ask(method, document=field.document)
    except (Refusal, BackendError, Interrupted):
        return None
    return fields


def _judge(outcome: Outcome, fields: list[Json] | None, holds: bool, secret: bool) -> Outcome:
    if fields is None:
        outcome.fields["hint"] = "The page moved on before the field could be read back."
        return outcome
    if not holds and not secret and not any(field["secret"] or field["concealed"] for field in fields):
        outcome.page["field_value"] = "".join(field["value"] for field in fields)[:_SHOWN_VALUE]
    return outcome.read_back(holds, _NOT_HELD)


async def _submit(actor: Actor, step: Step, field: Element | None, written: Outcome) -> Outcome:
    if not step.submit:
        return written
    if not written.verified or "hint" in written.fields or actor.page.blocked:
        written.fields["submitted"] = False
        return written
    place = step.model_dump(include={"ref", "selector", "x", "y"}) if field else {}
    actor.still_to_do = Step(action="press", key="Enter", **place)
    pressed = await press_on(actor, field, "Enter")
    if not pressed.verified:
        pressed.fields["hint"] = "The text is in the field, but Enter had no effect."
    evidence = [kind for kind in EVIDENCE if kind in written.evidence or kind in pressed.evidence]
    return Outcome(True, evidence, fields=pressed.fields, page=written.page | pressed.page)


async def _enter(actor: Actor, field: Element, replacing: bool) -> Json:
    actor.checks.before_input(False)
    before: Json = await field.ask("enterField", all=replacing)
    return before


def _refuse_if_missed(watch: Watch) -> None:
    if watch.missed:
        raise refusal_from_page("element_not_focused", {})


async def fill(actor: Actor, step: Step) -> Outcome:
    field, kind = await actor.text_field(step)
    text = await actor.checks.text_for(field, step.value or "")
    secret = text != step.value
    value = await field.ask("normalValue", value=text) if kind in ("picked", "number") else text.replace("\r\n", "\n")
    await locate(field)
    async with watching(actor.page, "fill", field, "text", elsewhere="keys") as watch:
        before = await _enter(actor, field, replacing=True)
        if before["value"] and kind != "picked":
            await _clear(actor, field)
        if secret:
            await field.ask("conceal", shown=step.value)
        if kind == "picked":
            await actor.change(field.ask("setValue", value=value))
        elif value:
            await actor.send([InsertText(value if kind == "lines" else value.replace("\n", " "))])
        outcome = await actor.settle(watch, expects_effect=False, last=not step.submit)
        if watch.missed:
            await field.ask("restoreField")
        _refuse_if_missed(watch)
        fields = await _read(actor, field, "filledText")
    held = fields[0]["value"] if fields else ""
    exact = kind == "picked" or bool(fields and fields[0]["secret"])
    holds = held == value if exact else readback.holds(value, held, before["value"])
    outcome = _judge(outcome, fields, holds, secret)
    return await _submit(actor, step, field if fields and fields[0]["connected"] else None, outcome)


def _keystroke(character: str) -> list[Input]:
    if character in _KEYS or has_key(character):
        return stroke(_KEYS.get(character, character))
    return [InsertText(character)]


async def _before_key(actor: Actor, key: str, *, last: bool, typed: int) -> None:
    """A key may press a button, and so have to wait. What is typed already must not be typed again."""
    actor.still_to_do = Step(action="press", key=key) if typed else None
    actor.left_untyped = bool(typed) and not last
    await actor.checks.before_key(key)
    actor.left_untyped = False


async def type_keys(actor: Actor, step: Step) -> Outcome:
    field, kind = await actor.text_field(step)
    if kind == "picked":
        raise Refusal("element_not_editable", "This field takes no keys. Use fill.")
    text = await actor.checks.text_for(field, step.value or "")
    value, secret = re.sub(r"\r\n?", "\n", text), text != step.value
    await locate(field)
    commits = actor.page.commits
    async with watching(actor.page, "type", field, "text", elsewhere="keys" if secret else None) as watch:
        before = (await _enter(actor, field, replacing=step.clear))["value"]
        if step.clear and before:
            await _clear(actor, field)
        if secret:
            await field.ask("conceal", shown=step.value)
        typed = 0
        with contextlib.suppress(Interrupted, BackendError):
            for character in value:
                if character in "\n ":
                    await _before_key(actor, _KEYS.get(character, character), last=typed == len(value) - 1, typed=typed)
                await actor.send(_keystroke(character))
                typed += 1
                # The page may move the focus in a handler that it has only queued.
                if actor.page.navigating or actor.page.commits != commits or await field.frame.ask("afterKey"):
                    break
        outcome = await actor.settle(watch, expects_effect=False, last=not step.submit)
        _refuse_if_missed(watch)
        fields = await _read(actor, field, "typedText")
    if typed < len(value):
        return outcome.read_back(False, f"The page interrupted the typing after {typed} characters.")
    held, kept = "".join(one["value"] for one in fields or ()), "" if step.clear else before
    wanted = value.replace("\t", "")
    holds = readback.holds(kept + wanted, held) or (wanted in held and len(held) == len(kept) + len(wanted))
    if value.endswith("\n") and not holds and set(outcome.evidence) - {"value"}:
        return outcome  # Enter sent the text off.
    return await _submit(actor, step, None, _judge(outcome, fields, holds or not value, secret))

"""Fill and type. Text needs the focus, and is read back from wherever the widget shows it."""

from __future__ import annotations

import contextlib
import re

from horizon._page import readback
from horizon._page.connection import Interrupted
from horizon._page.outcome import Outcome
from horizon._page.script_api import FieldText
from horizon._page.script_refusals import PageRefusal
from horizon._page.watch import Watch, in_order, watching
from horizon._step_model.chords import has_key
from horizon._step_model.step import Step
from horizon._step_model.target import TARGET_KEYS
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.actions.fields import Field, find_field
from horizon._steps.actions.keyboard import press_on
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError
from horizon.backends.inputs import Input, InsertText, stroke
from horizon.capture.truncation import cut

_NOT_HELD = "The field does not hold the text: it cut, changed or rejected it."
_UNREADABLE = "The text was sent, but this widget's text cannot be read back. Do not repeat it; take a screenshot."
_MOVED_ON = "The page moved on before the field could be read back."
_NOT_SUBMITTED = "The text is in the field, but Enter did not submit it. Look for a button that does."
_KEYS = {"\n": "Enter", "\t": "Tab"}
# As an input method does, for pages that look at a field only when a key comes up.
_NAMELESS_KEY = stroke("Unidentified")


def _judge(field: Field, outcome: Outcome, read: list[FieldText] | None, holds: bool, secret: bool) -> Outcome:
    is_hidden = secret or any(one["secret"] or one["concealed"] for one in read or ())
    if read is None:
        outcome.fields["hint"] = _MOVED_ON
    elif not holds and (field.kind == "terminal" or (field.kind == "keys" and len(read) == 1)):
        # The text may be drawn on a canvas, or hidden by a password prompt.
        outcome.verified = bool(set(outcome.evidence) - {"value"})
        outcome.fields["hint"] = _UNREADABLE
    else:
        if not holds and not is_hidden:
            outcome.page["field_value"] = cut("".join(one["value"] for one in read), readback.SHOWN_VALUE)
        outcome.read_back(holds, _NOT_HELD)
    if holds and read and not is_hidden and field.kind in ("line", "number") and readback.is_numeric(read[0]["value"]):
        field.actor.page.forms.note_number(field.element, field.decimal_sign)
    return outcome


async def _only_broke_the_line(actor: Actor, step: Step, pressed: Outcome) -> bool:
    """In a field of several lines, Enter that submits nothing still has an effect."""
    field = actor.acted_on
    if field is None or pressed.submits or "value" not in pressed.evidence:
        return False
    if {*pressed.evidence} - {"value", "page", "scroll", "focus"}:
        return False
    read = await actor.afterwards(field.script.field_text)
    return read is not None and read["value"].strip().endswith((step.value or "").strip())


async def _submit(actor: Actor, step: Step, field: Field | None, written: Outcome) -> Outcome:
    if not step.submit:
        return written
    if not written.verified or written.fields.get("hint") == _MOVED_ON or actor.page.blocked:
        written.fields["submitted"] = False
        return written
    actor.still_to_do = Step(
        action="press", key="Enter", **(step.model_dump(include=step.step_fields() & TARGET_KEYS) if field else {})
    )
    pressed = await press_on(actor, field.element if field else None, "Enter")
    if not pressed.verified or await _only_broke_the_line(actor, step, pressed):
        pressed.verified = False
        pressed.fields |= {"submitted": False} | ({} if pressed.rejected else {"hint": _NOT_SUBMITTED})
    elif "hint" in written.fields:
        pressed.fields = written.fields | pressed.fields
    pressed.evidence, pressed.page = in_order(written.evidence, pressed.evidence), written.page | pressed.page
    pressed.rejected |= written.rejected
    return pressed


def _refuse_if_missed(watch: Watch) -> None:
    if watch.missed:
        raise PageRefusal("element_not_focused")


async def _shows_elsewhere(field: Field, wanted: str, read: FieldText, before: str) -> bool:
    """Whether the widget made something else of the text: a completion, tags, or a line at a prompt."""
    if field.kind == "terminal":
        return readback.gained(wanted, read["value"], before)
    if field.exact or field.kind == "picked" or read["secret"]:
        return False
    if read["completes"] and read["value"].casefold().startswith(wanted.casefold()) and wanted:
        return True
    return readback.moved_out(
        wanted, read["value"], await field.actor.afterwards(field.element.document_script.gained_text) or []
    )


async def _write(actor: Actor, field: Field, value: str) -> None:
    if field.kind == "picked":
        await field.pick(value)
    elif field.kind == "code":
        await field.paste_over_all(value)
    elif value:
        text = value.replace("\n", " ") if field.kind in ("line", "number") else value
        await actor.send([InsertText(text), *([] if field.kind == "terminal" else _NAMELESS_KEY)])


def _is_filled(field: Field, value: str, read: FieldText, before: str) -> bool:
    if field.kind == "picked" or read["secret"]:
        return read["value"] == value
    if field.exact:
        return readback.is_same(value, read["value"])
    wanted = value.replace("\n", " ") if field.kind == "line" else value
    return readback.holds(wanted, read["value"], before, field.decimal_sign)


@performs("fill")
async def fill(actor: Actor, step: Step) -> Outcome:
    field = await find_field(actor, step)
    element, kind = field.element, field.kind
    text = await actor.guard.text_for(element, step.value or "")
    secret = text != step.value
    value = (
        await element.script.normal_value(value=text) if kind in ("picked", "number") else text.replace("\r\n", "\n")
    )
    await field.bring_up()
    async with watching(actor.page, "fill", element, "text", elsewhere="keys") as watch:
        before = (await field.enter(replacing=True, fills=True))["value"]
        if before and kind not in ("picked", "code"):
            await field.clear()
        if secret:
            await element.script.conceal(shown=step.value)
        await _write(actor, field, value)
        outcome = await actor.settle(watch, "keys", expects_effect=False, last=not (step.submit or field.is_editor))
        if watch.missed:
            await element.script.restore_field()
        _refuse_if_missed(watch)
        read = await actor.afterwards(element.document_script.filled_text)
        holds = read is not None and _is_filled(field, value, read[0], before)
        holds = holds or (read is not None and await _shows_elsewhere(field, value, read[0], before))
        if read and not holds and field.is_editor and not secret and read[0]["connected"]:
            # An editor may indent or close what is inserted, and takes a paste as it is.
            if kind == "rich" and value:
                await field.paste_over_all(value)
                outcome = await actor.settle(watch, "keys", expects_effect=False, last=False)
                read = await actor.afterwards(element.document_script.filled_text)
            holds = read is not None and _is_filled(field, value, read[0], before)
            holds = holds or (field.exact and readback.is_same(value, await field.whole_text()))
    outcome = _judge(field, outcome, read, holds, secret)
    return await _submit(actor, step, field if read and read[0]["connected"] else None, outcome)


def _keystroke(character: str) -> list[Input]:
    if character in _KEYS or has_key(character):
        return stroke(_KEYS.get(character, character))
    return [InsertText(character)]


async def _before_key(actor: Actor, key: str, *, last: bool, typed: int) -> None:
    """A key may press a button, and so have to wait. What is typed already must not be typed again."""
    actor.still_to_do = Step(action="press", key=key) if typed else None
    actor.left_untyped = bool(typed) and not last
    await actor.guard.before_key(key)
    actor.left_untyped = False


async def _send_keys(actor: Actor, field: Field, value: str) -> int:
    """How many characters were typed before the page interrupted, if it did."""
    typed, commits = 0, actor.page.load.commits
    with contextlib.suppress(Interrupted, BackendError):
        for character in value:
            if character in "\n ":
                await _before_key(actor, _KEYS.get(character, character), last=typed == len(value) - 1, typed=typed)
            await actor.send(_keystroke(character))
            typed += 1
            # The page may move the focus in a handler that it has only queued.
            if actor.page.load.has_left(commits) or await field.element.frame.script.after_key():
                break
    return typed


async def _is_typed(field: Field, value: str, read: list[FieldText], kept: str) -> bool:
    held = "".join(one["value"] for one in read)
    if field.kind == "code":
        return readback.was_inserted(value, held, kept) or (held != kept and value in await field.whole_text())
    wanted = value if field.exact or "\t" in held else value.replace("\t", "")
    if readback.holds(kept + wanted, held, decimal_sign=field.decimal_sign):
        return True
    if readback.was_inserted(wanted, held, kept, alone=not field.exact):
        return True
    return await _shows_elsewhere(field, wanted, {**read[-1], "value": held}, kept)


@performs("type")
async def type_keys(actor: Actor, step: Step) -> Outcome:
    field = await find_field(actor, step)
    if field.kind == "picked":
        raise Refusal("element_not_editable", "This field takes no keys. Use fill.")
    text = await actor.guard.text_for(field.element, step.value or "")
    value, secret = re.sub(r"\r\n?", "\n", text), text != step.value
    await field.bring_up()
    # A grid opens a cell's editor with the first key, and moves the focus there.
    guard = "text" if secret or field.kind != "keys" else None
    async with watching(actor.page, "type", field.element, guard, elsewhere="keys" if secret else None) as watch:
        before = (await field.enter(replacing=step.clear))["value"]
        if step.clear and before:
            await field.clear()
        if secret:
            await field.element.script.conceal(shown=step.value)
        typed = await _send_keys(actor, field, value)
        outcome = await actor.settle(watch, "keys", expects_effect=False, last=not (step.submit or field.is_editor))
        _refuse_if_missed(watch)
        if typed < len(value):
            return outcome.read_back(False, f"The page interrupted the typing after {typed} characters.")
        read = await actor.afterwards(field.element.document_script.typed_text)
        holds = not value or (read is not None and await _is_typed(field, value, read, "" if step.clear else before))
    is_gone = not any(value.split("\n")[0].strip() in one["value"] for one in read or ())
    if value.endswith("\n") and not holds and is_gone and set(outcome.evidence) - {"value"}:
        return outcome  # Enter sent the text off.
    return await _submit(actor, step, None, _judge(field, outcome, read, holds, secret))

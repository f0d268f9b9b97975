"""Waits for the target of a flow's step, and says what the page has in its place if it does not come."""

from __future__ import annotations

import time
from typing import NamedTuple

from horizon._guard.commitment_classifier import ControlFacts, commitment_of
from horizon._json import Json
from horizon._page.frames import Element
from horizon._page.lines import quote
from horizon._page.locating.descriptions import candidates
from horizon._page.locating.recorded_targets import Choice, choose
from horizon._page.reader import Reader
from horizon._step_model import patterns
from horizon._step_model.target import TARGET_KEYS, RecordedTarget
from horizon._steps.call import Call
from horizon._steps.observing import look, until
from horizon._wire.results import Refusal

# How long a reworded or ambiguous match must last to count: the page may still be drawing the real control.
_DOUBT_SECONDS = 0.6
_LISTED = 5


class Located(NamedTuple):
    element: Element
    ref: str
    new_name: str | None
    """The element's name, if that is a rewording of the recorded one."""


async def _candidate_lines(call: Call, target: RecordedTarget, found: list[tuple[Element, Json]]) -> list[str]:
    """Lines for the near misses, with matching names first. If there are none, any elements of the same role."""
    lines = []
    for element, facts in sorted(found, key=lambda one: not patterns.matches(target.name, one[1]["name"]))[:_LISTED]:
        row = f" in {quote(' | '.join(facts['row'][:3]))}" if facts["row"] else ""
        lines.append(call.reader.introduce(element, facts["role"], facts["name"]).text + row)
    if lines or not (seen := await look(call)):
        return lines
    of_its_role = [line for line in seen.lines if line.ref and line.role == target.role][:_LISTED]
    call.reader.saw(of_its_role)
    return [line.text.strip() for line in of_its_role]


async def await_recorded(
    call: Call, reader: Reader, target: RecordedTarget, give_up: float, *, may_heal: bool
) -> Located:
    """Raises Refusal."""
    found: list[tuple[Element, Json]] = []
    choice, doubted_at = Choice(None), 0.0

    async def find() -> Choice | None:
        nonlocal found, choice, doubted_at
        page = call.page
        if page.dialog:
            raise Refusal("dialog_open", "A dialog is open that the flow does not answer.", page.dialog_facts())
        if page.load.navigating:
            return None
        found = await candidates(page, target)
        choice = choose(target, [facts for _, facts in found])
        if choice.which is not None and choice.healed:
            is_commitment = commitment_of(ControlFacts((target.name, found[choice.which][1]["name"])), call.policy)
            choice = Choice(None) if is_commitment or not may_heal else choice
        if not (choice.healed or choice.ambiguous):
            doubted_at = 0
            return None if choice.which is None else choice
        doubted_at = doubted_at if doubted_at and page.load.is_parsed else time.monotonic()
        return None if time.monotonic() < min(doubted_at + _DOUBT_SECONDS, give_up) else choice

    if await until(call, find, give_up) and choice.which is not None:
        element, facts = found[choice.which]
        ref = reader.introduce(element, facts["role"], facts["name"]).ref
        return Located(element, ref, facts["name"] if choice.healed else None)
    expected = target.model_dump(include={*TARGET_KEYS, "row_column", "test_id"}, exclude_defaults=True)
    facts = {"expected": expected, "candidates": await _candidate_lines(call, target, found)}
    if choice.ambiguous:
        raise Refusal("target_ambiguous", "Several elements fit the step's target. No input was sent.", facts)
    raise Refusal("target_not_found", "Nothing fits the step's target. No input was sent.", facts)

"""Judges a step whose `row` is only a part of a cell: "Buy milk" must not delete "Buy milk powder"."""

from __future__ import annotations

import re
from collections.abc import Sequence

from horizon._page.rejection import has_submit_words
from horizon._page.text_matching import folded, has_words
from horizon._step_model.step import Step

_ID = re.compile(r"\S*[\d@]\S*")
_TICKS = re.compile("checkbox|radio|switch")
_PRESSED = ("button", "link")
_OPENS = re.compile(r"\W*(?:open|view|show|see|read|edit|details?|preview|expand|more|download)\b", re.IGNORECASE)
_CHANGES = re.compile(
    r"\W*(?:archive|trash|discard|drop|clear|cancel|close|complete|approve|accept|reject|decline|refund|revoke|reset"
    r"|restore|ship|mark|assign|block|ban|suspend|(?:de)?activate|(?:dis|en)able|unsubscribe)\b",
    re.IGNORECASE,
)


def loose_texts(step: Step, cells: Sequence[str]) -> list[str]:
    """The texts of its `row` that are no whole cell."""
    return [text for text in step.texts_of("row") if folded(text) not in map(folded, cells)]


def _is_part_of_a_name(text: str, cell: str) -> bool:
    """Whether another word adjoins it, with no punctuation between. An id is whole wherever it stands."""
    if _ID.fullmatch(text.strip()):
        return False
    words = r"\s+".join(map(re.escape, text.split()))
    if not (found := re.search(rf"(?:(\w+)\s+)?(?<!\w)({words})(?!\w)(?:\s+(\w+))?", cell, re.IGNORECASE)):
        return True
    before, own, after = found.groups("")
    # "for" is no part of the name in "Order for Ann Lee". A cell's first word has its capital anyway.
    is_proper = own.istitle() and bool(before or len(own.split()) > 1)
    return any(not (is_proper and word.islower()) for word in (before, after) if word)


def _is_command(name: str) -> bool:
    return has_submit_words(name) or _CHANGES.match(name) is not None


def _changes(step: Step, text: str, role: str, name: str) -> bool:
    if step.action != "click" or _TICKS.search(role):
        return step.declared.kind != "looks"
    if _OPENS.match(name) or folded(name).startswith(folded(text)):  # The latter is the record's own title.
        return False
    return role == "button" or not any(map(str.isalpha, name)) or _is_command(name)


def may_be_another(step: Step, cells: Sequence[str], role: str, name: str) -> bool:
    """Whether the control with this role and name would change a record of which `row` names only a part."""
    # In a control's own name, as "Delete Ann Lee", the first word is its verb.
    texts = [
        cell.partition(" ")[2] if cell == name and role in _PRESSED and _is_command(name) else cell for cell in cells
    ]
    for text in loose_texts(step, cells):
        holders = [one for one in texts if has_words(one, text)]
        if holders and all(_is_part_of_a_name(text, one) for one in holders) and _changes(step, text, role, name):
            return True
    return False

"""Whether an element stands where a target says: its `row`, `within`, `nth` and the like. It needs no browser."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from horizon._json import Json
from horizon._page.text_matching import bare_title, folded, has_words
from horizon._step_model import patterns
from horizon._step_model.target import PLACE_KEYS, RecordedTarget, Target, as_texts

T = TypeVar("T")
_EXACT = 0
_LOOSE = 1


def _is_among(target: Target, text: str, texts: Iterable[str]) -> bool:
    if isinstance(target, RecordedTarget):
        return any(patterns.matches(text, one) for one in texts)
    return folded(text) in map(folded, texts)


def _shape_of(text: str) -> str:
    return re.sub(r"\d+", "0", folded(text))


def _fit_of_row(target: Target, text: str, found: Json) -> int | None:
    if isinstance(target, RecordedTarget) and target.row_column and text == target.row[0]:
        cells = (texts for title, texts in found["row_columns"] if patterns.matches(target.row_column, title))
        return _EXACT if any(_is_among(target, text, texts) for texts in cells) else None
    if _is_among(target, text, found["row"]):
        return _EXACT
    if isinstance(target, RecordedTarget):
        return _LOOSE if _is_among(target, text, found.get("row_controls", ())) else None
    # If the text is a whole cell elsewhere, that row is meant, even if it lacks the control.
    if text in found["whole_cells"]:
        return None
    # "Duplicate of A-7" does not make the row "A-3" the one that is meant.
    if not text.isdigit() and any(_shape_of(cell) == _shape_of(text) for cell in found["row"]):
        return None
    return _LOOSE if has_words(" ".join(found["row"]), text) else None


def _fit_of_within(target: Target, text: str, found: Json) -> int | None:
    """Each of `found["within"]` is a role and its name, as "form Billing"."""
    means_front = folded(text) == "dialog"
    if _is_among(target, text, found["within"]) and (isinstance(target, RecordedTarget) or not means_front):
        return _EXACT
    if means_front:
        return _LOOSE if found.get("in_front") else None
    # In a flow a role alone, as "form", stands for one that has no name.
    first = 1 if isinstance(target, RecordedTarget) else 0
    names = [*(part for one in found["within"] for part in one.split(" ", 1)[first:]), *found.get("sections", ())]
    return _LOOSE if _is_among(target, text, [*names, *map(bare_title, names)]) else None


def _fit(target: Target, key: str, text: str, found: Json) -> int | None:
    if rule := {"row": _fit_of_row, "within": _fit_of_within}.get(key):
        return rule(target, text, found)
    return _EXACT if _is_among(target, text, as_texts(found[key])) else None


def _distance(target: Target, found: Json) -> int | None:
    """How many of the target's texts fit only loosely. None if one does not fit."""
    distance = 0
    for key in PLACE_KEYS:
        for text in target.texts_of(key):
            if (fit := _fit(target, key, text, found)) is None:
                return None
            distance += fit
    return distance


def is_placed(target: Target, found: Json) -> bool:
    return _distance(target, found) is not None


def closest(target: Target, descriptions: Mapping[int, Json]) -> list[int]:
    """The keys of those that fit best."""
    distances = {index: _distance(target, found) for index, found in descriptions.items()}
    least = min((one for one in distances.values() if one is not None), default=0)
    return [index for index, distance in distances.items() if distance == least]


def at_position(target: Target, matches: list[T]) -> list[T]:
    """The one that `nth` names, or none."""
    return matches[target.nth - 1 : target.nth] if target.of in (0, len(matches)) else []

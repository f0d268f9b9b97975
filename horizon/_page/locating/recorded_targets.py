"""Chooses the element that a flow's target means. When in doubt it chooses none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from horizon._json import Json
from horizon._page.locating.placement import at_position, closest, is_placed
from horizon._page.locating.reworded_names import has_letters, is_named, is_reworded, kin_of
from horizon._step_model.target import RecordedTarget

_PLAIN = ("clickable", "listitem")
"""These are plain text until the page's listeners are there."""


class Choice(NamedTuple):
    which: int | None
    """The index of the one candidate."""
    healed: bool = False
    ambiguous: bool = False


def placed(target: RecordedTarget, candidates: Sequence[Json]) -> dict[int, Json]:
    """Those that stand where the target did, whatever their names, by their indexes."""

    def is_possible(found: Json) -> bool:
        # A target that names no dialog and no frame was in none.
        is_in_dialog = any(one.startswith("dialog") for one in found["within"])
        if (is_in_dialog and target.role and not target.within) or (found["frame"] and not target.frame):
            return False
        return not target.role or kin_of(target.role) == kin_of(found["role"])

    return {index: found for index, found in enumerate(candidates) if is_possible(found) and is_placed(target, found)}


def _is_same(target: RecordedTarget, found: Json) -> bool:
    if target.role not in ("", found["role"]) and not has_letters(target.name):
        return False
    if target.test_id and not target.name:
        return bool(found["test_id"] == target.test_id)
    return is_named(target, found["name"])


def choose(target: RecordedTarget, candidates: Sequence[Json]) -> Choice:
    possible = placed(target, candidates)
    exact = closest(target, {index: found for index, found in possible.items() if _is_same(target, found)})
    if target.nth:
        chosen = at_position(target, exact)
        return Choice(chosen[0]) if chosen else Choice(None, ambiguous=bool(exact and target.of))
    # A heading or a label may say the same as the control. Alone, it does not stand in for that.
    of_its_sort = [index for index in exact if _is_control(possible[index]["role"]) == _is_control(target.role)]
    needs_control = len(exact) == 1 and _is_control(target.role) and target.role not in _PLAIN
    if exact := of_its_sort or ([] if needs_control else exact):
        return Choice(exact[0]) if len(exact) == 1 else Choice(None, ambiguous=True)
    reworded = [index for index, one in possible.items() if _is_control(one["role"]) and is_reworded(target, one)]
    return Choice(reworded[0], healed=True) if len(reworded) == 1 else Choice(None, ambiguous=bool(reworded))


def _is_control(role: str) -> bool:
    return role not in ("generic", "heading", "img", "cell", "columnheader", "alert", "status")

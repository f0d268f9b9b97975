"""Chooses the element that a flow's target means, also if it was reworded. When in doubt it chooses none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from horizon._json import Json
from horizon._page.locating.placement import COUNT, at_position, closest, is_placed, words_of
from horizon._step_model import patterns
from horizon._step_model.target import RecordedTarget

_KINS = {
    **dict.fromkeys(("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"), "field"),
    **dict.fromkeys(("checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"), "choice"),
}
_PLAIN = ("clickable", "listitem")
"""These are plain text until the page's listeners are there."""
# Words that can come or go without a control doing anything else.
_FILLERS = {"a", "an", "the", "my", "your", "this", "please", "now", "here", "changes", "required", "optional"}
_FILLERS_OF_FIELDS = {"address", "number", "enter"}
_SYNONYMS = {"login": "signin", "logout": "signout", "register": "signup", "basket": "cart", "bag": "cart"}


class Choice(NamedTuple):
    which: int | None
    """The index of the one candidate."""
    healed: bool = False
    ambiguous: bool = False


def kin_of(role: str) -> str:
    """A control may change its role within its kin, as a text box that gains suggestions does."""
    return _KINS.get(role, "other")


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _signs(name: str) -> list[str]:
    """Those between words do not count, but those that belong to a number or a word do: "-5", "C++"."""
    return re.findall(r"[-+$€£%<>]+(?=\d)|(?<=\w)[+#%]+|(?<=\d)[.,](?=\d)", name)


def _is_named(target: RecordedTarget, name: str) -> bool:
    if (plain := patterns.literal(target.name)) is None:
        return patterns.matches(target.name, name)
    if patterns.AGE.search(f"{plain} {name}"):  # A file's row says how old it is.
        plain, name = (re.sub(r"\b(?:just )?now$", "", patterns.AGE.sub("", one)) for one in (plain, name))
    if not (words_of(plain) or words_of(name)):
        return plain == name  # "+" is not "-".
    return words_of(plain) == words_of(name) and _signs(plain) == _signs(name)


def _gist(name: str, fillers: set[str]) -> str:
    gist = "".join(word for word in words_of(name) if word not in fillers)
    for word, same in _SYNONYMS.items():
        gist = gist.replace(word, same)
    return gist


def _is_reworded(target: RecordedTarget, found: Json) -> bool:
    old, new = patterns.literal(target.name), found["name"]
    has_same_id = bool(target.test_id) and target.test_id == found["test_id"]
    if old is None or re.findall(r"\d+", COUNT.sub("", old)) != re.findall(r"\d+", COUNT.sub("", new)):
        return False
    if _signs(old) != _signs(new):
        return False
    if not (_has_letters(old) and _has_letters(new)):
        # An icon that has gained or lost its label. One icon for another is a control in another state.
        return has_same_id and (_has_letters(old) or _has_letters(new) or not (old and new))
    # "Save" and "Save profile" are the same under the heading "Profile".
    context = {word for text in (target.under, target.within, *target.row) for word in words_of(text)}
    changed = set(words_of(old)[1:]) ^ set(words_of(new)[1:])
    further_fillers = {"field": _FILLERS_OF_FIELDS, "other": (context & changed) - {"all", "not", "no"}}
    fillers = _FILLERS.union(further_fillers.get(kin_of(target.role), ()))
    is_vouched = (
        has_same_id
        or not target.near
        or any(patterns.matches(one, found[side]) for one in target.near for side in ("after", "before"))
    )
    is_neighbour = any(patterns.matches(one, new) for one in target.near)
    return is_vouched and not is_neighbour and _gist(old, fillers) == _gist(new, fillers) != ""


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
    if target.role not in ("", found["role"]) and not _has_letters(target.name):
        return False
    if target.test_id and not target.name:
        return bool(found["test_id"] == target.test_id)
    return _is_named(target, found["name"])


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
    reworded = [index for index, one in possible.items() if _is_control(one["role"]) and _is_reworded(target, one)]
    return Choice(reworded[0], healed=True) if len(reworded) == 1 else Choice(None, ambiguous=bool(reworded))


def _is_control(role: str) -> bool:
    return role not in ("generic", "heading", "img", "cell", "columnheader", "alert", "status")


def stems_of(target: RecordedTarget) -> list[str]:
    """Every candidate's name has one of these in it. An empty one stands for a name with no letters."""
    words = words_of(target.name)
    telling = [word for word in words if word not in _FILLERS and not word.isdigit()]
    gist = _gist(target.name, _FILLERS)
    stems = [word[:4] for word in telling or words]
    stems += [word for pair in _SYNONYMS.items() if pair[1] in gist for word in pair]
    return stems if _has_letters(target.name) else [*stems, ""]

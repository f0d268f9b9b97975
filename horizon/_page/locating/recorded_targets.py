"""Chooses the element that a flow's target means, also if it was reworded. When in doubt it chooses none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from horizon._json import Json
from horizon._page.locating.placement import COUNT, at_position, closest, is_placed, words_of
from horizon._step_model import patterns
from horizon._step_model.target import RecordedTarget

_KINS = (
    {"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"},
    {"checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"},
)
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


def kin_of(role: str) -> int:
    """0 for a field, 1 for a tick and -1 for the rest. A control may change its role within its kin."""
    return next((index for index, kin in enumerate(_KINS) if role in kin), -1)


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
    fillers = _FILLERS | (_FILLERS_OF_FIELDS if kin_of(target.role) == 0 else set())
    fillers |= (
        (context - {"all", "not", "no"}) & (set(words_of(old)[1:]) ^ set(words_of(new)[1:]))
        if kin_of(target.role) < 0
        else set()
    )
    is_vouched = (
        has_same_id
        or not target.near
        or any(patterns.matches(one, found[side]) for one in target.near for side in ("after", "before"))
    )
    is_neighbour = any(patterns.matches(one, new) for one in target.near)
    return is_vouched and not is_neighbour and _gist(old, fillers) == _gist(new, fillers) != ""


def placed(target: RecordedTarget, candidates: Sequence[Json]) -> list[int]:
    """The indexes of those that stand where the target did, whatever their names."""

    def is_possible(found: Json) -> bool:
        # A target that names no dialog and no frame was in none.
        is_in_dialog = any(one.startswith("dialog") for one in found["within"])
        if (is_in_dialog and target.role and not target.within) or (found["frame"] and not target.frame):
            return False
        return not target.role or kin_of(target.role) == kin_of(found["role"])

    return [index for index, found in enumerate(candidates) if is_possible(found) and is_placed(target, found)]


def choose(target: RecordedTarget, candidates: Sequence[Json]) -> Choice:
    possible = placed(target, candidates)
    if target.test_id and not target.name:
        exact = [index for index in possible if candidates[index]["test_id"] == target.test_id]
    else:
        exact = [index for index in possible if _is_named(target, candidates[index]["name"])]
    if not _has_letters(target.name):
        exact = [index for index in exact if not target.role or candidates[index]["role"] == target.role]
    exact = closest(target, {index: candidates[index] for index in exact})
    if target.nth:
        chosen = at_position(target, exact)
        return Choice(chosen[0]) if chosen else Choice(None, ambiguous=bool(exact and target.of))
    if len(exact) > 1:
        # A heading or a label may say the same as the control.
        exact = [
            index for index in exact if _is_control(candidates[index]["role"]) == _is_control(target.role)
        ] or exact
    if exact:
        only = candidates[exact[0]]
        if len(exact) == 1 and _is_control(target.role) and not _is_control(only["role"]) and target.role not in _PLAIN:
            exact = []
        else:
            return Choice(exact[0]) if len(exact) == 1 else Choice(None, ambiguous=True)
    reworded = [
        one for one in possible if _is_control(candidates[one]["role"]) and _is_reworded(target, candidates[one])
    ]
    return Choice(reworded[0], healed=True) if len(reworded) == 1 else Choice(None, ambiguous=bool(reworded))


def _is_control(role: str) -> bool:
    return role not in ("generic", "heading", "img", "cell", "columnheader", "alert", "status")


def stems_of(target: RecordedTarget) -> list[str]:
    """Every candidate's name has one of these in it. An empty one stands for a name with no letters."""
    words = [word for word in words_of(target.name) if word not in _FILLERS and not word.isdigit()] or words_of(
        target.name
    )
    gist = _gist(target.name, _FILLERS)
    synonyms = [word for pair in _SYNONYMS.items() if pair[1] in gist for word in pair]
    return [*(word[:4] for word in words), *synonyms, *[""] * (not _has_letters(target.name))]

"""Says which element a step means, and finds it again. It has no browser, and when in doubt it finds none."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from horizon._flows import patterns
from horizon._flows.model import Target
from horizon._json import Json

_KINS = (
    {"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"},
    {"checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"},
)
_PLAIN = ("clickable", "listitem")
"""These are plain text until the page's listeners are there."""
_MENU = re.compile(r"menu|option|tab$|tab |listbox|navigation|banner|toolbar")
"""What stands beside a control in one of these is another choice, and not its row."""
_ROW_TEXTS = 3
_PARAMETER = re.compile(r"\$\{\w+\}")
_COUNT = re.compile(r"\(\d+\)")
_COUNTED = re.compile(r"\d{1,2}\W*|\d+ \D+|\W+[\d.,]+|[\d.,]+ ?\W+")
# Words that can come or go without a control doing anything else.
_FILLERS = {"a", "an", "the", "my", "your", "this", "please", "now", "here", "changes", "required", "optional"}
_FILLERS_OF_FIELDS = {"address", "number", "enter"}
_SYNONYMS = {"login": "signin", "logout": "signout", "register": "signup", "basket": "cart", "bag": "cart"}


class Choice(NamedTuple):
    which: int | None
    """The index of the one candidate."""
    healed: bool = False
    ambiguous: bool = False


def _kin(role: str) -> int:
    return next((index for index, kin in enumerate(_KINS) if role in kin), -1)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _COUNT.sub("", name).casefold())


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _signs(name: str) -> list[str]:
    """Those between words do not count, but those that belong to a number or a word do: "-5", "C++"."""
    return re.findall(r"[-+$€£%<>]+(?=\d)|(?<=\w)[+#%]+|(?<=\d)[.,](?=\d)", name)


def _is_named(target: Target, name: str) -> bool:
    if (plain := patterns.literal(target.name)) is None:
        return patterns.matches(target.name, name)
    if patterns.AGE.search(f"{plain} {name}"):  # A file's row says how old it is.
        plain, name = (re.sub(r"\b(?:just )?now$", "", patterns.AGE.sub("", one)) for one in (plain, name))
    if not (_words(plain) or _words(name)):
        return plain == name  # "+" is not "-".
    return _words(plain) == _words(name) and _signs(plain) == _signs(name)


def _gist(name: str, fillers: set[str]) -> str:
    gist = "".join(word for word in _words(name) if word not in fillers)
    for word, same in _SYNONYMS.items():
        gist = gist.replace(word, same)
    return gist


def _is_reworded(target: Target, found: Json) -> bool:
    old, new = patterns.literal(target.name), found["name"]
    has_same_id = bool(target.test_id) and target.test_id == found["test_id"]
    if old is None or re.findall(r"\d+", _COUNT.sub("", old)) != re.findall(r"\d+", _COUNT.sub("", new)):
        return False
    if _signs(old) != _signs(new):
        return False
    if not (_has_letters(old) and _has_letters(new)):
        # An icon that has gained or lost its label. One icon for another is a control in another state.
        return has_same_id and (_has_letters(old) or _has_letters(new) or not (old and new))
    # "Save" and "Save profile" are the same under the heading "Profile".
    context = {word for text in (target.under, target.within, *target.row) for word in _words(text)}
    fillers = _FILLERS | (_FILLERS_OF_FIELDS if _kin(target.role) == 0 else set())
    fillers |= (
        (context - {"all", "not", "no"}) & (set(_words(old)[1:]) ^ set(_words(new)[1:]))
        if _kin(target.role) < 0
        else set()
    )
    is_vouched = (
        has_same_id
        or not target.near
        or any(patterns.matches(one, found[side]) for one in target.near for side in ("after", "before"))
    )
    is_neighbour = any(patterns.matches(one, new) for one in target.near)
    return is_vouched and not is_neighbour and _gist(old, fillers) == _gist(new, fillers) != ""


def _is_placed(target: Target, found: Json) -> bool:
    def among(pattern: str, texts: Sequence[str]) -> bool:
        return not pattern or any(patterns.matches(pattern, text) for text in texts)

    is_in_dialog = any(one.startswith("dialog") for one in found["within"])
    return (
        (not target.role or _kin(target.role) == _kin(found["role"]))
        and patterns.matches(target.frame, found["frame"])
        and all(among(text, found["row"]) for text in target.row)
        and among(target.within, found["within"])
        and (target.within.startswith("dialog") or not is_in_dialog or bool(target.within) or not target.role)
        and among(target.under, found["under"])
        and all(among(getattr(target, side), [found[side]]) for side in ("after", "before"))
    )


def choose(target: Target, candidates: Sequence[Json]) -> Choice:
    placed = [index for index, found in enumerate(candidates) if _is_placed(target, found)]
    by_id_alone = not target.name and bool(target.test_id)
    exact = [
        index
        for index in placed
        if (
            candidates[index]["test_id"] == target.test_id
            if by_id_alone
            else _is_named(target, candidates[index]["name"])
        )
    ]
    if not _has_letters(target.name):
        exact = [index for index in exact if not target.role or candidates[index]["role"] == target.role]
    if target.nth:
        return Choice(exact[target.nth - 1]) if len(exact) == target.of else Choice(None, ambiguous=bool(exact))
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
    reworded = [one for one in placed if _is_control(candidates[one]["role"]) and _is_reworded(target, candidates[one])]
    return Choice(reworded[0], healed=True) if len(reworded) == 1 else Choice(None, ambiguous=bool(reworded))


def _is_control(role: str) -> bool:
    return role not in ("generic", "heading", "img", "cell", "columnheader", "alert", "status")


def stems_of(target: Target) -> list[str]:
    """Every candidate's name has one of these in it. An empty one stands for a name with no letters."""
    words = [word for word in _words(target.name) if word not in _FILLERS and not word.isdigit()] or _words(target.name)
    gist = _gist(target.name, _FILLERS)
    synonyms = [word for pair in _SYNONYMS.items() if pair[1] in gist for word in pair]
    return [*(word[:4] for word in words), *synonyms, *[""] * (not _has_letters(target.name))]


def _row_texts(found: Json, twins: list[Json]) -> list[str]:
    """Those that say which row it is, and will say so tomorrow."""
    steady = [
        text for text in dict.fromkeys(found["row"]) if not patterns.has_time(text) and not _COUNTED.fullmatch(text)
    ]
    telling = [text for text in steady if not twins or not all(text in twin["row"] for twin in twins)] or steady[:1]
    kept = [text for index, text in enumerate(telling) if index == 0 or not re.search(r"\d", text)][:_ROW_TEXTS]
    for text in found["row"]:
        same = [twin for twin in twins if set(kept) <= set(twin["row"])]
        if any(text not in twin["row"] for twin in same) and not patterns.has_time(text):
            kept.append(text)
    return kept


def target_of(place: Json, written: Callable[[str], str]) -> Target:
    """`written` makes a pattern of a text of the page."""
    blank = {"test_id": "", "after": "", "before": "", "row_kind": "", "row": [], "within": [], "under": [], "alike": 1}
    everyone = [{**blank, **one, "frame": place["frame"]} for one in place["twins"]]
    found = next(one for one in everyone if one["id"] == place["target"]["id"])
    twins = [one for one in everyone if one is not found]

    def steady(text: str) -> str:
        return patterns.steadied(written(text))

    dialog = next((one for one in found["within"] if one.startswith("dialog")), "")
    has_line = _kin(found["role"]) != 0 and not any(map(_MENU.match, (found["role"], *found["within"])))
    has_line &= bool(twins) or not _COUNTED.fullmatch("".join(found["row"][:1]))  # "2 items left" names no row.
    is_row = found["row_kind"] == "row" or (found["row_kind"] == "line" and has_line)
    # The rest of a row that a parameter names is another for each value.
    given = [text for text in found["row"] if _PARAMETER.fullmatch(written(text))]
    facts: Json = {
        "role": found["role"],
        "name": found["name"],
        "row": (given or _row_texts(found, twins)) if is_row else [],
        "within": dialog,
        "under": "".join(found["under"][:1]),
        "frame": place["frame"],
    }
    exact = {"name", "row"}

    def target(write: Callable[[str], str]) -> Target:
        def pattern(key: str, text: str) -> str:
            return write(text) if key in exact else patterns.steadied(write(text))

        return Target(
            **{
                key: [pattern(key, one) for one in value] if key == "row" else pattern(key, value)
                for key, value in facts.items()
            }
        )

    def rivals() -> list[Json]:
        return [one for one in everyone if _is_placed(target(patterns.escaped), one)]

    # Each further key is kept only if it tells the target from a look-alike.
    further = [
        ("under", facts["under"]),
        *(("within", one) for one in found["within"]),
        ("row", _row_texts(found, twins)),
        *((side, found[side]) for side in ("after", "before")),
    ]
    for key, value in further:
        if (count := len(rivals())) > 1:
            earlier, was_exact = facts.get(key, ""), key in exact
            facts[key] = value
            exact.add(key)
            if not 0 < len(rivals()) < count:
                facts[key] = earlier
                exact -= set() if was_exact else {key}
    made, left = target(written), rivals()
    if len(left) > 1 and len(everyone) == found["alike"]:
        made.nth, made.of = left.index(found) + 1, len(left)
    made.test_id, made.css = found["test_id"], place.get("css", "")
    near = (found[side] for side in ("after", "before") if not getattr(made, side))
    made.near = [steady(text) for text in near if text and not patterns.has_time(text)]
    return made

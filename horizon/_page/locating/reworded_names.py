"""Whether a control still has the name that a flow recorded, or other words that mean the same. That heals a step."""

from __future__ import annotations

import re

from horizon._json import Json
from horizon._step_model import patterns
from horizon._step_model.target import RecordedTarget

_KINS = {
    **dict.fromkeys(("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"), "field"),
    **dict.fromkeys(("checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"), "choice"),
}
_COUNT = re.compile(r"\(\d+\)")
# Words that can come or go without a control doing anything else.
_FILLERS = {"a", "an", "the", "my", "your", "this", "please", "now", "here", "changes", "required", "optional"}
_FILLERS_OF_FIELDS = {"address", "number", "enter"}
_SYNONYMS = {"login": "signin", "logout": "signout", "register": "signup", "basket": "cart", "bag": "cart"}


def words_of(text: str) -> list[str]:
    """Without case, punctuation and a count in brackets."""
    return re.findall(r"[^\W_]+", _COUNT.sub("", text).casefold())


def kin_of(role: str) -> str:
    """A control may change its role within its kin, as a text box that gains suggestions does."""
    return _KINS.get(role, "other")


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _signs(name: str) -> list[str]:
    """Those between words do not count, but those that belong to a number or a word do: "-5", "C++"."""
    return re.findall(r"[-+$€£%<>]+(?=\d)|(?<=\w)[+#%]+|(?<=\d)[.,](?=\d)", name)


def is_named(target: RecordedTarget, name: str) -> bool:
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


def is_reworded(target: RecordedTarget, found: Json) -> bool:
    old, new = patterns.literal(target.name), found["name"]
    has_same_id = bool(target.test_id) and target.test_id == found["test_id"]
    if old is None or re.findall(r"\d+", _COUNT.sub("", old)) != re.findall(r"\d+", _COUNT.sub("", new)):
        return False
    if _signs(old) != _signs(new):
        return False
    if not (has_letters(old) and has_letters(new)):
        # An icon that has gained or lost its label. One icon for another is a control in another state.
        return has_same_id and (has_letters(old) or has_letters(new) or not (old and new))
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


def stems_of(target: RecordedTarget) -> list[str]:
    """Every candidate's name has one of these in it. An empty one stands for a name with no letters."""
    words = words_of(target.name)
    telling = [word for word in words if word not in _FILLERS and not word.isdigit()]
    gist = _gist(target.name, _FILLERS)
    stems = [word[:4] for word in telling or words]
    stems += [word for pair in _SYNONYMS.items() if pair[1] in gist for word in pair]
    return stems if has_letters(target.name) else [*stems, ""]

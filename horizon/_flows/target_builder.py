"""Writes a flow's target for an element: the fewest keys that tell it from its look-alikes."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from horizon._flows import placeholders
from horizon._flows.recorded_step import twins_of
from horizon._json import Json
from horizon._page.locating.placement import closest
from horizon._page.locating.recorded_targets import placed
from horizon._page.locating.reworded_names import has_letters, kin_of
from horizon._step_model import patterns
from horizon._step_model.target import PLACE_KEYS, RecordedTarget, as_texts
from horizon.capture.secret_spellings import each_text

_MENU = re.compile(r"menu|option|tab$|tab |listbox|navigation|banner|toolbar")
"""In these containers the text beside a control is another choice, so it is not taken as the control's row."""
_ROW_TEXTS = 3
_PARAMETER = re.compile(r"\$\{\w+\}")
_COUNTED = re.compile(r"\d{1,2}\W*|\d+ \D+|\W+[\d.,]+|[\d.,]+ ?\W+")
_CELLS = ("gridcell", "cell")
_ANY = "\ufdd3"
"""A noncharacter, which stands for `*` until a text has been made a pattern."""


class Edits(NamedTuple):
    """What a flow enters into a record, and what the fields held before."""

    parameters: frozenset[str] = frozenset()
    old_values: frozenset[str] = frozenset()


NO_EDITS = Edits()


def _row_texts(found: Json, twins: list[Json]) -> list[str]:
    """The texts that tell the row from its look-alikes, preferring those with no time or count in them."""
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


def _written_target(facts: Json, exact: set[str], write: Callable[[str], str]) -> RecordedTarget:
    fields = {key: each_text(value, write) for key, value in facts.items()}
    return RecordedTarget(**{key: value if key in exact else patterns.steadied(value) for key, value in fields.items()})


def row_of(found: Json) -> list[str]:
    return [*found["row"], *found.get("row_controls", ())]


def _naming_texts(found: Json, written: Callable[[str], str], edits: Edits) -> list[str]:
    """The texts of a row that are parameters. A cell that the flow edits does not name its row."""
    named = {text: names for text in row_of(found) if (names := placeholders.names_in(written(text)))}
    whole = [text for text in named if _PARAMETER.fullmatch(written(text))]
    steady = [text for text in whole or named if not named[text] & edits.parameters and text not in edits.old_values]
    return steady or whole[:1]


def _column_with(found: Json, given: list[str]) -> str:
    """The title of the one column that has the text which names the row."""
    titles = [title for title, texts in found.get("row_columns", ()) if given and given[0] in texts]
    return titles[0] if len(titles) == 1 else ""


def _own_parameters(found: Json, twins: list[Json], written: Callable[[str], str], edits: Edits) -> set[str]:
    """Those in its name, as in "Open ${order}". They do not find it alone if other rows have the same control."""
    is_in_each_row = any(all(twin[key] == found[key] for key in ("row_kind", "within", "under")) for twin in twins)
    if is_in_each_row or found["name"] in edits.old_values:
        return set()
    return placeholders.names_in(written(found["name"])) - edits.parameters


def _name_in_any_row(found: Json, given: list[str], has_twins: bool, edits: Edits) -> str:
    """For a row that a parameter names: the name, with `_ANY` for a cell's value and for the row's other texts."""
    name: str = found["name"]
    is_value = found["role"] in _CELLS or name in edits.old_values or not (has_twins or has_letters(name) or not name)
    if found["column"] and is_value and name not in given:
        return _ANY
    for text in sorted({*found["row"]} - {*given}, key=len, reverse=True):
        if not any(text in one for one in given) and (found["column"] or text != name):
            name = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", _ANY, name)
    return name


def _spelled(written: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: "*".join(map(written, text.split(_ANY)))


def output_of(found: Json, written: Callable[[str], str], css_written: Callable[[str], str], edits: Edits) -> Json:
    """The keys of an `output` step. A selector that the agent gave stands, unless a parameter names the row."""
    row = _naming_texts(found, written, edits)
    if not (row or found["selector"]):
        row = [text for text in _row_texts(found, []) if has_letters(text)][:1]
    keys: Json = {"css": css_written(found["selector"] or found["css"])}
    if row and found["css_in_rows"]:
        keys = {"css": found["css_in_rows"], "row": [*map(written, row)], "column": written(found["column"])}
        keys["row_column"] = written(_column_with(found, row))
    elif not found["selector"]:
        keys["after"] = patterns.steadied(written(found["after"]))
    return {**keys, "frame": patterns.steadied(written(found["frame"]))}


def target_of(place: Json, written: Callable[[str], str], edits: Edits = NO_EDITS) -> RecordedTarget:
    """`written` makes a pattern of a text of the page."""
    written = functools.cache(written)
    blank = {"test_id": "", "after": "", "before": "", "row_kind": "", "row": [], "within": [], "under": [], "alike": 1}
    blank["column"] = ""
    everyone = [{**blank, **one, "frame": place["frame"]} for one in twins_of(place)]
    found = next(one for one in everyone if one["id"] == place["target"]["id"])
    twins = [one for one in everyone if one is not found]

    dialog = next((one for one in found["within"] if one.startswith("dialog")), "")
    has_line = kin_of(found["role"]) != "field" and not any(map(_MENU.match, (found["role"], *found["within"])))
    has_line &= bool(twins) or not _COUNTED.fullmatch("".join(found["row"][:1]))  # "2 items left" names no row.
    is_row = found["row_kind"] == "row" or (found["row_kind"] == "line" and has_line)
    # If a parameter names the row or the target, the row's other texts differ from value to value.
    own = _own_parameters(found, twins, written, edits)
    given = [text for text in _naming_texts(found, written, edits) if placeholders.names_in(written(text)) - own]
    row = given or ([] if own else _row_texts(found, twins))
    facts: Json = {
        "role": found["role"],
        "name": found["name"],
        "row": row if is_row else [],
        "within": dialog,
        "under": "".join(found["under"][:1]),
        "frame": place["frame"],
    }
    exact = {"name", "row"}
    """The keys whose numbers and times must stay as they are."""

    def rivals(facts: Json, exact: set[str]) -> list[Json]:
        wanted = _written_target(facts, exact, patterns.escaped)
        return [everyone[index] for index in closest(wanted, placed(wanted, everyone))]

    # Each further key is kept only if it tells the target from a look-alike.
    offered = {"under": [facts["under"]], "row": [row], **({"after": [""], "before": [""]} if own else {})}
    left = rivals(facts, exact)
    for key in PLACE_KEYS:
        for value in offered.get(key) or as_texts(found[key]):
            tried = {**facts, key: value}, {*exact, key}
            if len(left) > 1 and 0 < len(fewer := rivals(*tried)) < len(left):
                (facts, exact), left = tried, fewer
    name = _name_in_any_row(found, given, bool(twins), edits) if given and is_row else found["name"]
    if name != found["name"]:
        facts |= {"name": name, "column": found["column"], "after": "", "before": ""}
    if own:
        facts["column"] = found["column"]
    if is_row and facts["row"] == given:
        facts["row_column"] = _column_with(found, given)
    made = _written_target(facts, exact, _spelled(written))
    if len(left) > 1 and len(everyone) == found["alike"]:
        made.nth, made.of = left.index(found) + 1, len(left)
    if own or name != found["name"]:  # Its id and its neighbours are those of the recorded row.
        return made
    made.test_id, made.css = found["test_id"], place.get("css", "")
    near = (found[side] for side in ("after", "before") if not getattr(made, side))
    made.near = [patterns.steadied(written(text)) for text in near if text and not patterns.has_time(text)]
    return made

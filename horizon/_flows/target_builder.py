"""Writes a flow's target for an element: the fewest keys that tell it from its look-alikes."""

from __future__ import annotations

import re
from collections.abc import Callable

from horizon._json import Json
from horizon._page.locating.placement import closest
from horizon._page.locating.recorded_targets import placed
from horizon._page.locating.reworded_names import kin_of
from horizon._step_model import patterns
from horizon._step_model.target import PLACE_KEYS, RecordedTarget, as_texts
from horizon.capture.secret_spellings import each_text

_MENU = re.compile(r"menu|option|tab$|tab |listbox|navigation|banner|toolbar")
"""In these containers the text beside a control is another choice, so it is not taken as the control's row."""
_ROW_TEXTS = 3
_PARAMETER = re.compile(r"\$\{\w+\}")
_COUNTED = re.compile(r"\d{1,2}\W*|\d+ \D+|\W+[\d.,]+|[\d.,]+ ?\W+")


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


def target_of(place: Json, written: Callable[[str], str]) -> RecordedTarget:
    """`written` makes a pattern of a text of the page."""
    blank = {"test_id": "", "after": "", "before": "", "row_kind": "", "row": [], "within": [], "under": [], "alike": 1}
    everyone = [{**blank, **one, "frame": place["frame"]} for one in place["twins"]]
    found = next(one for one in everyone if one["id"] == place["target"]["id"])
    twins = [one for one in everyone if one is not found]

    dialog = next((one for one in found["within"] if one.startswith("dialog")), "")
    has_line = kin_of(found["role"]) != "field" and not any(map(_MENU.match, (found["role"], *found["within"])))
    has_line &= bool(twins) or not _COUNTED.fullmatch("".join(found["row"][:1]))  # "2 items left" names no row.
    is_row = found["row_kind"] == "row" or (found["row_kind"] == "line" and has_line)
    # If a parameter names the row, it alone is kept: the row's other texts differ from value to value.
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
    """The keys whose numbers and times must stay as they are."""

    def rivals(facts: Json, exact: set[str]) -> list[Json]:
        wanted = _written_target(facts, exact, patterns.escaped)
        return [everyone[index] for index in closest(wanted, placed(wanted, everyone))]

    # Each further key is kept only if it tells the target from a look-alike.
    offered = {"under": [facts["under"]], "row": [_row_texts(found, twins)]}
    left = rivals(facts, exact)
    for key in PLACE_KEYS:
        for value in offered.get(key) or as_texts(found[key]):
            tried = {**facts, key: value}, {*exact, key}
            if len(left) > 1 and 0 < len(fewer := rivals(*tried)) < len(left):
                (facts, exact), left = tried, fewer
    made = _written_target(facts, exact, written)
    if len(left) > 1 and len(everyone) == found["alike"]:
        made.nth, made.of = left.index(found) + 1, len(left)
    made.test_id, made.css = found["test_id"], place.get("css", "")
    near = (found[side] for side in ("after", "before") if not getattr(made, side))
    made.near = [patterns.steadied(written(text)) for text in near if text and not patterns.has_time(text)]
    return made

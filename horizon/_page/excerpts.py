"""Parts of a snapshot: the lines that have a text, or those of a dialog, a landmark or a section."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from horizon._page.line_redaction import Redact
from horizon._page.lines import Line
from horizon._page.text_matching import bare_title, folded
from horizon._wire.results import Refusal

_DIALOGS = ("dialog", "alertdialog")
_HOLDERS = (
    *_DIALOGS, "popup", "form", "region", "group", "radiogroup", "navigation", "banner", "contentinfo", "complementary",
    "search", "tabpanel", "menu", "listbox", "toolbar", "table", "grid", "main", "article", "iframe",
)  # fmt: skip
_LONGEST_ROW, _LEAST_MENU = 30, 5
_LISTED_PARTS, _MOST_BUTTONS = 12, 3


def _end_of(lines: Sequence[Line], start: int) -> int:
    """The index after the last line that this one holds, or of the section that it heads."""
    first = lines[start]
    for at in range(start + 1, len(lines)):
        line = lines[at]
        if first.role != "heading":
            if line.depth <= first.depth:
                return at
        elif line.depth < first.depth or (line.role == "heading" and line.details["level"] <= first.details["level"]):
            return at
    return len(lines)


def _at_top_level(lines: Sequence[Line]) -> list[Line]:
    depth = min((line.depth for line in lines), default=0)
    return [line._replace(text=line.text[2 * depth :], depth=line.depth - depth) for line in lines]


def _joined(lines: Sequence[Line], ranges: Sequence[range]) -> list[Line]:
    """Ranges that overlap are merged, and `…` stands between the others."""
    merged: list[range] = []
    for one in sorted(ranges, key=lambda one: one.start):
        if merged and one.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, one.stop))
        else:
            merged.append(one)
    return [line for one in merged for line in (Line("…", "fold"), *_at_top_level(lines[one.start : one.stop]))][1:]


def _names_of(part: Line) -> tuple[str, ...]:
    return part.role, folded(part.name), folded(bare_title(part.name))


def within(lines: Sequence[Line], name: str) -> list[Line]:
    """Raises Refusal."""
    parts = {at: line for at, line in enumerate(lines) if line.role in (*_HOLDERS, "heading")}
    if folded(name) == "dialog":
        # What lies in front stands first.
        dialogs = [at for at, line in parts.items() if line.role in _DIALOGS]
        modals = [at for at in dialogs if "modal" in lines[at].details.get("states", ())]
        starts = modals[:1] or dialogs[-1:] or [at for at, line in parts.items() if line.role == "popup"][:1]
    else:
        starts = [at for at, line in parts.items() if folded(name) in _names_of(line)]
    if not starts:
        known = [*dict.fromkeys(line.name or line.role for line in parts.values())][:_LISTED_PARTS]
        raise Refusal(
            "no_such_element", "No dialog, landmark or section has that name. See `sections`.", {"sections": known}
        )
    return _joined(lines, [range(at, _end_of(lines, at)) for at in starts])


def _texts_of(line: Line) -> list[str]:
    details = line.details
    return [
        line.name,
        *details.get("cells", ()),
        *details.get("options", ()),
        details.get("value", ""),
        details.get("hint", ""),
    ]


def _around(lines: Sequence[Line], index: int) -> range:
    """Its row, or else the lines beside it."""
    line = lines[index]
    if row := line.details.get("row"):
        near = range(max(0, index - _LONGEST_ROW), min(len(lines), index + _LONGEST_ROW))
        own = [at for at in near if lines[at].details.get("row") == row]
        # A menu's section is one of several alike too, but it is all controls.
        controls = sum(bool(lines[at].ref) for at in own)
        is_menu = (
            controls >= _LEAST_MENU and len(own) - controls < _LEAST_MENU and not lines[own[0]].details.get("cells")
        )
        is_menu &= lines[own[0]].role != "row"
        if len(own) <= _LONGEST_ROW and not is_menu and (len(own) > 1 or line.role):
            # The words of a row may stand in a box of their own, before its buttons.
            after = takewhile(
                lambda at: lines[at].ref, range(own[-1] + 1, min(len(lines), own[-1] + 1 + _MOST_BUTTONS))
            )
            return range(own[0], own[-1] + 1 + (0 if controls else len([*after])))
    start = index - 1 if index and lines[index - 1].depth <= line.depth else index
    end = index + 1 if line.role == "heading" else min(_end_of(lines, index), index + _LONGEST_ROW)
    return range(start, end + 1 if end < len(lines) and lines[end].depth >= line.depth else end)


def _frame_of_dialog(lines: Sequence[Line], found: Sequence[int]) -> list[range]:
    """The title and the last buttons of a modal dialog that has a match, since a choice there may need a Save."""
    start = next((at for at, line in enumerate(lines) if "modal" in line.details.get("states", ())), None)
    if start is None:
        return []
    end = buttons = _end_of(lines, start)
    if not any(start <= at < end for at in found):
        return []
    while lines[buttons - 1].role == "button" and end - buttons < _MOST_BUTTONS:
        buttons -= 1
    return [one for one in (range(start, min(start + 2, end)), range(buttons, end)) if one]


def with_text(lines: Sequence[Line], text: str, redact: Redact) -> tuple[int, list[Line]]:
    """How many lines have the text, or have it as their role; and those, each with its row or its neighbours."""
    wanted = folded(text)
    texts = (text if line.role == wanted else " ".join(_texts_of(line)) for line in lines)
    # An agent must not learn a secret by searching for it.
    found = [at for at, own in enumerate(texts) if wanted in folded(own) and wanted in folded(redact(own))]
    return len(found), _joined(lines, [*(_around(lines, at) for at in found), *_frame_of_dialog(lines, found)])

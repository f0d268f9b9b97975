"""The error codes and messages for the refusals that the page script raises."""

from __future__ import annotations

from horizon._json import Json
from horizon._wire.results import Refusal

_STALE = "stale_reference"
_WORDS: dict[str, tuple[str, str]] = {
    "stale_reference": (_STALE, "That element is gone. Take a snapshot and use a current ref."),
    "other_document": (_STALE, "That element's document is gone. Take a snapshot and use a current ref."),
    "renamed": (_STALE, "That element's role or name changed since you saw it. Take a snapshot."),
    "element_not_visible": ("element_not_visible", "The element is not drawn. Open or reveal what holds it first."),
    "element_obscured": ("element_obscured", "Something covers the element: see covered_by. Dismiss that first."),
    "element_disabled": ("element_disabled", "The element is disabled. Do what the page needs to enable it."),
    "element_not_editable": ("element_not_editable", "The element takes no text: it is read-only, or no field."),
    "element_not_focused": ("element_not_focused", "The page did not let the element keep the focus. Take a snapshot."),
    "no_such_option": ("no_such_element", "No option has that label or value. Choose one of `options`."),
    "ambiguous_option": (
        "ambiguous_option",
        "Several options have that label. Give the value of one of `options`, or click it.",
    ),
    "not_a_select": ("invalid_input", "select needs a list or a drop-down. Click this, then its option."),
    "holds_items": ("element_obscured", "The element only holds other things, such as covered_by. Click one of those."),
    "nothing_focused": ("element_not_editable", "No field has the focus. Name one, or click it first."),
    "single_select": ("invalid_input", "This list takes exactly one value."),
    "not_checkable": ("invalid_input", "check needs something that shows whether it is chosen. Use click instead."),
    "invalid_selector": ("invalid_input", "selector is not valid CSS. To find by words, use browser_query with text."),
    "no_storage": ("invalid_input", "This page may use no storage. Load a page of the site first."),
    "storage_full": ("limit_reached", "The site's storage is full. Clear some of it, or set less."),
    "outside_viewport": ("invalid_input", "x and y lie outside the viewport."),
    "invalid_value": (
        "invalid_input",
        "The field cannot hold that value. Write a date as 2027-03-04, a time as 13:45, both as 2027-03-04T13:45, "
        "a month as 2027-03, a week as 2027-W09, a colour as #rrggbb, and a plain number within min, max and step.",
    ),
}


class PageRefusal(Refusal):
    def __init__(self, reason: str, details: Json | None = None) -> None:
        details = details or {}
        facts = {key: value for key, value in details.items() if value != "" and key not in ("cover", "scrolled")}
        super().__init__(*_WORDS[reason], facts)
        self.scrolled = "scrolled" in details

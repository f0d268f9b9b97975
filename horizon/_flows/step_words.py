"""Puts a recorded step and what it expects into a person's words, and offers a parameter for it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from horizon._flows.model import Expectation
from horizon._flows.recorded_step import RecordedStep
from horizon._flows.ticks import is_tick
from horizon._history.captions import quoted
from horizon._page.locating.reworded_names import words_of
from horizon.backends.origins import is_local_site

SECRET = "••••••"
_LONGEST_NAME = 40
_OTHERS = {
    "back": "Go back",
    "forward": "Go forward",
    "reload": "Reload the page",
    "handoff": "Ask you to take over",
    "http_auth": "Set a server's sign-in",
    "save_download": "Save the download",
    "storage": "Change the site's stored data",
}
_TABS = {"new": "Open a new tab", "select": "Switch to tab", "close": "Close tab"}


class Parameter(NamedTuple):
    name: str
    value: str
    is_tick: bool = False


def identifier(label: str, otherwise: str) -> str:
    """A name for a parameter or an output."""
    plain = "".join(one for one in unicodedata.normalize("NFKD", label) if not unicodedata.combining(one))
    name = "_".join(word for word in words_of(plain)[:4] if word.isascii())[:_LONGEST_NAME]
    return name if name[:1].isalpha() else otherwise


def _row_of(step: RecordedStep) -> str:
    """The text that tells its row from the others, if they have the same control."""
    target = step.place["target"] if step.place else {}
    is_one_of_many = target.get("row_kind") == "row" or target.get("alike", 1) > 1
    return next(iter(target.get("row", ())), "") if is_one_of_many else ""


def offer_for(step: RecordedStep) -> Parameter | None:
    """The value that the person is most likely to want another of."""
    target = step.place["target"] if step.place else {}
    name = identifier(step.target_name or target.get("column", ""), "value")
    if is_tick(step) and step.action == "check" and not _row_of(step):
        return Parameter(name, "true" if step.arguments.get("checked", True) else "false", is_tick=True)
    if step.action in ("fill", "type", "select", "set_files", "dialog"):
        return next((Parameter(name, value) for value in step.entered if value), None)
    if step.action == "navigate":
        query = parse_qsl(urlsplit(step.arguments.get("url", "")).query)
        return next((Parameter(identifier(key, "value"), value) for key, value in query), None)
    if target.get("role") == "radio" and step.target_name:
        group = next((one.partition(" ")[2] for one in target.get("within", ()) if "group " in one), "")
        return Parameter(identifier(group, "choice"), step.target_name)
    if step.action in ("click", "check") and (value := _row_of(step) or step.target_name):
        column = next((title for title, texts in target.get("row_columns", ()) if value in texts), "")
        return Parameter(identifier(column, "item"), value)
    return None


class Wording:
    def __init__(self, hide: Callable[[str], str]) -> None:
        """`hide` takes the secrets out of a text. It is applied before the text is shortened."""
        self._hide = hide

    def quoted(self, text: str) -> str:
        return SECRET if (hidden := self._hide(text)) == SECRET else quoted(hidden)

    def _target(self, step: RecordedStep) -> str:
        role = step.place["target"]["role"] if step.place else ""
        named = self.quoted(step.target_name) or ("the page" if role in ("", "generic") else f"the {role}")
        return f"{named} in {self.quoted(row)}" if (row := _row_of(step)) else named

    def _address(self, step: RecordedStep) -> str:
        url = step.arguments.get("url", "")
        if not url or is_local_site(url):
            return "a local page"
        return re.sub(r"^https?://", "", self._hide(url))

    def _of_input(self, step: RecordedStep) -> str:
        given, target = step.arguments, self._target(step)
        values = ", ".join(filter(None, map(self.quoted, step.entered)))
        match step.action:
            case "fill" | "type":
                done = f"Type {values} in {target}" if values else f"Clear {target}"
                return done + " and press Enter" * bool(given.get("submit"))
            case "select":
                return f"Choose {values} in {target}"
            case "check":
                return (
                    f"{'Tick' if given.get('checked', True) else 'Untick'} {target}"
                    if is_tick(step)
                    else f"Choose {target}"
                )
            case "set_files":
                names = ", ".join(self.quoted(PurePath(one).name) for one in step.entered)
                return f"Give {names or 'no file'} to {target}"
            case "press":
                return f"Press {'a key' if len(given['key']) == 1 else given['key']}"  # It may be part of a password.
            case "drag":
                return f"Drag {target}" + (f" to {self.quoted(step.goal['target']['name'])}" if step.goal else "")
            case "hover":
                return f"Point at {target}"
            case "scroll":
                return f"Scroll {target}"
        how = (
            "Right-click" if given.get("button") == "right" else "Double-click" if given.get("count") == 2 else "Click"
        )
        return f"{how} {target}"

    def of_step(self, step: RecordedStep) -> str:
        given = step.arguments
        if step.omission and step.omission.words:
            return self._hide(step.omission.words)
        match step.action:
            case "navigate":
                return f"Open {self._address(step)}"
            case "dialog":
                text = f" with {self.quoted(given['text'])}" if given.get("text") else ""
                return f"Accept the dialog{text}" if given.get("accept") else "Dismiss the dialog"
            case "expect":
                texts = (*step.pointed_at, *step.waited_for, *map(_readable, step.expected))
                return f"Check that the page shows {', '.join(map(self.quoted, texts))}".strip()
            case "output":
                return f"Read {self.quoted(step.output['text']) or 'an empty text'} as {given['name']}"
            case "tabs":
                return f"{_TABS[given['operation']]} {given.get('tab', '')}".strip()
            case "resize":
                return f"Size the page to {given['width']} × {given['height']}"
            case "emulate":
                return f"Emulate {self.quoted(given.get('device') or '') or 'other conditions'}"
            case "mock" if given.get("operation") in ("remove", "clear"):
                return "Stop mocking requests"
            case "mock":
                return f"Mock {self.quoted(given.get('url_pattern') or '') or 'requests'}"
        return _OTHERS.get(step.action) or self._of_input(step)

    def of_expectation(self, expect: Expectation) -> str:
        """The part of it that says most."""
        lines = {"": [*expect.text, *expect.shows], " to go": expect.hides, " to change": expect.changes}
        for ending, found in lines.items():
            if found:
                return f"Expects {self.quoted(_readable(found[0]))}{ending}"
        events = {
            "a dialog": expect.dialog is not None,
            "a download": expect.download is not None,
            "a popup": expect.popup,
            "another address": expect.url,
            f"the request {self._hide(_readable(expect.request))}": expect.request,
        }
        return next((f"Expects {words}" for words, is_expected in events.items() if is_expected), "")


def _readable(pattern: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found[1] or (f"‹{found[2]}›" if found[2] else "…")

    return re.sub(r"\\(.)|\$\{(\w+)\}|#>0|[#*]", plain, pattern)

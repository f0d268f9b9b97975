"""Finds the one element that a call's target names, or refuses."""

from __future__ import annotations

import contextlib
import time

from horizon._json import Json, if_set
from horizon._page import search
from horizon._page.connection import Interrupted
from horizon._page.frames import Element
from horizon._page.line_redaction import Redact
from horizon._page.load_waits import before_reading, may_draw_more
from horizon._page.locating.candidates import near_misses, with_rows
from horizon._page.locating.descriptions import name_of
from horizon._page.locating.loose_rows import loose_texts, may_be_another
from horizon._page.locating.placement import at_position, closest
from horizon._page.locating.reworded_names import words_of
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.snapshot import observe
from horizon._page.text_matching import folded, has_words
from horizon._step_model.step import Step
from horizon._step_model.target import MOST_MATCHES, Target
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError
from horizon.capture.truncation import shortened

_LISTED_CANDIDATES = 8
_LOOK_MILLIS = 200
_LONGEST_ROW = 120


def _is_named_closely(target: Target, match: search.Match) -> bool:
    """A row that lacks "Delete" may well have "Undelete", "Undo delete", or a sentence that begins so."""
    if not (match.description["is_partial"] and target.name):
        return True
    # A card is named by all its texts, and answers to each.
    if not match.description["is_control"] and folded(target.name) in map(folded, match.description.get("row", ())):
        return True
    wanted, words = words_of(target.name), words_of(match.line.words)
    begins_so = words[: len(wanted)] == wanted and has_words(match.line.words, target.name)
    return begins_so and (match.description["is_control"] or words == wanted)


async def _narrowed(page: Page, reader: Reader, target: Target, query: Json) -> list[search.Match]:
    """Where it stands counts before how well it is named: "Edit A-2" in the row wins over "Edit" elsewhere."""
    found = await search.find(page, reader, MOST_MATCHES, **query, row=target.texts_of("row"))
    if found.total > len(found.matches):
        raise Refusal("limit_reached", f"Over {MOST_MATCHES} elements match. Give a fuller name or a row.")
    titles = {match.element.frame: match.description["frame"] for match in found.matches}
    frame_names = {frame: await name_of(frame, title) for frame, title in titles.items()}
    whole_cells = reader.whole_cells(page, found.matches[0].description["whole_cells"] if found.matches else ())
    descriptions = {
        index: {
            **match.description,
            "frame": frame_names[match.element.frame],
            "whole_cells": [*match.description["whole_cells"], *whole_cells],
        }
        for index, match in enumerate(found.matches)
        if _is_named_closely(target, match)
    }
    matches = [found.matches[index] for index in closest(target, descriptions)]
    best = min((match.description["rank"] for match in matches), default=0)
    return [match for match in matches if match.description["rank"] == best]


async def _matches(page: Page, reader: Reader, target: Target, roles: str) -> tuple[int, list[search.Match]]:
    """How many there are, and the first few. A selector finds hidden elements only if it finds no visible one."""
    if target.selector:
        queries: list[Json] = [{"selector": target.selector, "visible": True}, {"selector": target.selector}]
    else:
        queries = [{"role": target.role, "name": target.name, "roles": roles}]
    for query in queries:
        if target.place_keys:
            matches = await _narrowed(page, reader, target, query)
            total = len(matches)
        else:
            most = max(_LISTED_CANDIDATES, target.nth, min(target.of + 1, MOST_MATCHES))
            found = await search.find(page, reader, most, **query)
            total, matches = found.total, found.matches
        if total:
            break
    return total, matches


async def _listing(reader: Reader, code: str, message: str, matches: list[search.Match]) -> Refusal:
    lines = [match.line for match in matches[:_LISTED_CANDIDATES]]
    return Refusal(code, message, {"candidates": await with_rows(reader, lines)})


async def _the_match(page: Page, reader: Reader, redact: Redact, target: Target, roles: str) -> search.Match:
    """A whole name wins over a part, and a control with one of the `roles` over any other."""
    total, matches = await _matches(page, reader, target, roles)
    asked = "the selector" if target.selector else "that role and name" if target.role else "that name"
    if keys := target.place_keys:
        asked += f" with that {' and '.join(f'`{key}`' for key in keys)}"
    if not total:
        near = [] if target.selector else await near_misses(page, reader, redact, target, roles)
        cure = "See `candidates`" if near else "Take a snapshot"
        message = f"Nothing matches {asked}. {cure}, or wait with browser_wait."
        raise Refusal("no_such_element", message, if_set(candidates=near))
    if target.nth:
        if chosen := at_position(target, matches):
            return chosen[0]
        message = f"The number of elements that match {asked} is {total}. Mend nth, or use a ref of `candidates`."
        raise await _listing(reader, "no_such_element", message, matches)
    # Nothing behind a modal dialog can be used. Its matches come first, so one that is not listed is behind it too.
    in_modal = [match for match in matches if match.in_modal]
    if len(in_modal) == 1 and not target.selector:
        return in_modal[0]
    if total > 1:
        message = f"{total} elements match {asked}. Add row, or use a ref of `candidates`."
        raise await _listing(reader, "ambiguous_selector", message, matches)
    return matches[0]


async def locate(page: Page, reader: Reader, redact: Redact, target: Target, roles: str = "") -> Element:
    if target.ref:
        return search.by_ref(page, reader, target.ref)
    if target.point:
        return await search.by_point(page, *target.point)
    return (await _the_match(page, reader, redact, target, roles)).element


async def locate_step(page: Page, reader: Reader, redact: Redact, step: Step) -> tuple[Element, str]:
    """Its target, and the text of that row if `row` fitted only loosely."""
    if not step.texts_of("row"):
        return await locate(page, reader, redact, step, step.declared.roles), ""
    match = await _the_match(page, reader, redact, step, step.declared.roles)
    cells = match.description["row"]
    if may_be_another(step, cells, match.line.role, match.line.name):
        message = "`row` is only a part of a longer name. If that row is meant, give its whole text, or its ref."
        raise await _listing(reader, "no_such_element", message, [match])
    return match.element, shortened(redact(" | ".join(cells)), _LONGEST_ROW) if loose_texts(step, cells) else ""


async def await_target(page: Page, reader: Reader, redact: Redact, seconds: float, target: Target, roles: str) -> None:
    """Before a step: wait as a first snapshot does, and on while a page that is still coming lacks the target."""
    give_up = time.monotonic() + seconds
    was_read = page.load.was_read and not (page.seen and page.seen.blank)
    if was_read and page.load.is_readable:
        return
    if not was_read or page.load.navigating or page.load.awaits_view:
        await before_reading(page)
    page.note_seen(None)
    # The step itself reports a dialog.
    with contextlib.suppress(Interrupted):
        while may_draw_more(page, shows_waiting=True) and time.monotonic() < give_up:
            if target.is_searched and (await _matches(page, reader, target, roles))[0] >= max(target.nth, 1):
                page.note_seen(None)
                break
            now = await observe(page, reader.refs, redact)
            if not (may_draw_more(page, now.shows_waiting) if target.is_searched else now.blank):
                break
            with contextlib.suppress(BackendError):
                await page.top.script.changed(millis=_LOOK_MILLIS)
    page.load.note_read()

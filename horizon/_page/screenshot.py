"""Screenshots and PDFs of a page, and finding the secrets that they must not show."""

from __future__ import annotations

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any

from horizon._page import search
from horizon._page.all_frames import ask_all
from horizon._page.frames import Element, Frame
from horizon._page.page import Page
from horizon._page.refs import Refs
from horizon._page.script_api import Sighted
from horizon._page.script_refusals import PageRefusal
from horizon._page.snapshot import observe
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, Box

SecretsOf = Callable[[str], list[str]]
_LONGEST_SIDE = 16_384
_FAR = 1_000_000


async def _area(page: Page, box: Element | Box | None) -> Box:
    """In document coordinates."""
    if isinstance(box, Element):
        box = await search.in_viewport(box.frame, await box.script.present())
    whole = await page.top.script.metrics()
    if box is None:
        return Box(0, 0, whole["width"], whole["height"])
    left, top = max(0, math.floor(box.x + whole["x"])), max(0, math.floor(box.y + whole["y"]))
    right = min(whole["width"], math.ceil(box.x + box.width + whole["x"]))
    bottom = min(whole["height"], math.ceil(box.y + box.height + whole["y"]))
    if right <= left or bottom <= top:
        raise PageRefusal("element_not_visible")
    return Box(left, top, right - left, bottom - top)


async def _secrets_by_frame(page: Page, secrets: SecretsOf | None) -> dict[Frame, list[str]]:
    """The frames that may have something to cover. Each is told only of the secrets that are for its origin."""
    entries, is_loading = page.forms.private_entries, page.load.in_progress
    if secrets is None and not entries:
        return {}
    top = await ask_all(page, lambda frame: frame.script.private_entries() if entries else frame.script.whereabouts())
    if not top.whole and (secrets or page.forms.holds_private):
        raise Refusal("page_unresponsive", "A frame did not answer, so a secret in it could not be covered. Try again.")
    answers = top.flattened()
    veiled: dict[Frame, list[str]] = {answer.frame: [] for answer in answers if answer.value.get("held")}
    if veiled or (entries == page.forms.private_entries and not is_loading):
        page.forms.note_private_held(bool(veiled))
    for answer in answers:
        if secrets and (values := secrets(await page.tab.confirmed_origin(answer.value["origin"]))):
            veiled[answer.frame] = values
    return veiled


async def photograph(
    page: Page, refs: Refs, subject: Element | Box | None, full_page: bool, annotate: bool, secrets: SecretsOf | None
) -> tuple[bytes, bool]:
    """The PNG, and whether it was clipped. A `subject` box is in viewport coordinates."""
    wanted = await _area(page, subject) if subject or full_page else None
    area = wanted and wanted._replace(width=min(wanted.width, _LONGEST_SIDE), height=min(wanted.height, _LONGEST_SIDE))
    marks: defaultdict[Frame, list[tuple[int, str]]] = defaultdict(list)
    for line in (await observe(page, refs)).lines if annotate else ():
        if line.ref and line.role != "iframe":
            element = refs.element(line.ref)
            marks[element.frame].append((element.id, line.ref))
    veiled = await _secrets_by_frame(page, secrets)
    try:
        for frame in {*marks, *veiled}:
            with contextlib.nullcontext() if frame in veiled else contextlib.suppress(BackendError):
                await frame.script.mark(refs=marks[frame], secrets=veiled.get(frame))
        return await page.unless_blocked(page.tab.screenshot(area)), area != wanted
    finally:
        for frame in marks:
            page.tasks.spawn(frame.unawaited.unmark(), "remove the marks")


async def _shows_a_secret(page: Page, secrets: SecretsOf | None) -> bool:
    veiled = await _secrets_by_frame(page, secrets)
    return any([await frame.script.secret_boxes(secrets=values) for frame, values in veiled.items()])


def _swept(places: Sequence[Box]) -> Box:
    """The area that a moving box may have covered: its whole row or column, as scrolling runs ahead of scripts."""
    x, y, width, height = places[0]
    if any((one.x, one.width) != (x, width) for one in places):
        x, width = -_FAR, 2 * _FAR
    if any((one.y, one.height) != (y, height) for one in places):
        y, height = -_FAR, 2 * _FAR
    return Box(x, y, width, height)


def _with_outer_frames(frame: Frame) -> list[Frame]:
    return [frame, *(_with_outer_frames(frame.host.frame) if frame.host else ())]


async def _bars(frame: Frame, sighted: Mapping[Frame, Sighted]) -> list[Box] | None:
    """The viewport boxes that cover a frame's secrets. None if a secret came or went, or the frame moved."""
    sightings = [[Box(*box) for box in boxes] for boxes in sighted[frame]["sightings"]]
    if not any(sightings):
        return []
    around = [sighted[one] for one in _with_outer_frames(frame)]
    view = around[-1]["view"]
    if not view or len({*map(len, sightings)}) > 1 or any(outer["framesMoved"] for outer in around[1:]):
        return None
    left, top, scale = view
    boxes = [await search.in_viewport(frame, _swept(places)) for places in zip(*sightings, strict=True)]
    return [Box(*(side * scale for side in (x - left, y - top, width, height))) for x, y, width, height in boxes]


async def glimpse(
    page: Page, secrets: SecretsOf | None, take: Callable[[], Coroutine[Any, Any, bytes]] | None = None
) -> tuple[bytes, list[Box]] | None:
    """A JPEG of the viewport, and the places in it that may show a secret. It draws nothing into the page.

    None if those places are uncertain. `take` replaces the tab's own way to take a quick picture.
    """
    commits, entries = page.load.commits, page.forms.private_entries
    veiled = await _secrets_by_frame(page, secrets)
    frames = {one for frame in veiled for one in _with_outer_frames(frame)}
    watches = {one: (await one.script.watch_secrets(secrets=veiled.get(one, [])), one.document) for one in frames}
    jpeg = await page.unless_blocked((take or page.tab.glimpse)())
    if not secrets and not veiled:
        return (jpeg, []) if entries == page.forms.private_entries else None
    sighted: dict[Frame, Sighted] = {}
    for frame, (number, document) in watches.items():
        if (found := await frame.script.secrets_sighted(number=number)) and frame.document == document:
            sighted[frame] = found
    if sighted.keys() != frames or veiled != await _secrets_by_frame(page, secrets) or page.load.commits != commits:
        return None
    bars = [await _bars(frame, sighted) for frame in veiled]
    return None if None in bars else (jpeg, [bar for some in bars for bar in some or ()])


async def print_page(page: Page, secrets: SecretsOf | None) -> bytes:
    if page.forms.holds_secret or await _shows_a_secret(page, secrets):
        raise Refusal("action_not_allowed", "The page shows a secret, which a PDF would keep as text. Take a PNG.")
    return await page.unless_blocked(page.tab.pdf())

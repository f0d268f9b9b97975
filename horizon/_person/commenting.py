"""Lets the person point at part of a page and pin a note to it. No input reaches the page, so agents work on."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from typing import NamedTuple

from horizon._core.notes import Note, NoteSubject
from horizon._core.panel import Panel
from horizon._history.record import TargetLabel
from horizon._page.connection import NO_ANSWER, NO_RESULT
from horizon._page.frames import Element
from horizon._page.note_anchors import refind
from horizon._page.screenshot import photograph
from horizon._page.search import descend, in_viewport
from horizon._page.shown_parts import Pointable, pointables
from horizon._wire.results import Refusal, well_formed
from horizon.backends.contract import Box
from horizon.capture.files import save_bytes

_MARGIN = 24


class PickedSubject(NamedTuple):
    subject: NoteSubject
    box: Box
    png: bytes | None


class Commenting:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel

    async def _meant(self, place: Box) -> tuple[Element, Box]:
        """`place` is a dragged box, or a point with no size."""
        size = {"width": place.width, "height": place.height}
        middle = place.x + place.width / 2, place.y + place.height / 2
        frame, found = await descend(self._panel.page, lambda script: functools.partial(script.meant, **size), middle)
        return frame.element(found["id"]), await in_viewport(frame, found["box"])

    async def box_at(self, x: float, y: float) -> Box | None:
        with contextlib.suppress(*NO_RESULT):
            return (await self._meant(Box(x, y, 0, 0)))[1]
        return None

    async def pointables(self) -> list[Pointable]:
        with contextlib.suppress(*NO_RESULT):
            return await pointables(self._panel.page)
        return []

    async def _picture(self, box: Box) -> bytes | None:
        panel, (width, height) = self._panel, self._panel.tabs.viewport
        left, top = max(0, box.x - _MARGIN), max(0, box.y - _MARGIN)
        right, bottom = min(width, box.x + box.width + _MARGIN), min(height, box.y + box.height + _MARGIN)
        with contextlib.suppress(*NO_RESULT):
            crop = Box(left, top, right - left, bottom - top)
            return (await photograph(panel.page, panel.tabs.refs, crop, False, False, panel.secrets()))[0]
        return None

    async def pick(self, place: Box) -> PickedSubject:
        """Raises Refusal."""
        try:
            element, box = await self._meant(place)
            png = await self._picture(place if place.width else box)
            facts = await element.script.introduce()
        except NO_ANSWER:
            raise Refusal("page_unresponsive", "The page did not say what is there. Try again.") from None
        _, role, name, *_ = facts.pop("line")
        area = place._replace(x=place.x - box.x, y=place.y - box.y) if place.width else None
        subject = NoteSubject(element, self._panel.page.url, {"role": role, "name": name, **facts}, area)
        return PickedSubject(subject, place if area else box, png)

    async def send(self, picked: PickedSubject, text: str) -> None:
        """Raises Refusal."""
        panel, path = self._panel, None
        with contextlib.suppress(OSError):  # The words matter most.
            if picked.png:
                path = await asyncio.to_thread(save_bytes, picked.png, panel.folder / "notes", "note.png")
        note = panel.notes.add(well_formed(text), picked.subject, path)
        about = TargetLabel(picked.subject.facts["role"], picked.subject.facts["name"] or picked.subject.facts["text"])
        panel.record("person", "comment", about=about, remark=note.text, note_id=note.id)

    def remove(self, note: Note) -> None:
        self._panel.notes.remove(note)

    async def place_of(self, note: Note) -> Box | None:
        """The note's box in the viewport, or None while its element does not show."""
        subject = note.subject
        if not (found := await refind(self._panel.page, subject.element, subject.url, subject.facts["selector"])):
            return None
        subject.element, box = found
        if box and (area := subject.area):
            return area._replace(x=box.x + area.x, y=box.y + area.y)
        return box

"""A panel's refs. Each names one control for life, and is never given to another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable

from horizon._page.connection import PageConnection
from horizon._page.frames import Element, Frame
from horizon._page.lines import Line
from horizon._page.script_refusals import PageRefusal
from horizon._wire.results import Refusal, invalid

_REF = re.compile(r"e([1-9]\d{0,11})")
KEPT_UNSHOWN = 10_000
"""Of a tab's controls that are hidden or gone, the newest keep their refs."""
_Heirs = dict[tuple[int, str, str], str]
"""Refs by the id, role and name of the element that would take each over."""


class Refs:
    def __init__(self) -> None:
        self._last = 0
        self._most = 2 * KEPT_UNSHOWN
        self._refs: dict[tuple[str, int], str] = {}
        self._elements: dict[str, Element] = {}
        self.names: dict[str, tuple[str, str]] = {}
        """The role and name under which each ref was first given out."""
        self._unused: tuple[str, _Heirs] | None = None
        """The address and the refs of a first look, until something else is read or a ref is used."""
        self._heirs: _Heirs = {}

    def __len__(self) -> int:
        return len(self._elements)

    def issue(self, frame: Frame, document: str, element_id: int, role: str, name: str) -> str:
        ref = self._refs.get((document, element_id))
        if ref is None:
            if not (ref := self._heirs.pop((element_id, role, name), None)):
                self._last += 1
                ref = f"e{self._last}"
            self._refs[document, element_id] = ref
            self._elements[ref] = Element(frame, document, element_id)
            self.names[ref] = role, name
        return ref

    def begin_first_look(self, url: str) -> None:
        """If a page is opened and at once loaded again, as to record that, its controls keep their refs."""
        self._heirs = self._unused[1] if self._unused and self._unused[0] == url else {}

    def end_first_look(self, url: str, refs: Iterable[str]) -> None:
        """A control that has a namesake could be mistaken for it."""
        own = {ref: self.names[ref] for ref in refs if ref in self.names}
        counts = Counter(own.values())
        self._unused = url, {(self._elements[ref].id, *name): ref for ref, name in own.items() if counts[name] == 1}

    def note_use(self) -> None:
        self._unused, self._heirs = None, {}

    def known(self, element: Element) -> str | None:
        return self._refs.get((element.document, element.id))

    def element(self, ref: str) -> Element:
        self.note_use()
        if ref in self._elements:
            return self._elements[ref]
        spelled = _REF.fullmatch(ref)
        if spelled is None:
            raise invalid("ref must look like e12, as in a snapshot's [ref=e12].")
        if int(spelled[1]) > self._last:
            raise Refusal("no_such_element", "This panel never gave out that ref. Take a snapshot.")
        raise PageRefusal("other_document")

    def forget_old(self, page: PageConnection, lines: Iterable[Line]) -> None:
        """`lines` are all that the tab shows. A forgotten ref is refused; a control that returns gets another."""
        if len(self) <= self._most:
            return
        shown = {line.ref for line in lines}
        unshown = [ref for ref, element in self._elements.items() if element.frame.page is page and ref not in shown]
        old = {*unshown[:-KEPT_UNSHOWN]}
        for frame in {self._elements[ref].frame for ref in old}:
            frame.forget_walk()  # A frame that is hidden now would reuse its lines, with those refs in them.
        self.keep(lambda ref, _: ref not in old)
        self._most = len(self) + KEPT_UNSHOWN

    def keep(self, wanted: Callable[[str, Element], bool]) -> None:
        self._elements = {ref: element for ref, element in self._elements.items() if wanted(ref, element)}
        self._refs = {(element.document, element.id): ref for ref, element in self._elements.items()}
        self.names = {ref: self.names[ref] for ref in self._elements}

"""A panel's refs. Each names one element for life, and none is given twice."""

from __future__ import annotations

import re
from collections.abc import Callable

from horizon._page.frames import Element, Frame
from horizon._page.script_refusals import PageRefusal
from horizon._wire.results import Refusal, invalid

_REF = re.compile(r"e([1-9]\d{0,11})")


class Refs:
    def __init__(self) -> None:
        self._last = 0
        self._refs: dict[tuple[str, int], str] = {}
        self._elements: dict[str, Element] = {}
        self.names: dict[str, tuple[str, str]] = {}
        """The role and name under which each ref was first given out."""

    def __len__(self) -> int:
        return len(self._elements)

    def issue(self, frame: Frame, document: str, element_id: int, role: str, name: str) -> str:
        ref = self._refs.get((document, element_id))
        if ref is None:
            self._last += 1
            self._refs[document, element_id] = ref = f"e{self._last}"
            self._elements[ref] = Element(frame, document, element_id)
            self.names[ref] = role, name
        return ref

    def known(self, element: Element) -> str | None:
        return self._refs.get((element.document, element.id))

    def element(self, ref: str) -> Element:
        if ref in self._elements:
            return self._elements[ref]
        spelled = _REF.fullmatch(ref)
        if spelled is None:
            raise invalid("ref must look like e12, as in a snapshot's [ref=e12].")
        if int(spelled[1]) > self._last:
            raise Refusal("no_such_element", "This panel never gave out that ref. Take a snapshot.")
        raise PageRefusal("other_document")

    def keep(self, wanted: Callable[[str, Element], bool]) -> None:
        self._elements = {ref: element for ref, element in self._elements.items() if wanted(ref, element)}
        self._refs = {(element.document, element.id): ref for ref, element in self._elements.items()}
        self.names = {ref: self.names[ref] for ref in self._elements}

"""What a panel's flows must not hold. It outlasts the panel, for as long as that one's steps are kept."""

from __future__ import annotations

from collections.abc import Iterator

from horizon._redaction.redactors import Redactors
from horizon.capture import truncation
from horizon.capture.known_secrets import passwords


class FlowSecrets:
    def __init__(self, redactors: Redactors, panel_id: str) -> None:
        self._typed = redactors.store.typed_by_anyone[panel_id], redactors.typed_by_person
        self._masker = redactors.for_files(panel_id)
        self._at_close: tuple[str, ...] = ()

    @property
    def passwords(self) -> set[str]:
        """What was typed into secret fields."""
        return {*self._at_close, *(value for one in self._typed for value in one.values.whole)}

    def mask(self, text: str) -> str:
        return self._masker.text(text, set())

    def keep(self) -> None:
        """The panel is closing. The store forgets its secrets, and later typing may push out the person's."""
        self._at_close = tuple(self.passwords)
        truncation.spare(self)

    def spans_near(self, text: str, place: int) -> Iterator[tuple[int, int]]:
        return ((start, end) for start, end, _ in passwords(self._at_close).find(text))

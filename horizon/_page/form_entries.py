"""What was lately entered into a tab's forms, and how the page refused it. Later steps are judged by that."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from horizon._page.frames import Element
from horizon.backends import events


class FilledNumber(NamedTuple):
    field: Element
    decimal_sign: str


class FormEntries:
    def __init__(self) -> None:
        self.entered: deque[str] = deque(maxlen=50)
        """The short texts that were typed or chosen lately."""
        self.filled_number: FilledNumber | None = None
        """Kept until the next action that may take the focus from its field, when the page may reformat it."""
        self.last_refusal: list[str] = []
        """The page's error messages for the last rejected step."""
        self.holds_secret = False
        """A secret was entered into the current document."""

    def note_entered(self, *texts: str | None) -> None:
        self.entered.extend(filter(None, texts))

    def note_number(self, field: Element, decimal_sign: str) -> None:
        self.filled_number = FilledNumber(field, decimal_sign)

    def forget_number(self) -> None:
        self.filled_number = None

    def note_refusal(self, messages: list[str]) -> None:
        self.last_refusal = messages

    def note_secret(self) -> None:
        self.holds_secret = True

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Committed(same_document=False):
                self.holds_secret = False

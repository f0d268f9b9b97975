"""What was lately entered into a tab's forms, and how the page refused it. Later steps are judged by that."""

from __future__ import annotations

import math
import time
from collections import deque
from typing import NamedTuple

from horizon._page.frames import Element
from horizon.backends import events

_STREAM_LAG_SECONDS = 0.5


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
        self.person_typed_password = False
        self.private_entries = 0
        """How often a password, a code or a card was typed in this tab. Going back may bring any of them back."""
        self._is_unchecked = False
        self._private_until = -math.inf

    @property
    def holds_private(self) -> bool:
        """Whether a field had such an entry when last heard of."""
        return self._private_until == math.inf

    @property
    def may_show_private(self) -> bool:
        """Whether a picture that is streamed now could show such an entry."""
        return self._is_unchecked or time.monotonic() < self._private_until

    def note_private_entry(self) -> None:
        self.private_entries += 1
        self._private_until = math.inf

    def note_private_held(self, held: bool) -> None:
        """What the page has just said of its fields."""
        self._is_unchecked = False
        self._private_until = math.inf if held else min(self._private_until, time.monotonic() + _STREAM_LAG_SECONDS)

    def note_persons_password(self) -> None:
        self.person_typed_password = True
        self.note_private_entry()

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
        if isinstance(event, events.Committed | events.Loaded):
            self._is_unchecked = self.private_entries > 0

"""The errors that the current document's scripts raised or logged."""

from __future__ import annotations

from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict


class ScriptErrors:
    def __init__(self) -> None:
        self.counts = BoundedDict[events.ConsoleLine, int](100)

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.ConsoleLine() if event.uncaught or event.stack:
                self.counts[event] = self.counts.get(event, 0) + 1
            case events.Committed(same_document=False):
                self.counts.clear()

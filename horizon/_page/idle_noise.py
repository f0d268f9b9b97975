"""What a page does by itself, such as polling. A watch must not take that for the effect of its action."""

from __future__ import annotations

from collections import deque

from horizon.backends import events


class IdleNoise:
    def __init__(self) -> None:
        self.is_watched = False
        """An action is being watched, so what happens now may be its effect."""
        self.heard: deque[str] = deque(maxlen=200)
        """The requested addresses and uncaught errors that came while no action was watched."""

    def note_watching(self, is_watched: bool) -> None:
        self.is_watched = is_watched

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.RequestStarted() if not self.is_watched and event.kind not in ("document", "other"):
                self.heard.append(event.url)
            case events.ConsoleLine(uncaught=True) if not self.is_watched:
                self.heard.append(event.text)
            case events.Committed(same_document=False):
                self.heard.clear()

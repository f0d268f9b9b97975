"""The model of one tab. It hands each of the tab's events to the parts that keep its state."""

from __future__ import annotations

from horizon._json import Json
from horizon._page.connection import LONGEST_TEXT, PageConnection
from horizon._page.form_entries import FormEntries
from horizon._page.frames import Frame
from horizon._page.idle_noise import IdleNoise
from horizon._page.load_state import LoadState
from horizon._page.observation import Observation
from horizon._page.requests import Requests
from horizon._page.script_errors import ScriptErrors
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.contract import Tab, Ways
from horizon.backends.origins import origin_of
from horizon.capture.truncation import cut, shortened

_MOST_FRAMED_PDFS = 100


class Page(PageConnection):
    """Anyone may read its fields and those of its parts. Only the class that declares a field writes it."""

    def __init__(self, tab_id: str, tab: Tab, opener: Page | None = None) -> None:
        super().__init__(tab)
        self.id = tab_id
        self.opener = opener
        self.requests = Requests()
        self.noise = IdleNoise()
        self.load = LoadState(self.requests, self.noise)
        self.errors = ScriptErrors()
        self.forms = FormEntries()
        self.top = Frame(self)
        self.asking_frame = self.top
        """The frame of the action that opened the dialog."""
        self.title = ""
        self.ways = Ways(False, False)
        """As last read. Only the window reads it, so that no step pays for it."""
        self.seen: Observation | None = None
        """The latest whole observation of this document, by anyone."""
        self.framed_pdfs = BoundedDict[str, str](_MOST_FRAMED_PDFS)
        """By frame id, the address of a PDF that the browser downloaded rather than show it there."""
        # The parts listen first, so every other listener finds them up to date.
        for part in (self.requests, self.noise, self.load, self.errors, self.forms, self):
            self.listen(part.on_event)

    def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Committed) and not event.same_document:
            self.title = ""
            self.seen = None
            self.top.note_replaced()
            self.top = self.asking_frame = Frame(self)
        elif isinstance(event, events.DownloadStarted):
            download = event.download
            if download.frame and download.suggested_name.lower().endswith(".pdf"):
                self.framed_pdfs[download.frame] = shortened(download.url, LONGEST_TEXT)

    def note_asking(self, frame: Frame) -> None:
        self.asking_frame = frame

    def note_title(self, title: str) -> None:
        self.title = title

    def note_ways(self, ways: Ways) -> None:
        self.ways = ways

    def note_seen(self, observation: Observation | None) -> None:
        """None says that the last observation is out of date."""
        self.seen = observation

    @property
    def url(self) -> str:
        return self.load.url

    @property
    def origin(self) -> str:
        return origin_of(self.url) or "null"

    def address(self) -> Json:
        return {"url": cut(self.url, LONGEST_TEXT), "title": self.title}

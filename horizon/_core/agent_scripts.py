"""Guards against `browser_evaluate`: keeps secrets out of documents that a script reached, and vets its clicks."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from horizon._browsing.tabs import Tabs
from horizon._guard.commitment_classifier import ControlFacts, commitment_of
from horizon._guard.policy import Policy
from horizon._history.record import Report
from horizon._json import if_set
from horizon._page.page import Page
from horizon._wire.results import Refusal
from horizon.backends import events
from horizon.capture.request import Request

_MOST_UNTOLD = 5
_NO_CONTENT = (204, 205)


class Stop(NamedTuple):
    """A script's click or submit that was not let through."""

    commitment: str | None
    """None if the control could not be judged."""
    name: str = ""

    def __str__(self) -> str:
        return f"a script's click or submit on {json.dumps(self.name, ensure_ascii=False)}: use browser_act"

    def refusal(self) -> Refusal:
        if self.commitment is None:
            reason = "in a frame or tab that was too new to be checked. Use browser_act, or click in a second script"
        else:
            reason = f"on a commitment ({self.commitment}). Use browser_act, which asks the person"
        message = f"The script's click or submit was stopped, as it was {reason}. What it did before stands."
        return Refusal("action_not_allowed", message, if_set(target=self.name))


class _Trace(NamedTuple):
    """A sign that an agent's script may have changed a tab's document."""

    origin: str
    """The script's origin. It cannot reach a document of any other."""
    ran_here: bool
    """Otherwise the document was only within its reach."""


def _first_opener(page: Page) -> Page:
    while page.opener:
        page = page.opener
    return page


def _is_from_a_server(page: Page) -> bool:
    """A script can itself write the document at a blob: or about: address."""
    return page.url.startswith(("http:", "https:"))


class AgentScripts:
    def __init__(self, tabs: Tabs, policy: Callable[[], Policy], report: Report) -> None:
        self.stops = 0
        """How many clicks and submits have been stopped."""
        self._tabs, self._policy, self._report = tabs, policy, report
        self._traces = WeakKeyDictionary[Page, set[_Trace]]()
        self._last_requests = WeakKeyDictionary[Page, Request | None]()
        self._untold: deque[Stop] = deque(maxlen=_MOST_UNTOLD)

    def within_reach(self, page: Page) -> list[Page]:
        """The tab itself, and the others of which its scripts can get hold: openers and popups."""
        return [one for one in self._tabs.all if _first_opener(one) is _first_opener(page)]

    def note_run(self, page: Page) -> None:
        # A blank popup has the origin of its opener.
        source = page
        while not _is_from_a_server(source) and source.opener:
            source = source.opener
        for one in self.within_reach(page):
            self._traces.setdefault(one, set()).add(_Trace(source.origin, one is page))

    def note_document(self, page: Page) -> None:
        """The tab is new, or has a new document. A script that lives on in another tab reaches that too."""
        old = self._traces.pop(page, set())
        others = (trace for one in self.within_reach(page) for trace in self._traces.get(one, ()))
        reached = {_Trace(trace.origin, False) for trace in others if trace.ran_here}
        # What a javascript: address writes keeps the old address, and has no request of its own.
        request = page.requests.document
        was_loaded = request and request is not self._last_requests.get(page) and request.status not in _NO_CONTENT
        self._last_requests[page] = request
        self._traces[page] = reached if was_loaded and _is_from_a_server(page) else reached | old

    def require_untouched(self, page: Page, origin: str) -> None:
        """Refuse if an agent's script could read a secret that goes into this tab's frame of this origin."""

        def could_read(tab: Page, trace: _Trace) -> bool:
            if tab is page:
                return trace.ran_here or trace.origin == origin
            return trace.origin == origin and (trace.ran_here or tab.origin == origin or not _is_from_a_server(tab))

        traces = ((tab, trace) for tab in self.within_reach(page) for trace in self._traces.get(tab, ()))
        touched = sorted((not trace.ran_here, tab.id) for tab, trace in traces if could_read(tab, trace))
        if tabs := ", then ".join(dict.fromkeys(tab_id for _, tab_id in touched)):
            message = f"A script of browser_evaluate could read the secret. First reload or close the tab {tabs}."
            raise Refusal("action_not_allowed", message)

    def answer(self, page: Page, question: events.DialogOpened) -> None:
        """assets/page/probe/activations.js asks by a dialog whether a script's click may pass. Nobody else sees it."""
        page.hide_dialog()
        stop = self._judge(question.message.partition(":")[2])
        self.stops += stop is not None
        if stop and stop not in self._untold:
            self._untold.append(stop)
            self._report("system", "script_stopped", "action_not_allowed", commitment=stop.commitment)
        page.tasks.spawn(page.tab.answer_dialog(stop is None, None), "answer for a script's click")

    def _judge(self, description: str) -> Stop | None:
        try:
            found = json.loads(description)
            commitment = commitment_of(ControlFacts(**found["control"]), self._policy())
        except (ValueError, TypeError):
            return Stop(None)
        return Stop(commitment, found["name"]) if commitment else None

    def take_stops(self) -> list[Stop]:
        """The stops that no reply has reported yet."""
        stops = [*self._untold]
        self._untold.clear()
        return stops

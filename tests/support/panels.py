"""Panels of the shared app, as the fixtures `browse` and `new_panel` give them to a test."""

import contextlib
import functools
import itertools
import queue
from collections import defaultdict

from tests.support.driver import Driver
from tests.support.in_place import put_in_place

DEFAULT_SIZE = {"width": 1280, "height": 800}
"""A flow that is recorded at any other size begins with a resize."""
KEPT_SIZE = {"width": 800, "height": 600}
"""Each step is drawn and pictured, at a cost that grows with the pixels."""
_workspace_numbers = itertools.count(1)


def close_panels(client):
    for panel in client.call("browser_list")["panels"]:
        client.call("browser_close", panel_id=panel["panel_id"])
    client.close()


def _is_as_new(status):
    if status.get("crashed") or status.get("viewport") not in (KEPT_SIZE, DEFAULT_SIZE):
        return False
    return len(status["page"]["tabs"]) == 1 and "dialog" not in status["page"]


class KeptPanels:
    """Tests take turns in these, as a new panel is slow to open."""

    def __init__(self, client):
        self._client = client
        self._idle = defaultdict(queue.SimpleQueue)

    def _take(self, backend):
        try:
            return self._idle[backend].get_nowait()
        except queue.Empty:
            driver = Driver.create(self._client, backend=backend)
            driver.must("resize", **KEPT_SIZE)
            return driver

    def _give_back(self, driver, backend):
        if not _is_as_new(status := driver.call("panel")):
            driver.call("close")
            return
        if status["viewport"] != KEPT_SIZE:
            driver.must("resize", **KEPT_SIZE)
        self._idle[backend].put(driver)

    @contextlib.contextmanager
    def browsing(self, site, backend):
        """Gives a function that loads markup and returns the `Driver`. The panel is taken at its first call.

        With no markup it loads nothing, for a test that begins with a navigation of its own.
        """
        with contextlib.ExitStack() as afterwards:

            @functools.cache
            def borrowed():
                driver = self._take(backend)
                afterwards.callback(self._give_back, driver, backend)
                return driver

            def load(html=None, files=None, headers=None, *, in_place=False):
                if in_place:
                    put_in_place(borrowed(), site, html)
                elif html is not None:
                    borrowed().go(site.page(html, files, headers))
                return borrowed()

            yield load


@contextlib.contextmanager
def opening_panels(app, backend):
    """Gives a function that opens a clean panel. All of them lie in one new workspace, and are closed afterwards."""
    with contextlib.ExitStack() as afterwards:

        @functools.cache
        def client():
            made = app.client(f"test-{next(_workspace_numbers)}")
            afterwards.callback(close_panels, made)
            return made

        yield lambda **arguments: Driver.create(client(), **{"backend": backend, **arguments})

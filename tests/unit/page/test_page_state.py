"""The parts of a page's state, with no browser: events go in, and state comes out."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from horizon._page import form_entries
from horizon._page.connection import Interrupted
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon.backends import events

SITE = "https://shop.example/"
NEW_DOCUMENT = events.Committed(SITE)
NEW_ROUTE = events.Committed(f"{SITE}cart", same_document=True)
LOADED = events.Loaded("load")
ALERT = events.DialogOpened("alert", "Hello")


def tell(page, *happenings):
    for event in happenings:
        page.tab.emit(event)
    return page


def page_after(*happenings):
    return tell(Page("t1", SimpleNamespace()), *happenings)


def asked(name, kind="fetch"):
    return events.RequestStarted(name, SITE + name, "GET", kind)


def test_a_navigation_passes_through_its_stages_and_never_back():
    page = page_after(events.NavigationStarted(), events.NavigationStarted())
    load = page.load
    assert (load.navigations, load.in_progress, load.is_parsed, load.has_left(0)) == (1, True, False, True)
    tell(page, NEW_DOCUMENT)
    assert (page.url, load.commits, load.stage, load.navigating) == (SITE, 1, "commit", False)
    tell(page, events.Loaded("dom_content_loaded"))
    assert load.is_parsed
    assert load.in_progress
    tell(page, LOADED, events.Loaded("dom_content_loaded"))
    assert (load.stage, load.in_progress, load.has_left(1)) == ("load", False, False)


@pytest.mark.parametrize("end", [events.NavigationEnded(), events.Crashed(), events.Closed()])
def test_a_navigation_can_end_with_no_document(end):
    load = page_after(events.NavigationStarted(), end).load
    assert (load.navigating, load.commits) == (False, 0)


def test_a_route_awaits_its_view_until_its_request_is_answered():
    page = page_after(NEW_DOCUMENT, LOADED, NEW_ROUTE, asked("view"))
    assert not page.load.is_readable
    assert tell(page, events.ResponseStarted("view", 200)).load.is_readable


def test_a_route_does_not_await_an_older_request():
    page = page_after(NEW_DOCUMENT, LOADED, asked("poll"))
    page.requests.in_flight["poll"].started_at = time.monotonic() - 1
    assert not tell(page, NEW_ROUTE).load.awaits_view


@pytest.mark.parametrize("is_watched", [True, False])
def test_only_a_route_that_no_action_watched_must_be_read_anew(is_watched):
    page = page_after(NEW_DOCUMENT, LOADED)
    page.load.note_read()
    page.load.note_route_awaited()
    page.noise.note_watching(is_watched)
    tell(page, NEW_ROUTE)
    assert page.load.was_read is is_watched
    assert not page.load.is_route_awaited


def test_the_same_address_is_no_new_route():
    assert page_after(NEW_DOCUMENT, events.Committed(SITE, same_document=True)).load.routed_at is None


@pytest.mark.parametrize(
    ("answers", "failure"),
    [
        ([events.ResponseStarted("a", 200), events.RequestEnded("a")], None),
        ([events.ResponseStarted("a", 200), events.RequestEnded("a", "net::ERR_FAILED")], None),
        ([events.ResponseStarted("a", 500), events.RequestEnded("a")], "500"),
        ([events.RequestEnded("a", "net::ERR_FAILED")], "net::ERR_FAILED"),
        ([events.RequestEnded("a", "net::ERR_ABORTED")], None),
        ([events.RequestEnded("a", "net::ERR_ABORTED", mocked=True)], "net::ERR_ABORTED (mocked)"),
    ],
)
def test_a_failed_request_is_listed_once(answers, failure):
    requests = page_after(asked("a"), *answers).requests
    assert [one.failure for one in requests.failed] == ([f"GET {SITE}a: {failure}"] if failure else [])
    assert not requests.in_flight


@pytest.mark.parametrize(("kind", "is_quiet"), [("script", False), ("fetch", False), ("stream", True), ("other", True)])
def test_only_some_requests_hold_up_drawing(kind, is_quiet):
    assert page_after(asked("a", kind)).requests.are_quiet is is_quiet


def test_noise_is_what_comes_while_no_action_is_watched():
    error = events.ConsoleLine("error", "boom", uncaught=True)
    page = page_after(asked("poll"), asked("logo", "other"), asked("next", "document"), error)
    page.noise.note_watching(True)
    tell(page, asked("save"), error)
    assert [*page.noise.heard] == [f"{SITE}poll", "boom"]


def test_script_errors_are_counted_and_plain_lines_are_not():
    logged = events.ConsoleLine("error", "bad", stack=(f"{SITE}app.js:1:1",))
    assert page_after(logged, events.ConsoleLine("info", "fine"), logged).errors.counts == {logged: 2}


def test_a_new_document_forgets_the_old_one_but_not_what_was_entered():
    error = events.ConsoleLine("error", "boom", uncaught=True)
    page = page_after(asked("a"), asked("b"), events.ResponseStarted("b", 404), error, events.FileChooserOpened(False))
    page.note_title("Old")
    page.note_seen(Observation("d1", SITE, "Old", []))
    page.note_no_answer()
    page.forms.note_secret()
    page.forms.note_entered("Ada", "", None)
    old_top = page.top
    tell(page, asked("next", "document"), NEW_DOCUMENT)
    assert [*page.requests.in_flight.values()] == [page.requests.document]
    assert not any([page.requests.failed, page.errors.counts, page.noise.heard, page.forms.holds_secret])
    assert not any([page.title, page.seen, page.chooser, page.unresponsive, page.load.was_read, page.load.has_arrived])
    assert page.top is not old_top
    assert [*page.forms.entered] == ["Ada"]


@pytest.mark.parametrize(
    ("last", "code"),
    [(ALERT, "dialog_open"), (events.Crashed(), "panel_crashed"), (events.Closed(), "stale_reference")],
)
def test_a_blocked_page_says_why(last, code):
    page = page_after(ALERT, last)
    assert page.blocked
    assert page.refusal().code == code


def test_a_listener_finds_the_parts_up_to_date():
    page, urls = page_after(), []
    page.listen(lambda _: urls.append(page.url))
    tell(page, NEW_DOCUMENT)
    assert urls == [SITE]


async def test_a_dialog_interrupts_a_call_and_lets_it_finish():
    page, closed = page_after(), asyncio.Event()

    async def click():
        tell(page, ALERT)
        await closed.wait()
        tell(page, events.DialogClosed())

    with pytest.raises(Interrupted):
        await page.unless_blocked(click())
    closed.set()
    await page.tasks.finish(5)
    assert not page.blocked


async def test_only_the_current_top_frame_proves_a_page_responsive():
    async def call(frame_id, request):
        return '{"document": "d1"}'

    page = Page("t1", SimpleNamespace(call=call))
    old_top = page.top
    tell(page, NEW_DOCUMENT).note_no_answer()
    await old_top.script.identify()
    assert page.unresponsive
    await page.top.script.identify()
    assert not page.unresponsive


def test_a_video_is_streamed_except_while_a_field_may_hold_a_private_entry(monkeypatch):
    monkeypatch.setattr(form_entries, "_STREAM_LAG_SECONDS", 0)
    forms, loaded = form_entries.FormEntries(), events.Loaded("load")
    forms.on_event(loaded)
    assert not forms.may_show_private
    forms.note_private_entry()
    assert forms.may_show_private
    forms.note_private_held(False)
    assert not forms.may_show_private
    forms.on_event(loaded)  # As on going back to the form.
    assert forms.may_show_private

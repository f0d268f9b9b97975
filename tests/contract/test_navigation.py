"""Every wait and outcome of a navigation, and pages that are not on the web."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.app import eventually
from tests.support.driver import refusal


@pytest.mark.mostly_waits
def test_each_wait(browse, site):
    page = browse("")
    slow = "<title>Slow</title><img src=/delay/1500>"
    for wait in ("dispatched", "commit", "dom_content_loaded", "load"):
        result = page.must(
            "navigate", url=site.page(slow) if wait != "dispatched" else f"{site.origin}/delay/900", wait=wait
        )
        assert (result["completed"], result["state"], result["loading"]) == (True, wait, wait != "load")
    assert (result["status"], result["redirected"], result["page"]["title"]) == (200, False, "Slow")


def test_redirects_error_statuses_and_fragments(browse, site):
    page = browse()
    result = page.go(f"{site.origin}/redirect?to={site.other}/status/404")
    assert (result["status"], result["redirected"]) == (404, True)
    assert result["page"]["committed_url"] == f"{site.other}/status/404"
    assert page.go(f"{site.other}/status/404#part")["page"]["committed_url"].endswith("#part")
    assert page.go(f"{site.origin}/status/204")["state"] == "no_content"
    assert page.go(f"127.0.0.1:{site.port}/status/200")["status"] == 200


@pytest.mark.mostly_waits
def test_a_timeout_is_an_outcome_and_the_panel_goes_on(browse, site):
    page = browse()
    result = page.must("navigate", url=f"{site.origin}/delay/20000", timeout_millis=300)
    assert (result["completed"], result["state"], result["loading"]) == (False, "timed_out", True)
    assert page.go(site.page("Next"))["completed"]


def test_a_page_that_leaves_before_it_loads_supersedes_the_wait(browse, site):
    leaving = "<img src=/delay/9000><script>setTimeout(() => location = 'next.html', 200)</script>"
    assert browse().go(site.page(leaving, {"next.html": "Next"}))["state"] == "superseded"


def test_a_server_that_is_not_there(browse, site):
    page = browse()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = page.call("navigate", url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert refusal(result) == "navigation_failed"
    assert result["page"]["reason"]
    assert page.go(site.page("Next"))["completed"]


def test_create_says_how_its_navigation_went(app, backend, site):
    client = app.client("creating")
    for arguments, outcome in [
        ({}, "not_requested"),
        ({"url": site.page("Here")}, "committed"),
        ({"url": f"{site.origin}/delay/20000", "timeout_millis": 200}, "pending"),
        ({"url": f"{site.origin}/basic/"}, "failed"),
    ]:
        result = client.call("browser_create", arguments, backend=backend)
        assert result["navigation"] == outcome
        assert ("navigation_error" in result) == (outcome == "failed")
        assert client.call("browser_create")["panel_id"] == result["panel_id"]
        assert client.call("browser_close", panel_id=result["panel_id"])["closed"]


@pytest.mark.mostly_waits
def test_the_first_snapshot_waits_for_what_fills_an_empty_shell(browse, site):
    page = browse()
    page.must("navigate", url=site.page("<script>fetch('/delay/400').then(() => document.body.append('App'))</script>"))
    assert page.snapshot() == '"App"'


def test_injected_html_is_a_real_page(browse):
    page = browse()
    page.must("navigate", html="<p id=p>Grüße</p><script>localStorage.a = 1; p.append('!')</script>", wait="load")
    assert page.snapshot() == '"Grüße!"'


def test_a_local_file_comes_with_its_assets_and_nothing_hidden(browse, app):
    folder = app.project / "a site"
    folder.mkdir(exist_ok=True)
    (folder / "page#1.html").write_text("<p id=p></p><script type=module src=../code.js></script>")
    (app.project / "code.js").write_text("p.append('From a module')")
    (app.project / ".env").write_text("KEY=1")
    page = browse()
    page.must("navigate", file_path="a site/page#1.html", wait="load")
    assert page.snapshot() == '"From a module"'
    assert page.value("fetch('/.env').then(answer => answer.status)") == 404
    assert refusal(page.call("navigate", file_path=str(Path(__file__)))) == "file_not_allowed"
    assert refusal(page.call("navigate", url=Path(__file__).as_uri())) == "invalid_url"


def test_waiting_for_elements_text_and_addresses(browse):
    page = browse("<p id=old>Old</p><p id=shy hidden>Shy</p><iframe id=f></iframe>", {"a.html": "Framed"})
    page.value("""setTimeout(() => { old.remove(); shy.hidden = false; history.pushState(0, '', 'done?a=1');
        f.src = 'a.html' }, 300)""")
    assert page.must("wait", selector="#shy", state="present")["page"]["nodes"]
    assert page.must("wait", selector="#shy")["page"]["nodes"][0]["visible"]
    assert page.must("wait", text="Old", state="hidden")["page"]["nodes"] == []
    assert page.must("wait", url="*/done?*")["page"]["url"].endswith("done?a=1")
    assert page.must("wait", text="framed")["elapsed_millis"] >= 0


def test_each_way_in_which_a_wait_fails(browse):
    page = browse("", {"next.html": "Next"})
    assert refusal(page.call("wait", text="Never", timeout_millis=100)) == "wait_timeout"

    def ended_by(work):
        with ThreadPoolExecutor() as threads:
            waiting = threads.submit(page.call, "wait", text="Never")
            eventually(lambda: (work(), waiting.done())[1])
            return refusal(waiting.result())

    assert ended_by(lambda: page.call("wait", selector="html", state="present")) == "wait_superseded"
    page.value("setTimeout(() => location = 'next.html', 700)")
    assert refusal(page.call("wait", text="Never")) == "wait_navigation_invalidated"
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(page.call, "wait", text="Never")
        page.value("new Promise(done => setTimeout(done, 300))")
        page.must("panel", release=True)
        assert refusal(waiting.result()) == "wait_ownership_lost"

"""Dialogs, popups and downloads are reported in the reply of the action that caused them."""

import asyncio
import stat
import threading
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import refusal, shown


@pytest.mark.parametrize("when", ["ask()", "setTimeout(ask, 40)", "fetch('/delay/100').then(ask)"])
def test_a_dialog_is_reported_blocks_the_page_and_is_answered(place, when):
    page = place(f"""<button onclick="{when}">Rename</button>
        <script>ask = () => document.body.append(prompt('New name?', 'Old'))</script>""")
    result = page.click("Rename")
    assert "dialog" in result["evidence"]
    assert result["page"]["dialog"] == {"type": "prompt", "message": "New name?", "default": "Old"}
    assert refusal(page.call("snapshot")) == refusal(page.call("evaluate", expression="1")) == "dialog_open"
    assert "Pears" in shown(page.must("dialog", accept=True, text="Pears"))
    assert refusal(page.call("dialog", accept=True)) == "invalid_input"


def test_one_dialog_after_another(place):
    page = place("""<button onclick="alert('First'); window.sure = confirm('Second')">Go</button>""")
    page.click("Go")
    assert page.must("dialog", accept=True)["page"]["dialog"]["message"] == "Second"
    page.must("dialog", accept=False)
    assert page.value("sure") is False


def test_a_dialog_during_load_and_in_a_script(browse, site):
    page = browse()
    assert page.go(site.page("<script>alert('Early')</script>Body"))["page"]["dialog"]["message"] == "Early"
    assert "Body" in shown(page.must("dialog", accept=True))
    assert refusal(page.call("evaluate", expression="alert('Scripted')")) == "dialog_open"
    page.must("dialog", accept=True)


@pytest.mark.mostly_waits
def test_the_question_before_leaving(browse):
    html = "<a href=next.html>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>"
    page = browse(html, {"next.html": "Gone"})
    assert page.click("Leave")["page"]["dialog"]["type"] == "beforeunload"
    page.must("dialog", accept=False)
    page.click("Leave")
    assert "Gone" in shown(page.must("dialog", accept=True))


def test_a_popup_becomes_current_keeps_its_opener_and_gives_way(browse):
    popup = """<button onclick="opener.document.body.append('Allowed'); window.close()">Allow</button>"""
    page = browse(
        """<button onclick="window.open('popup.html', '', 'width=400,height=300')">Connect</button>""",
        {"popup.html": popup},
    )
    first = page.must("tabs")["tab_id"]
    opened = page.click("Connect")
    assert "popup" in opened["evidence"]
    assert 'button "Allow"' in shown(opened)
    assert page.must("tabs")["page"]["tabs"][1]["opener"] == first
    closed = page.click("Allow")
    assert (closed["verified"], closed["tab_id"]) == (True, first)
    assert "Allowed" in shown(closed)


def test_tabs(browse, site):
    page = browse("<a href=other.html target=_blank>Open</a>", {"other.html": "<title>Other</title>Other page"})
    first, ref = page.must("tabs")["tab_id"], page.ref("Open")
    assert "Other page" in shown(page.act("click", ref=ref))
    assert refusal(page.act("click", ref=ref)) == "stale_reference"
    tabs = page.must("tabs", operation="new", url=site.page("Third"))["page"]["tabs"]
    assert [tab["current"] for tab in tabs] == [False, False, True]
    assert page.snapshot() == '"Third"'
    page.must("tabs", operation="select", tab_id=first)
    for tab in tabs[1:]:
        page.must("tabs", operation="close", tab_id=tab["tab_id"])
    assert page.ref("Open") == ref
    assert page.must("tabs", operation="close")["page"]["tabs"][0]["url"] == "about:blank"


@pytest.mark.parametrize("backend", ["chromium"], indirect=True)
def test_a_tab_closes_while_it_is_between_documents(browse, site):
    page = browse("<a href=other.html target=_blank>Open</a>", {"other.html": "Other page"})
    for _ in range(6):  # It is a race: the refusal comes just before the browser's error page.
        page.click("Open")
        assert refusal(page.call("navigate", url=f"{site.origin}/basic/")) == "http_auth_required"
        assert len(page.must("tabs", operation="close")["page"]["tabs"]) == 1


def test_downloads_are_reported_kept_and_never_overwrite(new_panel, site, app, backend):
    page = new_panel()
    page.go(site.page("<a href=/download/report.csv>Get</a>"))
    clicked = page.click("Get")
    assert "download" in clicked["evidence"]
    assert clicked["page"]["downloads"][0]["name"] == "report.csv"
    assert page.go(f"{site.origin}/download/report.csv")["state"] == "download"
    paths = [Path(page.must("downloads", operation="wait", download_id=name)["path"]) for name in ("d1", "d2")]
    saved = [Path(page.must("downloads", operation="save", to=f"got-{backend}/")["path"]) for _ in range(2)]
    assert [path.name for path in saved] == ["d2.csv", "d2-2.csv"]
    assert refusal(page.call("downloads", operation="save", to=str(app.home))) == "file_not_allowed"
    page.must("close")
    assert [path.read_text() for path in paths + saved] == ["Content of report.csv"] * 4
    assert stat.S_IMODE(paths[0].stat().st_mode) == 0o600


@pytest.mark.mostly_waits
def test_each_wait_gives_the_next_download(new_panel, site):
    ending = threading.Event()

    async def slow(request):
        response = web.StreamResponse(headers={"Content-Disposition": "attachment; filename=slow.bin"})
        await response.prepare(request)
        await response.write(b"x" * 100_000)
        await asyncio.to_thread(ending.wait, 60)
        return response

    def waited(**how):
        result = page.call("downloads", operation="wait", **how)
        return refusal(result) or (result["page"]["name"], result["state"])

    page = new_panel()
    links = "".join(f"<a href=/download/{name}>{name}</a> " for name in "abc")
    page.go(site.page(f"{links}<a href={site.route(slow)}>Slow</a><button onclick='this.after(1)'>Later</button>"))
    for name in "ab":
        page.click(name)
        assert waited() == (name, "completed")
    assert waited(timeout_millis=50) == "wait_timeout"
    assert waited(download_id="d1") == ("a", "completed")

    # A reply has told of this one, and the next action's begins only after its own reply.
    page.click("c")
    eventually(lambda: page.must("downloads")["downloads"][-1]["state"] == "completed")
    page.click("Later")
    page.value("setTimeout(() => location = '/download/late', 300)")
    assert waited() == ("late", "completed")

    page.click("Slow")
    assert waited(timeout_millis=50) == ("slow.bin", "in_progress")
    ending.set()
    page.click("Later")
    assert waited() == ("slow.bin", "completed")


DOWNLOADS = {
    "a PDF": "<a href=paper.pdf>Get</a>",
    "a PDF in a new tab": "<a href=paper.pdf target=_blank>Get</a>",
    "a blob": """<button onclick="Object.assign(document.createElement('a'),
        {href: window.URL.createObjectURL(new Blob(['%PDF-1.4'])), download: '../x.pdf'}).click()">Get</button>""",
}


@pytest.mark.parametrize("html", DOWNLOADS.values(), ids=DOWNLOADS)
def test_other_ways_to_a_download(browse, html):
    page = browse(html, {"paper.pdf": b"%PDF-1.4"})
    [download] = page.click("Get")["downloads"]
    done = page.must("downloads", operation="wait", download_id=download["download_id"])
    assert Path(done["path"]).read_bytes() == b"%PDF-1.4"
    eventually(lambda: len(page.must("tabs")["page"]["tabs"]) == 1)


def test_a_download_can_be_cancelled(browse, site):
    async def endless(request):
        response = web.StreamResponse(headers={"Content-Disposition": "attachment; filename=big.bin"})
        await response.prepare(request)
        await response.write(b"x" * 100_000)
        await asyncio.sleep(60)
        return response

    page = browse()
    assert page.go(site.route(endless))["downloads"][0]["state"] == "in_progress"
    assert page.must("downloads", operation="cancel")["state"] == "cancelled"

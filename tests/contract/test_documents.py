"""Markdown of a whole page, and PDFs that a tab opens or a page embeds."""

import base64
import re
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import refusal
from tests.support.pdfs import INVOICE
from tests.support.pictures import colour

TOTAL = "Total  1,234.50"


def embedded_refs(page, count):
    def refs():
        found = re.findall(r'document "" \[ref=(e\d+)\] \[see browser_read\]', page.snapshot())
        return len(found) == count and found

    return eventually(refs)


def test_markdown_has_frames_and_shadow_roots(browse, site):
    page = browse(
        """<h1>Top</h1><div><template shadowrootmode=closed><ol><li>Shadowed</ol></template></div>
        <h2>Framed</h2><iframe src={other}/inner.html></iframe><h2>End</h2>""",
        {"inner.html": "<a href=/a>Inner</a>"},
    )
    framed = f"## Framed\n\n[Inner]({site.other}/a)"
    assert page.must("read", format="markdown")["page"]["text"] == f"# Top\n\n1. Shadowed\n\n{framed}\n\n## End"
    assert page.must("read", format="markdown", within="Framed")["page"]["text"] == framed
    assert page.must("read", format="markdown", ref=page.ref("Inner"))["page"]["text"] == f"[Inner]({site.other}/a)"


def test_a_pdf_that_the_tab_is_sent_to_is_read_and_pictured_in_its_place(browse, site):
    page = browse("<button onclick=this.after('Done')>Before</button>")
    url = site.page("Files", {"a.pdf": INVOICE}) + "a.pdf"
    shot = page.must("screenshot", url=url, page=2)
    assert colour(Path(shot["path"]).read_bytes(), 5, 5) == (255, 0, 0)
    assert "browser_read" in page.go(url)["hint"]
    assert TOTAL in page.must("read")["page"]["text"]
    assert page.must("screenshot")["pdf_page"] == 1
    page.click("Before")
    assert "Before" in page.must("read")["page"]["text"]
    assert refusal(page.call("screenshot", url=f"{site.origin}/download/a.csv")) == "invalid_input"
    assert "not download" in page.must("screenshot")["hint"]
    assert refusal(page.call("screenshot", url=f"{site.origin}/status/204")) == "navigation_failed"


def test_embedded_pdfs_are_fetched_as_the_page_would(browse, site):
    async def signed_in(request):
        if request.cookies.get("pdf") != "yes":
            return web.Response(status=403)
        return web.Response(body=INVOICE, content_type="application/pdf", headers={"Cache-Control": "no-store"})

    data, guarded = base64.b64encode(INVOICE).decode(), site.route(signed_in)
    page = browse(
        f"""<h1>Invoices</h1><iframe src={guarded}></iframe><object data={{other}}/a.pdf></object><embed src=gone.pdf>
        <embed src="data:application/pdf;base64,{data}"><iframe id=f></iframe>
        <script>f.src = URL.createObjectURL(new Blob([atob('{data}')], {{type: 'application/pdf'}}))</script>""",
        {"a.pdf": INVOICE},
        {"Set-Cookie": "pdf=yes; Path=/route; HttpOnly; SameSite=Strict"},
    )
    framed, _, gone, in_data, in_blob = embedded_refs(page, 5)
    whole = page.must("read")["page"]["text"]
    assert whole.count(TOTAL) == 2 and f"{gone} was not read" in whole and f"read ref {in_blob}" in whole
    for ref in (in_data, in_blob):
        assert page.must("read", ref=ref, pages="1")["page"]["text"].endswith(TOTAL)
    assert "404" in page.call("read", ref=gone)["page"]["problem"]
    assert refusal(page.call("read", pages="1")) == "invalid_input"
    assert framed in page.must("screenshot")["hint"]
    assert colour(Path(page.must("screenshot", ref=framed, page=2)["path"]).read_bytes(), 5, 5) == (255, 0, 0)


@pytest.mark.mostly_waits
def test_a_redirect_is_followed_and_a_challenge_leaves_the_page_usable(browse, site):
    async def signed_out_since(request):
        if request.headers["Sec-Fetch-Dest"] == "embed":
            return web.Response(body=INVOICE, content_type="application/pdf", headers={"Cache-Control": "no-store"})
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="Files"'})

    file = site.page("Files", {"a.pdf": INVOICE}) + "a.pdf"
    page = browse(f"""<embed src={site.other}/redirect?to={file}><embed src={site.route(signed_out_since)}>
        <button onclick="this.after('Done')">Go</button>""")
    moved, challenged = embedded_refs(page, 2)
    assert TOTAL in page.must("read", ref=moved)["page"]["text"]
    assert "401" in page.call("read", ref=challenged)["page"]["problem"]
    assert page.click("Go")["verified"]


def test_an_embedded_file_that_is_challenged_as_it_loads_leaves_the_page_usable(browse, site):
    async def challenge(_):
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="Files"'})

    page = browse(f"""<body onload="document.body.append('Loaded')"><object data={site.route(challenge)}></object>
        <button onclick="this.after('Done')">Go</button>""")
    page.must("wait", text="Loaded")
    assert page.click("Go")["verified"]


def test_an_embedded_pdf_comes_through_the_egress_proxy(browse_under, site):
    outside = site.page("Files", {"outside.pdf": INVOICE}).replace(site.origin, site.other) + "outside.pdf"
    html = f"Invoices<embed src={outside}><embed type=application/pdf src=/redirect?to={outside}>"
    page = browse_under('[policy]\nallowed_hosts = ["127.0.0.1"]', html)
    direct, redirected = embedded_refs(page, 2)
    assert refusal(page.call("read", ref=direct)) == "host_not_allowed"
    assert page.call("read", ref=redirected)["reason"] == "not_fetched"
    assert {one.path for one in site.seen("outside.pdf")} == {"/redirect"}

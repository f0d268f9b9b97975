"""Frames of every kind are read, and their refs work for every action."""

import re

import pytest

from tests.support.app import eventually
from tests.support.driver import refusal, shown

FORM = """<div style=height:300px></div><label>Holder <input id=h></label><label><input type=checkbox id=c>Keep</label>
    <select aria-label=Kind id=s><option>Debit<option>Credit</select>
    <button onclick="top.postMessage([h.value, c.checked, s.value], '*'); this.after('Sent')">Send</button>"""
HEAR = "<script>onmessage = e => window.heard = e.data</script>"
PLACED = {
    "same site": "<iframe src=form.html></iframe>",
    "other site": '<iframe src={other}/form.html style="margin:90px;border:14px solid;padding:9px"></iframe>',
    "far down": "<div style=height:3000px></div><iframe src={other}/form.html></iframe>",
    "scaled": '<iframe src={other}/form.html style="transform:scale(.6);margin:60px" width=600></iframe>',
    "nested": "<iframe src={other}/outer.html width=500 height=260 style=margin:50px></iframe>",
    "sandboxed": "<iframe src=form.html sandbox=allow-scripts></iframe>",
    "in a closed root": """<p id=p></p>
        <script>p.attachShadow({mode:'closed'}).innerHTML = '<iframe src={other}/form.html></iframe>'</script>""",
}


@pytest.mark.parametrize("html", PLACED.values(), ids=PLACED)
def test_a_form_in_a_frame(browse, html):
    outer = """<div style=height:400px></div><iframe id=f></iframe>
        <script>f.src = location.href.replace('localhost', '127.0.0.1').replace('outer', 'form')</script>"""
    page = browse(HEAR + html, {"form.html": FORM, "outer.html": outer})
    refs = dict(re.findall(r'"(\w+)" \[ref=(e\d+)\]', page.snapshot()))
    steps = [
        {"action": "fill", "ref": refs["Holder"], "value": "A. Holder"},
        {"action": "type", "ref": refs["Holder"], "value": "!"},
        {"action": "check", "ref": refs["Keep"]},
        {"action": "select", "ref": refs["Kind"], "value": "Credit"},
        {"action": "click", "ref": refs["Send"]},
    ]
    result = page.must("act", steps=steps)
    assert [step["verified"] for step in result["steps"]] == [True] * 5
    assert '"Sent"' in shown(result)
    page.until("window.heard")
    assert page.value("heard") == ["A. Holder!", True, "Credit"]


@pytest.mark.mostly_waits
def test_frames_written_by_the_page_are_read(browse):
    page = browse("""<iframe srcdoc="<button>Inline</button>"></iframe><iframe id=f></iframe><script>
        f.contentDocument.write('<p id=p>Written</p>'); f.contentDocument.close();
        f.contentDocument.all.p.addEventListener('click', e => e.target.after('Heard'))</script>""")
    assert '  button "Inline"' in page.snapshot()
    assert '"Heard"' in shown(page.click("Written"))


def test_a_stuck_frame_is_marked_and_spoils_nothing(new_panel, site):
    stuck = "<script>onmessage = () => { for (const end = Date.now() + 15000; Date.now() < end;); }</script>"
    page = new_panel()
    html = """<button onclick="this.after('Fine')">Article</button><iframe src={other}/stuck.html></iframe>"""
    page.go(site.page(html, {"stuck.html": stuck}))
    page.value("frames[0].postMessage(1, '*')")
    eventually(lambda: "[not read in time]" in page.snapshot())
    assert '+"Fine"' in shown(page.click("Article"))


def test_a_frame_that_keeps_navigating_spoils_nothing(browse):
    restless = "<p>Again</p><script>setTimeout(() => location.reload(), 15)</script>"
    page = browse("<h1>Steady</h1><iframe id=f></iframe>", {"restless.html": restless})
    page.value("f.src = 'restless.html'")
    for _ in range(10):
        assert page.snapshot().startswith('heading "Steady"')
    page.value("f.remove()")  # The panel is kept, and would go on reloading it.


def test_a_ref_dies_with_its_frames_document(browse):
    page = browse("<iframe id=f src={other}/a.html></iframe>", {"a.html": "<button>Same</button>"})
    ref = page.ref("Same")
    page.value("new Promise(done => { f.onload = () => done(1); f.src += '?again' })")
    assert refusal(page.act("click", ref=ref)) == "stale_reference"
    assert page.ref("Same") != ref


def test_a_link_in_a_frame_shows_the_new_document(browse):
    page = browse("<iframe src={other}/a.html></iframe>", {"a.html": "<a href=b.html>Next</a>", "b.html": "Second"})
    result = page.click("Next")
    assert "navigation" in result["evidence"]
    assert "Second" in shown(result)


def test_a_cover_over_a_frame_is_named(browse):
    html = "<iframe src={other}/a.html></iframe><div style=position:fixed;inset:0>Subscribe now</div>"
    result = browse(html, {"a.html": "<button>Under</button>"}).click("Under")
    assert refusal(result) == "element_obscured"
    assert "Subscribe now" in result["page"]["covered_by"]


def test_a_frames_effect_on_its_parent_is_evidence(browse):
    html = "<iframe src={other}/a.html></iframe><script>onmessage = e => document.body.append(e.data)</script>"
    result = browse(html, {"a.html": """<button onclick="parent.postMessage('Paid', '*')">Pay</button>"""}).click("Pay")
    assert result["verified"]
    assert "Paid" in shown(result)


def test_bounds_points_and_scrolling_reach_into_frames(browse):
    inner = """<body style=margin:0><button style="all:unset;display:block;width:40px;height:20px"
        onclick="this.textContent = 'Hit'">In</button><p style=height:2000px>Tall"""
    html = '<iframe title=Feed src={other}/a.html style="position:absolute;left:100px;top:200px;border:0"></iframe>'
    page = browse(html, {"a.html": inner})
    [node] = page.must("query", role="button")["page"]["nodes"]
    assert node["bounds"] == {"x": 100, "y": 200, "width": 40, "height": 20}
    assert '"Hit"' in shown(page.act("click", x=120, y=210))
    assert page.act("scroll", "Feed", delta_y=120)["moved_y"] == 120

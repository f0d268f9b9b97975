"""A click lands on its target once, or is refused; its verdict counts only what it did itself."""

import asyncio
import re

import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import refusal, shown

COUNT = "window.n=(window.n|0)+1"
BUTTON = f"""onclick="{COUNT};document.body.append('Done');return false\""""

HARD_TO_HIT = {
    "a link that wraps": f"""<p style="width:30ch;font:16px/50px monospace">{"a" * 23}
        <a href=# {BUTTON}>The target</a> {"b" * 20}</p>""",
    "under a fixed header": f"""<header style="position:fixed;inset:0 0 auto;height:520px;background:#ccc">Top</header>
        <div style=height:900px></div><button id=b {BUTTON}>The target</button><div style=height:2000px></div>
        <script>b.scrollIntoView()</script>""",
    "far inside two scrollers": f"""<div style=height:1500px></div><div style="width:200px;height:90px;overflow:auto">
        <button style="margin:700px 900px" {BUTTON}>The target</button></div>""",
    "half covered": f"""<button style=width:200px {BUTTON}>The target</button>
        <div style="position:fixed;left:0;top:0;width:150px;height:90px"></div>""",
    "sliding in": f"""<style>@keyframes in {{ from {{ margin-left: 900px }} }}</style>
        <button style="animation:in .9s" {BUTTON}>The target</button>""",
    "always pulsing": f"""<style>@keyframes beat {{ to {{ scale: 1.2 }} }}</style>
        <button style="animation:beat .4s infinite" {BUTTON}>The target</button>""",
    "shifted by the pointer's arrival": f"""<p id=p></p>
        <button style=margin-left:600px onmouseover="p.style.height='120px'" {BUTTON}>The target""",
    "a ring": f"""<svg><circle cx=60 cy=60 r=40 fill=none stroke=red stroke-width=22
        aria-label="The target" {BUTTON}/>""",
    "a card with a button in its middle": f"""<div role=button aria-label="The target" {BUTTON}
        style="display:grid;place-items:center;width:200px;height:90px">
        <button onclick="event.stopPropagation()">Delete</button></div>""",
    "smooth scrolling": f"""<style>html{{scroll-behavior:smooth}}</style><div style=height:4000px></div>
        <button {BUTTON}>The target</button>""",
}


@pytest.mark.parametrize("html", HARD_TO_HIT.values(), ids=HARD_TO_HIT)
@pytest.mark.mostly_waits
def test_a_hard_target_is_hit_once(place, html):
    page = place(html)
    assert "Done" in shown(page.click("The target"))
    assert page.value("window.n") == 1


REFUSED = {
    "banner": ('<div style="position:fixed;inset:0" onclick="window.n=9">We use cookies</div>', "element_obscured"),
    "clear sheet": ('<div style="position:fixed;inset:0;opacity:0" onclick="window.n=9"></div>', "element_obscured"),
    "modal": ("<dialog id=d>We use cookies</dialog><script>d.showModal()</script>", "element_obscured"),
    "cover that comes with the pointer": (
        """<div id=c hidden style="position:fixed;inset:0" onclick="window.n=9">We use cookies</div>
        <script>b.style.margin = '333px'; b.onmouseover = () => c.hidden = false</script>""",
        "element_obscured",
    ),
    "disabled": ("<script>b.disabled = true</script>", "element_disabled"),
    "aria-disabled": ("<script>document.body.ariaDisabled = 'true'</script>", "element_disabled"),
    "hidden": ("<script>b.hidden = true</script>", "element_not_visible"),
    "off the page": ("<script>b.style = 'position:absolute;left:-9999px'</script>", "element_not_visible"),
}


@pytest.mark.parametrize(("html", "code"), REFUSED.values(), ids=REFUSED)
@pytest.mark.mostly_waits
def test_a_click_that_cannot_land_is_refused_before_any_input(place, html, code):
    page = place(f"<button id=b {BUTTON}>Save</button>{html}")
    result = page.act("click", selector="#b")
    assert refusal(result) == code
    assert ("cookies" in html) == ("cookies" in result.get("page", {}).get("covered_by", ""))
    assert page.value("window.n") is None


def test_a_selector_must_name_one_element(place):
    page = place("<button>A</button><button>B</button>")
    assert refusal(page.act("click", selector="a")) == "no_such_element"
    assert refusal(page.act("click", selector="button[")) == "invalid_input"
    several = page.act("click", selector="button")
    assert refusal(several) == "ambiguous_selector"
    assert len(several["page"]["candidates"]) == 2


def test_input_is_real(browse):
    page = browse("""<button>Go</button><script>window.log = [];
        for (const type of ['click', 'dblclick', 'contextmenu']) addEventListener(type, e => { e.preventDefault();
          log.push(`${type} ${e.isTrusted} ${e.shiftKey}`); document.body.append('.') })</script>""")
    page.click("Go", modifiers=["Shift"])
    page.click("Go", count=2)
    page.click("Go", button="right")
    plain = [f"{kind} true false" for kind in ("click", "click", "dblclick", "contextmenu")]
    assert page.value("log") == ["click true true", *plain]


NOISE = {
    "nothing": "",
    "clock and poll": """<script>setInterval(() => t.textContent = Date.now(), 90);
        setInterval(() => fetch('/delay/0?at=' + Date.now())
          .then(r => r.text()).then(() => t.append('.')), 150)</script>""",
    "a first tick that comes late": """<script>addEventListener('mouseover', () => window.due = Date.now() + 500);
        setInterval(() => { if (Date.now() > window.due) t.append('Tip ') }, 100)</script>""",
    "carousel, socket and stream": """<script>(function turn(at) { t.style.marginLeft = at % 99 + 'px';
        requestAnimationFrame(turn) })(0); new EventSource('/stream').onmessage = () => t.append('.');
        const s = new WebSocket('/socket'); s.onmessage = () => t.append('-');
        setInterval(() => s.send(1), 200)</script>""",
    "ripple and focus ring": """<script>b.onfocus = () => b.classList.add('focused'); b.onmousedown = () => {
        const ripple = b.appendChild(document.createElement('i')); setTimeout(() => ripple.remove(), 300) }</script>""",
    "a poll by XMLHttpRequest": """<script>setInterval(() => { const poll = new XMLHttpRequest();
        poll.open('GET', '/delay/9'); poll.onload = () => t.append('News '); poll.send() }, 400)</script>""",
    "a ticking address and title": """<script>setInterval(() => history.replaceState(0, '', '#' + (document.title =
        Date.now())), 200); onmousedown = () => { document.body.dataset.input = 'mouse' }</script>""",
    "a page that scrolls itself": """<p style=height:3000px></p>
        <script>setInterval(() => scrollTo(0, scrollY ? 0 : 3), 30)</script>""",
    "drawing the same again": "<script>t.textContent = 'Same'; b.onclick = () => t.innerHTML = 'Same'</script>",
    "a frame that reloads itself": """<iframe srcdoc="<script>document.write(Date.now());
        setTimeout(() => location.reload(), 400)</script>"></iframe>""",
}


@pytest.mark.parametrize("html", NOISE.values(), ids=NOISE)
@pytest.mark.mostly_waits
def test_a_dead_button_is_found_out(browse, html):
    page = browse(
        f"<button id=b>Export</button><p id=t></p><script>b.addEventListener('click', () => {COUNT})</script>{html}"
    )
    result = page.click("Export")
    assert (result["verified"], result["evidence"], result["attempts"]) == (False, [], 1)
    assert page.value("window.n") == 1


EFFECTS = {
    "a request's result": ("fetch('/delay/300').then(() => o.append('Result'))", "request"),
    "two requests in a row": (
        "fetch('/delay/150').then(() => fetch('/delay/151')).then(() => o.append('Result'))",
        "page",
    ),
    "a timer's": ("setTimeout(() => o.append('Result'), 900)", "page"),
    "after a spinner": (
        "o.innerHTML = '<i class=spinner>...</i>'; setTimeout(() => o.innerHTML = 'Result', 1800)",
        "page",
    ),
    "after loading words": ("o.append('Loading…'); fetch('/delay/2800').then(() => o.innerHTML = 'Result')", "page"),
    "beside an endless stream": ("new EventSource('/stream'); fetch('/stream'); o.append('Result')", "page"),
    "in the clock's own element": ("t.after('Result')", "page"),
    "a worker's": ("new Worker('work.js').onmessage = e => o.append(e.data)", "page"),
}


@pytest.mark.parametrize(("script", "evidence"), EFFECTS.values(), ids=EFFECTS)
@pytest.mark.mostly_waits
def test_the_reply_holds_the_result(browse, script, evidence):
    html = f"""<button onclick="{script}">Go</button><p id=o></p><p><b id=t></b></p>
        <script>setInterval(() => t.textContent = Date.now(), 100)</script>"""
    result = browse(html, {"work.js": "postMessage('Result')"}).click("Go")
    assert evidence in result["evidence"]
    assert "Result" in shown(result)
    assert "settled" not in result


@pytest.mark.mostly_waits
def test_the_reply_waits_for_the_body_of_a_slow_answer(browse, site):
    async def headers_first(request):
        await asyncio.sleep(3)
        response = web.StreamResponse(headers={"Content-Type": "application/json"})
        await response.prepare(request)
        await asyncio.sleep(0.3)
        await response.write(b'"Result"')
        return response

    url = site.route(headers_first)
    script = f"o.append('Loading…'); fetch('{url}').then(r => r.json()).then(t => o.innerText = t)"
    result = browse(f"""<button onclick="{script}">Go</button><p id=o></p>""").click("Go")
    assert "Result" in shown(result)
    assert "settled" not in result


QUIET_EFFECTS = {
    "request": "fetch('/status/204', {method: 'POST'})",
    "focus": "i.focus()",
    "scroll": "window.scrollTo(0, 300)",
    "value": "i.value = 'set'",
    "navigation": "history.pushState(0, '', '?next')",
    "page": "c.getContext('2d').fillRect(0, 0, 9, 9)",
}


@pytest.mark.parametrize("evidence", QUIET_EFFECTS)
def test_each_kind_of_evidence_is_told_apart(place, evidence):
    html = f'<button onclick="{QUIET_EFFECTS[evidence]}">Go</button><input id=i><canvas id=c height=2000></canvas>'
    assert place(html).click("Go")["evidence"] == [evidence]


@pytest.mark.mostly_waits
def test_a_slow_request_is_sent_once_even_with_retry(browse, site):
    page = browse("""<button onclick="fetch('/delay/1700?once' + location.pathname, {method: 'POST'})">Ping</button>""")
    assert page.click("Ping", retry=True)["attempts"] == 1
    assert len(eventually(lambda: site.seen(f"once{page.value('location.pathname')}"))) == 1


@pytest.mark.mostly_waits
def test_retry_goes_on_only_while_there_is_no_evidence(place):
    page = place(f"""<button onclick="{COUNT}; if (n === 2) this.after('Woke')">Drowsy</button>""")
    result = page.click("Drowsy", retry=True)
    assert (result["verified"], result["attempts"], page.value("n")) == (True, 2, 2)


def test_failed_requests_and_errors_are_listed(browse):
    page = browse(
        """<button onclick="fetch('/status/500', {method: 'PUT'}).then(() => { throw Error('No luck') })">Go"""
    )
    result = page.click("Go")
    assert result["verified"]
    assert result["page"]["failed_requests"][0].endswith("/status/500: 500")
    assert "No luck" in result["page"]["errors"][0]


def test_a_form_that_the_browser_stops_says_why(place):
    result = place("<form><input aria-label=Mail required><button>Send</button></form>").click("Send")
    assert result["page"]["invalid_fields"][0].startswith("Mail: ")
    assert "navigation" not in result["evidence"]


def test_a_link_brings_the_whole_new_page(browse):
    later = "<p id=p></p><script>fetch('/delay/200').then(() => p.append('Arrived'))</script>"
    result = browse("<a href=next.html>Next</a>", {"next.html": later}).click("Next")
    assert result["evidence"] == ["navigation"]
    assert result["page"]["snapshot"] == '"Arrived"'
    assert result["page"]["url"].endswith("next.html")


@pytest.mark.parametrize("row", ["<button>Delete NAME</button>", "NAME <button>Delete</button>"])
def test_a_row_that_is_reused_while_it_is_scrolled_to_is_not_clicked(place, row):
    page = place(f"""<div id=view style=height:100px;overflow:auto;position:relative>
        <ul id=rows style=height:900px></ul></div><script>
        rows.innerHTML = '<li style=position:absolute;height:30px>{row}'.repeat(5);
        rows.onclick = () => window.pressed = true;
        const texts = [...rows.children].map(row => document.createTreeWalker(row, NodeFilter.SHOW_TEXT).nextNode());
        const form = texts[0].data;
        (view.onscroll = () => texts.forEach((text, at) => {{
          const index = (view.scrollTop / 30 | 0) + at;
          rows.children[at].style.top = `${{index * 30}}px`;
          text.data = form.replace('NAME', 'ABCDEFGHIJKLMN'[index]);
        }}))()</script>""")
    last = re.findall(r'button "Delete.*ref=(e\d+)', page.snapshot())[-1]
    assert refusal(page.call("act", action="click", ref=last)) == "stale_reference"
    assert not page.value("window.pressed")


@pytest.mark.mostly_waits
def test_a_checkbox_that_the_page_puts_back_had_no_effect(place):
    page = place('<input type=checkbox aria-label=Agree onchange="setTimeout(() => this.checked = false, 100)">')
    assert page.click("Agree")["verified"] is False


def test_words_that_styles_draw_are_an_effect(place):
    page = place("""<style>button::after { content: attr(data-count) } a:hover::after { content: "Tip" }</style>
        <button data-count=3 onclick=this.dataset.count++>Inbox </button>
        <p style=margin-top:300px><a href=/x>Rate</a>""")
    assert page.click("Inbox 3")["evidence"] == ["page"]
    assert page.act("hover", "Rate")["evidence"] == ["page"]


def test_an_inert_control_is_disabled(place):
    page = place("<div inert><button>Send</button></div>")
    assert refusal(page.act("click", selector="button")) == "element_disabled"


def test_the_pointer_arrives_at_once_on_a_page_with_no_doctype(browse, site):
    markup = b"<body onmousemove='window.moves = (window.moves ?? 0) + 1'><label><input type=checkbox> Paid</label>"
    page = browse()
    page.go(site.page("", {"old.html": markup}) + "old.html")
    assert page.click("Paid")["verified"] and page.value("[document.compatMode, moves < 4]") == ["BackCompat", True]

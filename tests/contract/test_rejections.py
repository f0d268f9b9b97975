"""Steps that had an effect, and yet did not work."""

import asyncio

import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import refusal

FORM = """<style>.bad {{ color: #c00 }}</style><h1>Account</h1>{more}
<form id=f onsubmit="answer(); return false"><p><label>Code <input id=i value=x></label> <span id=by></span></p>
<button>Go on</button> <button type=button onclick="answer()">Other</button></form><div id=out></div><script>
post = (path) => fetch(path, {{ method: 'POST' }});
say = (html) => out.innerHTML = html;
icon = (colour) => `<div style="width: 20px; height: 20px; background: ${{colour}}"></div>`;
toast = (words) => out.innerHTML += `<p class=error style="position: fixed; top: 0">${{words}}`;
invalid = () => i.setAttribute('aria-invalid', 'true');
answer = async () => {{ {script} }}</script>"""

REFUSALS = {
    "await post('/status/200'); invalid(); say('<p role=alert>Pick another one')": "Code",
    "invalid(); i.setAttribute('aria-describedby', 'by'); by.textContent = 'Four digits'": "Code: Four digits",
    "await post('/status/200'); say('<p role=alert>That code is already in use')": "already in use",
    "await post('/status/200'); say('<p>Could not save')": "Could not save",
    "say('<ul class=errors><li>このコードは使えません</ul>')": "このコード",
    "by.className = 'bad'; by.textContent = 'Koden er ikke i bruk'": "Koden er",
    "say('<p>0 rows imported, 12 rejected')": "12 rejected",
    "say('<p>Saved'); await post('/status/500')": "500",
    "await Promise.all([post('/status/422'), post('/status/204')])": "422",
    "await fetch('/status/503')": "503",
    "say('<p>You do not have permission')": "permission",
    "i.insertAdjacentHTML('afterend', '<label for=i class=error>Somebody has it</label>')": "Somebody has it",
    "say('<p role=alert class=danger>This team has been archived')": "archived",
    "say('<ol aria-live=polite><li data-type=error>Somebody has it</ol>')": "Somebody has it",
    "say(`<div>${icon('#f44')}<p role=status>Somebody has it</div>`)": "Somebody has it",
    "say('<p class=error>The team is archived</p><p aria-live=polite>The team is archived')": "archived",
    "say('<p class=success>0 rows imported, 12 rejected')": "12 rejected",
    "say('<p>Saved'); await post('/status/200'); toast('The team is full')": "team is full",
    "alert('Name is required')": "Name is required",
}
SUCCESSES = [
    "await post('/status/200'); say('<p role=alert>Saved. You must confirm it by e-mail')",
    "say('<p role=status>12 rows imported, 0 rejected')",
    "say('<p role=alert class=danger>The entry was deleted')",
    "navigator.sendBeacon('/status/500'); new Image().src = '/status/404'; say('<p>Right')",
    "post('/analytics/event'); await post('/status/200'); say('<p>Right')",
    "await post('/status/200'); say('<p>Saved'); await fetch('/status/500')",
    "await post('/status/200'); say('<table><tr><td>Job 7<td class=danger>Failed</table>')",
    "say('<h2>Your address</h2><p class=bad>Required</p><label>Town <input aria-invalid=true></label>')",
    "await post('/status/200'); i.value = ''; invalid(); say('<p>Added')",
    "await post('/status/200'); old.innerHTML += ''; say('<p>Right')",
    "say('<p role=alert class=success>They must confirm by e-mail')",
    "say(`<div>${icon('#4c4')}<p role=status>They must confirm by e-mail</div>`)",
    "say('<div role=alertdialog>Are you sure? This cannot be undone.</div>')",
]
STANDING = "<div id=old><p role=alert class=error>The weather could not be loaded</p></div>"


@pytest.mark.mostly_waits
def test_a_refused_form_is_rejected_with_the_words_of_the_page(place):
    for script, words in REFUSALS.items():
        page = place(FORM.format(more=STANDING, script=script))
        result = page.click("Go on")
        told = {key: found for key, found in result["page"].items() if key not in ("diff", "snapshot")}
        assert (result["verified"], result.get("rejected")) == (True, True), script
        assert words in str(told) and "weather" not in str(told), script
    page.must("dialog", accept=True)


@pytest.mark.mostly_waits
def test_an_accepted_form_is_not_rejected_for_what_else_the_page_says(place):
    for script in SUCCESSES:
        result = place(FORM.format(more=STANDING, script=script)).click("Go on")
        assert result["verified"] and "rejected" not in result, (script, result)


@pytest.mark.mostly_waits
def test_a_refusal_that_is_left_standing_rejects_the_next_try_until_one_goes_through(place):
    script = "await post('/status/200'); if (i.value == 'z') f.reset(); else if (!out.innerText) say('Could not save')"
    page = place(FORM.format(more="", script=script))
    assert page.click("Go on")["rejected"]
    page.fill("Code", "y")
    assert page.click("Go on")["page"]["error_messages"] == ["Could not save"]
    page.fill("Code", "z")
    assert "rejected" not in page.click("Go on")


def test_a_field_that_saves_itself_is_rejected_by_an_error_toast(place):
    more = """<input aria-label=Nick onblur="post('/status/200').then(() => toast('Somebody has it'))">"""
    page = place(FORM.format(more=more, script=""))
    page.fill("Nick", "ann")
    assert page.act("press", key="Tab")["page"]["error_messages"] == ["Somebody has it"]


def test_the_notice_of_a_form_that_opens_and_what_a_search_finds_are_no_rejection(place):
    more = """<button
    onclick="say('<p role=alert class=error>It cannot be moved</p><input aria-label=Town>')">Add one</button>
    <input type=search aria-label=Mail onkeyup="event.key == 'Enter' && say('<div>Build 7: error in a file</div>')">"""
    page = place(FORM.format(more=more, script=""))
    for result in (page.click("Add one"), page.fill("Mail", "build", submit=True)):
        assert result["verified"] and "rejected" not in result


@pytest.mark.mostly_waits
def test_a_form_that_is_sent_to_the_sign_in_is_rejected_unless_that_is_its_next_page(browse, site):
    sign_in = site.route(lambda _: asyncio.sleep(0, web.Response(text="<h1>Hello", content_type="text/html")), "login")

    async def form(request):
        if request.method == "POST":
            raise web.HTTPFound(f"{sign_in}?next={(await request.post())['back'] or request.path}")
        html = "<form method=post><button name=back value=''>Save</button><button name=back value=/home>Join</button>"
        return web.Response(text=html, content_type="text/html")

    page, url = browse(), site.route(form)
    for name, rejected in (("Save", True), ("Join", None)):
        page.go(url)
        assert page.click(name).get("rejected") == rejected


@pytest.mark.mostly_waits
def test_a_slow_refusal_is_awaited_though_the_page_has_changed(place, site):
    async def answer(_):
        await asyncio.sleep(3)
        return web.Response(status=422)

    page = place(FORM.format(more="", script=f"say('<p>On its way'); await post('{site.route(answer)}')"))
    result = page.click("Go on")
    assert result["rejected"] and result["page"]["failed_requests"][0].endswith("422")


def test_hints_in_a_half_filled_form_and_typed_words_are_no_rejection(place):
    page = place("""<form>
        <input aria-label=Mail oninput="fetch('/status/422', { method: 'POST' })"
          onblur="this.setAttribute('aria-invalid', true); hint.textContent = 'Invalid address'">
        <p id=hint role=alert style=height:30px></p>
        <button type=button onclick="this.after('Line 2')">Add a line</button></form>
        <form onsubmit="out.append(t.value); return false"><input id=t aria-label=Title></form><p id=out></p>""")
    steps = [
        {"action": "fill", "name": "Mail", "value": "ann@"},
        {"action": "click", "name": "Add a line"},
        {"action": "fill", "name": "Title", "value": "Login failed", "submit": True},
    ]
    result = page.must("act", steps=steps)
    assert result["verified"] and "rejected" not in result, result


@pytest.mark.mostly_waits
def test_steps_stop_at_a_form_that_the_server_sends_back_unless_they_allow_errors(browse, site):
    async def form(request):
        is_refused = request.method == "POST" and (await request.post())["code"] != "7"
        fault = "<p>Wrong code</p>" * is_refused + "<p>Thank you</p>" * (request.method == "POST" and not is_refused)
        head = (
            "<a href=#main style=position:absolute;top:-999px>Skip</a><p>Welcome, <b>Ann</b>. <a href=/>Help</a> /</p>"
        )
        html = f"{head}{fault}<form method=post><input name=code aria-label=Code><button>Check</button></form>"
        return web.Response(
            text=html + "<button onclick='document.body.textContent = 1'>Wipe</button>", content_type="text/html"
        )

    page = browse()
    page.go(site.route(form))
    wrong, wipe = {"action": "fill", "name": "Code", "value": "1", "submit": True}, {"action": "click", "name": "Wipe"}
    for _ in range(2):
        result = page.must("act", steps=[{**wrong, "submit": False}, {"action": "click", "name": "Check"}, wipe])
        assert (result["verified"], result["rejected"], len(result["steps"])) == (False, True, 2)
        assert result["page"]["error_messages"] == ["Wrong code"]
    result = page.must("act", steps=[{**wrong, "allow_errors": True}, {**wrong, "value": "7", "expect": "thank you"}])
    assert [step["verified"] for step in result["steps"]] == [True, True] and "rejected" not in result["steps"][1]


@pytest.mark.mostly_waits
def test_a_step_is_verified_only_if_what_it_expects_comes(place):
    page = place("""<button onclick="o.textContent = 'Queued'; setTimeout(() => o.textContent = 'Order 81 sent', 900)">
        Start</button><input aria-label=Find onkeydown="o.textContent = 'Looking'"><p id=o>""")
    assert page.click("Start", expect="order # sent")["verified"]
    result = page.fill("Find", "Fern", submit=True, expect="Fern", timeout_millis=300)
    assert not result["verified"]


@pytest.mark.mostly_waits
def test_a_submit_that_submits_nothing_is_not_verified(place):
    page = place("""<input aria-label=Alone><textarea aria-label=Lines></textarea>
        <textarea aria-label=Chat onkeydown="if (event.key == 'Enter') { this.after(value); value = ''; return false }">
        </textarea>""")
    for name, works in (("Alone", False), ("Lines", False), ("Chat", True)):
        result = page.fill(name, "Hello", submit=True, timeout_millis=300)
        assert (result["verified"], result.get("submitted", True)) == (works, works), name


def test_a_click_that_its_button_never_got_is_not_verified(place):
    page = place("""<script>n = 0;
        draw = () => cell.innerHTML = '<button onclick="n++; this.after(n)">Approve</button>'</script>
        <p id=cell onmousedown="if (!this.className) { this.className = 'on'; draw() }"></p><script>draw()</script>
        <input aria-label=Name onblur="hint.hidden = false"><p id=hint hidden style=height:60px>Not too long</p>
        <p><button onclick="n++">Save</button></p>
        <button aria-expanded=false onmousedown="this.ariaExpanded = true; veil.hidden = false">Menu</button>
        <div id=veil hidden style="position:fixed;inset:0">
        <p role=menuitem onmouseup="veil.remove()">Rename</p></div>""")
    assert [page.act("click", selector="#cell button")["verified"] for _ in range(2)] == [False, True]
    page.fill("Name", "Ann")
    assert not page.click("Save")["verified"] and page.value("n") == 1
    assert page.click("Menu")["verified"] and page.click("Rename")["verified"]


def test_a_tab_that_opened_between_calls_takes_no_input_until_it_is_seen(browse):
    field = "<input aria-label=Mail id=mail>"
    page = browse(f"<button onclick='this.after(1)'>Begin</button>{field}", {"ad.html": field})
    page.click("Begin")
    page.value("void setTimeout(() => open('ad.html'), 200)")
    eventually(lambda: len(page.must("panel")["page"]["tabs"]) == 2)
    first, opened = (tab["tab_id"] for tab in page.must("panel")["page"]["tabs"])
    fill = {"action": "fill", "name": "Mail", "value": "ann@example.test"}
    result = page.call("act", **fill)
    assert (refusal(result), result["tab_id"]) == ("tab_changed", opened)
    page.must("tabs", operation="select", tab_id=first)
    assert page.must("act", **fill)["verified"] and page.value("mail.value") == fill["value"]
    page.must("tabs", operation="close", tab_id=opened)


AMOUNT = """<form onsubmit="out.append('Saved ' + i.value); return false">
<label>Amount <input id=i {handler}></label> <label>Note <input id=n></label> <button>Save</button>
<button type=button onmousedown="i.value++">More</button></form><p id=out></p><script>
document.documentElement.lang = 'de';
format = () => i.value = parseFloat(i.value).toLocaleString('de', {{minimumFractionDigits: 2}})</script>"""


def test_an_amount_that_changes_as_the_focus_leaves_stops_the_next_action(place):
    for handler in ('onblur="format()"', 'onchange="format()"', 'onblur="Promise.resolve().then(format)"'):
        page = place(AMOUNT.format(handler=handler))
        for go_on in (lambda: page.click("Save"), lambda: page.fill("Note", "Rent")):  # noqa: B023
            assert page.fill("Amount", "100.000")["verified"]
            stopped = go_on()
            assert refusal(stopped) == "field_changed"
            assert (stopped["page"]["field"], stopped["page"]["field_value"]) == ("Amount", "100,00")
            assert page.value("out.textContent + n.value") == ""
        assert page.fill("Amount", "100000")["verified"]
        assert page.click("Save")["verified"]
        assert page.value("out.textContent") == "Saved 100.000,00"


def test_a_number_that_its_field_drops_stops_the_next_action_unless_it_was_handed_on(place):
    for handler, code in (("value = ''", "field_changed"), ("out.append(value); value = ''", None)):
        page = place(AMOUNT.format(handler=f'onblur="{handler}"'))
        assert page.fill("Amount", "03/10/2026")["verified"]
        assert refusal(page.fill("Note", "Rent")) == code


def test_an_amount_that_the_next_action_changes_or_that_was_mended_stops_nothing(place):
    page = place(AMOUNT.format(handler=""))
    assert page.fill("Amount", "7")["verified"]
    assert page.click("More")["verified"]
    assert page.click("Save")["verified"]
    page = place(AMOUNT.format(handler='onblur="format()"'))
    page.fill("Amount", "100.000")
    assert page.act("press", key="Tab")["verified"]
    assert page.fill("Amount", "5")["verified"]
    assert page.fill("Note", "Rent")["verified"]
    page = place(AMOUNT.format(handler="value=1").replace("return false", "reset(); return false"))
    assert page.fill("Amount", "3", submit=True)["verified"]
    assert page.fill("Note", "Rent")["verified"]

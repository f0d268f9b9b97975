"""Input lands where a person's would, and the verdict is the widget's."""

import asyncio
import re

import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import refusal, shown

SAY = "<p id=o></p><script>say = words => o.innerText = words</script>"
FILLER = "<p>" + "Words that stay, so that a diff is shorter than the page. " * 5
LANDS = {
    "under its own scroller": """<div style="position:relative;width:200px;height:80px" onclick="say('Hit')">
        <canvas id=t width=200 height=80 tabindex=0></canvas><div style="position:absolute;inset:0"></div></div>""",
    "in the middle of a wrapper": """<div id=t style="width:204px" onclick="event.target != this && say('Hit')">
        <input style="width:200px;box-sizing:border-box"></div>""",
    "on a thin stroke": """<svg width=300 height=200>
        <path id=t d="M5 5Q290 5 290 190" fill=none stroke=red onclick="say('Hit')" /></svg>""",
    "in a view transition": """<button id=t onclick="say('Hit')">Go</button><style>::view-transition-group(root)
        {animation-duration:.9s}</style><script>onpointermove = () => { onpointermove = null;
        document.startViewTransition?.() }</script>""",
}


@pytest.mark.parametrize("html", LANDS.values(), ids=LANDS)
@pytest.mark.mostly_waits
def test_a_click_lands(browse, html):
    page = browse(html + SAY)
    assert page.act("click", selector="#t")["verified"]
    assert page.value("o.innerText") == "Hit"


def test_a_frame_with_no_scripts(browse):
    page = browse(
        "<iframe sandbox src=inner.html></iframe>", {"inner.html": "<label><input type=checkbox> Agree</label>"}
    )
    assert page.act("check", "Agree")["verified"]


def test_a_pending_passkey_request_leaves_the_page_alive(browse, site):
    page = browse()
    address = site.page(f"""<button
        onclick="navigator.credentials.get({{publicKey: {{challenge: new Uint8Array(32)}}}});
        say('Waiting')">Passkey</button><button onclick="say('Password')">Another way</button>{SAY}""")
    page.go(address.replace(site.origin, site.other))
    page.click("Passkey")
    assert '"Password"' in shown(page.click("Another way"))


@pytest.mark.mostly_waits
def test_a_box_that_was_drawn_again_unticked_is_not_checked(place):
    page = place(
        "<p id=p onchange='setTimeout(() => p.innerHTML = p.innerHTML, 50)'><label><input type=checkbox> Keep</label>"
    )
    assert page.act("check", "Keep")["verified"] is False


def test_the_middle_of_a_container_is_no_click_on_one_of_its_items(place):
    items = "".join(f"<li style='height:30px'>File {number}" for number in range(3))
    page = place(f"<ul id=t style='padding:0;list-style:none' onclick='say(event.target.innerText)'>{items}</ul>{SAY}")
    assert refusal(page.act("click", selector="#t")) == "element_obscured"
    assert page.value("o.innerText") == ""


def test_a_foreign_cover_has_a_ref(place):
    page = place(
        "<button>Buy</button><div style='position:fixed;inset:0;background:#fff' onclick='this.remove()'>Cookies?</div>"
    )
    result = page.click("Buy")
    assert refusal(result) == "element_obscured"
    assert page.act("click", ref=re.search(r"ref=(e\d+)", result["page"]["covered_by"])[1])["verified"]


@pytest.mark.mostly_waits
def test_a_target_that_follows_the_pointer_is_not_chased_and_the_refusal_has_a_diff(browse):
    page = browse(f"""<button id=b style="position:absolute;left:50px;top:300px">Node</button>{FILLER}{SAY}
        <script>moves = 0; onmousemove = e => {{ b.style.left = e.clientX + 90 + 'px';
        say(`Moved ${{++moves}}`) }}</script>""")
    result = page.click("Node")
    assert refusal(result) == "element_obscured" and "Moved" in result["page"]["diff"]
    assert page.value("moves") <= 3


def test_targets_by_role_and_name(place):
    page = place(f"""<button onclick="say('One')">Save</button><button onclick="say('All')">Save all</button>
        <a href=# onclick="say('Link')">Save</a>{SAY}""")
    assert '"One"' in shown(page.call("act", action="click", role="button", name="Save"))
    assert '"All"' in shown(page.call("act", action="click", name="e al"))
    several = page.call("act", action="click", name="Save")
    assert refusal(several) == "ambiguous_selector" and str(several["page"]).count("[ref=") == 2
    assert refusal(page.call("act", action="click", role="tab", name="Save")) == "no_such_element"


LIST = """<div id=c role=combobox tabindex=0 aria-label=Size aria-controls=l aria-expanded=false
    onclick="l.hidden = !l.hidden; ariaExpanded = !l.hidden" onkeydown="l.hidden || click()">Small</div>
    <ul id=l role=listbox hidden onclick="c.click();
        if (event.target.innerText != 'Huge') c.innerText = event.target.textContent">
    <li role=option>Small</li><li role=option>Large</li><li role=option>Huge</li></ul>"""


@pytest.mark.mostly_waits
def test_select_in_a_custom_list(place):
    page = place(LIST)
    assert page.act("select", "Size", value="Large")["verified"]
    missing = page.act("select", "Size", value="Tiny")
    assert refusal(missing) == "no_such_element" and "Large" in str(missing["page"])
    assert page.act("select", "Size", value="Huge")["verified"] is False
    assert page.value("[c.innerText, l.hidden]") == ["Large", True]


def test_drags_to_a_point(place):
    page = place(f"""<div style="position:fixed;left:80px;top:90px;width:40px;height:20px;cursor:move"
        onmousedown="return false">Box</div>{SAY}<script>onmouseup = e =>
        say(`${{e.clientX}},${{e.clientY}}`)</script>""")
    assert '"300,200"' in shown(page.act("drag", "Box", to_x=300, to_y=200))
    assert '"150,70"' in shown(page.act("drag", "Box", delta_x=50, delta_y=-30))


TAKERS = {
    "drop zone": """<div id=t style="height:80px" ondragover="return false"
        ondrop="event.dataTransfer.files[0].text().then(say); return false">Drop here</div>""",
    "picker": """<button id=t onclick="showOpenFilePicker().then(([one]) => one.getFile()).then(file => file.text())
        .then(say)">Open</button>""",
}


@pytest.mark.parametrize("html", TAKERS.values(), ids=TAKERS)
def test_files_without_an_input(place, app, html):
    page = place(html + SAY)
    if "Picker" in html and not page.value("'showOpenFilePicker' in window"):
        pytest.skip("This browser has no such picker.")
    (app.project / "dropped.txt").write_text("Its content")
    assert page.act("set_files", selector="#t", files=["dropped.txt"])["verified"]
    page.until("o.innerText == 'Its content'")


def test_copying_and_printing_are_evidence(place):
    page = place("""<button onclick="navigator.clipboard.writeText('ABC-1')">Copy</button>
        <button onclick="print()">Print</button>""")
    assert page.click("Copy")["evidence"] == ["clipboard"]
    assert page.click("Print")["evidence"] == ["print"]


def test_a_toolbar_rebuilt_alike_keeps_its_refs_but_a_row_with_other_data_does_not(place):
    page = place(f"""<button onclick="bar.innerHTML = bar.innerHTML;
        rows.innerHTML = rows.innerHTML.replace('Ann', 'Bo')">Again</button>
        <div role=toolbar id=bar><button onclick="say('Saved')">Save</button></div>
        <ul id=rows><li>Ann <button>Delete</button></ul>{FILLER}{SAY}""")
    save, delete = page.ref("Save"), page.ref("Delete")
    assert "Save" not in re.sub(r"(?m)^ .*", "", shown(page.click("Again")))
    assert '"Saved"' in shown(page.act("click", ref=save))
    assert refusal(page.act("click", ref=delete)) == "stale_reference"


@pytest.mark.mostly_waits
def test_a_harmless_step_does_not_stop_the_rest(place):
    page = place(f"<div role=tab aria-selected=true tabindex=0>Home</div><button onclick=say('Done')>Go</button>{SAY}")
    result = page.call("act", steps=[{"action": "click", "name": "Home"}, {"action": "click", "name": "Go"}])
    assert result["verified"] and '"Done"' in shown(result)


def test_a_cookie_that_a_request_sets_can_be_read_at_once(browse, site):
    setter = site.page("", headers={"Set-Cookie": "xsrf=41; Path=/; Max-Age=5"})
    page = browse(f"Page<script>fetch('{setter}')</script>")
    page.until("document.cookie.includes('xsrf=41')")


def test_a_sockets_acknowledgement_is_not_its_answer(browse, site):
    async def serve(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for _ in socket:
            await socket.send_str("")
            await asyncio.sleep(0.4)
            await socket.send_str("3 found")
        return socket

    page = browse(f"""<button onclick="say('Asked'); s.send('?')">Find</button>{SAY}<script>
        s = new WebSocket('{site.route(serve)}'); s.onmessage = e => e.data && say(e.data)</script>""")
    page.until("s.readyState == 1")
    assert "3 found" in shown(page.click("Find"))


@pytest.mark.mostly_waits
@pytest.mark.parametrize(
    "hindrance", ["", "for (const end = Date.now() + 600; Date.now() < end; );"], ids=["at once", "after a long task"]
)
def test_a_redraw_from_the_pages_own_loop_is_the_actions(browse, hindrance):
    page = browse(f"""<button onclick="due = true; {hindrance}">Apply</button>{SAY}<script>due = false;
        (function loop() {{ if (due) say('Applied'); due = false; requestAnimationFrame(loop) }})()</script>""")
    result = page.click("Apply")
    assert result["verified"] and "Applied" in shown(result)


@pytest.mark.mostly_waits
def test_a_progress_bar_behind_a_question_holds_nothing_up(browse):
    page = browse("""<button onclick="d.hidden = false; setTimeout(() => {}, 9000)">Replace</button><div id=d hidden>
        <progress></progress><div role=dialog aria-modal=true>Sure? <button>Yes</button></div></div>""")
    assert "settled" not in page.click("Replace", timeout_millis=2500)


def test_a_shared_workers_script_is_not_left_pending(browse):
    page = browse("Page<script>new SharedWorker('shared.js').port.onmessage = () => window.up = true</script>",
                  {"shared.js": "onconnect = e => e.ports[0].postMessage(1)"})  # fmt: skip
    page.until("window.up")

    def pending():  # The panel is shared, so it also lists the requests of other tests' pages.
        listed = page.must("network", operation="recent")["page"]["requests"]
        return [one for one in listed if one["url"].endswith("/shared.js") and one.get("pending")]

    eventually(lambda: not pending())


def test_a_list_that_is_empty_until_searched_offers_what_the_search_found(place):
    page = place("""<input role=combobox aria-label=Contact aria-controls=found aria-expanded=true
        oninput="found.innerHTML = '<li role=option>Acme Trading'"><ul id=found role=listbox></ul>""")
    refused = page.act("select", "Contact", value="Acme", timeout_millis=300)
    assert [one["label"] for one in refused["page"]["options"]] == ["Acme Trading"]

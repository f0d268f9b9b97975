"""An agent's script gets round neither an approval nor a secret's hiding."""

from tests.support.app import eventually
from tests.support.driver import refusal

SHOP = """<form id=order onsubmit="paid(); return false" action=/status/204>
    <input name=scripted_order value=1 id=note aria-label=Note><button id=pay><b id=words>Pay 12.00</b></button></form>
    <label id=label for=pay>Onward</label>
    <section><div id=buy role=button onpointerdown=paid()>Buy now</div></section>
    <section><div id=open_host></div><div id=closed_host></div></section>
    <iframe id=frame src=frame.html></iframe><iframe id=unseen src=frame.html hidden></iframe>
    <iframe id=inert sandbox=allow-same-origin></iframe>
    <form id=search onsubmit="count++; return false"><input aria-label=Query><button>Search</button></form>
    <section><button id=more onclick="this.textContent = `Show more ${++count}`">Show more</button>
      <button onclick="fetch('/delay/20').then(() => pay.click())">Help</button></section>
    <script>
      var count = 0, payments = 0, wanted = false, roots = {};
      function paid() { payments++ }
      function checkOut() { pay.click() }
      async function checkOutSlowly() { await fetch('/delay/20'); pay.click() }
      for (const mode of ['open', 'closed']) {
        roots[mode] = window[`${mode}_host`].attachShadow({mode});
        roots[mode].innerHTML = '<button onclick=paid()>Place order</button>';
      }
      var looking = setInterval(() => { if (wanted) pay.click(); wanted = false }, 20);
    </script>"""
FRAME = {"frame.html": "<button onclick=top.paid()>Buy now</button><p><button onclick=top.count++>Details</button>"}
SOON = "await new Promise(done => setTimeout(done, 100))"
COMMITTING = [
    "pay.click()",
    "try { words.click() } catch {}",
    "label.click()",
    "pay.dispatchEvent(new MouseEvent('click'))",
    "buy.dispatchEvent(new PointerEvent('pointerdown', {bubbles: true}))",
    "note.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}))",
    "order.submit()",
    "order.requestSubmit()",
    "order.requestSubmit(pay)",
    "order.dispatchEvent(new Event('submit'))",
    "roots.open.firstChild.click()",
    "roots.closed.firstChild.dispatchEvent(new Event('click'))",
    "frame.contentDocument.querySelector('button').click()",
    "unseen.contentDocument.querySelector('button').click()",
    "HTMLElement.prototype.click.call(frame.contentDocument.querySelector('button'))",
    "frame.contentWindow.HTMLFormElement.prototype.submit.call(order)",
    "inert.contentWindow.HTMLElement.prototype.click.call(pay)",
    "document.body.appendChild(document.createElement('iframe')).contentWindow.HTMLFormElement.prototype.submit.call(order)",
    "checkOut()",
    f"checkOutSlowly(); {SOON}; {SOON}",
    f"{SOON}; pay.click()",
    "setTimeout(() => pay.click(), 50)",
    "setTimeout(checkOut)",
    f"setTimeout('pay.click()'); {SOON}",
    "requestAnimationFrame(checkOut)",
    "void Promise.resolve().then(checkOut)",
]


def audited(page, after=0):
    found = page.must("audit", after_event_id=after)
    return found["events"] + (audited(page, found["next_event_id"]) if found["has_more"] else [])


def test_a_script_sets_off_no_commitment_and_all_else_goes_on(browse_under, site):
    page = browse_under('[policy]\napprove = "commitments"', SHOP, FRAME)
    for script in COMMITTING:
        result = page.call("evaluate", expression=script)
        assert refusal(result) == "action_not_allowed", (script, result)
        assert "browser_act" in result["error"]["message"]
        assert result.get("page", {}).get("target") in ("Pay 12.00", "Buy now", "Place order"), script
    page.value("setTimeout(checkOut, 700)")
    told = eventually(lambda: page.must("panel")["page"].get("blocked"))
    assert told == ["""a script's click or submit on "Pay 12.00": use browser_act"""]
    assert page.value("payments") == 0 and not site.seen("scripted_order")
    assert "script_stopped" in [event["action"] for event in audited(page)]

    harmless = "more.click(); more.click(); search.requestSubmit(); frame.contentDocument.querySelector('p *').click()"
    assert page.value(f"{harmless}; count") == 4
    # The page's own timer, and its own answer to real input.
    page.value("wanted = true")
    page.until("payments === 1")
    assert page.click("Help")["verified"]
    page.until("payments === 2")
    page.value("clearInterval(looking)")


def test_where_no_approval_is_asked_a_script_clicks_anything(browse):
    assert browse(SHOP.replace("src=frame.html", "")).value("clearInterval(looking); pay.click(); payments") == 1


def test_no_secret_goes_where_a_script_could_read_it(browse_under, site):
    page = browse_under(
        f'[secrets."shop.secret"]\norigins = ["{site.origin}"]\nenv = "TEST_SECRET"',
        "<input aria-label=Key><iframe src=field.html></iframe>",
        {"field.html": "<input aria-label=Inner>"},
    )
    url = site.page(
        "<input aria-label=Key><a href=field.html target=w>Open</a>", {"field.html": "<input aria-label=Inner>"}
    )

    def refused(name):
        result = page.fill(name, "$shop.secret")
        assert refusal(result) == "action_not_allowed" or result["verified"]
        return result.get("error", {}).get("message")

    page.value("history.pushState(0, '', '#on'); window.planted = true")
    assert "reload" in refused("Key") and refused("Inner")
    assert page.fill("Key", "plain")["verified"]

    # Documents that the script itself writes are not new.
    for write in (
        "document.write(html); document.close()",
        "location = `javascript:'${html}'`",
        "location = URL.createObjectURL(new Blob([html], {type: 'text/html'}))",
    ):
        page.go(url)
        page.call("evaluate", expression=f"const html = '<input aria-label=Written>'; {write}")
        eventually(lambda: "Written" in str(page.call("snapshot", full=True)))
        assert refused("Written"), write

    # No page comes back from the back-forward cache, with what was planted in it.
    page.go(site.page("<input aria-label=Key oninput=\"document.title = window.planted ?? 'Clean'\">"))
    page.value("window.planted = 'Planted'")
    page.go(site.page("Elsewhere"))
    page.act("back")
    assert page.fill("Key", "$shop.secret")["page"]["title"] == "Clean"

    page.go(url)
    page.value("1")
    page.click("Open")
    opener, popup = (tab["tab_id"] for tab in page.must("tabs")["page"]["tabs"])
    assert f"{opener}, then {popup}" in refused("Inner")
    page.act("reload")
    assert refused("Inner")
    page.must("tabs", operation="select", tab_id=opener)
    page.act("reload")
    assert f"tab {popup}." in refused("Key")
    page.must("tabs", operation="select", tab_id=popup)
    page.act("reload")
    assert not refused("Inner")
    page.must("tabs", operation="close")

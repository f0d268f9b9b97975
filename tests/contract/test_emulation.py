"""Devices, themes, places and networks."""

import json
from pathlib import Path

import pytest

from tests.support.driver import Driver, refusal, shown

FACTS = """<meta name=viewport content="width=device-width"><script>media = (query) => matchMedia(`(${query})`).matches;
first = [media('prefers-color-scheme: dark'), media('prefers-reduced-motion'), media('pointer: coarse'),
  devicePixelRatio, navigator.maxTouchPoints > 0, navigator.userAgent.includes('Pixel 7'), navigator.language,
  Intl.DateTimeFormat().resolvedOptions().timeZone];
if (parent !== window || opener) (opener ?? parent).postMessage(first, '*')</script>Facts"""
PAGE = f"""{FACTS}<script>heard = []; onmessage = ({{data}}) => heard.push(data); taps = []</script>
<iframe src="{{other}}/inner.html"></iframe><button onclick="window.open('inner.html?popup')">Popup</button>
<button onpointerdown="taps.push(event.pointerType)" onclick="this.after('Tapped')">Tap</button><input aria-label=Town>
<div style="height:3000px"></div>"""
PHONE = [True, True, True, 2.625, True, True, "de-DE", "Asia/Tokyo"]
WHERE = "new Promise(done => navigator.geolocation.getCurrentPosition(at => done(at.coords.latitude), () => done(0)))"


def test_it_holds_for_frames_popups_and_new_tabs_and_for_no_other_panel(new_panel, browse, site):
    driver, url = new_panel(), site.page(PAGE, {"inner.html": FACTS})
    driver.must("emulate", device="pixel 7", color_scheme="dark", reduced_motion=True, latitude=52.5, longitude=13.4)
    told = driver.must("emulate", locale="de-DE", timezone="Asia/Tokyo")
    assert (told["device"], told["color_scheme"], told["viewport"]["width"]) == ("Pixel 7", "dark", 412)
    driver.go(url)
    assert driver.value("[first, document.documentElement.clientWidth]") == [PHONE, 412]
    assert driver.value(WHERE) == 52.5
    assert "Tapped" in shown(driver.click("Tap")) and driver.value("taps") == ["touch"]
    assert driver.fill("Town", "Oslo")["verified"] and driver.act("scroll", delta_y=300)["moved_y"] == 300
    assert driver.must("screenshot")["width"] == 412

    driver.click("Popup")
    driver.must("tabs", operation="close")
    driver.until("heard.length === 2")
    framed, popped_up = driver.value("heard")
    del framed[3]  # In Chromium, a frame of another site keeps the screen's own pixel ratio.
    assert (framed, popped_up) == (PHONE[:3] + PHONE[4:], PHONE)
    headers = site.seen("inner.html?popup")[-1].headers
    assert "Pixel 7" in headers["User-Agent"] and headers["Accept-Language"].startswith("de-DE")
    driver.must("tabs", operation="new", url=url.replace(site.origin, site.other))
    assert driver.value("first") == PHONE

    plain = browse(FACTS).value("first")
    assert plain[:6] == [False, False, False, 1, False, False]
    assert driver.must("emulate", reset=True) == {"viewport": {"width": 1280, "height": 800}}
    driver.go(url)
    assert driver.value("first") == plain


@pytest.mark.mostly_waits
def test_a_network_can_be_gone_or_slow(browse):
    driver = browse("<p>Hello")
    timed = "(start => fetch('/status/200').then(() => performance.now() - start, () => -1))(performance.now())"
    driver.must("emulate", network="offline")
    assert driver.value(timed) == -1 and driver.value("navigator.onLine") is False
    driver.must("emulate", network="slow")
    assert driver.value(timed) >= 390
    driver.must("emulate", network="online")
    assert driver.value(timed) > 0


WORKER = """const reach = (name) => fetch(`/status/200?${name}`).then(() => 'reached', () => 'offline');
oninstall = (event) => event.waitUntil(caches.open('all').then((cache) => cache.addAll(['./', 'worker.js'])));
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.respondWith(fetch(event.request).catch(() => caches.match(event.request)));
onmessage = async ({ data, source }) => source.postMessage(await reach(data));
onconnect = ({ ports: [port] }) => port.onmessage = async ({ data }) => port.postMessage(await reach(data));"""
WORKERS = """<h1>App</h1><script>navigator.serviceWorker.register('worker.js');
shared = new SharedWorker('worker.js').port;
ask = (to, from, name) => new Promise((done) => { from.onmessage = ({ data }) => done(data); to.postMessage(name) });
all = (name) => Promise.all([
  ask(navigator.serviceWorker.controller, navigator.serviceWorker, name), ask(shared, shared, name),
  fetch(`/status/200?${name}`).then(() => 'reached', () => 'offline')])</script>"""


def test_workers_go_offline_with_their_panel_and_serve_what_they_kept(new_panel, browse, site):
    driver, other, url = new_panel(), browse("Other"), site.page(WORKERS, {"worker.js": WORKER})
    for one in (driver, other):
        one.go(url)
        one.until("navigator.serviceWorker.controller")
    driver.must("emulate", network="offline")
    assert driver.value("all('unplugged')") == ["offline"] * 3 and not site.seen("unplugged")
    assert other.value("all('other')") == ["reached"] * 3
    loads = len(site.seen(url.removeprefix(site.origin)))
    driver.must("navigate", url=url, wait="load")
    assert "App" in driver.snapshot() and len(site.seen(url.removeprefix(site.origin))) == loads
    assert driver.value("all('reloaded')") == ["offline"] * 3
    driver.must("emulate", network="online")
    assert driver.value("all('back')") == ["reached"] * 3

    duplicate = Driver(driver.client, driver.must("duplicate")["panel_id"])
    duplicate.must("emulate", network="offline")
    duplicate.must("close")
    assert driver.value("all('alone')") == ["reached"] * 3


def test_a_tab_with_a_dialog_open_gets_what_changed_meanwhile(new_panel, site):
    driver = new_panel()
    driver.go(
        site.page(
            """<button onclick="confirm('Sure?'); sent = fetch('/status/200').then(() => 0, () => 'offline')">Ask"""
        )
    )
    driver.click("Ask")
    driver.must("tabs", operation="new")
    driver.must("emulate", device="Pixel 7", color_scheme="dark", locale="de-DE")
    driver.must("emulate", network="offline", locale="")
    driver.must("resize", width=500, height=400)
    driver.must("tabs", operation="close")
    driver.must("dialog", accept=True)
    facts = """Promise.all([sent, innerWidth, matchMedia('(prefers-color-scheme: dark)').matches,
      Intl.NumberFormat().format(.5)])"""
    assert driver.value(facts) == ["offline", 500, True, "0.5"]


def test_a_wrong_value_is_named_and_changes_nothing(browse):
    driver = browse("<p>Hello")
    for wrong, words in (
        ({"device": "Pixle 7"}, "Pixel 7"),
        ({"timezone": "Berlin"}, "Europe/Berlin"),
        ({"locale": "German"}, "de-DE"),
        ({"latitude": 3}, "longitude"),
        ({"permissions": ["camera"]}, "only geolocation"),
    ):
        result = driver.call("emulate", color_scheme="dark", **wrong)
        assert refusal(result) == "invalid_input" and words in json.dumps(result)
    assert "emulation" not in driver.must("panel")


def test_computed_styles_and_a_pdf(browse):
    driver = browse("<h1 style='color: red; --gap: 3px'>Hello</h1>")
    [node] = driver.must("query", role="heading", styles=["color", "--gap", "fontWeight"])["page"]["nodes"]
    assert node["styles"] == {"color": "rgb(255, 0, 0)", "--gap": "3px", "fontWeight": "700"}
    assert Path(driver.must("screenshot", format="pdf")["path"]).read_bytes().startswith(b"%PDF")

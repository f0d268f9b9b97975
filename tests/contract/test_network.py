import asyncio
import base64
import contextlib
import json
import socket
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import ANY

import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import Driver, refusal
from tests.support.passing_config import passing_config
from tests.support.records import har_entries, records

BYTES = bytes(range(256))
OPEN_SOCKET = """function connect(name) {
  const socket = new WebSocket(`ws://${location.host}/socket?${name}`);
  return new Promise(done => socket.onopen = () => done(socket));
}
function echo(socket, data) { socket.send(data); return new Promise(done => socket.onmessage = () => done(true)); }"""


@contextlib.contextmanager
def capturing(browse):
    """Gives a function that loads a page, starts a capture, and returns the driver and the capture's file."""
    drivers = []

    def start(html="<p>Page", files=None, **settings):
        drivers.append(browse(f"{html}<script>{OPEN_SOCKET}</script>", files))
        return drivers[-1], drivers[-1].must("network", operation="start", **settings)["path"]

    try:
        yield start
    finally:
        for driver in drivers:
            driver.must("network", operation="stop")


@pytest.fixture
def capture(browse):
    with capturing(browse) as start:
        yield start


def one(path, kind, part):
    [record] = eventually(lambda: records(path, kind, part))
    return record


def test_a_request_is_written_as_it_happens_with_both_bodies(capture, site):
    async def answer(request):
        return web.Response(text=f"Grüße, {await request.text()}", headers={"X-Answer": "42"})

    url = site.route(answer, "greet")
    driver, path = capture(files={"data.bin": BYTES}, include_http_bodies=True)
    driver.value(f"fetch('{url}', {{method: 'POST', body: 'Ada'}}).then(r => r.text())")
    driver.value("fetch('data.bin').then(r => r.arrayBuffer()).then(() => 1)")

    assert one(path, "http_completed", "greet")["timings"]["wait"] >= 0
    asked, answered, body, _ = found = records(path, part="greet")
    assert [record["kind"] for record in found] == [
        "http_request",
        "http_response",
        "http_response_body",
        "http_completed",
    ]
    assert (asked["method"], asked["payload"], body["payload"]) == ("POST", "Ada", "Grüße, Ada")
    assert answered["status"] == 200
    assert ["x-answer", "42"] in [[name.lower(), value] for name, value in answered["headers"]]
    binary = one(path, "http_response_body", "data.bin")
    assert (binary["encoding"], base64.b64decode(binary["payload"])) == ("base64", BYTES)

    status = driver.must("network", operation="stop")
    everything = records(path)
    assert [record["sequence"] for record in everything] == list(range(1, status["records_written"] + 1))
    assert (everything[0]["kind"], everything[-1]["kind"]) == ("capture_started", "capture_stopped")
    assert driver.must("network", operation="status") == status
    assert (status["active"], status["records_dropped"]) == (False, 0)
    modes = [stat.S_IMODE(place.stat().st_mode) for place in (Path(path), *Path(path).parents[:3])]
    assert modes == [0o600, 0o700, 0o700, 0o700]


def test_redirects_failures_and_unfinished_requests_reach_a_valid_har(capture, site):
    driver, path = capture(include_http_bodies=True)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        driver.value(f"fetch('http://127.0.0.1:{refusing.getsockname()[1]}/nobody').catch(() => 1)")
    driver.value("fetch('/delay/20000'); fetch('/redirect?to=/status/404').then(r => r.text())")
    driver.value("connect('har').then(async s => { await echo(s, 'hi'); return echo(s, new Uint8Array([1, 2])) })")
    one(path, "http_failed", "nobody")
    eventually(lambda: len(records(path, "http_completed", "status/404")) == 2)
    eventually(lambda: len(records(path, "websocket_frame_received")) == 2)
    first, second = records(path, "http_request", "status/404")
    assert second["redirected_from"] == first["id"]

    exported = driver.must("network", operation="export")
    entries = {entry["request"]["url"].split("/", 3)[3]: entry for entry in har_entries(exported["path"])}
    assert exported["active"]
    assert entries["nobody"]["response"]["_error"]
    assert entries["delay/20000"]["_unfinished"]
    redirect, missing = entries["redirect?to=/status/404"], entries["status/404"]
    assert (redirect["response"]["status"], redirect["response"]["redirectURL"]) == (302, "/status/404")
    assert redirect["request"]["queryString"] == [{"name": "to", "value": "/status/404"}]
    assert (missing["response"]["content"]["text"], "_unfinished" in missing) == ("Status 404", False)
    assert missing["time"] > 0
    talk = entries["socket?har"]
    assert (talk["_resourceType"], talk["response"]["status"]) == ("websocket", 101)
    assert [(message["type"], message["opcode"], message["data"]) for message in talk["_webSocketMessages"]] == [
        ("send", 1, "hi"), ("receive", 1, "hi"), ("send", 2, "AQI="), ("receive", 2, "AQI="),
    ]  # fmt: skip


def test_frames_workers_popups_and_new_tabs_are_covered(capture, site):
    def asking(name):
        talk = f"fetch('/status/200?{name}'); connect('{name}').then(s => s.send('{name}'))"
        return f"<script>{OPEN_SOCKET}; {talk}</script>{name}"

    files = {
        "frame.html": asking("in-frame"),
        "popup.html": asking("in-popup"),
        "worker.js": "fetch('/status/200?work')",
    }
    frame = "document.body.appendChild(document.createElement('iframe')).src = '{other}/frame.html'"
    driver, path = capture(
        f"<button onclick=\"new Worker('worker.js'); {frame}; window.open('popup.html')\">Go</button>", files
    )
    driver.click("Go")
    for part in ("200?work", "200?in-frame", "200?in-popup", "popup.html"):
        one(path, "http_completed", part)
    for name in ("in-frame", "in-popup"):
        assert one(path, "websocket_frame_received", name)["payload"] == name
    driver.must("tabs", operation="close")
    one(path, "websocket_closed", "in-popup")
    driver.must("tabs", operation="new", url=site.page(asking("in-tab")))
    one(path, "websocket_frame_received", "in-tab")
    driver.must("tabs", operation="close")


def test_a_duplicate_is_not_captured(capture):
    driver, path = capture()
    twin = Driver(driver.client, driver.must("duplicate")["panel_id"])
    twin.until("window.connect")
    twin.value("fetch('/status/200?twin').then(() => connect('twin')).then(s => echo(s, 'x'))")
    twin.must("close")
    driver.value("fetch('/status/200?own').then(r => r.text())")
    one(path, "http_completed", "own")
    assert records(path, part="twin") == []


def test_a_socket_is_followed_from_creation_to_close(capture):
    driver, path = capture(include_http=False)
    driver.value("connect('life').then(s => { window.s = s })")
    one(path, "websocket_opened", "life")
    driver.value("""(async () => {
      for (const data of ['é😀', '', new Uint8Array([0, 255])]) await echo(s, data);
      s.close(); await fetch('/status/200');
    })()""")
    one(path, "websocket_closed", "life")
    payloads = [("é😀", None), ("", None), ("AP8=", "base64")]
    assert [(record["kind"], record.get("payload"), record.get("encoding")) for record in records(path)[1:]] == [
        ("websocket_created", None, None),
        ("websocket_opened", None, None),
        *((f"websocket_frame_{way}", *payload) for payload in payloads for way in ("sent", "received")),
        ("websocket_closed", None, None),
    ]
    driver.value("connect('blob').then(s => echo(s, new Blob(['blob'])))")
    assert one(path, "websocket_frame_received", "blob")["payload"] == "YmxvYg=="
    sent = one(path, "websocket_frame_sent", "blob")
    assert sent["payload"] == "YmxvYg==" or "body_unavailable" in sent
    driver.value("void new WebSocket(`ws://${location.host}/status/403`)")
    one(path, "websocket_error", "/status/403")
    assert not records(path, "websocket_opened", "/status/403")


def test_a_socket_that_was_open_before_is_captured_until_its_page_goes(browse, site):
    driver = browse(f"Page<script>{OPEN_SOCKET}</script>")
    driver.value("connect('early').then(s => { window.s = s })")
    path = driver.must("network", operation="start")["path"]
    driver.value("echo(s, 'late')")
    assert one(path, "websocket_frame_received", "early")["payload"] == "late"
    assert one(path, "websocket_created", "early")["before_capture"]
    driver.go(site.page("<p>Next"))
    one(path, "websocket_closed", "early")
    driver.must("network", operation="stop")


def test_a_feed_that_was_open_before_is_captured_though_the_page_never_sends(browse, site):
    async def feed(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        for number in range(600):
            await socket.send_str(str(number))
            await asyncio.sleep(0.05)
        return socket

    url = site.route(feed, "feed").replace("http", "ws")
    driver = browse(f"Page<script>const s = new WebSocket('{url}'); s.onmessage = e => window.last = e.data</script>")
    driver.until("window.last")
    path = driver.must("network", operation="start")["path"]
    eventually(lambda: len(records(path, "websocket_frame_received")) >= 3)
    driver.must("network", operation="stop")
    numbers = [int(record["payload"]) for record in records(path, "websocket_frame_received")]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))


def test_filters_and_limits_lose_nothing_silently(capture):
    limits = {"max_payload_bytes": 100, "max_file_bytes": 8_000}
    driver, path = capture(url_patterns=["socket*wanted"], **limits)
    driver.value("fetch('/status/200').then(() => connect('other')).then(s => echo(s, 'x'))")
    driver.value("connect('wanted').then(async s => { for (let n = 0; n < 40; n++) await echo(s, 'é'.repeat(500)) })")

    def all_accounted_for():
        status = driver.must("network", operation="status")
        return status["records_written"] + status["records_dropped"] == 83

    eventually(all_accounted_for)
    watched = driver.must("network_watch", after_sequence=records(path)[-1]["sequence"], wait_millis=30_000)
    status = driver.must("network", operation="stop")

    found = records(path)
    assert {record["url"].partition("?")[2] for record in found} == {"", "wanted"}
    assert (found[3]["payload"], found[3]["payload_bytes"], found[3]["truncated"]) == ("é" * 50, 1000, True)
    assert status["payloads_truncated"] == sum("truncated" in record for record in found)
    assert status["file_limit_reached"]
    assert Path(path).stat().st_size <= 8_000
    assert status["records_written"] + status["records_dropped"] == found[-1]["sequence"] == 84
    assert found[-1]["records_dropped"] == status["records_dropped"]
    assert watched["sequence_gaps"] == [[found[-2]["sequence"] + 1, 83]]


def test_a_body_that_is_not_the_real_one_is_marked(capture, site):
    pdf = b"%PDF-1.4\n%%EOF\n"
    driver, path = capture(files={"paper.pdf": pdf}, include_http_bodies=True)
    driver.value("void (document.body.appendChild(document.createElement('iframe')).src = 'paper.pdf')")
    driver.value("void (document.body.appendChild(document.createElement('iframe')).src = '/download/file.txt')")
    for part, real in (("paper.pdf", pdf.decode()), ("file.txt", "Content of file.txt")):
        body = eventually(lambda part=part: records(path, "http_response_body", part))[0]
        assert body.get("payload") == real or "body_unavailable" in body or "body_substituted" in body


def test_an_uploaded_file_is_recorded_or_marked_as_missing(capture):
    driver, path = capture(include_http_bodies=True)
    driver.value("""{
      const body = new FormData();
      body.set('file', new File(['inside'], 'a.txt'));
      fetch('/status/200?upload', {method: 'POST', body}).then(r => r.text())
    }""")
    missing = one(path, "http_response", "upload").get("request_bytes_missing")
    assert ("inside" in one(path, "http_request", "upload").get("payload", "")) != bool(missing)


def test_the_watch_wakes_resumes_and_leaves_the_panel_free(capture, app):
    driver, _ = capture()
    watcher = Driver(app.client("kept"), driver.panel_id)
    wanted = {"event_kinds": ["websocket_frame_received"], "include_payload": True}
    driver.value("connect('watch').then(s => { window.s = s })")
    quiet = watcher.must("network_watch", wait_millis=50, **wanted)
    assert (quiet["timed_out"], quiet["page"]["records"], quiet["capture_active"]) == (True, [], True)

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(watcher.must, "network_watch", max_records=1, wait_millis=30_000, **wanted)
        driver.value("echo(s, 'a').then(() => echo(s, 'b')).then(() => echo(s, 'c'))")
        woken = waiting.result()
        seen = woken["page"]["records"]
        assert (len(seen), woken["timed_out"]) == (1, False)
        while len(seen) < 3:
            woken = watcher.must("network_watch", after_sequence=woken["next_sequence"], **wanted)
            seen += woken["page"]["records"]
        assert [record["payload"] for record in seen] == ["a", "b", "c"]
        assert not any("payload" in record for record in watcher.must("network_watch")["page"]["records"])

        place = {"capture_id": woken["capture_id"], "after_sequence": woken["next_sequence"], "wait_millis": 30_000}
        waiting = pool.submit(watcher.must, "network_watch", **place, **wanted)
        replacement = driver.must("network", operation="start")["capture_id"]
        changed = waiting.result()
        assert (changed["capture_changed"], changed["capture_id"], changed["next_sequence"]) == (True, replacement, 0)

        waiting = pool.submit(watcher.must, "network_watch", wait_millis=30_000, **wanted)
        driver.must("network", operation="stop")
        assert (waiting.result()["capture_active"], waiting.result()["timed_out"]) == (False, False)


def test_credentials_are_in_no_file_or_reply(browse, site):
    password, code, token, cookie = 'pä ss&"w/ord+1', "481516", "tok-4f9a8b7c6d5e4f3a2b1c", "c00kie-value"

    async def sign_in(request):
        answer = web.json_response({"access_token": token, "echo": await request.text(), "user": "ada"})
        answer.set_cookie("visit", cookie)
        return answer

    url = site.route(sign_in, "sign-in")
    boxes = "<input maxlength=1 autocomplete=one-time-code aria-label=Code>" + "<input maxlength=1>" * 5
    driver = browse(f"""<input id=a type=password aria-label=Word><div id=b>{boxes}</div><button id=go>Go</button>
      <script>{OPEN_SOCKET}
      b.oninput = event => event.target.nextSibling?.focus();
      go.onclick = async () => {{
        const c = [...b.children].map(box => box.value).join(''), form = new FormData();
        form.set('x', a.value);
        const post = body => fetch('{url}', {{method: 'POST', body}}).then(r => r.json());
        const {{access_token}} = await post(new URLSearchParams({{x: a.value, y: c}}));
        await post(JSON.stringify({{x: a.value, y: +c}}));
        await post(form);
        const headers = {{Authorization: 'Bearer ' + access_token}};
        await fetch(`/status/200?x=${{encodeURIComponent(a.value)}}`, {{headers}});
        await echo(await connect('auth_token=' + access_token), 'hello ' + a.value);
        console.log('signed in with', a.value);
      }}</script>""")
    driver.fill("Word", password)
    path = driver.must("network", operation="start", include_http_bodies=True)["path"]
    driver.act("type", "Code", value=code)
    driver.click("Go")
    assert one(path, "websocket_frame_received", "")["payload"] == "hello *masked*"
    driver.must("network", operation="stop")

    posts = [record.get("payload") for record in records(path, "http_request", "sign-in")]
    assert posts[:2] == ["x=*masked*&y=*masked*", '{"x":"*masked*","y":"*masked*"}']
    report = Path(driver.must("export")["path"]).parent
    replies = [driver.must("network", operation="recent"), driver.must("network_watch", include_payload=True)]
    texts = [json.dumps(replies), *(file.read_text(errors="replace") for file in report.glob("*.*"))]
    assert not [secret for secret in ("w/ord", "w%2Ford", code, token, cookie) for text in texts if secret in text]
    assert '\\"user\\": \\"ada\\"' in Path(path).read_text()
    listed = json.loads((report / "masked.json").read_text())["masked"]
    assert {"typed password or code", "authorization header", "cookie header", "token field"} <= set(listed)
    assert not any("typed" in line["text"] for line in driver.must("console", level="debug")["page"]["lines"])


def test_only_the_configuration_turns_masking_off(app, capture):
    with passing_config(app):
        app.configure("[browser.network]\nmask_credentials = false\n")
        driver, path = capture()
    driver.value("fetch('/status/200?token=plain').then(r => r.text())")
    assert one(path, "http_request", "token=plain")["unmasked"]
    assert driver.must("network", operation="status")["masking"] is False
    assert refusal(driver.call("network", operation="start", mask_credentials=False)) == "invalid_input"
    assert "masking" not in driver.must("network", operation="start")


@pytest.mark.mostly_waits
def test_a_request_does_not_stay_pending_after_its_page(browse, site):
    asked = threading.Event()

    async def hold(_):
        asked.set()
        await asyncio.sleep(60)

    url = site.route(hold)
    with capturing(browse) as capture:
        driver, path = capture()
        driver.value(f"void fetch('{url}')")
        assert asked.wait(15)
        driver.go(site.page("<p>Next"))
        assert one(path, "http_failed", url)["error"]
    [listed] = driver.must("network", operation="recent", url_patterns=[url])["page"]["requests"]
    assert listed["error"] and "pending" not in listed


@pytest.mark.mostly_waits
def test_an_export_has_pages_true_times_and_delivered_beacons(browse, site):
    async def slow(_):
        await asyncio.sleep(0.5)
        return web.Response(text="0", content_type="text/javascript", headers={"Cache-Control": "max-age=999"})

    async def unreadable(_):
        return web.json_response({"seen": True})

    script, other = site.route(slow, "cached.js"), site.route(unreadable).replace(site.origin, site.other)
    html = f"<script src={script}></script><iframe src=/status/200?framed></iframe>"
    with capturing(browse) as capture:
        driver, path = capture(html)
        first, second = driver.value("location.href"), site.page(html)
        driver.value(f"""onpagehide = () => navigator.sendBeacon('/status/204?sent-parting');
          navigator.sendBeacon('{other}?sent-elsewhere');
          fetch('{other}?sent-opaque', {{method: 'POST', mode: 'no-cors'}});
          fetch('/status/204?sent-empty');
          navigator.sendBeacon('/delay/500?sent-slow');
          fetch('/delay/500?sent-kept', {{method: 'POST', keepalive: true}}); 0""")
        eventually(lambda: len(records(path, "http_completed", "?sent-")) >= 3)
        driver.go(second)
        eventually(lambda: len(records(path, "http_completed", "?sent-")) == 6)
        har = driver.must("network", operation="export")["path"]
    titles = {page["id"]: page["title"] for page in json.loads(Path(har).read_bytes())["log"]["pages"]}
    entries = {entry["request"]["url"].rpartition("?")[2]: entry for entry in har_entries(har)}
    assert [*titles.values()] == [first, second]
    assert [titles[entries[name]["pageref"]] for name in ("sent-slow", second, "framed")] == [first, second, second]
    assert [name for name, entry in entries.items() if "_error" in entry["response"]] == []
    assert entries["sent-slow"]["response"]["status"] == 200
    assert entries[script]["timings"]["wait"] < 500


BLOCKED = {
    "PUT /status/200?fetch": "fetch(new Request('/status/200?fetch#part', {method: 'put'})).catch(() => 0)",
    "POST /status/200?fetch": "fetch('/status/200?fetch', {method: 'post'}).catch(() => 0)",
    "DELETE /status/200?xhr": "const it = new XMLHttpRequest(); it.open('DELETE', '/status/200?xhr'); it.send()",
    "POST /status/200?beacon": "navigator.sendBeacon('/status/200?beacon')",
    "GET /socket": "new WebSocket('/socket')",
    "GET /stream": "new EventSource('/stream')",
    "GET /status/200?image": "new Image().src = '/status/200?image'",
    "POST /status/200?form": "document.forms[0].requestSubmit()",
    "GET /status/200?form": "document.forms[0].method = 'get'; document.forms[0].submit()",
}


def test_what_the_security_policy_blocks_is_a_failed_request(browse):
    buttons = (f'<button onclick="this.after(1); {script}">{name}</button>' for name, script in BLOCKED.items())
    html = "".join(buttons) + "<form method=post action=/status/200?form></form>"
    policy = "connect-src 'none'; img-src 'none'; form-action 'none'"
    driver = browse(html, headers={"Content-Security-Policy": f"{policy}, {policy}; font-src 'none'"})
    for name in BLOCKED:
        [failure] = driver.click(name)["page"]["failed_requests"]
        method, url, error = failure.split(" ", 2)
        assert method == name.split()[0] and name.split()[1].partition("?")[0] in url
        assert error == "blocked by the page's Content Security Policy"
    driver = browse(html, headers={"Content-Security-Policy-Report-Only": f"{policy}; report-uri /status/204"})
    for name in ("PUT /status/200?fetch", "POST /status/200?beacon"):
        assert "failed_requests" not in driver.click(name)["page"]


def test_recent_requests_need_no_capture(new_panel, site):
    driver = new_panel(url=site.page("<p>Page"))
    assert driver.must("network", operation="status") == {"active": False}
    assert {refusal(driver.call("network", operation="export")), refusal(driver.call("network_watch"))} == {
        "invalid_input"
    }
    status = driver.must("panel")
    assert status["video_capture"] == {"state": "idle"}
    assert set(status["network_capture"]) == {"active", "bodies", "frames", "not_covered"}

    driver.value("fetch('/status/503?api_key=abc').then(r => r.text())")
    wanted = [{"request_id": ANY, "method": "GET", "url": f"{site.origin}/status/503?api_key=*masked*", "status": 503}]
    eventually(lambda: driver.must("network", operation="recent", url_patterns=["/503"])["page"]["requests"] == wanted)

    path = driver.must("network", operation="start")["path"]
    driver.must("close")
    assert records(path)[-1]["kind"] == "capture_stopped"

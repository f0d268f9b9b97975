"""Mocked requests, HAR replay, and a request read after the fact."""

import json
from pathlib import Path

from aiohttp import web

from tests.support.driver import refusal, shown
from tests.support.site import Site

PAGE = """<button onclick="get('api/items').then(text => this.after(text))">Load</button><script>
get = (url, how) => fetch(url, how).then(async got => `${got.status} ${await got.text()}`, () => 'failed');
heard = []; onmessage = ({data}) => heard.push(data)</script>"""
ASKING = """<script>
function form(value) {
  const body = new FormData();
  body.set('ask', value);
  body.set('password', `masked-${Math.random()}`);
  return body;
}
forms = () => ['stock', 'price', new Blob(['red']), new Blob(['lime'])].map(form);
bodies = () => [...forms(), '{"ask":"ann"}', '{"ask":"bob"}'];
async function ask(url, bodies) {
  const told = [], read = async got => new TextDecoder('latin1').decode(await got.arrayBuffer());
  for (const body of bodies) told.push(await fetch(url, {method: 'POST', body}).then(read, () => 'failed'));
  return told;
}</script>"""
FILES = {
    "api/items": b"real",
    "inner.html": "<script>postMessage = text => parent.postMessage(text, '*')</script><script src=worker.js></script>",
    "worker.js": "fetch('api/items').then(got => got.text()).then(postMessage)",
}


def test_a_mock_answers_delays_or_fails_and_is_never_passed_off_as_real(new_panel, browse, site):
    driver = new_panel(url=site.page(PAGE, FILES))
    driver.value("document.cookie = 'currency=€日本'")  # Firefox's BiDi stumbles over such a value.
    capture = driver.must("network", operation="start")
    mock = driver.must("mock", operation="add", url_pattern="**/api/items", status=500, body="Oh no", times=1)[
        "mock_id"
    ]
    assert browse(PAGE, FILES).value("get('api/items')") == "200 real"
    clicked = driver.click("Load")
    assert "500 Oh no" in shown(clicked) and clicked["mocked"] == [mock]
    assert "200 real" in shown(again := driver.click("Load")) and "mocked" not in again
    assert driver.must("mock", operation="list")["mocks"][0]["hits"] == 1
    recent = driver.must("network", operation="recent", url_patterns=["api/"])["page"]["requests"]
    assert [one.get("mocked") for one in recent] == [True, None]
    driver.must("network", operation="stop")
    records = [*map(json.loads, Path(capture["path"]).read_text().splitlines())]
    assert [one.get("mocked", False) for one in records if "api/" in one["url"]] == [True] * 3 + [False] * 3
    assert f'"mocked":["{mock}"]' in Path(driver.must("export")["path"]).read_text().replace(" ", "")

    driver.must("mock", operation="add", url_pattern="api/", body="fake")
    inner = driver.value("location.href").replace(site.origin, site.other) + "inner.html"
    driver.value(f"document.body.innerHTML += '<iframe src={inner}>'; new Worker('worker.js').onmessage = onmessage; 0")
    driver.until("heard.length === 2")
    assert driver.value("heard") == ["fake", "fake"]
    put = f"get('{site.other}/api/x', {{method: 'PUT', headers: {{'X-Own': '1'}}, credentials: 'include'}})"
    assert driver.value(put) == "200 fake"
    driver.must("mock", operation="add", url_pattern="api/", method="post", fail=True)
    assert driver.value("Promise.all([get('api/a', {method: 'POST'}), get('api/a')])") == ["failed", "200 fake"]
    driver.must("mock", operation="clear")
    driver.must("mock", operation="add", url_pattern="api/", delay_millis=300)
    assert (
        driver.value("Promise.race([get('api/items'), new Promise(done => setTimeout(done, 250, 'late'))])") == "late"
    )
    assert driver.value("get('api/items')") == "200 real"


def test_a_captured_session_runs_with_its_server_gone(new_panel, app):
    with Site() as gone:
        answers = iter(("one", "two"))

        async def echoing(request):
            sent = await request.post() if request.content_type == "multipart/form-data" else await request.json()
            asked = sent["ask"].file.read().decode() if hasattr(sent["ask"], "file") else sent["ask"]
            return web.Response(body=f"Größe {asked}".encode("latin-1"), content_type="text/plain", charset="latin1")

        async def counting(_):
            return web.Response(text=next(answers), headers={"Cache-Control": "no-store"})

        api = gone.route(counting) + "?token=k3J9x0Qm2LpZ77ab"
        url = gone.page(f"<h1>Größe</h1><img src=a.png>{PAGE}{ASKING}", {"a.png": bytes(range(256))})
        last_byte = "(await (await fetch('a.png')).bytes())[255]"
        job = f"get('{api}').then(async first => [first, await get('{api}'), {last_byte}])"
        asking = f"ask('{gone.route(echoing)}', {{}})".format
        told = [f"Größe {word}" for word in ("stock", "price", "red", "lime", "ann", "bob")]
        recorded = new_panel()
        recorded.must("network", operation="start", include_http_bodies=True)
        recorded.go(f"{gone.origin}/redirect?to={url}")
        assert recorded.value(job) == ["200 one", "200 two", 255]
        assert recorded.value(asking("bodies()")) == told
        recorded.must("network", operation="stop")
        har = recorded.must("network", operation="export")["path"]
    driver = new_panel()
    mock = driver.must("mock", operation="add", har=har)["mock_id"]
    assert driver.go(f"{gone.origin}/redirect?to={url}")["mocked"] == [mock]
    assert "Größe" in driver.snapshot() and driver.value(job) == ["200 one", "200 two", 255]
    assert driver.value(asking("bodies().reverse()")) == told[::-1]
    assert driver.value(asking("[form('other')]")) == ["failed"]

    driver.must("flow", operation="start")
    driver.must("emulate", color_scheme="dark")
    driver.must("flow", operation="save", path=f"{driver.panel_id}.toml")
    ran = driver.client.call("browser_flow", operation="run", path=f"{driver.panel_id}.toml")
    status = driver.client.call("browser_panel", panel_id=ran["panel_id"])
    assert (ran["state"], status["mocks"], status["emulation"]) == ("passed", 1, {"color_scheme": "dark"})


def test_a_request_can_be_read_afterwards_and_is_masked(browse, site):
    async def answering(_):
        return web.json_response({"error": "No stock", "token": "k3J9x0Qm2LpZ77ab"}, status=500, headers={"X-Why": "a"})

    driver, url = browse(PAGE), site.route(answering, "order")
    driver.value(f"get('{url}', {{method: 'POST', body: 'item=fern', headers: {{Authorization: 'Bearer hush-hush'}}}})")
    [listed] = driver.must("network", operation="recent", url_patterns=[url])["page"]["requests"]
    found = driver.must("network", operation="request", request_id=listed["request_id"])["page"]
    assert (found["status"], found["request"]["body"]) == (500, "item=fern")
    assert json.loads(found["response"]["body"]) == {"error": "No stock", "token": "*masked*"}
    assert ["X-Why", "a"] in found["response"]["headers"] and "hush" not in json.dumps(found)
    assert refusal(driver.call("network", operation="request", request_id="r0")) == "invalid_input"

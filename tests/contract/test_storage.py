"""Cookies and site storage, and Playwright's files of them."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

from horizon.backends.chromium.installation import locate
from tests.support.driver import refusal

TOKEN = "k3J9x0Qm2LpZ77abQ9"
HELD = "[document.cookie, localStorage.theme]"


@pytest.fixture(scope="module")
def through_playwright():
    """What its page holds after it has loaded the file. It then writes the file anew."""

    def load(path, url, expression):
        with browser.new_context(storage_state=path) as context:
            (page := context.new_page()).goto(url)
            path.write_text(json.dumps(context.storage_state(indexed_db=True)))
            return page.evaluate(expression)

    rules = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    # Playwright runs an event loop, so it gets a thread of its own.
    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(sync_playwright().start).result()
        browser = thread.submit(playwright.chromium.launch, executable_path=locate(None).path, args=rules).result()
        yield lambda *given: thread.submit(load, *given).result()
        thread.submit(playwright.stop).result()


def test_storage_is_listed_masked_and_goes_to_playwright_and_back(new_panel, app, site, through_playwright):
    driver, url = new_panel(), site.page("<p>Hello")
    assert refusal(driver.call("storage", operation="set", kind="local", name="a", value="b")) == "invalid_input"
    driver.go(url)
    given = ("cookie", "sid", "abc"), ("local", "theme", "dark"), ("local", "me", TOKEN), ("session", "step", "2")
    for kind, name, value in given:
        driver.must("storage", operation="set", kind=kind, name=name, value=value)
    listed = {one["name"]: one["value"] for one in driver.must("storage", operation="list")["page"]["items"]}
    assert listed == {"sid": "*masked*", "theme": "dark", "me": "*masked*", "step": "2"}
    assert refusal(driver.call("storage", operation="set", kind="cookie", name="a", value="b" * 5000))

    driver.go(url.replace(site.origin, site.other))
    path = app.project / f"{driver.panel_id}-state.json"
    saved = driver.must("storage", operation="save", path=path.name)
    assert (saved["cookies"], saved["origins"], stat.S_IMODE(path.stat().st_mode)) == (1, 1, 0o600)
    assert refusal(driver.call("storage", operation="save", path="../state.json")) == "file_not_allowed"
    assert through_playwright(path, url, HELD) == ["sid=abc", "dark"]

    fresh = new_panel()
    assert TOKEN not in json.dumps(fresh.must("storage", operation="load", path=path.name))
    fresh.go(url)
    assert fresh.value(HELD) == ["sid=abc", "dark"]
    assert fresh.must("storage", operation="clear")["cleared"] == 3 and fresh.value(HELD) == ["", None]
    assert driver.must("storage", operation="list", kind="cookie")["total"] == 1


DATABASES = """Page<script>
const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});
async function make(name, version, build) {
  const request = Object.assign(indexedDB.open(name, version), { onupgradeneeded: () => build(request.result) });
  window[name] = await done(request);  // It stays open, and does not make way.
}
const key = (open) => crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, open, ['encrypt']);
async function fill() {
  const ring = { made: new Date(2) }, open = await key(true), shut = await key(false);
  ring.self = ring;
  await make('shop', 3, (base) => {
    const orders = base.createObjectStore('orders', { keyPath: 'id', autoIncrement: true });
    orders.createIndex('tags', 'tags', { multiEntry: true });
    orders.createIndex('pair', ['id', 'tags'], { unique: true });
    for (let count = 0; count < 210; count++) orders.add({ tags: ['a'], note: null, constructor: 1 });
    base.createObjectStore('lines', { keyPath: ['a', 'b'] }).add({ a: 1, b: new Date(5) });
    const loose = base.createObjectStore('loose');
    const values = [0, '', null, undefined, NaN, 7n, /a/gi, '\\ud800', new Uint16Array([1, 2, 3]).subarray(1), ring,
      new Uint8Array([9]).buffer, new Map([[1, new Set([new Date(1)])]]), [{ v: 'null' }]];
    values.forEach((value, at) => loose.add(value, at));
    for (const one of [new Date(9), ['a', 1], new Uint8Array([4]), '']) loose.add('keyed', one);
  });
  await make('files', 1, (base) =>
    base.createObjectStore('all').add([new File(['hi'], 'a.txt', { type: 'a/b' }), open, -0], 1));
  await make('vault', 1, (base) => base.createObjectStore('all').add(shut, 1));
  localStorage.packed = '\\udc00';
}
async function shown(value, seen = []) {
  if (typeof value !== 'object' || !value) return typeof value + (Object.is(value, -0) ? '-0' : escape(value));
  if (seen.includes(value)) return 'again';
  if (value instanceof Blob) return [value.name, value.type, await value.text()];
  if (value instanceof CryptoKey) return (await crypto.subtle.exportKey('jwk', value)).k;
  if (value instanceof Date || value instanceof RegExp) return `${+value} ${value.source}`;
  const parts = value instanceof ArrayBuffer ? new Uint8Array(value)
    : value[Symbol.iterator] ? value : Object.entries(value);
  return [String(value.constructor.name), await Promise.all([...parts].map((one) => shown(one, [...seen, value])))];
}
async function dump(name) {
  const base = await done(indexedDB.open(name)), all = [base.version];
  for (const one of base.objectStoreNames) {
    const store = base.transaction(one).objectStore(one);
    const indexes = [...store.indexNames].map((one) => store.index(one));
    all.push(one, store.keyPath, store.autoIncrement);
    all.push(indexes.map((one) => [one.name, one.keyPath, one.unique, one.multiEntry]));
    all.push(await shown(await Promise.all([store.getAllKeys(), store.getAll()].map(done))));
  }
  base.close();
  const bytes = await crypto.subtle.digest('SHA-1', new TextEncoder().encode(JSON.stringify(all)));
  return new Uint8Array(bytes).join();
}
</script>"""
NAMES = "indexedDB.databases().then((all) => all.map((one) => one.name).sort())"


def test_databases_come_back_as_they_were_also_under_a_page_that_has_them_open(
    new_panel, app, site, through_playwright
):
    driver, url = new_panel(), site.page(DATABASES)
    driver.go(url)
    shop, files = driver.value("fill().then(() => Promise.all([dump('shop'), dump('files')]))")
    listed = driver.must("storage", kind="indexeddb", name="shop")["page"]["items"]
    assert listed == [{"kind": "indexeddb", "name": "shop", "version": 3}]
    path = app.project / f"{driver.panel_id}-state.json"
    saved = driver.must("storage", operation="save", path=path.name)
    [left_out] = saved["page"]["left_out"]
    assert saved["databases"] == 2 and "vault" in left_out and "unextractable" in left_out

    driver.value("done(shop.transaction('lines', 'readwrite').objectStore('lines').add({a: 2, b: 2}))")
    assert driver.must("storage", operation="load", path=path.name)["databases"] == 2
    assert driver.value("shop.transaction('lines') && dump('shop')") == shop
    assert driver.must("storage", operation="clear")["cleared"] == 4 and driver.value(NAMES) == []

    driver.value("make('shop', 9, (base) => base.createObjectStore('other'))")
    broken = json.loads(path.read_text())
    broken["origins"][0]["indexedDB"][1]["stores"][0]["records"] *= 2
    (twice := path.with_suffix(".twice")).write_text(json.dumps(broken))
    loaded = driver.must("storage", operation="load", path=twice.name)
    assert loaded["databases"] == 1 and "stores.0.records.1" in loaded["page"]["left_out"][0]
    assert driver.value("shop.transaction('other').mode") == "readonly"
    assert "entries_left_out" not in driver.must("storage", operation="load", path=path.name)
    assert driver.value("Promise.all([dump('shop'), dump('files'), escape(localStorage.packed)])") == [
        shop,
        files,
        "%uDC00",
    ]
    assert driver.value(NAMES) == ["files", "shop"]

    assert through_playwright(path, url, "dump('shop')") == shop
    driver.must("storage", operation="clear")
    driver.go("about:blank")
    assert driver.must("storage", operation="load", path=path.name)["databases"] == 2
    driver.go(url)
    assert driver.value("dump('shop')") == shop


def test_cookies_keep_their_partitions_and_those_that_are_dropped_are_named(new_panel, app, site):
    bake = "<script>document.cookie = `${location.search.slice(1)}=1; Secure; SameSite=None; Partitioned; Path=/`;"
    tell = "<script>top.postMessage([location.search, document.cookie], '*')</script>"
    hear = "<script>heard = {}; onmessage = ({data}) => heard[data[0]] = data[1]</script>"

    def nested(script):
        """The site, another in it, and the first again in that."""
        inner = site.page(script)
        middle = site.page(f"{script}<iframe src={inner}?inner></iframe>").replace(site.origin, site.other)
        return site.page(f"Top{hear}{script}<iframe src={middle}?middle></iframe>") + "?top"

    def heard(url):
        driver.go(url)
        driver.until("Object.keys(heard).length === 3")
        return driver.value("heard")

    driver, telling = new_panel(), nested(tell)
    before = heard(nested(f"{bake}</script>{tell}"))
    assert before == {"?top": "top=1", "?middle": "middle=1", "?inner": "inner=1"}
    assert [one["partitionKey"] for one in driver.must("storage")["page"]["items"]] == ["http://127.0.0.1"] * 3
    path = app.project / f"{driver.panel_id}-state.json"
    assert driver.must("storage", operation="save", path=path.name)["cookies"] == 3
    assert driver.must("storage", operation="clear")["cleared"] == 3 and set(heard(telling).values()) == {""}

    state = json.loads(path.read_text())
    wrong = {"name": "old", "expires": 5}, {"name": "big", "value": "b" * 5000}, {"name": "a;b"}
    state["cookies"] += [{"value": "1", "domain": "127.0.0.1"} | one for one in wrong]
    path.write_text(json.dumps(state))
    loaded = driver.must("storage", operation="load", path=path.name)
    assert (loaded["cookies"], loaded["entries_left_out"]) == (3, 3) and heard(telling) == before
    assert loaded["page"]["left_out"][0] == "cookies.3 (old of 127.0.0.1): it has expired"
    driver.go(site.page("<p>On its own").replace(site.origin, site.other))
    assert driver.value("document.cookie") == ""

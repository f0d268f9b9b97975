"""`horizon flow`, and its exports under Playwright itself."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from horizon._flows.export import exported
from horizon._flows.languages import LANGUAGES
from horizon._tools.flows import load_flow
from horizon.backends.chromium.installation import locate
from horizon.backends.chromium.switches import _UNWANTED_FEATURES
from tests.support.driver import Driver
from tests.support.flows import shop_job
from tests.support.in_process import run_here

LIBRARIES = Path(__file__).parent.parent / "libraries/node_modules"
BROWSER = {
    "executablePath": str(locate(None).path),
    "args": [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    ],
}
PAGE_FIXTURE = f"""
import pytest
from playwright.sync_api import sync_playwright

@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright

@pytest.fixture(scope="session")
def browser(playwright):
    return playwright.chromium.launch(executable_path={BROWSER["executablePath"]!r}, args={BROWSER["args"]})

@pytest.fixture
def page(browser):
    return browser.new_context().new_page()
"""


@pytest.fixture(scope="module")
def shop(app, site):
    driver = Driver.create(app.client("flow command"))
    driver.must("emulate", device="Desktop Chrome", locale="en-GB")
    driver.must(
        "mock",
        url_pattern="/download/*.txt",
        method="GET",
        headers=["Content-Disposition: attachment; filename=bill.txt"],
    )
    shop_job(driver, site, app.project)
    path = Path(driver.must("flow", operation="save", path="shop.toml", parameters=["item=Quince"])["path"])
    driver.must("close")
    return path


def test_files_run_side_by_side_and_a_failure_has_its_junit_entry_and_report(app, shop, tmp_path):
    text = shop.read_text()
    shop.with_name("broken.toml").write_bytes(
        ("\ufefftimeout_millis = 500\n" + text.replace('"Size"', '"Weight"')).replace("\n", "\r\n").encode()
    )
    flags = "--set", "password=any-word", "--junit", tmp_path / "junit.xml", "--report", tmp_path
    done = run_here(app, "flow", "run", "shop.toml", "broken.toml", *flags)
    assert done.returncode == 1 and "PASS shop.toml" in done.stdout, done.stdout + done.stderr
    cases = {
        case.get("name"): case.find("failure") for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    }
    assert (cases["shop"], cases["broken"].get("type")) == (None, "target_not_found")
    assert "any-word" not in (tmp_path / "broken/index.html").read_text()
    assert run_here(app, "flow", "run", "shop.toml").returncode == 2


STATES = """<label><input type=checkbox id=gift> Gift</label><select id=size aria-label=Size><option>S<option>L</select>
<p id=cart>1 in the cart</p><p id=told></p><script>
const works = (part) => new URLSearchParams(location.search).get('q') != `no ${part} & more`</script>
<button onclick="gift.checked = works('tick'); size.value = works('value') ? 'L' : 'S';
  cart.textContent = `${1 + works('count')} in the cart`;
  told.innerHTML = `${works('line') ? 'Saved' : 'Not saved'} <a href=#>Undo</a>`;
  fetch(`/status/${works('request') ? 204 : 500}`)">All</button>"""
STATES_FLOW = """version = 2
base_url = "{url}"
timeout_millis = 500
parameters = {{ export = "{value}", user = "ann" }}

[[step]]
action = "navigate"
url = "./?q=${{export}}&by=${{user}}#x"

[[step]]
action = "click"
role = "button"
name = "All"
expect.shows = ["Gift [checked]", "Size = L", "Saved"]
expect.changes = ["#>0 in the cart"]
expect.request = "GET /status/#"
"""
BROKEN = ("tick", "value", "count", "line", "request")
# Makes a file's test pass only if it fails. After any other failure, Playwright's runner starts its browser again.
MUST_FAIL = {
    "pytest": "import pytest\npytestmark = pytest.mark.xfail(strict=True)\n",
    "playwright-ts": "test.fail();\n",
}


@pytest.mark.parametrize("language", ["pytest", "playwright-ts"])
def test_an_export_runs_under_playwright_and_fails_where_the_flow_would(app, site, shop, tmp_path, language):
    files, url = {"shop": shop}, site.page(STATES)
    for part in ("good", *BROKEN):
        files[part] = tmp_path / f"{part}.toml"
        files[part].write_text(STATES_FLOW.format(url=url, value=f"no {part} & more"))
    for name, path in files.items():
        test = f"test_{name}.py" if language == "pytest" else f"{name}.spec.ts"
        source = exported(load_flow(path), name, LANGUAGES[language])
        (tmp_path / test).write_text(source + MUST_FAIL[language] if name in BROKEN else source)
    assert (
        run_here(app, "flow", "export", "shop.toml", "--to", language).stdout
        == next(tmp_path.glob("*shop.*")).read_text()
    )
    (tmp_path / "a.txt").write_text("A")
    if language == "pytest":
        (tmp_path / "conftest.py").write_text(PAGE_FIXTURE)
        command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--assert=plain", "--tb=native"]
    else:
        (tmp_path / "node_modules").symlink_to(LIBRARIES.resolve())
        (tmp_path / "playwright.config.js").write_text(
            f"module.exports = {json.dumps({'use': {'launchOptions': BROWSER}})}"
        )
        command = ["node", "node_modules/@playwright/test/cli.js", "test"]
    environment = app.environment | {"FLOW_PASSWORD": "any-word", "FLOW_ITEM": "Sloe (gin)", "USER": "root"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=100)
    summary = "2 passed, 5 xfailed" if language == "pytest" else "7 passed"
    assert done.returncode == 0 and summary in done.stdout, done.stdout + done.stderr
    assert site.seen("by=ann") and not site.seen("by=root")

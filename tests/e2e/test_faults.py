"""Whatever breaks, calls end promptly with a typed code, nothing is repeated, and the app goes on."""

import json
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from horizon._processes import lives
from horizon.backends.engines import ENGINES
from tests.support.app import RunningApp, eventually
from tests.support.driver import Driver, refusal, shown
from tests.support.engines import on_one_engine
from tests.support.processes import descendants, kill

ORDER = """<button onclick="fetch('/delay/30000?order' + location.pathname, {method: 'POST'})">Order</button>"""


MOST_TABS = 3
# Lower than the real ones, so that they are reached sooner. tests/scripted checks the real limit on tabs.
LIMITS = {
    "horizon._browsing.tabs.MOST_TABS": MOST_TABS,
    "horizon._browsing.tabs._SECOND_CHANCE_SECONDS": 0.2,
    "horizon._recording.step_pictures._TAKING_SECONDS": 0.5,
    "horizon._steps.actions.actor._INPUT_SECONDS": 1,
    "horizon._page.frames._ANSWER_SECONDS": 5,
}


@pytest.fixture(scope="module")
def victim(tmp_path_factory):
    """A test that ends it starts it again."""
    with RunningApp(tmp_path_factory.mktemp("victim")) as app:
        yield app.start(LIMITS)


@pytest.fixture
def page(victim, backend):
    page = Driver.create(victim.client(), backend=backend)
    yield page
    assert page.must("close")["closed"]


KILLED = {
    "renderer": ["--type=renderer", " tab"],
    "browser": ["--remote-debugging-pipe", "--remote-debugging-port"],
}


@pytest.mark.parametrize("part", KILLED)
def test_a_killed_part_ends_its_calls_and_the_panel_can_be_reloaded(victim, page, site, backend, part):
    url = site.page(ORDER)
    page.go(url)
    ref, orders = page.ref("Order"), f"order{url.removeprefix(site.origin)}"
    with ThreadPoolExecutor() as threads:
        calls = [threads.submit(page.act, "click", ref=ref), threads.submit(page.call, "wait", text="Never")]
        eventually(lambda: site.seen(orders))
        kill(descendants(victim.process.pid, *KILLED[part]))
        assert [refusal(call.result()) for call in calls] == ["action_in_doubt", "panel_crashed"]
    assert page.must("panel")["crashed"]
    assert refusal(page.call("snapshot")) == "panel_crashed"
    assert 'button "Order"' in shown(page.act("reload"))
    assert refusal(page.act("click", ref=ref)) == "stale_reference"
    assert len(site.seen(orders)) == 1
    assert Driver.create(page.client, backend=backend, url=url).must("close")


def test_an_endless_loop_holds_up_no_other_panel_and_is_left_by_navigating(page, site, backend):
    url = site.page('<button onclick="for (;;);">Spin</button>')
    other = Driver.create(page.client, backend=backend, url=url)
    page.go(url)
    with ThreadPoolExecutor() as threads:
        spinning = threads.submit(page.click, "Spin", timeout_millis=100)
        assert "Spin" in other.snapshot()
        assert refusal(spinning.result()) == "action_in_doubt"
    assert "Spin" in other.snapshot()
    assert page.go(site.page("Free"))["completed"]
    assert page.snapshot() == '"Free"'
    other.must("close")


def test_endless_dialogs_are_each_reported_and_the_panel_still_closes(page, site):
    page.go(site.page("<script>for (let n = 0; ; n++) alert(n)</script>"))
    assert [page.must("dialog", accept=True)["page"]["dialog"]["message"] for _ in range(3)] == ["1", "2", "3"]


def test_endless_popups_end_at_the_limit(page, site):
    page.go(site.page("""<button onclick="setInterval(() => window.open('about:blank'), 150)">Flood</button>"""))
    first = page.must("tabs")["tab_id"]
    page.click("Flood")
    eventually(lambda: first not in [tab["tab_id"] for tab in page.must("tabs")["page"]["tabs"]], 90)
    assert len(page.must("tabs")["page"]["tabs"]) <= MOST_TABS


@on_one_engine
def test_a_client_that_vanishes_sends_nothing_more_and_frees_its_panel(victim, site, backend):
    html = ORDER + """<button onclick="this.after('Went on')">Next</button>"""
    steps = [{"action": "click", "selector": f"button:nth-of-type({number})"} for number in (1, 2)]
    leaver, url = Driver.create(victim.client(), backend=backend), site.page(html)
    leaver.go(url)
    with ThreadPoolExecutor() as threads:
        threads.submit(leaver.call, "act", steps=steps)
        eventually(lambda: site.seen(f"order{url.removeprefix(site.origin)}"))
        leaver.client.close()
    heir = Driver(victim.client(), leaver.panel_id)
    eventually(lambda: heir.must("panel")["owner"] is None)
    assert "Went on" not in heir.snapshot()
    assert "cancelled" in [event["outcome"] for event in heir.must("audit")["events"]]
    heir.must("close")


@on_one_engine
def test_a_full_disk_is_named_and_loses_nothing_that_was_written(victim, page, site, backend):
    victim.expected_errors.append("An audit entry could not be written")
    page.go(site.page("Here"))
    written = page.must("audit")["events"]
    app = psutil.Process(victim.process.pid)
    limits = app.rlimit(psutil.RLIMIT_FSIZE)
    app.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))  # No file of the app's may grow.
    try:
        assert refusal(page.call("screenshot")) == "limit_reached"
        assert refusal(page.client.call("browser_create", allow_additional=True, backend=backend)) == "limit_reached"
        assert page.snapshot() == '"Here"'
    finally:
        app.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert Path(page.must("screenshot")["path"]).stat().st_size
    assert page.must("audit")["events"][: len(written)] == written


@on_one_engine
def test_damaged_state_is_set_aside_and_ids_are_still_not_reused(victim, backend):
    first = Driver.create(victim.client(), backend=backend)
    first.must("screenshot")
    victim.stop()
    (victim.home / "audit.sqlite3").write_text("Not what it was. " * 99)
    (victim.home / "endpoint.json").write_text('{"pid": 0}')
    second = Driver.create(victim.start(LIMITS).client(), backend=backend)
    second.must("close")
    assert int(second.panel_id.removeprefix("p")) > int(first.panel_id.removeprefix("p"))
    [aside] = victim.home.glob("audit.damaged-*")
    assert aside.read_text().startswith("Not what it was.")


def test_on_a_full_disk_a_new_agent_connects_and_a_panel_closes(victim, site):
    victim.expected_errors.append("An audit entry could not be written")
    page = Driver.create(victim.client())
    app = psutil.Process(victim.process.pid)
    limits = app.rlimit(psutil.RLIMIT_FSIZE)
    app.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    try:
        assert victim.client("another").call("browser_list")["panels"] == []
        assert page.must("close")["closed"]
    finally:
        app.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert not list(victim.home.glob("tmp*"))


def test_a_killed_app_leaves_no_browser_and_its_records_stand(victim, site):
    def scratch():
        return [folder.name for folder in Path(tempfile.gettempdir()).glob(f"horizon-*-{pid}-*")]

    def recording_panel(backend):
        victim.configure(f'[browser]\nbackend = "{backend}"')
        page = Driver.create(victim.client())
        assert page.must("panel")["backend"] == backend
        capture = Path(page.must("network", operation="start")["path"])
        page.go(site.page("Here"))
        eventually(lambda: "http_response" in capture.read_text())
        assert any(backend in name for name in scratch())
        return page, capture

    pid = victim.process.pid
    panels = [recording_panel(backend) for backend in ENGINES]
    victim.configure("")
    family = psutil.Process(pid).children(recursive=True)
    victim.process.send_signal(signal.SIGKILL)
    victim.process.wait()
    eventually(lambda: not any(map(lives, family)), 40)
    # Firefox's keeper need not wait for the next start.
    assert not any("firefox" in name for name in scratch())

    victim.start(LIMITS)
    eventually(lambda: not scratch())
    for page, capture in panels:
        assert refusal(page.call("snapshot")) == "app_restarted"
        assert "browser_navigate" in [event["action"] for event in page.must("audit")["events"]]
        assert json.loads(capture.read_text().splitlines()[0])["kind"] == "capture_started"

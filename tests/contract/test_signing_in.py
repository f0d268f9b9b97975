"""HTTP credentials, duplicates and profiles."""

import contextlib
import json
import re
import stat
from types import SimpleNamespace

import psutil
import pytest
from aiohttp import web

from horizon.backends.engines import ENGINES
from tests.support.app import RunningApp
from tests.support.driver import Driver, refusal, shown
from tests.support.engines_at_once import on_all_engines_at_once
from tests.support.panels import opening_panels
from tests.support.processes import kill
from tests.support.site import PASSWORD, USERNAME, Site
from tests.support.ways_out import assert_no_way_out, only

REMEMBER = "document.cookie = 'session=1'; document.cookie = 'kept=1; max-age=9999'; localStorage.mark = 'here'"
RECALL = "[document.cookie.split('; ').sort().join(), localStorage.mark]"
SIGNED_IN, CLEAN = ["kept=1,session=1", "here"], ["", None]


@pytest.fixture(scope="module")
def open_panel(app, backend):
    with opening_panels(app, backend) as open_panel:
        yield open_panel


@pytest.fixture(scope="module")
def page(open_panel):
    """It gets no cookies, and credentials only for a test's own sites."""
    return open_panel()


@pytest.fixture(scope="module")
def new_site():
    """Each stays open, lest a later one get a port that the panel is signed in to."""
    with contextlib.ExitStack() as sites:
        yield lambda: sites.enter_context(Site())


@pytest.mark.parametrize("scheme", ["basic", "digest"])
def test_a_challenge_is_refused_at_once_until_the_credentials_are_right(page, new_site, app, scheme):
    site = new_site()
    url = f"{site.origin}/{scheme}/"
    replies = [page.call("navigate", url=url)]
    assert refusal(replies[0]) == "http_auth_required"
    assert replies[0]["page"] == {"origin": site.origin, "scheme": scheme, "realm": "Staff"}
    replies += [page.must("http_auth", username=USERNAME, password="wrong-4821"), page.call("navigate", url=url)]
    assert refusal(replies[-1]) == "http_auth_required"
    assert len(site.seen(scheme)) <= 4
    replies += [page.must("http_auth", username=USERNAME, password=PASSWORD), page.go(url)]
    assert "Signed in" in page.snapshot()
    replies += [page.must("audit", limit=200), page.must("console"), page.must("panel")]
    assert not re.search(r"(?<!\d)4821(?!\d)", json.dumps(replies) + app.log)  # A port may have these digits.
    assert USERNAME not in json.dumps(replies)


def test_credentials_answer_subrequests_and_frames_until_cleared(page, new_site):
    site, framed, popup, later = new_site(), new_site(), new_site(), new_site()
    page.go(site.page("""<button onclick="fetch('/digest/a').then(r => this.after(r.status))">Load</button>"""))
    assert page.click("Load")["page"]["http_auth_required"]["realm"] == "Staff"
    for origin in (site.origin, framed.origin, popup.origin, later.origin):
        page.must("http_auth", username=USERNAME, password=PASSWORD, origin=origin)
    assert "200" in shown(page.click("Load"))
    page.go(site.page(f"<iframe src={framed.origin}/basic/></iframe>"))
    assert "Signed in" in page.snapshot()
    page.go(site.page(f"<a href={popup.origin}/basic/ target=_blank>Open</a>"))
    assert "Signed in" in shown(page.click("Open"))
    assert "still be signed in" in page.must("http_auth", operation="clear")["hint"]
    assert refusal(page.call("navigate", url=f"{later.origin}/basic/")) == "http_auth_required"
    page.must("tabs", operation="close")


def test_credentials_reach_no_other_port_redirect_or_proxy(page, new_site):
    async def as_a_proxy(_):
        return web.Response(status=407, text="Proxy", headers={"Proxy-Authenticate": 'Basic realm="Staff"'})

    site, neighbour = new_site(), new_site()
    page.must("http_auth", username=USERNAME, password=PASSWORD, origin=site.origin)
    for url in (f"{neighbour.origin}/basic/", f"{site.origin}/redirect?to={site.other}/basic/"):
        assert refusal(page.call("navigate", url=url)) == "http_auth_required"
    page.call("navigate", url=site.route(as_a_proxy))
    headers = [name for request in site.requests + neighbour.requests for name in request.headers]
    assert not [name for name in headers if "authorization" in name.lower()]


def test_a_duplicate_shares_storage_not_page_state_and_outlives_its_source(open_panel, page, site, app):
    source, url = open_panel(), site.page("<input id=f>")
    source.go(site.page("Earlier"))
    source.go(url)
    source.value(f"{REMEMBER}; f.value = 'draft'")
    copy = Driver(source.client, source.must("duplicate")["panel_id"])
    copy.must("wait", selector="#f")
    assert copy.value(f"[{RECALL}, f.value, location.href]") == [SIGNED_IN, "", url]
    assert "Earlier" not in shown(copy.act("back"))
    page.go(url)
    assert page.value(RECALL) == CLEAN
    copy.go(url)
    copy.value("document.cookie = 'session=; max-age=0'")
    source.until("document.cookie === 'kept=1'")
    other_agent = Driver(app.client(source.client.call("browser_list")["workspace"], agent="other"), source.panel_id)
    assert refusal(other_agent.call("duplicate")) == "panel_owned"
    source.must("close")
    assert copy.act("reload")["verified"]
    assert copy.value("localStorage.mark") == "here"


@pytest.fixture(scope="module")
def profiles(tmp_path_factory, site):
    """A profile on each engine is signed in to, and taken through a restart and a crash of their one app."""
    url = site.page("Shop")

    def opened(workspace="mine", engines=ENGINES):
        pages = {one: Driver.create(app.client(workspace), backend=one, profile="shop") for one in engines}
        for page in pages.values():
            page.go(url)
        return pages

    def recalled(pages):
        return {backend: page.value(RECALL) for backend, page in pages.items()}

    with RunningApp(tmp_path_factory.mktemp("profiles")) as app:
        app.configure(only(site))
        app.start()
        first, second = opened(), opened()
        for backend in ENGINES:
            first[backend].value(REMEMBER)
            second[backend].until("localStorage.mark && document.cookie.includes('kept')")
        tabs = {backend: page.must("tabs")["page"]["tabs"] for backend, page in first.items()}
        folder = app.home / "profiles"
        life = SimpleNamespace(opened=opened, shared=recalled(second), tabs=tabs)
        app.stop()
        life.modes = [stat.S_IMODE(one.stat().st_mode) for one in (folder, *folder.glob("*/*/shop"))]

        app.start()
        life.restarted = recalled(opened())
        process = psutil.Process(app.process.pid)
        kill([process, *process.children(recursive=True)])
        app.process.wait()

        app.start()
        life.pages = opened()
        life.crashed = recalled(life.pages)
        yield life


def test_a_profile_is_shared_by_its_panels_and_its_tabs_are_not(profiles, backend):
    assert profiles.shared[backend] == SIGNED_IN and len(profiles.tabs[backend]) == 1


def test_a_profile_lasts_through_restarts_and_crashes(profiles, backend):
    assert [profiles.restarted[backend], profiles.crashed[backend]] == [SIGNED_IN] * 2


def test_a_profile_is_private_to_its_user_and_its_workspace(profiles):
    assert profiles.modes == [0o700] * (1 + len(ENGINES))
    # The folder is chosen above the backends, so one engine will do.
    assert profiles.opened("another", ["chromium"])["chromium"].value(RECALL) == CLEAN


@pytest.fixture(scope="module")
def ways_out(profiles, site):
    return on_all_engines_at_once(lambda backend: assert_no_way_out(profiles.pages[backend], site))


def test_a_server_that_is_not_listed_hears_nothing_from_a_profile(ways_out, backend):
    ways_out[backend].result()

"""HTTP credentials, duplicates and profiles."""

import json
import stat

import psutil
import pytest
from aiohttp import web

from tests.support.driver import Driver, refusal, shown
from tests.support.processes import kill
from tests.support.site import PASSWORD, USERNAME, Site

REMEMBER = "document.cookie = 'session=1'; document.cookie = 'kept=1; max-age=9999'; localStorage.mark = 'here'"
RECALL = "[document.cookie.split('; ').sort().join(), localStorage.mark]"
SIGNED_IN, CLEAN = ["kept=1,session=1", "here"], ["", None]


@pytest.mark.parametrize("scheme", ["basic", "digest"])
def test_a_challenge_is_refused_at_once_until_the_credentials_are_right(new_panel, app, scheme):
    with Site() as site:
        page, url = new_panel(), f"{site.origin}/{scheme}/"
        replies = [page.call("navigate", url=url)]
        assert refusal(replies[0]) == "http_auth_required"
        assert replies[0]["page"] == {"origin": site.origin, "scheme": scheme, "realm": "Staff"}
        replies += [page.must("http_auth", username=USERNAME, password="wrong-4821"), page.call("navigate", url=url)]
        assert refusal(replies[-1]) == "http_auth_required"
        assert len(site.seen(scheme)) <= 4
        replies += [page.must("http_auth", username=USERNAME, password=PASSWORD), page.go(url)]
        assert "Signed in" in page.snapshot()
        replies += [page.must("audit"), page.must("console"), page.must("panel")]
    assert "4821" not in json.dumps(replies) + app.log
    assert USERNAME not in json.dumps(replies)


def test_credentials_answer_subrequests_and_frames_until_cleared(new_panel):
    with Site() as site, Site() as framed, Site() as popup, Site() as later:
        page = new_panel()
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


def test_credentials_reach_no_other_port_redirect_or_proxy(new_panel):
    async def as_a_proxy(_):
        return web.Response(status=407, text="Proxy", headers={"Proxy-Authenticate": 'Basic realm="Staff"'})

    with Site() as site, Site() as neighbour:
        page = new_panel()
        page.must("http_auth", username=USERNAME, password=PASSWORD, origin=site.origin)
        for url in (f"{neighbour.origin}/basic/", f"{site.origin}/redirect?to={site.other}/basic/"):
            assert refusal(page.call("navigate", url=url)) == "http_auth_required"
        page.call("navigate", url=site.route(as_a_proxy))
        headers = [name for request in site.requests + neighbour.requests for name in request.headers]
        assert not [name for name in headers if "authorization" in name.lower()]


def test_a_duplicate_shares_storage_not_page_state_and_outlives_its_source(new_panel, site, app):
    source, url = new_panel(), site.page("<input id=f>")
    source.go(site.page("Earlier"))
    source.go(url)
    source.value(f"{REMEMBER}; f.value = 'draft'")
    copy = Driver(source.client, source.must("duplicate")["panel_id"])
    copy.must("wait", selector="#f")
    assert copy.value(f"[{RECALL}, f.value, location.href]") == [SIGNED_IN, "", url]
    assert "Earlier" not in shown(copy.act("back"))
    stranger = new_panel()
    stranger.go(url)
    assert stranger.value(RECALL) == CLEAN
    copy.go(url)
    copy.value("document.cookie = 'session=; max-age=0'")
    source.until("document.cookie === 'kept=1'")
    other_agent = Driver(app.client(source.client.call("browser_list")["workspace"], agent="other"), source.panel_id)
    assert refusal(other_agent.call("duplicate")) == "panel_owned"
    source.must("close")
    assert copy.act("reload")["verified"]
    assert copy.value("localStorage.mark") == "here"


def test_a_profile_is_shared_private_and_lasts_through_restarts_and_crashes(own_app, backend, site):
    url = site.page("Shop")

    def opened(workspace="mine", **arguments):
        page = Driver.create(own_app.client(workspace), backend=backend, **arguments)
        page.go(url)
        return page

    own_app.start()
    first, second = opened(profile="shop"), opened(profile="shop")
    first.value(REMEMBER)
    second.until("localStorage.mark && document.cookie.includes('kept')")
    assert len(first.must("tabs")["page"]["tabs"]) == 1
    own_app.stop()
    folders = [own_app.home / "profiles", *(own_app.home / "profiles").glob("*/*/shop")]
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700, 0o700]

    own_app.start()
    assert opened(profile="shop").value(RECALL) == SIGNED_IN
    app = psutil.Process(own_app.process.pid)
    kill([app, *app.children(recursive=True)])
    own_app.process.wait()

    own_app.start()
    assert opened(profile="shop").value(RECALL) == SIGNED_IN
    assert opened("another", profile="shop").value(RECALL) == CLEAN

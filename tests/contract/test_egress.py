"""No route takes a page to a server that the policy does not list."""

from tests.support.app import eventually
from tests.support.driver import refusal
from tests.support.ways_out import assert_no_way_out, only


def test_a_server_that_is_not_listed_hears_nothing(limited, site):
    """test_signing_in.py has the same for a profile."""
    assert_no_way_out(limited(only(site)), site)


def test_a_change_of_policy_holds_for_open_panels_and_their_sockets(browse_under, site):
    page = browse_under("", "Page<script>window.line = new WebSocket('/socket')</script>")
    page.until("line.readyState === 1")
    page.app.configure('[workspaces.kept.policy]\nallowed_hosts = ["localhost"]')
    page.until("line.readyState === 3")
    assert page.go(f"{site.other}/status/200")["completed"]
    page.app.configure("[workspaces.kept.policy]\nallowed_host = []")
    assert refusal(page.call("navigate", url=site.origin)) == "host_not_allowed"
    assert "did you mean allowed_hosts" in page.client.call("browser_create", allow_additional=True)["error"]["message"]
    page.app.configure("")
    eventually(lambda: "error" not in page.call("navigate", url=f"{site.origin}/status/200"))

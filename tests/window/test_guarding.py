"""Approvals, actions in doubt, blocked hosts, and the policy's editor."""

import tomllib

import pytest

from tests.support.driver import refusal
from tests.support.engines import on_one_engine
from tests.window.desk import finish, named, sheets, until, words_in
from tests.window.no_browser import without_a_browser

ORDER = """<button style='position:absolute;left:50px;top:60px;width:200px;height:40px'
    onclick='this.after("Ordered")'>Place order</button>"""


@pytest.fixture
def configure(desk):
    def write(text):
        desk.home.config.write_text(text)
        finish(desk.app.reload_config())

    yield write
    write("")


@on_one_engine
def test_a_commitment_waits_for_a_deliberate_answer(sit, approving, notices, monkeypatch):
    seat = sit(ORDER)
    desk = seat.desk
    monkeypatch.setattr(desk.window, "isActiveWindow", lambda: False)

    def ask():
        asking = seat.driver.client.begin("browser_act", panel_id=seat.panel.id, action="click", selector="button")
        until(lambda: "click “Place order”" in words_in(seat.tile.banner))
        return asking

    asking = ask()
    until(lambda: seat.view.overlay.pinned == (50, 60, 200, 40))
    assert notices[0][0].startswith("claude needs your approval")
    rows = desk.window.sidebar.workspace_list.rows
    assert [(row.words, row.waiting) for row in rows if row.waiting and not row.panel] == [("chromium", 1)]
    desk.keys("Ctrl+Return")
    until(lambda: not seat.panel.control.returning)
    assert seat.panel.approvals.pending
    desk.push("Deny")
    assert refusal(finish(asking)) == "approval_denied"
    until(lambda: not seat.tile.banner.isVisible())

    asking = ask()
    until(named(seat.tile, "Approve").isEnabled)
    desk.push("Approve")
    assert "Ordered" in str(finish(asking)["page"])


@without_a_browser
def test_the_person_clears_an_action_in_doubt(desk):
    seat = desk.open()
    seat.panel.control.in_doubt = True
    desk.app.changed()
    assert refusal(seat.driver.call("resize", width=800, height=600)) == "action_in_doubt"
    desk.push("Let agents go on")
    seat.driver.must("resize", width=800, height=600)


def test_a_blocked_host_is_shown_and_can_be_allowed(desk, configure, site):
    configure("# Mine.\n[policy]\nallowed_hosts = ['127.0.0.1']  # Only this.\nallow_downloads = false\n")
    seat = desk.open(site.page("Page<script src={other}/more.js></script>", {"more.js": "window.more = 1"}))
    until(lambda: f"Blocked localhost:{site.port}" in words_in(seat.tile))
    seat.tile.go(site.other)
    assert "does not list that host" in words_in(desk.window)
    desk.push("Review")
    desk.choose("Allow localhost")
    until(lambda: not seat.tile.blocked.isVisible())
    desk.push("Reload")
    seat.expect("window.more", 1)
    text = desk.home.config.read_text()
    assert text.startswith("# Mine.\n[policy]\nallowed_hosts = ['127.0.0.1']  # Only this.\n")
    own = tomllib.loads(text)["workspaces"]["tests"]["policy"]
    assert own == {"allowed_hosts": ["127.0.0.1", "localhost"], "allow_downloads": False}


def test_the_editor_writes_only_what_differs_and_refuses_what_is_wrong(desk, configure):
    configure(
        before := "[workspaces.'my shop'.policy]\nallow_private = false\ncommitments = { send = ['send'] }  # Kept.\n"
    )
    desk.window.turn_to(workspace := desk.app.workspace("name:my shop"))
    desk.push("Policy: custom")
    desk.push("Guarded")
    desk.enter("Allowed hosts", "https://shop.example/")
    desk.push("Save")
    until(lambda: "write a host alone" in words_in(desk.window))
    assert desk.home.config.read_text() == before
    desk.enter("Allowed hosts", "shop.example, *.cdn.example")
    desk.push("Allow downloads")
    desk.push("Save")
    until(lambda: not sheets(desk.window))
    assert workspace.policy.require_https
    text = desk.home.config.read_text()
    assert "# Kept." in text
    assert tomllib.loads(text)["workspaces"]["my shop"]["policy"] == {
        "preset": "guarded",
        "allowed_hosts": ["shop.example", "*.cdn.example"],
        "allow_downloads": True,
        "commitments": {"send": ["send"]},
    }
    named(desk.window, "Policy: guarded")

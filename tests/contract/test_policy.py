"""What an agent may do and read."""

from tests.support.driver import refusal, shown

CARD = "5555 5555 5555 4444"
REDACTING = "[policy]\nredact_personal = true"


def guarded(site):
    return f"""[workspaces.limited.policy]\npreset = "guarded"\nallowed_hosts = ["127.0.0.1"]
        allowed_ports = [{site.port}]\nrequire_https = false\nallow_private = true\n"""


def test_guarded_leaves_refs_and_nothing_else(limited, site):
    page = limited(guarded(site))
    page.go(site.page(f"""<button onclick="this.after('{CARD}, 1234')">Show</button><a href=/download/a.txt>Get</a>"""))
    tools = {tool["name"]: tool["input_schema"]["properties"] for tool in page.client.tools()}
    assert not {"browser_evaluate", "browser_downloads"} & set(tools)
    assert "selector" not in tools["browser_act"]
    assert "set_files" not in tools["browser_act"]["action"]["enum"]
    assert "browser_evaluate" in [tool["name"] for tool in page.app.client("another").tools()]
    ref = page.ref("Show")
    for tool, arguments in [
        ("evaluate", {"expression": "1"}),
        ("downloads", {}),
        ("navigate", {"html": "<script></script>"}),
        ("snapshot", {"selector": "a"}),
        ("wait", {"selector": "a"}),
        ("act", {"action": "click", "x": 0, "y": 0}),
        ("act", {"action": "set_files", "ref": ref, "files": []}),
        ("act", {"steps": [{"action": "click", "ref": ref}, {"action": "click", "selector": "a"}]}),
    ]:
        assert refusal(page.call(tool, **arguments)) == "action_not_allowed", arguments
    assert refusal(page.call("navigate", file_path="a.html")) == "file_not_allowed"
    assert "1234" not in page.snapshot()
    assert '"[card], 1234"' in shown(page.click("Show"))
    assert page.click("Get")["downloads"][0]["state"] == "cancelled"
    assert not list(page.app.home.glob(f"files/{page.panel_id}/downloads/*"))


def test_an_observation_over_the_bound_is_refused_whole_and_not_taken_as_seen(browse_under):
    html = "<button onclick=\"this.after('.')\">Go</button>" + "<p>Some words</p>" * 300
    page = browse_under("[policy]\nmax_observation_bytes = 2000", html)
    assert refusal(page.call("snapshot")) == refusal(page.call("read")) == "observation_too_large"
    acted = page.act("click", selector="button")
    assert (refusal(acted), acted["verified"], "page" in acted) == ("observation_too_large", True, False)
    assert page.must("snapshot", max_bytes=2000)["page"]["snapshot"].startswith('button "Go"')


def test_a_long_name_or_value_is_cut_before_a_number(browse_under):
    page = browse_under(REDACTING, f"<a href=/a>{'x ' * 92}{CARD}</a><textarea>{'x ' * 992}{CARD}</textarea>")
    assert page.snapshot().count("x…") == 2 and "5555" not in page.snapshot()


def test_no_cut_reveals_part_of_what_is_masked(browse_under):
    page = browse_under(REDACTING, f"<p>{'x' * 68} {CARD} <p id=p>{f'Card {CARD}. ' * 60}")
    parts = [page.must("snapshot", max_bytes=700)]
    assert refusal(page.call("snapshot", cursor="c1.0.72")) == "invalid_input"
    while parts[-1].get("truncated"):
        parts.append(page.must("snapshot", cursor=parts[-1]["cursor"], max_bytes=700))
    page.value("p.before('New')")
    parts.append(page.must("snapshot"))
    assert "5555" not in "".join(map(shown, parts))

"""What each release stored still opens, and what was written against it still runs."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from horizon.client import render
from tests.support.app import eventually
from tests.support.driver import Driver, refusal
from tests.support.in_process import run_here
from tests.support.released import FIRST, SECOND, copy_stored, serve_shop

# The parameters of each flow, and what the pages logged when the second release replayed it with those.
REPLAYS = {
    "basket.toml": (
        ["password=hunter-22", "town=Bergen"],
        [
            "ada signs in with 9 characters", "Removed Large Palm", "Removed Large Fern", "Delivery goes to Bergen",
            "Help from the bottom", "Gift wrap true", "Pot of Clay", "Got photo.txt", "Card says Hi ${you}",
            "Named Porch", "Rated", "Read the terms",
        ],
    ),
    "garden.toml": (
        [],
        [
            "Spring, dark, 900 wide", "It will rain", "The forecast failed", "Watered bed 3", "Lent the rake",
            "Sown in the tray", "Weeded", "Light is on", "Roses want sun", "Dug twice", "Marked west", "Pruned",
            "Scrolled", "Read the terms", "Bed #1 has 5* soil",
        ],
    ),
    "by_hand.toml": (
        ["item=Palm"],
        [
            "ada signs in with 16 characters", "Removed Large Palm", "Removed Large Fern", "Delivery goes to Oslo",
            "Help from the bottom", "Gift wrap true", "Opened the inbox", "Rated", "Kept the basket", "Watered bed 2",
            "Lent the rake", "Lent the spade", "Sown in the tray", "Weeded", "Light is on", "Marked west",
            "Bed #1 has 5* soil", "The forecast failed",
        ],
    ),
}  # fmt: skip


def outcomes_of_actions(events):
    return [event["outcome"] for event in events if event["action"] == "browser_act"]


def open_report(app, client):
    """A panel that shows the report of the stored session."""
    report = Path(client.call("browser_export", panel_id="p1")["path"]).parent
    assert json.loads((report / "network.har").read_bytes())["log"]["entries"]
    shutil.copytree(report, app.project / "report")
    reader = Driver.create(client)
    reader.must("navigate", file_path="report/index.html", wait="load")
    assert reader.must("query", selector="video")["total"]
    return reader


def run_script(app, release, address):
    """Returns the id of the panel that it opened, in the stored profile."""
    command = [sys.executable, release / "client_script.py", address]
    done = subprocess.run(command, env=app.environment, cwd=app.project, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(list(app.home.glob("profiles/*/*/*"))) == 1
    return done.stdout.strip()


def replay(client, shop, flow, parameters=()):
    """Returns the result, and what the pages logged."""
    driver = Driver.create(client)
    result = driver.must("flow", operation="run", path=flow, parameters=parameters, base_url=shop)
    assert result["state"] == "passed", f"{flow}: {render(result)}"
    driver.go(shop)  # Scripts are refused in a document that was given a secret.
    logged = driver.value("localStorage.log").splitlines()
    driver.must("close")
    return result, logged


def test_the_first_releases_home_opens_whole_and_its_client_script_runs(own_app, site):
    copy_stored(FIRST / "home", own_app.home, site.origin)
    client = own_app.start().client("shop")
    events = client.call("browser_audit", panel_id="p1")["events"]
    assert outcomes_of_actions(events) == ["verified", "unverified", "no_such_element"]
    bank = own_app.client("bank")
    assert refusal(bank.call("browser_create", url="https://other.example")) == "host_not_allowed"

    text = open_report(own_app, client).must("read")["page"]["text"]
    assert "Fill “Town”" in text and "Click “Save”" in text

    assert run_script(own_app, FIRST, site.page((FIRST / "shop.html").read_text())) == "p3"
    assert client.call("browser_audit", panel_id="p1")["events"][: len(events)] == events


def test_the_second_releases_home_opens_whole_and_its_flows_and_client_script_run(own_app, site):
    shop = serve_shop(site)
    copy_stored(SECOND / "home", own_app.home, site.origin)
    copy_stored(SECOND / "project", own_app.project, site.origin)
    # It pauses the agents, and only the window can resume them. The window's tests open it.
    (own_app.home / "person.json").unlink()
    own_app.environment["SHOP_PASSWORD"] = "moss-and-9-ferns"
    client = own_app.start().client("shop")
    eventually(lambda: site.seen("/wd/hub/session/s1"))  # The remote session that was left open is released.

    events = client.call("browser_audit", panel_id="p1")["events"]
    assert outcomes_of_actions(events) == ["verified", "unverified", "no_such_element"]
    stored = json.loads(run_here(own_app, "files", "list", "--panel", "p1", "--json").stdout)
    assert {file["kind"] for file in stored} == {"downloads", "logs", "network", "notes", "screenshots", "videos"}
    assert {file["session"]["title"] for file in stored} == {"Shop"}
    reader = open_report(own_app, client)
    text = reader.must("read")["page"]["text"]
    assert "Fill “User”" in text and "signing in" in text and list(own_app.project.glob("report/pictures/*.jpg"))
    assert json.loads(run_here(own_app, "task", "verify", "evidence", "--trust", "signer.pub").stdout)["verified"]

    with ThreadPoolExecutor() as threads:  # A replay spends much of its time waiting.
        runs = {flow: threads.submit(replay, client, shop, flow, given) for flow, (given, _) in REPLAYS.items()}
    for flow, (_, expected) in REPLAYS.items():
        result, logged = runs[flow].result()
        assert logged == expected, flow
        assert result.get("healed", []) == ([8] if flow == "by_hand.toml" else []), flow
    assert (own_app.project / "saved/bill.csv").read_bytes() == (SECOND / "pages/bill.csv").read_bytes()
    asked = reader.must("flow", operation="run", path="handoff.toml", base_url=shop)
    assert (asked["step"], asked["reason"]) == (2, "no_window")
    exported = run_here(own_app, "flow", "export", "basket.toml", "--to", "pytest").stdout
    compile(exported, "test_basket.py", "exec")
    assert "PASSWORD" in exported and "Save changes" in exported

    assert run_script(own_app, SECOND, shop) == "p15"
    assert client.call("browser_audit", panel_id="p1")["events"][: len(events)] == events


def test_the_second_releases_flow_that_sets_an_item_of_storage_replays(app, site):
    client = app.client("released", project=SECOND / "project")
    _, logged = replay(client, serve_shop(site), "storage.toml")
    assert logged == ["Autumn, light, 1280 wide"]

"""What the first release stored still opens, and what was written against it still runs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.driver import Driver, refusal

RELEASED = Path(__file__).parent.parent / "released"


def test_its_home_opens_whole_and_its_client_script_runs(own_app, site):
    shutil.copytree(RELEASED / "home", own_app.home, dirs_exist_ok=True)
    client = own_app.start().client("shop")
    events = client.call("browser_audit", panel_id="p1")["events"]
    assert [event["outcome"] for event in events if event["action"] == "browser_act"] == [
        "verified", "unverified", "no_such_element",
    ]  # fmt: skip
    bank = own_app.client("bank")
    assert refusal(bank.call("browser_create", url="https://other.example")) == "host_not_allowed"

    report = Path(client.call("browser_export", panel_id="p1")["path"]).parent
    assert json.loads((report / "network.har").read_bytes())["log"]["entries"]
    shutil.copytree(report, own_app.project / "report")
    reader = Driver.create(client)
    reader.must("navigate", file_path="report/index.html", wait="load")
    text = reader.must("read")["page"]["text"]
    assert "Fill “Town”" in text and "Click “Save”" in text and reader.must("query", selector="video")["total"]

    command = [sys.executable, RELEASED / "client_script.py", site.page((RELEASED / "shop.html").read_text())]
    done = subprocess.run(command, env=own_app.environment, cwd=own_app.project, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "p3"), done.stderr
    assert len(list(own_app.home.glob("profiles/*/*/*"))) == 1
    assert client.call("browser_audit", panel_id="p1")["events"][: len(events)] == events

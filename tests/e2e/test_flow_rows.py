"""`horizon flow run --rows`, judged by what the site has kept."""

import csv
import json
import subprocess

from horizon._person.history_rows import rows_of
from horizon._recording.past_sessions import sessions
from horizon._recording.saved_files import panel_folders
from horizon._wire.home import Home
from tests.support.app import HORIZON
from tests.support.driver import Driver
from tests.support.in_process import run_here
from tests.support.order_desk import OrderDesk
from tests.support.panels import close_panels


def test_rows_run_in_a_profile_and_a_kill_enters_none_twice(app, site, tmp_path):
    desk, client = OrderDesk(site), app.client("rows")
    driver = Driver.create(client, profile="desk")
    flow = desk.record(driver, app.project)
    rows, out = tmp_path / "rows.csv", tmp_path / "out.csv"
    rows.write_text("Number;Status;Urgent;Size\nB-2;New;x;S\nA-1;New;no;S\nC-3;Paid;no;L\nD-4;New;no;S\nE-5;Paid;x;L\n")
    words = ["flow", "run", flow, "--rows", rows, "--out", out, "--workspace", "rows", "--profile", "desk"]
    words += ["--project", app.project, "--set", "scan="]

    def results():
        return [*csv.DictReader(out.read_text().splitlines())]

    desk.stalls_at = "C-3"
    with subprocess.Popen([*HORIZON, *words], env=app.environment, stdout=subprocess.DEVNULL) as killed:
        has_stalled = desk.has_stalled.wait(60)
        beside = run_here(app, *words, "--resume")
        killed.kill()
    assert has_stalled and (beside.returncode, "Another run" in beside.stderr) == (2, True)
    assert [row["state"] for row in results()] == ["passed", "diverged", "in_doubt"]
    assert "--resume" in run_here(app, *words).stderr

    done = run_here(app, *words, "--resume", "--jobs", "2", "--json")
    assert done.returncode == 1 and "row 3 (C-3" in done.stderr, done.stderr
    told = sorted((one["row"], one["state"], [*one["outputs"]]) for one in map(json.loads, done.stdout.splitlines()))
    assert told == [(4, "passed", ["receipt"]), (5, "passed", ["receipt"])]
    assert sorted(order[:4] for order in desk.orders[1:]) == [
        ("B-2", "New", True, "S"), ("C-3", "Paid", False, "L"), ("D-4", "New", False, "S"), ("E-5", "Paid", True, "L"),
    ]  # fmt: skip
    first, refused, *_ = results()
    assert (first["receipt"], refused["message"]) == ("R2", "That number already exists.")
    home = Home.find(app.home)
    left_open = [panel["panel_id"] for panel in client.call("browser_list")["panels"]]
    history = rows_of(sessions(home, panel_folders(home), left_open))
    runs = [row.outcome for row in history if row.workspace == "rows" and row.rows]
    assert runs == ["2 passed", "1 passed, 1 failed, 1 in doubt, stopped, open"]

    call = run_here(app, "call", "browser_flow", "operation=run", f"path={flow}", "profile=desk", "--workspace", "rows")
    assert (call.returncode, "already exists" in call.stdout) == (1, True)
    close_panels(client)
    close_panels(app.client("rows", agent="cli", shared=True))  # The call's panel is still that agent's.

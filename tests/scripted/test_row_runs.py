"""`horizon flow run --rows` and the app's records of it agree, however the run ends."""

import argparse
import asyncio
import csv

import pytest

from horizon._cli.flow_rows import RowRun
from horizon._cli.interruption import Interruption
from horizon._core import row_runs
from horizon._core.control import Agent
from horizon._person import Person
from horizon._server.socket import ToolSocket
from horizon._tools.flows import load_flow

FLOW = """required = ["code"]
[parameters]
town = "Oslo"
password = "none"
street = "High St"
[[step]]
action = "navigate"
url = "https://shop.example/"
[[step]]
action = "expect"
expect = "Shipped"
"""


async def until(look):
    async with asyncio.timeout(10):
        while not (found := look()):
            await asyncio.sleep(0.005)
    return found


class Job:
    """The command, in the app's process, and what the app has recorded of it."""

    def __init__(self, stage, folder):
        self.app, self.folder, self.begun, self._finished = stage.app, folder, [], stage.records
        self.app.history.on_progress.append(self.begun.append)
        (folder / "ship.toml").write_text(FLOW)
        rows = [f"k3y-{town},hunter{town},{town},{town} St" for town in ("Ayr", "Bath", "Cork", "Derry")]
        (folder / "rows.csv").write_text("\n".join(["Code,Password,Town,Street", *rows]))

    def start(self, jobs=1):
        unset = dict.fromkeys(("backend", "target", "profile", "base_url", "report", "update", "json"))
        files = {"files": [self.folder / "ship.toml"], "rows": self.folder / "rows.csv", "out": self.folder / "out.csv"}
        options = argparse.Namespace(**unset, **files, workspace="tests", project=self.folder, jobs=jobs, resume=True)
        self.command = RowRun(options, load_flow(options.files[0]), {}, Interruption(lets_work_end=True))
        self.task = asyncio.create_task(self.command.run())

    async def end(self):
        await asyncio.wait([self.task], timeout=10)
        self.command._lock.release()
        return await until(lambda: self.run.millis is not None and self.run)

    @property
    def run(self):
        return [one for one in self.begun if one.action == "flow_rows"][-1]

    def stop(self):
        Person(self.app).stop_rows(self.run.details["rows_run"])

    async def waiting(self, count=1):
        """The panels of so many rows, once each waits for its text."""

        def panels():
            return [panel for panel in self.app.panels if panel.run and panel.run.line == 2]

        await until(lambda: len(panels()) == count)
        return panels()

    async def ship(self):
        [panel] = await self.waiting()
        panel.page.tab.say("Shipped")
        await until(lambda: panel.closed)

    def outcomes(self):
        return sorted((one.details["row"], one.outcome) for one in self._finished if one.action == "flow_row")

    def results(self):
        with (self.folder / "out.csv").open(encoding="utf-8-sig") as file:
            return [(row["Town"], row["state"]) for row in csv.DictReader(file)]


@pytest.fixture
async def job(stage, tmp_path, monkeypatch):
    monkeypatch.setenv("HORIZON_HOME", str(stage.app.home.state))
    socket = ToolSocket(stage.app)
    await socket.start()
    yield Job(stage, tmp_path)
    await socket.close()


async def test_stop_cuts_off_the_rows_under_way_and_resume_runs_only_the_rest(job, stage, capsys):
    job.start(jobs=2)
    await job.waiting(2)
    assert (job.run.panel_id, job.run.details["flow"], job.run.details["of"]) == (None, "ship", 4)
    job.stop()
    run = await job.end()
    assert (run.outcome, run.remark) == ("stopped", "The person stopped the run.")
    assert job.outcomes() == [(1, "in_doubt"), (2, "in_doubt")]
    assert job.results() == [("Ayr", "in_doubt"), ("Bath", "in_doubt")]
    assert not job.command.summarise() and "The person stopped the run." in capsys.readouterr().out.splitlines()

    job.start()
    await job.ship()
    await job.ship()
    assert ((await job.end()).outcome, job.run.details["due"]) == ("done", 2)
    assert job.outcomes()[2:] == [(3, "passed"), (4, "passed")]
    last = [one for one in job.begun if one.action == "flow_row"][-1]
    assert last.subject.name == "Derry, Derry St"
    assert last.details == {"rows_run": job.run.details["rows_run"], "flow": "ship", "row": 4, "of": 4}
    logs = stage.app.home.state / "files" / last.panel_id / "logs"
    assert "Derry, Derry St" in (logs / "steps.ndjson").read_text()
    assert "Derry" not in str(await stage.app.audit.events("name:tests", last.panel_id, 0, 100))


@pytest.mark.parametrize("moment", ["between two rows", "before the replay"])
async def test_a_row_that_stop_came_before_is_left_to_be_run(job, moment):
    job.start()
    await job.waiting()
    soon = asyncio.get_running_loop().call_soon
    if moment == "between two rows":
        job.app.on_panel_closed.append(lambda _: job.stop())
    else:
        job.app.history.on_progress.append(lambda record: record.action == "flow_row" and soon(job.stop))
    await job.ship()
    assert (await job.end()).outcome == "stopped"
    assert job.outcomes() == [(1, "passed"), *[(2, "not_run")] * (moment == "before the replay")]
    assert job.results() == [("Ayr", "passed")]


@pytest.mark.parametrize("cause", ["killed", "closed"])
async def test_a_row_that_is_cut_off_is_in_doubt_in_both(job, cause):
    job.start()
    [panel] = await job.waiting()
    if cause == "killed":
        await job.command._keeper.close()
    else:
        await job.app.close_panel(panel)
    run = await job.end()
    assert run.outcome == "stopped" and cause in run.remark
    assert (job.outcomes(), job.results()) == ([(1, "in_doubt")], [("Ayr", "in_doubt")])


async def test_the_runs_are_bounded_and_bad_news_is_refused(stage, monkeypatch):
    def hear(session, **params):
        return stage.app.row_runs.hear(stage.workspace, Agent("flow", session), params).get("error", {}).get("code")

    monkeypatch.setattr(row_runs, "MOST_RUNS", 1)
    begin = {"news": "begin", "flow": "ship", "of": 2, "due": 2}
    assert [hear("", **begin), hear("a", news=[]), hear("a", **begin | {"of": 0})] == ["invalid_input"] * 3
    assert [hear("a", **begin), hear("a", **begin), hear("b", **begin)] == [None, "invalid_input", "limit_reached"]
    assert hear("b", news="end", halt="") == "app_restarted"
    assert hear("a", news="begin_row", panel_id="p9", row=1, name="") == "panel_not_found"
    assert [hear("a", news="end", halt=""), hear("b", **begin)] == [None, None]

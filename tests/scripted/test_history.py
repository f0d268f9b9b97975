"""What History and `horizon files list` say of a session."""

import shutil
from collections import Counter

import pytest

from horizon._core.control import Agent
from horizon._person import Found, Person, found_by_day
from horizon._person.history_rows import rows_of
from horizon._recording.past_sessions import sessions
from horizon._recording.saved_files import panel_folders
from horizon._server.gate import pass_gate
from horizon._tools import TOOLS
from horizon._wire.home import Home
from tests.scripted.test_gate import button
from tests.support.released import FIRST, SECOND
from tests.support.scripted import Control


async def rows_in(stage):
    for panel in stage.app.panels:
        await panel.recording.flush()
    return [rows async for rows in Person(stage.app).history.rows()][-1]


def pages_found(rows, typed):
    return [line.page for line in found_by_day(rows, typed) if isinstance(line, Found)]


def click(name):
    return {"action": "click", "name": name}


@pytest.mark.parametrize(
    ("tool", "arguments", "outcome"),
    [
        ("act", {"steps": [click("Save"), click("Save"), click("Off")]}, "2 verified, 1 failed"),
        ("script", {"code": "click('Save')\nclick('Off')"}, "1 verified, 1 failed"),
        ("script", {"code": "click('Save')\n1 / 0"}, "1 verified, 1 failed"),
        ("script", {"code": "try:\n  click('Off')\nexcept Exception:\n  click('Save')\n1 / 0"}, "1 verified, 2 failed"),
        ("flow", {"operation": "run", "path": "absent.toml"}, "1 refused"),
        ("flow", {"operation": "run", "path": "wait.toml"}, "1 failed"),
    ],
)
async def test_a_failure_is_counted_once_and_each_action_is_a_step(stage, tmp_path, tool, arguments, outcome):
    (tmp_path / "wait.toml").write_text('timeout_millis = 1\n[[step]]\naction = "expect"\nexpect = "Shipped"')
    await stage.show(button(), Control("button", "Off", refusal="element_disabled"))
    given = {"panel_id": stage.panel.id, **arguments}
    await pass_gate(stage.app, stage.workspace, Agent("Ada", project=tmp_path), TOOLS[f"browser_{tool}"], given)
    stage.panel.control.hold()
    assert (await stage.click("Save"))["error"]["code"] == "user_active"
    [row] = await rows_in(stage)
    assert row.outcome == f"{outcome}, open"
    shown = Counter(one.verdict for one in stage.app.activity.entries if not one.fold)
    counted = row.sessions[0].verdicts
    assert counted["verified"] == shown["verified"] and counted["failed"] - shown["failed"] in (0, 1)


@pytest.mark.parametrize(
    ("last_step", "outcome"),
    [
        ('action = "click"\nname = "Send"\nexpect = "Shipped"', "1 verified, 1 not verified, 1 failed"),
        ('action = "expect"\nexpect = "Shipped"', "1 verified, 1 failed"),
        ('action = "click"\nname = "Off"\ntimeout_millis = 500', "1 verified, 1 failed"),
        ('action = "click"\nname = "Send"\nexpect = "Done"', "2 verified"),
    ],
)
async def test_a_flows_steps_are_counted_as_the_timeline_shows_them(stage, tmp_path, last_step, outcome):
    steps = f'[[step]]\naction = "click"\nname = "Save"\n[[step]]\n{last_step}'
    (tmp_path / "job.toml").write_text(f"timeout_millis = 300\n{steps}")
    await stage.show(button(), button("Send"), Control("button", "Off", refusal="element_disabled"))
    given = {"panel_id": stage.panel.id, "operation": "run", "path": "job.toml"}
    await pass_gate(stage.app, stage.workspace, Agent("Ada", project=tmp_path), TOOLS["browser_flow"], given)
    [row] = await rows_in(stage)
    assert row.outcome == f"{outcome}, open"
    shown = Counter(one.verdict for one in stage.app.activity.entries if not one.fold)
    assert all(row.sessions[0].verdicts[one] == shown[one] for one in ("verified", "no_effect"))


async def test_a_session_is_found_by_any_page_and_shows_which(stage):
    await stage.show()
    for title, path in (("Große Straße", "a"), ("Order 12", "orders/12"), ("Refund of order 7", "r/7"), ("End", "z")):
        stage.panel.recording.journal.page({"url": f"https://shop.example/{path}", "title": title, "label": ""})
    rows = await rows_in(stage)
    assert pages_found(rows, "ORDER 7 ada") == ["Refund of order 7 · https://shop.example/r/7"]
    assert pages_found(rows, "/orders/") == ["Order 12 · https://shop.example/orders/12"]
    assert pages_found(rows, "strasse") == ["Große Straße · https://shop.example/a"]
    assert pages_found(rows, "example/z") == ["End · https://shop.example/z"]
    assert (pages_found(rows, "today ada"), pages_found(rows, "order quince")) == ([""], [])


async def test_a_run_over_a_csv_is_one_row_also_if_the_app_was_killed_in_it(stage):
    def tell(news, **facts):
        assert stage.app.row_runs.hear(stage.workspace, Agent("flow", "s"), {"news": news, **facts}) == {}

    tell("begin", flow="ship", of=9, due=9)
    for number, outcome in enumerate(("passed", "diverged", "passed", None), 1):
        await stage.show()
        tell("begin_row", panel_id=stage.panel.id, row=number, name=f"Town-{number}")
        if outcome:
            tell("end_row", panel_id=stage.panel.id, outcome=outcome, message="")
            await stage.call("close")
    [run] = await rows_in(stage)
    assert (run.title, run.who, run.outcome) == ("ship", "4 of 9 rows of a CSV", "2 passed, 1 failed, 1 running")
    assert pages_found([run], "town-2") == ["Row 2 · Town-2"] and not run.can_be_pruned(0)
    home = stage.app.home
    [killed] = rows_of(sessions(home, panel_folders(home), ()))
    assert killed.outcome == "2 passed, 1 failed, 1 in doubt, interrupted"

    tell("end", halt="Enough.")
    await stage.call("close")
    [run] = await rows_in(stage)
    assert run.outcome == "2 passed, 1 failed, 1 in doubt, stopped"
    assert run.size == sum(file.stat().st_size for file in home.state.glob("files/**/*.*"))
    assert run.can_be_pruned(0) and not run.can_be_pruned(1)


@pytest.mark.parametrize(("release", "kept"), [(FIRST, (1, 1, 0, False)), (SECOND, (1, 1, 1, True))])
def test_a_released_session_is_listed_whole(tmp_path, release, kept):
    home = Home.find(shutil.copytree(release / "home", tmp_path / "home"))
    [session] = sessions(home, panel_folders(home), ())
    assert (session.title, session.site, session.agents != ()) == ("Shop", "127.0.0.1:8471", True)
    assert session.outcome.startswith("1 verified, 1 not verified, 1 failed")
    assert (len(session.videos), len(session.captures), len(session.downloads), bool(session.picture)) == kept
    assert [*session.facts()] == ["title", "site", "workspace", "agents", "began", "ended", "outcome", "picture"]

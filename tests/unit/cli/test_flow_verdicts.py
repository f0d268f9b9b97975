"""What `horizon flow run` makes of a replay's result, and what an exported test does in its place."""

import asyncio
import json
from xml.etree import ElementTree

import pytest

from horizon._cli import flow
from horizon._cli.main import _run
from horizon._flows.export import exported
from horizon._flows.languages import LANGUAGES
from horizon._flows.model import Flow

IN_DOUBT = {"state": "passed", "steps_run": 1, "unproven": [1], "in_doubt": True, "hint": "Give it an expect.text."}
SAVE = {"action": "click", "role": "button", "name": "Save"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the exit code, and how many replays ran at once."""

    def run(*options, version=2):
        running, counts = [], []

        async def replay(one, *_):
            running.append(one)
            await asyncio.sleep(0)
            counts.append(len(running))
            running.remove(one)
            one.result = IN_DOUBT

        monkeypatch.setattr(flow, "_replay", replay)
        monkeypatch.chdir(tmp_path)
        (tmp_path / "a.toml").write_text(f'version = {version}\n[[step]]\naction = "click"\nname = "Save"')
        return _run(["flow", "run", "a.toml", *options]), max(counts)

    return run


def test_a_flow_in_doubt_does_not_pass(run, tmp_path, capsys):
    assert run("--junit", "junit.xml")[0] == 1 and capsys.readouterr().out.startswith("DOUBT a.toml")
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//failure").get("type") == "unproven"
    assert run("--json")[0] == 1 and json.loads(capsys.readouterr().out)["state"] == "in_doubt"


def test_a_file_of_version_1_keeps_its_exit_code_and_is_told_what_is_unproven(run, capsys):
    assert run(version=1)[0] == 0 and "step 1 is unproven" in capsys.readouterr().out


def test_files_in_one_profile_run_one_at_a_time_unless_asked(run):
    options = [(), ("--profile", "work"), ("--profile", "work", "--jobs", "2")]
    assert [run("a.toml", *one)[1] for one in options] == [2, 1, 2]


@pytest.mark.parametrize(
    ("steps", "fails"),
    [
        ([SAVE], True),
        ([{"action": "fill", "name": "Note", "value": "a", "submit": True}, {"action": "reload"}], True),
        ([{**SAVE, "expect": {"dialog": "Sure?"}}, {"action": "dialog", "accept": True}], True),
        ([{**SAVE, "expect": "Saved"}], False),
        ([SAVE, {"action": "expect", "expect": "Saved"}], False),
        ([SAVE, {"action": "wait", "text": "Saved"}], False),
        ([{**SAVE, "name": "Menu"}], False),
    ],
)
def test_an_exported_test_fails_if_nothing_checks_its_last_submission(steps, fails):
    source = exported(Flow.model_validate({"step": steps}), "job", LANGUAGES["pytest"])
    assert ("by hand" in source) == fails

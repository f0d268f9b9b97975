"""TOML and JSON that are nested past all need."""

import pytest

from horizon._conditions.state_file import read_state
from horizon._json import TooDeep, require_shallow
from horizon._tools.flows import load_flow
from horizon._wire.results import Refusal
from horizon._wire.toml_text import parse_toml

LISTS = "[" * 200_000 + "]" * 200_000
TOML = {
    "lists": f"a = {LISTS}",
    "lists that parse": "a = " + "[" * 150 + "]" * 150,
    "tables": "a = " + "{a = " * 5_000 + "1" + "}" * 5_000,
    "a key": "a." * 300_000 + "a = 1",
    "a header": "[" + "'a' . " * 100_000 + "a]",
    "an inner key": "a = {" + '"a".' * 100_000 + "a = 1}",
}


@pytest.mark.parametrize("kind", TOML)
def test_a_flow_is_refused_with_the_cause(tmp_path, kind):
    (tmp_path / "flow.toml").write_text(f'[[step]]\naction = "navigate"\n{TOML[kind]}')
    with pytest.raises(Refusal, match=r"flow\.toml .* nested too deeply"):
        load_flow(tmp_path / "flow.toml")


def test_dots_and_brackets_in_a_text_are_no_nesting():
    text = "a." * 500 + "[" * 500
    assert parse_toml(f'a.b = "{text}"') == {"a": {"b": text}}


def test_a_list_that_holds_itself_is_too_deep():
    endless = []
    endless += [endless, endless]
    with pytest.raises(TooDeep):
        require_shallow(endless)


def test_a_state_file_is_refused_with_the_cause(tmp_path):
    (tmp_path / "state.json").write_text(LISTS)
    with pytest.raises(Refusal, match="nested too deeply"):
        read_state(tmp_path / "state.json")

"""The home's files and a call's arguments, nested past all need."""

import pytest
from pydantic import TypeAdapter, ValidationError

from horizon._arguments import Items
from horizon._cli.call import _arguments
from horizon._config.file import load_config
from horizon._task.policy import _parse
from horizon._wire.home import Home
from horizon._wire.protocol import AppEndpoint
from horizon._wire.results import Refusal
from horizon.client import AsyncClient
from tests.unit.test_deep_nesting import LISTS, TOML


def test_the_configuration_and_a_tasks_policy_are_refused_with_the_cause(tmp_path):
    (tmp_path / "config.toml").write_text(TOML["lists"])
    with pytest.raises(Refusal, match=r"config\.toml .* nested too deeply"):
        load_config(tmp_path / "config.toml")
    with pytest.raises(Refusal, match="nested too deeply"):
        _parse(TOML["lists"].encode())


async def test_arguments_are_refused_with_the_cause(tmp_path):
    with pytest.raises(ValueError, match="nested too deeply"):
        _arguments([f'{{"steps": {LISTS}}}'])
    with pytest.raises(ValidationError, match="nested too deeply"):
        TypeAdapter(Items[str]).validate_python(LISTS)
    told = await AsyncClient(home=tmp_path, start=False).handle_openai({"name": "browser_act", "arguments": LISTS})
    assert "nested too deeply" in told["output"]


def test_such_an_endpoint_file_counts_as_damaged(tmp_path):
    (home := Home.find(tmp_path)).endpoint.write_text(LISTS)
    assert AppEndpoint.read(home) is None

import tomllib

import pytest

from horizon._person.policy_editing import _edited

FILES = [
    "",
    "version = 1\n[browser]\nbackend = 'firefox'\n",
    "[workspaces.other.policy]\npreset = 'guarded'\n\n[browser]\n\n[workspaces.third.policy]\n",
    "[workspaces.other.policy]\n[browser]\n[workspaces.'a.b'.policy]\nrequire_https = false",
    "[workspaces.'a.b']\n",
    "workspaces = { other = { policy = { preset = 'guarded' } } }\n",
    "workspaces.other.policy.preset = 'guarded'\nversion = 1\n",
    "[workspaces]\n'a.b'.policy.require_https = false\n",
    "[workspaces.'a.b']\npolicy = { require_https = false }\n",
]


@pytest.mark.parametrize("text", FILES)
def test_an_edit_changes_nothing_else_however_the_file_is_written(text):
    wanted = tomllib.loads(text)
    wanted.setdefault("workspaces", {})["a.b"] = {"policy": {"require_https": True, "allowed_ports": [443]}}
    changes = {"require_https": True, "allowed_ports": [443], "approve": None}
    assert tomllib.loads(_edited(text, "a.b", changes)) == wanted

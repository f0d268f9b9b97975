import json

import pytest

from horizon._browsing import profiles
from horizon._wire.results import Refusal
from horizon.backends.chromium import system_keyring
from horizon.backends.contract import KEY_SAMPLE


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "profiles/workspace/chromium/work"


def test_a_profile_that_has_lost_its_key_sample_is_refused(folder):
    (sample := profiles.begin(folder) / KEY_SAMPLE).touch()
    profiles.prepare(folder)
    assert json.loads((folder / "profile.json").read_text()) == {"version": 2}
    sample.unlink()
    with pytest.raises(Refusal, match="damaged"):
        profiles.prepare(folder)


def test_a_folder_with_a_browsers_files_is_no_new_profile(folder):
    (profiles.begin(folder) / "Default").mkdir()
    assert profiles.begin(folder) is None


@pytest.mark.parametrize("bus", ["", "disabled:", "nonsense", "unix:path={}/none", "autolaunch:"])
def test_an_address_with_no_bus_has_no_keyring(bus, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    assert system_keyring.state({"DBUS_SESSION_BUS_ADDRESS": bus.format(tmp_path)}) == "absent"

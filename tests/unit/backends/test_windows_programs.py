import sys

import pytest

from horizon.backends.chromium import installation as chromium
from horizon.backends.chromium.switches import ordinary_switches
from horizon.backends.firefox import installation as firefox


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """A system drive, and an environment that names no folder of programs."""
    for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SYSTEMDRIVE", str(tmp_path))
    monkeypatch.setattr("shutil.which", lambda _: None)
    monkeypatch.setattr(sys, "platform", "win32")
    return tmp_path


def installed(program):
    program.parent.mkdir(parents=True)
    program.touch()
    return program


def test_edge_and_firefox_are_found_in_a_bare_environment(drive):
    edge = installed(drive / "Program Files (x86)/Microsoft/Edge/Application/msedge.exe")
    assert chromium.find(None).path == edge
    assert drive / "Program Files/Mozilla Firefox/firefox.exe" in list(firefox._candidates())


def test_a_folder_that_the_environment_names_is_used(drive, monkeypatch):
    monkeypatch.setenv("PROGRAMFILES(X86)", str(drive / "Moved"))
    edge = installed(drive / "Moved/Microsoft/Edge/Application/msedge.exe")
    assert chromium.find(None).path == edge


def test_the_ordinary_window_does_not_start_itself_again(tmp_path):
    assert {"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"} <= set(ordinary_switches(tmp_path, 1))

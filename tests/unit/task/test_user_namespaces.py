import shlex
import sys
from pathlib import Path

import pytest

from horizon._cli import doctor
from horizon._config.file import Config
from horizon._task import bubblewrap, user_namespaces
from horizon._wire.home import Home
from horizon._wire.results import Refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has bubblewrap.")

APPARMOR = "kernel/apparmor_restrict_unprivileged_userns"
ON_UBUNTU = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Sets up a kernel's settings, and a script in bubblewrap's place."""

    def set_up(settings, bwrap=""):
        files = {f"sys/{name}": f"{value}\n" for name, value in settings.items()}
        programs = {"bin/bwrap": f"#!/bin/sh\n{bwrap}\n", "bin/chromium": "#!/bin/sh\necho 1.2.3.4\n"}
        for name, text in (files | programs).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o700)

    monkeypatch.setattr(user_namespaces, "SETTINGS", tmp_path / "sys")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HORIZON_HOME", str(tmp_path / "home"))
    return set_up


@pytest.mark.parametrize(
    ("settings", "said", "cure"),
    [
        ({APPARMOR: 1}, ON_UBUNTU, "AppArmor"),
        ({APPARMOR: 1}, "bwrap: setting up uid map: Permission denied", "AppArmor"),
        ({APPARMOR: 0}, ON_UBUNTU, "a system that allows user namespaces"),
        ({APPARMOR: 1}, "bwrap: Unknown option --size", "bubblewrap 0.7 or later"),
        ({"user/max_user_namespaces": 0}, "bwrap: Creating new namespace failed", "sysctl user.max_user_namespaces="),
        ({"kernel/unprivileged_userns_clone": 0}, "bwrap: No permissions", "unprivileged_userns_clone=1"),
    ],
)
def test_the_doctor_tries_the_sandbox_and_names_the_cause_and_its_cure(system, settings, said, cure):
    system(settings, f"echo '{said}' >&2; exit 1")
    [found] = doctor._sandbox(Config(), Home.find())
    assert found.state == "note" and said in found.words and cure in found.words


def test_the_cure_for_apparmor_is_a_profile_for_that_very_program(system):
    system({APPARMOR: 1})
    command = shlex.split(user_namespaces.cure_for(ON_UBUNTU, Path("/opt/my tools/bwrap")).partition("run: ")[2])
    assert command[1] == 'abi <abi/4.0>, profile bwrap "/opt/my tools/bwrap" flags=(unconfined) { userns, }'


async def test_apparmor_is_named_too_where_it_stops_only_chromiums_own_sandbox(system, monkeypatch, tmp_path):
    error = '{"error": {"code": "browser_unavailable", "message": "chromium cannot set up its sandbox."}}'
    worker = f"""echo '{{"child-pid": '$$'}}' >/proc/self/fd/$2; echo '{{"ready": "1"}}'; read start; echo '{error}'"""
    system({APPARMOR: 1}, worker)
    monkeypatch.setattr(bubblewrap, "measure", lambda *_: {})
    with pytest.raises(Refusal, match=r"inside bubblewrap's\. AppArmor") as refused:
        await bubblewrap.try_out(tmp_path / "bin/chromium", Home.find())
    assert refused.value.code == "sandbox_unavailable"

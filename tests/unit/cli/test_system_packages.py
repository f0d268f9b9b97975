import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from horizon import assets
from horizon._cli import doctor, system_packages

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.mark.parametrize(
    ("lock", "wanted"),
    [
        ("requirements.txt", PROJECT["dependencies"]),
        ("requirements-dev.txt", PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]),
    ],
)
def test_the_locks_pin_what_the_project_asks_for(lock, wanted):
    lines = [line for line in (ROOT / "scripts" / lock).read_text().splitlines() if not line.startswith("#")]
    pins = dict(re.fullmatch(r"([\w-]+)==([\w.]+)(?: ; [^/]*)?", line).groups() for line in lines)
    for requirement in map(Requirement, wanted):
        assert pins.get(canonicalize_name(requirement.name), "") in requirement.specifier, "Run scripts/lock"


def test_each_system_package_has_one_test_and_known_managers():
    groups = tomllib.loads(assets.text("system-packages.toml"))
    for need in [need for name, group in groups.items() if name != "version" for need in group]:
        assert (
            len(need.keys() - {"apt-get", "dnf", "pacman"}) == len(need.keys() & {"library", "commands", "font"}) == 1
        )


@pytest.mark.skipif(system_packages.package_manager() is None, reason="needs a Linux package manager")
def test_the_doctor_names_what_is_missing_and_its_cure(monkeypatch):
    manager = system_packages.package_manager()
    table = f"""window = [
        {{ library = "libnone.so.1", {manager} = "one" }}, {{ library = "libc.so.6", {manager} = "libc" }},
        {{ commands = ["none", "sh"], {manager} = "sh" }}, {{ font = ":family=None", {manager} = "one" }},
    ]"""
    monkeypatch.setattr(assets, "text", lambda _: table)
    monkeypatch.setattr(system_packages.os, "geteuid", lambda: 1000)
    said = doctor.missing_packages("window")
    assert said.startswith(f"The window needs libnone.so.1, a font (:family=None). Run: sudo {manager} ")
    assert said.endswith(" one") and said.count(" one") == 1

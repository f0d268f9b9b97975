import stat
import sys

import pytest

from horizon.backends.browser_folders import Folders, confinement
from horizon.backends.contract import BrowserUnavailable, PageScripts
from horizon.backends.firefox import installation
from horizon.backends.firefox.engine import FirefoxEngine

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-ins are shell scripts.")
CURRENT = f"{installation.OLDEST_VERSION}.2.0esr"


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def program(path, version=CURRENT, more=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo "Mozilla Firefox {version}" && exit\n{more}\n')
    path.chmod(0o755)
    return path


def test_an_old_firefox_is_named_or_passed_over(tmp_path):
    old = program(tmp_path / "bin/firefox", "128.1.0esr")
    found = installation.find(old)
    assert (found.path, found.version) == (None, "128.1.0esr")
    assert "too old" in found.problem
    current = program(tmp_path / "bin/firefox-esr")
    assert (installation.find(None).path, installation.find(None).version) == (current, CURRENT)


def test_a_wrong_path_is_named(tmp_path):
    assert "firefox_path" in installation.find(tmp_path / "missing").problem
    assert "does not run as Firefox" in installation.find(program(tmp_path / "other", version="none")).problem


def test_a_mac_bundle_is_found_and_can_be_configured(tmp_path, monkeypatch):
    inside = program(tmp_path / "Applications/Firefox.app/Contents/MacOS/firefox")
    assert installation.find(inside.parents[2]).path == inside
    monkeypatch.setattr(sys, "platform", "darwin")
    assert inside in list(installation._candidates())


def test_a_flatpak_keeps_its_files_where_it_can_reach_them(tmp_path):
    flatpak = program(tmp_path / ".local/share/flatpak/exports/bin/org.mozilla.firefox")
    folders = Folders.make("firefox", flatpak, None)
    assert folders.profile.is_relative_to(tmp_path / ".var/app/org.mozilla.firefox")
    upload = tmp_path / "report.txt"
    upload.write_text("Figures")
    [copy] = folders.readable([upload], folders.scratch)
    assert copy.startswith(str(folders.scratch))
    assert (tmp_path / copy).read_text() == "Figures"


def test_a_snaps_profile_is_found_again_and_is_private(tmp_path):
    wrapper = program(tmp_path / "bin/firefox", more="# starts /snap/bin/firefox")
    first, second = tmp_path / ".state/first", tmp_path / ".state/second"
    for kept in (first, second):
        kept.mkdir(parents=True)
    profile = Folders.make("firefox", wrapper, first).profile
    assert profile.is_relative_to(tmp_path / "snap/firefox/common")
    assert stat.S_IMODE(profile.stat().st_mode) == 0o700
    assert (
        Folders.make("firefox", wrapper, first).profile == profile != Folders.make("firefox", wrapper, second).profile
    )


async def test_a_firefox_that_will_not_start_is_quoted_and_leaves_nothing(tmp_path):
    broken = program(tmp_path / "org.mozilla.firefox", more="echo 'libgtk-3.so.0 is missing' >&2; exit 1")
    with pytest.raises(BrowserUnavailable, match="libgtk-3"):
        await FirefoxEngine(PageScripts("", "")).start(broken)
    assert not list(confinement("firefox", broken).iterdir())

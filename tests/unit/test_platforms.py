"""What differs between systems and between clients, as decisions that any system can test."""

import asyncio
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

from horizon._cli.mcp_clients import folder_of, reply_bytes_of
from horizon._guard.secrets import fits_the_keyring
from horizon._wire.detach import creation_flags
from horizon.backends.browser_folders import Folders, remove_profile
from horizon.backends.chromium import installation
from horizon.backends.chromium.mac_shortcuts import editing_commands
from horizon.backends.chromium.switches import ordinary_switches, switches
from horizon.backends.keys import as_meant
from horizon.panels.shortcuts import history_keys


@pytest.mark.parametrize(
    ("root", "platform", "folder"),
    [
        ("file:///c%3A/My%20shop", "win32", r"c:\My shop"),
        ("file:///C:/shop", "win32", r"C:\shop"),
        (r"C:\50%25 shop", "win32", r"C:\50%25 shop"),
        ("/c:/shop", "win32", r"c:\shop"),
        ("file://wsl.localhost/Debian/shop", "win32", r"\\wsl.localhost\Debian\shop"),
        ("file:///srv/my%20shop", "darwin", "/srv/my shop"),
        ("/srv/50%25 #1", "linux", "/srv/50%25 #1"),
        ("file://elsewhere/srv", "linux", None),
        ("vscode-remote://ssh/srv", "linux", None),
    ],
)
def test_a_root_is_read_as_its_client_meant_it(root, platform, folder):
    assert folder_of(root, platform) == folder


def test_replies_fit_the_clients_that_cut_them():
    sizes = [*map(reply_bytes_of, ("Visual Studio Code - Insiders", "codex-mcp-client", "claude-code"))]
    assert sizes == [7_500, 9_000, None]


def test_windows_gets_a_hidden_console_and_leaves_its_clients_job_where_it_may():
    detached, no_window, breakaway = 0x8, 0x0800_0000, 0x0100_0000
    tried = [[bool(flags & one) for one in (detached, no_window, breakaway)] for flags in creation_flags("win32")]
    assert (tried, creation_flags("darwin")) == ([[False, True, True], [False, True, False]], [0])
    assert [fits_the_keyring("😀" * count, "win32") for count in (640, 641)] == [True, False]
    assert fits_the_keyring("a" * 5_000, "darwin")


@pytest.mark.parametrize(
    ("held", "key", "command"),
    [
        ({"Meta"}, "ArrowLeft", "moveToLeftEndOfLine"),
        ({"Alt", "Shift"}, "ArrowRight", "moveWordRightAndModifySelection"),
        ({"Meta"}, "Backspace", "deleteToBeginningOfLine"),
        ({"Meta", "Shift"}, "Z", "redo"),
    ],
)
def test_macos_edits_with_its_own_keys(held, key, command):
    assert (editing_commands("darwin", held, key), editing_commands("linux", held, key)) == ([command], [])


def test_on_macos_control_a_selects_all_and_option_with_an_arrow_stays_the_pages():
    assert [as_meant(["Control"], "a", on_mac)[0] for on_mac in (True, False)] == [["Meta"], ["Control"]]
    assert as_meant(["Control"], "Enter", True) == (["Control"], "Enter")
    assert (history_keys("darwin")[0], history_keys("linux")[0]) == ("Ctrl+[", "Alt+Left")


def test_macos_prefers_a_bundle_that_is_not_the_users_own(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    (own := tmp_path / "chromium-1/chrome-mac/Test.app/Contents/MacOS/Test").parent.mkdir(parents=True)
    own.touch()
    found = list(installation.candidates("darwin"))
    chrome = next(one for one in found if one.name == "Google Chrome")
    assert found[0] == own and "Dock" in installation.drawback_of(chrome) and not installation.drawback_of(own)


def test_a_snap_of_chromium_gets_folders_that_it_can_see(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (program := tmp_path / "chromium-browser").write_text('#!/bin/sh\nexec /snap/bin/chromium "$@"')
    (kept := tmp_path / ".hidden").mkdir()
    folders = Folders.make("chromium", program, kept)
    [upload] = folders.readable([program], folders.scratch)
    assert all(one.is_relative_to(tmp_path / "snap/chromium/common") for one in (folders.profile, Path(upload)))
    assert Folders.make("chromium", program, kept).profile == folders.profile
    remove_profile(kept)
    assert not folders.profile.exists()


def disabled_in(words):
    return {name for word in words if word.startswith("--disable-features=") for name in word[19:].split(",")}


async def test_no_feature_that_playwright_disables_is_forgotten(tmp_path):
    def launch():
        with sync_playwright() as playwright, pytest.raises(Error):
            playwright.chromium.launch(executable_path=program)

    (program := tmp_path / "browser").write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.said"')
    program.chmod(0o755)
    await asyncio.to_thread(launch)
    theirs = disabled_in((tmp_path / "browser.said").read_text().splitlines())
    # Sites should meet the partitioning that their users' browsers have.
    assert theirs - disabled_in(switches(tmp_path, 1, None)) == {"ThirdPartyStoragePartitioning"}


def test_the_ordinary_window_is_neither_driven_nor_disguised(tmp_path):
    words = " ".join(ordinary_switches(tmp_path, 1080))
    assert "socks5://127.0.0.1:1080" in words
    assert not any(word in words.lower() for word in ("headless", "debugging", "automation", "user-agent"))

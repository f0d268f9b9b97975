"""Which of an organisation's policies rule out Chromium, as each system stores them."""

import contextlib
import getpass
import json
import plistlib
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from horizon.backends.chromium import organisation_policy, policy_stores
from horizon.backends.organisation_policy import Overridden

CHROMIUM = "/nowhere/bin/chromium"
EDGE = "/Program Files (x86)/Microsoft/Edge/Application/msedge.exe"
DIRECT = {"ProxyMode": "direct"}


def refused(program=CHROMIUM):
    def is_refused(clean):
        try:
            organisation_policy.check(Path(program), clean=clean)
        except Overridden:
            return True
        return False

    return {(False, False): "nothing", (False, True): "profiles", (True, True): "all"}[
        is_refused(True), is_refused(False)
    ]


@pytest.fixture
def store(tmp_path, monkeypatch):
    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())

    monkeypatch.setattr(policy_stores, "ROOT", tmp_path)
    monkeypatch.setattr(sys, "platform", "linux")
    return write


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (DIRECT, "profiles"),
        ({"ProxyServerMode": 0}, "profiles"),
        ({"ProxySettings": {"ProxyMode": "system"}}, "profiles"),
        ({"ProxyOverrideRules": [{"DestinationMatchers": ["*"], "ProxyList": ["DIRECT"]}]}, "profiles"),
        ({"WebRtcIPHandling": "default_public_interface_only"}, "all"),
        ({"WebRtcIPHandlingUrl": [{"url": "https://a.test", "handling": "default"}]}, "all"),
        ({"WebRtcIPHandling": "disable_non_proxied_udp", "WebRtcIPHandlingUrl": []}, "nothing"),
        ({"ProxyServer": "proxy.test:8080", "ProxySettings": {}, "ProxyMode": "", "ProxyOverrideRules": []}, "nothing"),
        ({"UserDataDir": "/home/me/own", "HomepageLocation": "https://a.test"}, "nothing"),  # Linux has no such policy.
        (["ProxyMode"], "nothing"),
        (b'\xef\xbb\xbf// Ours\n{"A": "http://a.test/,}", /* "B" */ "ProxyMode": "direct",}', "profiles"),
        (b'{"A": 1, // "ProxyMode": "direct"\n}', "nothing"),
        (b'{"A": "\\x41", "ProxyMode": "direct"}', "profiles"),
        (b"[" * 5_000, "nothing"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_what_a_policy_would_leave_unguarded_is_refused(store, policy, expected):
    store("etc/chromium/policies/managed/any name", policy)
    assert refused() == expected


def test_a_recommended_or_outranked_policy_changes_nothing(store):
    store("etc/chromium/policies/recommended/a.json", DIRECT)
    store("etc/chromium/policies/managed/a.json", {"WebRtcIPHandling": "default"})
    store("etc/chromium/policies/managed/b.json", {"WebRtcIPHandling": "disable_non_proxied_udp"})
    assert refused() == "nothing"


@pytest.mark.parametrize("folder", ["chromium", "opt/chrome", "opt/chrome_for_testing", "opt/edge"])
def test_a_policy_counts_for_its_own_browser_and_for_an_unknown_one(store, folder):
    programs = {
        CHROMIUM: "chromium",
        "/nowhere/google/chrome/chrome": "opt/chrome",
        "/nowhere/bin/google-chrome-stable": "opt/chrome",
        "/nowhere/ms-playwright/chromium-1/chrome-linux64/chrome": "opt/chrome_for_testing",
        "/nowhere/bin/microsoft-edge": "opt/edge",
        "/nowhere/bin/my-browser": folder,
    }
    store(f"etc/{folder}/policies/managed/a.json", DIRECT)
    assert [one for one in programs if refused(one) != "nothing"] == [
        one for one in programs if programs[one] == folder
    ]


@pytest.mark.parametrize("for_user", [False, True])
def test_macos_has_managed_preferences(store, monkeypatch, for_user):
    folder = Path("Library/Managed Preferences", getpass.getuser() if for_user else "")
    store(folder / "com.google.Chrome.plist", plistlib.dumps({"UserDataDir": "own"}, fmt=plistlib.FMT_BINARY))
    store(folder / "com.microsoft.Edge.plist", plistlib.dumps({"ProxySettings": DIRECT}))
    store(folder / "org.chromium.Chromium.plist", b"<?xml broken")
    monkeypatch.setattr(sys, "platform", "darwin")
    apps = "Google Chrome", "Microsoft Edge", "Chromium", "Google Chrome for Testing"
    found = [refused(f"/nowhere/{app}.app/Contents/MacOS/{app}") for app in apps]
    assert found == ["all", "profiles", "nothing", "nothing"]


@pytest.fixture
def registry(monkeypatch):
    """The values of each key, behind the part of `winreg` that is used."""
    keys = {}

    def look_up(table, name):
        if name not in table:
            raise FileNotFoundError(name)
        return table[name]

    winreg = SimpleNamespace(
        HKEY_CURRENT_USER="HKCU",
        HKEY_LOCAL_MACHINE="HKLM",
        OpenKey=lambda hive, path: contextlib.nullcontext(look_up(keys, f"{hive}\\{path}")),
        QueryValueEx=lambda key, name: (look_up(key, name), 1),
        QueryInfoKey=lambda key: (0, len(key), 0),
    )
    monkeypatch.setitem(sys.modules, "winreg", winreg)
    monkeypatch.setattr(sys, "platform", "win32")
    return keys


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        (r"Microsoft\Edge", {"UserDataDir": ""}, "all"),  # An empty one means the person's usual folder.
        (r"Microsoft\Edge", {"WebRtcLocalhostIpHandling": "default"}, "all"),
        (r"Microsoft\Edge", {"ProxySettings": json.dumps(DIRECT)}, "profiles"),
        (r"Microsoft\Edge\ProxySettings", DIRECT, "profiles"),
        (r"Microsoft\Edge", {"ProxySettings": "{}"}, "nothing"),
        (r"Microsoft\Edge\Recommended", DIRECT, "nothing"),
        (r"Google\Chrome", {"UserDataDir": "own"}, "nothing"),
    ],
)
@pytest.mark.parametrize("hive", ["HKLM", "HKCU"])
def test_windows_has_the_registry(registry, hive, key, values, expected):
    registry[rf"{hive}\SOFTWARE\Policies\{key}"] = values
    assert refused(EDGE) == expected


def test_a_refusal_names_the_worst_setting_and_its_place(registry):
    registry[r"HKLM\SOFTWARE\Policies\Google\Chrome"] = {"UserDataDir": "own", **DIRECT}
    with pytest.raises(Overridden) as error:
        organisation_policy.check(Path("/Program Files/Google/Chrome/Application/chrome.exe"), clean=False)
    place = r"HKEY_LOCAL_MACHINE\SOFTWARE\Policies\Google\Chrome"
    assert f"sets UserDataDir (in {place}), so it would open your own profile" in str(error.value)

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from horizon._wire import x_authority
from horizon._wire.mcp_set_up import command_line, set_up

WORDS = ["mcp", "--env", r"HORIZON_HOME=C:\A & B (x86)\h", "--", r"C:\O'Neil\python.exe", "-P", "--workspace=-a.b"]


def test_codex_waits_for_the_tools_and_lets_them_run(monkeypatch):
    monkeypatch.setenv("XAUTHORITY", "/run/user/1/xauth_a")
    server = tomllib.loads(set_up("codex")[1])["mcp_servers"]["horizon"]
    assert (server["required"], server["default_tools_approval_mode"]) == (True, "approve")
    assert "XAUTHORITY" not in server["env"]


def test_the_line_for_windows_has_only_quotes_that_cmd_knows_too():
    assert command_line(WORDS, "win32") == (
        "Run this:",
        r'''mcp --env "HORIZON_HOME=C:\A & B (x86)\h" "--" "C:\O'Neil\python.exe" -P "--workspace=-a.b"''',
    )


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
@pytest.mark.parametrize("more", [[], [r"C:\$a`b %c%\it’s"]])
def test_powershell_passes_every_word_through_a_script_as_npm_installs_it(tmp_path, more):
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (tmp_path / "claude.ps1").write_text(f"& '{sys.executable}' echo.py $args")
    (tmp_path / "typed.ps1").write_text(f"./claude.ps1 {command_line(WORDS + more, 'win32')[1]}", "utf-8-sig")
    quiet = {**os.environ, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    said = subprocess.check_output(["pwsh", "-NoProfile", "-File", "typed.ps1"], cwd=tmp_path, env=quiet)
    assert json.loads(said) == WORDS + more


def test_a_stale_x_authority_gives_way_to_this_logins(tmp_path, monkeypatch):
    def found(**variables):
        stored = {"DISPLAY": ":0", "XAUTHORITY": str(tmp_path / "gone"), "XDG_RUNTIME_DIR": str(tmp_path)}
        return x_authority.with_x_authority(stored | variables).get("XAUTHORITY")

    monkeypatch.setattr(x_authority, "_inherited", lambda _: [])
    assert found() is None
    for age, name in enumerate((".mutter-Xwaylandauth.NEW", "xauth_old")):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (9 - age, 9 - age))
    assert found() == str(tmp_path / ".mutter-Xwaylandauth.NEW")
    assert found(XAUTHORITY=str(tmp_path / "xauth_old")) == str(tmp_path / "xauth_old")
    assert found(DISPLAY="localhost:10.0") is None


@pytest.mark.skipif(sys.platform != "linux", reason="It is for X11")
def test_x_authority_comes_from_a_client_that_hides_it_from_its_server(tmp_path):
    (cookie := tmp_path / "cookie").touch()
    server = "from horizon._wire.x_authority import *; print(with_x_authority({'DISPLAY': ':77'})['XAUTHORITY'])"
    client = ["sh", "-c", 'env -u XAUTHORITY "$@"; true', "sh", sys.executable, "-c", server]
    said = subprocess.check_output(client, env={**os.environ, "DISPLAY": ":77", "XAUTHORITY": str(cookie)}, text=True)
    assert said.strip() == str(cookie)

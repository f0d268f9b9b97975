"""Horizon in a project whose own packages have the names of Horizon's folders."""

import subprocess
import sys

import pytest

NAMES = ("backends", "capture", "assets", "panels")
PROGRAM = f"""
import horizon.client, horizon.embed, horizon.layout, horizon.policy
import {", ".join(NAMES)}
print({", ".join(f"{name}.OWNER" for name in NAMES)}, horizon.policy.Policy(preset="guarded").allow_evaluate)
"""


@pytest.fixture(params=["{}/__init__.py", "{}.py"])
def project(own_app, request):
    for name in NAMES:
        file = own_app.project / request.param.format(name)
        file.parent.mkdir(exist_ok=True)
        file.write_text('OWNER = "project"\n')
    return own_app.project


def test_the_public_modules_import_and_the_projects_stay_its_own(project):
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=project, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["project"] * 4 + ["False"], done.stderr


def test_the_app_works_with_the_project_on_the_python_path(own_app, project):
    own_app.environment["PYTHONPATH"] = str(project)
    client = own_app.start().client()
    panel = {"panel_id": client.call("browser_create")["panel_id"]}
    client.call("browser_navigate", panel, html="<h1>Here</h1>")
    assert (
        "Here"
        in own_app.run("call", "browser_snapshot", "--workspace", "tests", f"panel_id={panel['panel_id']}").stdout
    )
    assert own_app.run("export", panel["panel_id"], "--out", "report").returncode == 0

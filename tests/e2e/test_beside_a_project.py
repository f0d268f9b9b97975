"""Horizon in a project whose own packages have the names of Horizon's folders."""

import itertools
import subprocess
import sys

import pytest

NAMES = ("backends", "capture", "assets", "panels")
PROGRAM = f"""
import horizon.client, horizon.embed, horizon.layout, horizon.policy
import {", ".join(NAMES)}
print({", ".join(f"{name}.OWNER" for name in NAMES)}, horizon.policy.Policy(preset="guarded").allow_evaluate)
"""
FORMS = ("{}/__init__.py", "{}.py")


def fill(project, forms):
    for name, form in zip(NAMES, itertools.cycle(forms)):
        file = project / form.format(name)
        file.parent.mkdir(exist_ok=True)
        file.write_text('OWNER = "project"\n')


@pytest.mark.parametrize("form", FORMS)
def test_the_public_modules_import_and_the_projects_stay_its_own(tmp_path, form):
    fill(tmp_path, [form])
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["project"] * 4 + ["False"], done.stderr


def test_the_app_works_with_the_project_on_the_python_path(own_app):
    fill(own_app.project, FORMS)
    own_app.environment["PYTHONPATH"] = str(own_app.project)
    client = own_app.start().client()
    panel = {"panel_id": client.call("browser_create")["panel_id"]}
    client.call("browser_navigate", panel, html="<h1>Here</h1>")
    assert (
        "Here"
        in own_app.run("call", "browser_snapshot", "--workspace", "tests", f"panel_id={panel['panel_id']}").stdout
    )
    assert own_app.run("export", panel["panel_id"], "--out", "report").returncode == 0

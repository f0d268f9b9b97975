"""The guides' commands as they are written, but for the shop's address and the panel's id."""

import re
import shlex
from pathlib import Path

import pytest

from horizon import assets
from tests.support.in_process import run_here
from tests.support.panels import close_panels
from tests.support.passing_config import passing_config

GUIDES = Path(__file__).parents[2] / "docs/guides"


@pytest.fixture
def project(app, tmp_path):
    """A folder whose workspace is new."""
    with passing_config(app):
        yield tmp_path
    close_panels(app.client(None, project=tmp_path, agent="cli", shared=True))


# Signing in needs a person.
@pytest.mark.parametrize(
    "guide", ["check-your-app", "record-a-flow", "limit-an-agent", "script-a-job", "run-a-nightly-job"]
)
def test_each_command_works_and_prints_what_the_guide_shows(app, project, site, guide):
    shop = {file.name: file.read_bytes() for file in (assets.ROOT / "demo").iterdir()}
    address = site.page(shop["index.html"], shop).removeprefix("http://")
    said = ""
    for kind, block in re.findall(r"```(\w*)\n(.*?)```", (GUIDES / f"{guide}.md").read_text(), re.DOTALL):
        if kind == "toml":
            app.configure(block)
        if name := {"python": "order.py", "csv": "deliveries.csv"}.get(kind):
            (project / name).write_text(block)
        for line in block.splitlines() if kind == "sh" else ():
            typed = line.replace("localhost:3000", address)
            if opened := re.search(r'"panel_id":"(p\d+)"', said):
                typed = typed.replace("panel_id=p1", f"panel_id={opened[1]}")
            done = run_here(app, *shlex.split(typed)[1:], cwd=project)
            fails = any(words in line for words in ("other.example", "Bostn", "--rows"))
            assert done.returncode == fails, f"{line}\n{done.stdout}{done.stderr}"
            said += done.stdout.replace(address, "localhost:3000/")
        for line in block.splitlines() if kind == "" else ():
            assert line in said

"""The guides' commands, as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from horizon import assets

GUIDES = Path(__file__).parents[2] / "docs/guides"


# Signing in needs a person.
@pytest.mark.parametrize(
    "guide", ["check-your-app", "record-a-flow", "limit-an-agent", "script-a-job", "run-a-nightly-job"]
)
def test_each_command_works_and_prints_what_the_guide_shows(own_app, site, guide):
    shop = {file.name: file.read_bytes() for file in (assets.ROOT / "demo").iterdir()}
    address = site.page(shop["index.html"], shop).removeprefix("http://")
    said = ""
    for kind, block in re.findall(r"```(\w*)\n(.*?)```", (GUIDES / f"{guide}.md").read_text(), re.DOTALL):
        if kind == "toml":
            own_app.configure(block)
        if name := {"python": "order.py", "csv": "deliveries.csv"}.get(kind):
            (own_app.project / name).write_text(block)
        for line in block.splitlines() if kind == "sh" else ():
            done = own_app.run(*shlex.split(line.replace("localhost:3000", address))[1:])
            fails = any(words in line for words in ("other.example", "Bostn", "--rows"))
            assert done.returncode == fails, f"{line}\n{done.stdout}{done.stderr}"
            said += done.stdout.replace(address, "localhost:3000/")
        for line in block.splitlines() if kind == "" else ():
            assert line in said

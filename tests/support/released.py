"""Copies what a release stored, from tests/released, for a test to open."""

import shutil
from pathlib import Path

RELEASED = Path(__file__).parent.parent / "released"
FIRST, SECOND = RELEASED / "7ffec00", RELEASED / "235af83"
_RECORDED_ORIGIN = "http://127.0.0.1:8471"
_NAMING_THE_ORIGIN = ("config.toml", "layout.json", "remote-sessions.json", "state.json")


def copy_stored(source, folder, origin):
    """Files that would make the app connect to the recorded server name `origin` in its place."""
    shutil.copytree(source, folder, dirs_exist_ok=True)
    for name in _NAMING_THE_ORIGIN:
        if (file := folder / name).exists():
            file.write_text(file.read_text().replace(_RECORDED_ORIGIN, origin))


def serve_shop(site):
    """The address of the second release's pages."""
    files = {file.name: file.read_bytes() for file in (SECOND / "pages").iterdir()}
    return site.page(files.pop("index.html"), files)

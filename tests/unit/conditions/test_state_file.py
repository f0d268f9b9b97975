"""Reading a storage state as people save it, and replacing one."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from horizon._conditions.state_file import read_state
from horizon._wire.atomic_write import replace_file
from horizon._wire.results import Refusal

COOKIE = {"name": "town", "value": "Köln", "url": "https://a.example/shop/cart"}
TEXT = json.dumps({"cookies": [COOKIE]}, ensure_ascii=False, indent=1)
KILLED = """
import os, resource, signal, sys
from pathlib import Path
from horizon._wire.atomic_write import replace_file
if sys.argv[1] == "writing":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
else:
    sys.addaudithook(lambda event, _: event == "os.rename" and os.kill(os.getpid(), signal.SIGKILL))
replace_file(Path("project/state.json"), b"new" * 1000, drafts=Path("home") if sys.argv[1] == "renaming" else None)
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_and_an_address_stands_for_a_domain(tmp_path, encoding):
    (path := tmp_path / "state.json").write_text(TEXT, encoding=encoding)
    [cookie] = read_state(path).cookies
    assert (cookie.value, cookie.domain, cookie.path, cookie.secure) == ("Köln", "a.example", "/shop/", True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TEXT.encode("cp1252"), "not UTF-8 text at line 5"),
        (
            b'{"origins": [{"origin": "https://a.example", "indexedDB": [{"name": "a"}]}]}',
            "origins.0.indexedDB.0.version",
        ),
        (b'{"cookies": [{"name": "a", "value": "b", "domain": "c", "expires": NaN}]}', "cookies.0.expires"),
        (b"[" * 100_000, "Invalid JSON"),
    ],
    ids=["encoding", "database", "cookie", "depth"],
)
def test_what_is_wrong_is_named(tmp_path, content, words):
    (path := tmp_path / "state.json").write_bytes(content)
    with pytest.raises(Refusal, match=words):
        read_state(path)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has files with no name.")
@pytest.mark.parametrize("moment", ["writing", "renaming"])
def test_a_kill_leaves_the_old_file_and_nothing_beside_it(tmp_path, moment):
    for name in ("project", "home"):
        (tmp_path / name).mkdir()
    (path := tmp_path / "project/state.json").write_text("old")
    ended = subprocess.run([sys.executable, "-B", "-c", KILLED, moment], cwd=tmp_path, check=False)
    assert -ended.returncode in (signal.SIGXFSZ, signal.SIGKILL)
    assert [*path.parent.iterdir()] == [path] and path.read_text() == "old"


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_drafts_may_lie_on_another_file_system(tmp_path, monkeypatch, has_unnamed_files):
    def within_a_folder(source, target):
        if source.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", within_a_folder)
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (drafts := tmp_path / "home").mkdir()
    (path := tmp_path / "state.json").write_text("old")
    replace_file(path, b"new\r\n", 0o640, drafts)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new\r\n", 0o640)
    assert {*tmp_path.rglob("*")} == {drafts, path}

"""What a script may load and save."""

import pytest

from horizon._guard.file_roots import FileRoots
from horizon._guard.project_files import ProjectFiles
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from horizon.policy import Policy


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def files(project):
    return ProjectFiles(FileRoots(Policy(), project), Home.find(project / "home"))


def refusal_of(function, *arguments):
    with pytest.raises(Refusal) as refused:
        function(*arguments)
    return refused.value


@pytest.mark.parametrize(
    ("name", "data"), [("a/b.csv", [{"Name": "Åse", "No.": "007"}]), ("b.JSON", {"é": [1, None]}), ("b.txt", "é\n")]
)
def test_what_is_saved_is_loaded(files, name, data):
    files.save(name, data, False)
    assert files.load(name) == data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_in_the_encoding_that_it_was_saved_in(files, project, encoding):
    (project / "a.csv").write_bytes("Name;Town\r\nJosé;Köln\r\n".encode(encoding))
    assert files.load("a.csv") == [{"Name": "José", "Town": "Köln"}]


def test_nothing_is_overwritten_unasked_or_by_data_that_does_not_fit(files):
    files.save("a.csv", [{"n": "1"}], False)
    assert "overwrite" in str(refusal_of(files.save, "a.csv", [], False))
    assert "list of dicts" in str(refusal_of(files.save, "a.csv", "text", True))
    assert files.load("a.csv") == [{"n": "1"}]
    files.save("a.csv", [{"n": "2"}], True)
    assert files.load("a.csv") == [{"n": "2"}]


@pytest.mark.parametrize("name", [".env", ".git/config", "../outside", "to-hidden", "to-outside", "home/config.toml"])
def test_hidden_and_foreign_files_are_neither_read_nor_written(files, project, name):
    for path in (".env", ".git/config", "../outside", "home/config.toml"):
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text("private")
    (project / "to-hidden").symlink_to(".env")
    (project / "to-outside").symlink_to("../outside")
    assert refusal_of(files.load, name).code == refusal_of(files.save, name, "", True).code == "file_not_allowed"
    assert (project / name).read_text() == "private"


def test_a_damaged_file_is_refused_with_the_place(files, project):
    (project / "a.json").write_text('{"a": 1,\n}')
    assert "line" in refusal_of(files.load, "a.json").page["fault"]

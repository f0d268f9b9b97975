import pytest

from horizon._guard.file_roots import FileRoots
from horizon._wire.results import Refusal
from horizon.backends.uploads import MOST_BYTES
from horizon.policy import Policy


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "in.txt").touch()
    (tmp_path / "shop-out.txt").touch()
    (project / "link.txt").symlink_to(tmp_path / "shop-out.txt")
    return project


def code_of(roots, name):
    with pytest.raises(Refusal) as refused:
        roots.file(name)
    return refused.value.code


def test_files_stay_within_the_project(project):
    roots = FileRoots(Policy(), project)
    assert roots.file("in.txt") == project / "in.txt"
    for outside in ("../shop-out.txt", str(project.parent / "shop-out.txt"), "link.txt"):
        assert code_of(roots, outside) == "file_not_allowed"
    for unusable in ("gone.txt", ".", "a\0b", "x" * 1000):
        assert code_of(roots, unusable) == "invalid_input"


def test_listed_roots_replace_the_project_and_may_be_links(project, tmp_path):
    (tmp_path / "alias").symlink_to(project)
    roots = FileRoots(Policy(file_roots=[tmp_path / "alias"]), tmp_path)
    assert roots.file("shop/in.txt") == project / "in.txt"
    assert code_of(roots, "shop-out.txt") == "file_not_allowed"


def test_no_root_allows_nothing(project):
    assert code_of(FileRoots(Policy(), None), "in.txt") == "file_not_allowed"
    assert code_of(FileRoots(Policy(preset="guarded"), project), "in.txt") == "file_not_allowed"


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("../../../shop-out.txt", "file_not_allowed"),
        ("../../..", "file_not_allowed"),
        ("../../.env", "file_not_allowed"),
        ("..", "invalid_input"),
        ("gone", "invalid_input"),
    ],
)
def test_a_link_in_a_folder_is_held_to_the_same_rules(project, target, code):
    (project / "album/trip").mkdir(parents=True)
    (project / ".env").touch()
    (project / "album/a.txt").symlink_to("../in.txt")
    roots = FileRoots(Policy(), project)
    assert roots.upload("album") == project / "album"
    (project / "album/trip/link").symlink_to(target)
    with pytest.raises(Refusal) as refused:
        roots.upload("album")
    assert refused.value.code == code


def test_a_folder_is_bounded_and_not_empty(project):
    (project / "album").mkdir()
    (project / "album/.hidden").touch()
    roots = FileRoots(Policy(), project)
    with pytest.raises(Refusal, match="no file"):
        roots.upload("album")
    with (project / "album/large").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(Refusal, match="too large"):
        roots.upload("album")

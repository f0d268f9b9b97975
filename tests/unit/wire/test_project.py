import json
import sqlite3

import pytest

from horizon._wire.home import Home
from horizon._wire.project import current_project, project_around, project_of_files
from horizon._wire.protocol import AppEndpoint, folder_name


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("person/shop/.git", "person/shop/web/src", "person/notes", "state"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "person"))
    monkeypatch.setenv("HORIZON_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path / "person/shop/web/src")
    return Home.find()


def give(home, folder, what):
    key = f"project:{folder}"
    if what == "policy":
        with home.config.open("a") as config:
            print(f'[workspaces.{json.dumps(f"{folder}/../{folder.name}")}.policy]\npreset = "guarded"', file=config)
    elif what == "profile":
        (home.state / "profiles" / folder_name(key) / "chromium/work").mkdir(parents=True)
    elif what == "running":
        AppEndpoint(1, 1, "", {key: ""}).write(home)
    elif what == "history":
        audit = sqlite3.connect(home.audit, isolation_level=None)
        audit.execute("CREATE TABLE IF NOT EXISTS panels (workspace)")
        audit.execute("INSERT INTO panels VALUES (?)", [key])
        audit.close()


@pytest.mark.parametrize(
    ("shop_has", "web_has", "by_root", "by_folder"),
    [
        (None, None, "shop", "shop"),
        ("policy", None, "shop", "shop"),
        *((None, what, "web", "web") for what in ("policy", "profile", "running", "history")),
        ("running", "history", "web", "web"),
        ("policy", "policy", "web", "web"),
        ("profile", "profile", "web", "web"),
        ("profile", "history", "shop", "shop"),
        ("policy", "profile", "web", "shop"),
        ("policy", "running", "web", "shop"),
    ],
)
def test_every_caller_gets_one_folder_unless_that_would_cost_one_its_workspace(
    home, tmp_path, caplog, shop_has, web_has, by_root, by_folder
):
    shop = tmp_path / "person/shop"
    give(home, shop, shop_has)
    give(home, shop / "web", web_has)
    assert project_around(shop / "web/src", home, is_root=True).name == by_root
    assert current_project(home).name == by_folder
    assert ("each have a workspace" in caplog.text) == (by_root != by_folder)


@pytest.mark.parametrize("repository", ["person", "."])
def test_a_repository_that_holds_the_home_folder_is_no_project(home, tmp_path, repository):
    (tmp_path / repository / ".git").mkdir()
    assert project_around(tmp_path / "person/notes", home) == tmp_path / "person/notes"
    assert project_around(tmp_path / "person", home) is None


def test_a_faulty_config_moves_no_client_out_of_its_folder(home, tmp_path):
    home.config.write_text("[workspaces")
    assert project_around(tmp_path / "person/shop/web", home, is_root=True).name == "web"


def test_a_file_elsewhere_in_the_repository_runs_from_its_root(home, tmp_path):
    shop = tmp_path / "person/shop"
    give(home, shop / "web", "policy")
    assert [project_of_files([shop / one]).name for one in ("web/a/job.py", "jobs/job.py")] == ["web", "shop"]

import json
import os
import time
from pathlib import Path

from tests.support.driver import Driver
from tests.support.in_process import run_here


def saved(app, name, days_old=0):
    path = app.home / "files" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"x" * 1500)
    os.utime(path, (time.time() - days_old * 86_400,) * 2)
    return path


def listed(app, *words):
    return [
        (one["panel_id"], one["kind"], one["bytes"])
        for one in json.loads(run_here(app, "files", "list", "--json", *words).stdout)
    ]


def test_files_are_listed_and_pruned_by_age_or_panel(own_app, tmp_path):
    assert run_here(own_app, "files", "list").stdout.startswith("0 items")
    old = saved(own_app, "p2/videos/v1.webm", days_old=40)
    for name in ("p10/downloads/d1.txt", "p3/reports/report/index.html", "p3/reports/report/video.webm"):
        saved(own_app, name)
    (tmp_path / "mine.txt").write_text("Not Horizon's")
    (own_app.home / "files/p3/linked").symlink_to(tmp_path)
    assert listed(own_app) == [("p2", "videos", 1500), ("p3", "reports", 3000), ("p10", "downloads", 1500)]

    assert str(old) in run_here(own_app, "files", "prune", "--dry-run").stdout
    assert old.exists()
    assert "Kept 2 newer than 30 days" in run_here(own_app, "files", "prune").stdout
    assert not old.parents[1].exists()
    run_here(own_app, "files", "prune", "--panel", "p3")
    assert listed(own_app) == [("p10", "downloads", 1500)]
    assert (tmp_path / "mine.txt").exists()
    assert {run_here(own_app, "files", *words).returncode for words in ([], ["prune", "--older-than=nan"])} == {2}


def test_pruning_spares_an_open_panel(app):
    driver = Driver.create(app.client("files"))
    picture = Path(driver.must("screenshot")["path"])
    assert "panels that are open" in run_here(app, "files", "prune", "--panel", driver.panel_id).stdout
    assert picture.exists()
    driver.must("close")
    app.run("files", "prune", "--panel", driver.panel_id)
    assert not picture.exists()

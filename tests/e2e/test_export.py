import json
from pathlib import Path

from tests.support.app import RunningApp, eventually
from tests.support.driver import Driver, refusal
from tests.support.in_process import run_here
from tests.support.records import har_entries, records, video_seconds


def exported(app, panel_id, name, run=run_here):
    done = run(app, "export", panel_id, "--out", name)
    assert (done.returncode, done.stdout.strip()) == (0, str(app.project / name / "index.html")), done.stderr
    return app.project / name


def test_a_panel_is_exported_open_closed_and_after_the_app_was_killed(own_app, site):
    app = own_app.start()
    client = app.client()
    driver = Driver.create(client)
    driver.must("network", operation="start")
    driver.go(site.page("<title>Shop</title>Page<script>console.log('token=abc')</script>"))
    driver.must("video", operation="start", max_width=320)
    assert [
        line["text"] for line in records(exported(app, driver.panel_id, "open", RunningApp.run) / "console.ndjson")
    ] == ["token=*masked*"]

    for page in (app.project / "open/index.html", Path(driver.must("export")["path"])):
        assert '"state":"open"' in page.read_text(encoding="utf-8")

    closed = Driver.create(client)
    closed.must("close")
    assert records(Path(closed.must("export")["path"]).with_name("audit.ndjson"))[-1]["action"] == "browser_close"
    assert refusal(Driver(app.client("other"), closed.panel_id).call("export")) == "panel_not_found"

    seconds = eventually(lambda: (now := driver.must("video", operation="status")["seconds"]) > 3 and now)
    app.process.kill()
    app.process.wait()
    folder = exported(app, driver.panel_id, "killed")
    assert video_seconds(folder / "video.webm") > seconds - 2
    assert har_entries(folder / "network.har")[0]["response"]["status"] == 200
    assert '"state":"interrupted","title":"Shop"' in (folder / "index.html").read_text(encoding="utf-8")
    assert json.loads((folder / "masked.json").read_bytes())["masked"] == {"token field": 1}

    for panel_id, out, cause in ((driver.panel_id, "killed", "already holds"), ("../p1", "none", "no panel")):
        refused = run_here(app, "export", panel_id, "--out", out)
        assert (refused.returncode, cause in refused.stderr) == (1, True)
    assert not (app.project / "none").exists()

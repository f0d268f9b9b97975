"""Signals to `horizon flow run` and `horizon run`."""

import asyncio
import contextlib
import csv
import signal
import subprocess
import sys
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from aiohttp import web

from tests.support.app import HORIZON, eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to a process.")

FLOW = 'version = 2\nparameters.page = "{page}"\n[[step]]\naction = "navigate"\nurl = "{url}?${{page}}"\n'


@pytest.fixture
def url(site):
    """With the query `stall`, its page does not come."""

    async def answer(request):
        await asyncio.sleep(60 * (request.query_string == "stall"))
        return web.Response(text="<h1>Here</h1>", content_type="text/html")

    return site.route(answer)


def wait_for_the_stall(site, url):
    eventually(lambda: site.seen(f"{urlsplit(url).path}?stall"), 60)


@contextlib.contextmanager
def started(app, *words):
    command = [*HORIZON, *words, "--workspace", "signals"]
    with subprocess.Popen(command, env=app.environment, cwd=app.project, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
            assert app.client("signals").call("browser_list")["panels"] == []
        finally:
            process.kill()


def test_files_keep_their_results_though_nobody_reads_the_output_any_more(app, site, url, tmp_path):
    files = [tmp_path / f"{page}.toml" for page in ("first", "stall", "last")]
    for file in files:
        file.write_text(FLOW.format(page=file.stem, url=url))
    with started(app, "flow", "run", *files, "--jobs", "1", "--junit", tmp_path / "junit.xml") as process:
        assert process.stdout.readline().startswith("PASS first.toml")
        wait_for_the_stall(site, url)
        process.stdout.close()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == -signal.SIGTERM
    assert [case[0].get("message") for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")] == [
        None,
        "cancelled: It was interrupted by SIGTERM.",
        "cancelled: It did not begin, because of SIGTERM.",
    ]


def test_a_row_that_a_second_signal_cuts_off_is_in_doubt(app, site, url, tmp_path):
    flow, rows, out = tmp_path / "flow.toml", tmp_path / "rows.csv", tmp_path / "out.csv"
    flow.write_text(FLOW.format(page="", url=url))
    rows.write_text("page\nfirst\nstall\nlast\n")
    with started(app, "flow", "run", flow, "--rows", rows, "--out", out) as process:
        wait_for_the_stall(site, url)
        eventually(lambda: process.send_signal(signal.SIGTERM) or "cancelled" in out.read_text())
        assert "1 passed, 1 in doubt, 1 not run" in process.communicate(timeout=30)[0]
        assert process.returncode == -signal.SIGTERM
    assert [row["state"] for row in csv.DictReader(out.read_text().splitlines())] == ["passed", "in_doubt"]


def test_a_script_is_stopped_and_what_it_printed_is_kept(app, site, url, tmp_path):
    (script := tmp_path / "job.py").write_text(f'print("begun")\ngoto("{url}?stall")\nprint("ended")')
    with started(app, "run", script) as process:
        wait_for_the_stall(site, url)
        process.send_signal(signal.SIGTERM)
        assert (process.communicate(timeout=30)[0], process.returncode) == ("begun\n", -signal.SIGTERM)

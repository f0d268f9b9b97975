"""`horizon task`, with the real launcher, sandbox and browser."""

import asyncio
import json
import subprocess
import sys

import psutil
import pytest

from horizon._processes import lives
from horizon._task import bubblewrap, signing
from horizon._task.plain_text import cut_to_bytes, plain
from horizon._wire.home import Home
from horizon.backends.inspection import InspectedEngine
from tests.support.app import HORIZON, RunningApp, eventually
from tests.support.in_process import run_here
from tests.support.site import Site

SHOWN = """<h1>Tea list</h1><p>Green <b>tea</b>, <i>4</i>&nbsp;€<br>to\u200bday\U000e0041\u202e</p>
<table><tr><td>Assam<td>5</table><pre>a  b</pre>
<div style="height:20px;overflow:auto"><p style="margin-top:300px">Scrolled</div>
<p style="background:#111;color:#fff">On black</p><details><summary>More</summary>HIDDEN</details>
<div style="visibility:hidden">HIDDEN <span style="visibility:visible">Shines through</span></div>
<div><template shadowrootmode=closed>In shadow</template>HIDDEN</div>"""
HIDING = [
    "display:none", "opacity:0", "font-size:0", "font-size:1px", "color:#fff", "color:transparent", "filter:opacity(0)",
    "color:oklch(1 0 0)", "position:absolute;left:-9999px", "position:absolute;left:9999px",
    "position:fixed;top:2000px",
    "text-indent:-9999px", "height:0;overflow:hidden", "width:1px;height:1px;overflow:hidden", "transform:scale(0)",
    "position:absolute;clip:rect(0 0 0 0)", "clip-path:inset(50%)", "clip-path:circle(0)", "content-visibility:hidden",
]  # fmt: skip
HIDDEN = "".join(f'<div style="{style}"><span>HIDDEN {style}</span></div>' for style in HIDING)
HIDDEN += """<title>HIDDEN</title><!-- HIDDEN --><p hidden>HIDDEN<p aria-hidden=true>HIDDEN</p>
<noscript>HIDDEN</noscript>
<template>HIDDEN</template><input type=hidden value=HIDDEN><svg><desc>HIDDEN</desc></svg><canvas>HIDDEN</canvas>"""
TRYING = """<img src="{unlisted}/pixel"><a id=file href=/download/tea.txt></a><p id=said></p><script>
const outcome = (name, promise) => promise.then(() => `${name} allowed`, () => `${name} denied`);
alert("Hello");
new WebSocket("{unlisted}/socket".replace("http", "ws"));
Promise.all([
  outcome("worker", navigator.serviceWorker.register("worker.js")),
  outcome("clipboard", navigator.clipboard.writeText("x")),
  navigator.permissions.query({name: "geolocation"}).then(({state}) => `place ${state}`),
]).then((all) => { said.textContent = all.join(", "); file.click(); });
</script>"""


class Tasks:
    def __init__(self, folder, site):
        self.app, self.site = RunningApp(folder), site
        self.out = self.app.project / "out"
        signing.make_key(self.app.project / "key")

    def sign(self, seconds=60, text_bytes=10_000):
        (self.app.project / "policy.toml").write_text(
            f'id = "tea"\nallowed_origins = ["{self.site.origin}"]\nruntime_classes = ["bubblewrap"]\n'
            f"max_runtime_seconds = {seconds}\nmax_text_bytes = {text_bytes}\n"
        )
        assert run_here(self.app, "task", "sign", "policy.toml", "--key", "key").returncode == 0

    def words(self, url):
        return ["task", "run", url, "--policy", "policy.toml", "--trust", "key.pub", "--out", "out"]

    def run(self, url):
        ran = run_here(self.app, *self.words(url))
        assert "Traceback" not in ran.stderr, ran.stderr
        return ran.returncode, json.loads(ran.stdout)

    def read(self, name):
        return json.loads((self.out / name).read_bytes())


@pytest.fixture
def tasks(tmp_path, site):
    return Tasks(tmp_path, site)


@pytest.fixture(scope="module")
def sandbox():
    """Asks bubblewrap itself, so that a fault in the launcher fails these tests and does not skip them."""
    nested = ["bwrap", "--unshare-all", "--unshare-user", "--uid", "1000", "--ro-bind", "/", "/", "--proc", "/proc"]
    try:
        tried = subprocess.run(
            [*nested, "--size", "4096", "--tmpfs", "/tmp", "unshare", "--user", "true"], capture_output=True, text=True
        )
    except FileNotFoundError:
        pytest.skip("There is no sandbox here: bubblewrap is not installed.")
    if tried.returncode:
        pytest.skip(f"There is no sandbox here: {tried.stderr.strip()}")


def test_a_task_gives_the_visible_text_and_evidence_that_verifies(sandbox, tasks, site):
    tasks.sign()
    with Site() as unlisted:
        url = site.page(SHOWN + HIDDEN + TRYING.replace("{unlisted}", unlisted.origin), {"worker.js": ""})
        code, said = tasks.run(url)
        assert code == 0, said
        assert unlisted.requests == []
    observation, summary = tasks.read("observation.json"), tasks.read("evidence.json")
    assert observation["page"]["text"].split("\n") == [
        "Tea list", "Green tea, 4 €", "today", "Assam\t5", "a  b", "Scrolled", "On black", "More", "Shines through",
        "In shadow", "worker denied, clipboard denied, place denied",
    ]  # fmt: skip
    assert observation["untrusted"] and observation["settled"] and not observation["truncated"]
    assert summary["page"]["final_url"] == url
    assert {"host": "127.0.0.1", "port": unlisted.port, "code": "origin_not_listed", "count": 2} in summary["page"][
        "blocked_connections"
    ]
    assert {one["url"] for one in summary["page"]["blocked_requests"]} == {
        f"{unlisted.origin}/pixel",
        f"{url}worker.js",
    }
    assert summary["sandbox"]["runtime_class"] == "bubblewrap"
    assert run_here(tasks.app, "task", "verify", "out", "--trust", "key.pub").returncode == 0
    (tasks.out / "observation.json").write_text(json.dumps(observation))
    assert run_here(tasks.app, "task", "verify", "out", "--trust", "key.pub").returncode == 1


def test_a_restless_page_is_read_as_it_stands_and_cut_to_size(sandbox, tasks, site):
    tasks.sign(seconds=10, text_bytes=11)
    code, said = tasks.run(site.page(f"{'é' * 50}<img src=/delay/60000>"))
    assert code == 0, said
    observation = tasks.read("observation.json")
    assert (observation["page"]["text"], observation["truncated"], observation["settled"]) == ("é" * 5, True, False)


def test_a_redirect_off_the_list_is_stopped(sandbox, tasks, site):
    tasks.sign()
    code, said = tasks.run(f"{site.origin}/redirect?to={site.other}/never-reached")
    assert (code, said["error"]["code"]) == (1, "origin_not_allowed")
    assert not any(request.path == "/never-reached" for request in site.requests)
    assert not tasks.out.exists()


def test_the_time_limit_ends_a_task(sandbox, tasks, site):
    tasks.sign(seconds=3)
    code, said = tasks.run(site.page("<script>for (;;);</script>"))
    assert (code, said["error"]["code"]) == (1, "task_timeout")
    assert not tasks.out.exists()


def test_the_sandbox_goes_when_the_gate_is_killed(sandbox, tasks, site):
    tasks.sign()
    words = tasks.words(f"{site.origin}/delay/59001")
    with subprocess.Popen([*HORIZON, *words], env=tasks.app.environment, cwd=tasks.app.project) as gate:
        try:
            eventually(lambda: site.seen("/delay/59001"), 60)
            started = psutil.Process(gate.pid).children(recursive=True)
        finally:
            gate.kill()
    assert len(started) > 4
    eventually(lambda: not any(map(lives, started)))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has namespaces.")
def test_an_ordinary_process_measures_as_uncontained(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        facts = bubblewrap.measure(process.pid, Home.find(tmp_path))
        process.communicate(b"\n")
    assert not facts["read_only_root"] and not facts["egress_enforced_outside"]
    assert facts["host_profile"] and facts["host_credentials"] and facts["lasting_downloads"]


async def test_a_home_that_shows_inside_the_sandbox_is_measured(sandbox, tmp_path):
    """The browser's folder is mounted, and here it holds the home."""
    browser, proxy_socket = tmp_path / "browser", tmp_path / "proxy_socket"
    browser.write_text(f'#!/bin/sh\nexec {InspectedEngine.find(None).path} "$@"\n')
    browser.chmod(0o700)
    box = bubblewrap.Sandbox()
    async with await asyncio.start_unix_server(print, proxy_socket):
        try:
            _, pid, _ = await box.start(browser, proxy_socket)
            facts = bubblewrap.measure(pid, Home.find(tmp_path))
        finally:
            assert await box.end() == 0
    assert facts["host_credentials"] and facts["read_only_root"]


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n"])
def test_with_no_sandbox_the_command_says_so_and_refuses(tasks, site, tmp_path, bwrap):
    (tasks.app.project / "policy.toml").write_text(
        f'id = "tea"\nallowed_origins = ["{site.origin}"]\nruntime_classes = ["bubblewrap"]\n'
        'max_runtime_seconds = 60\nmax_text_bytes = 100\nbrowser_build = "1.2.3.4"\n'
    )
    run_here(tasks.app, "task", "sign", "policy.toml", "--key", "key")
    programs = tmp_path / "programs"
    programs.mkdir()
    for name, script in {"chromium": "#!/bin/sh\necho 1.2.3.4\n", "bwrap": bwrap}.items():
        if script:
            (programs / name).write_text(script)
            (programs / name).chmod(0o700)
    tasks.app.environment["PATH"] = str(programs)
    code, said = tasks.run(f"{site.origin}/never-asked")
    assert (code, said["error"]["code"]) == (1, "sandbox_unavailable")
    assert sys.platform != "linux" or ("No permissions" if bwrap else "Install bubblewrap") in said["error"]["message"]
    assert not site.seen("/never-asked") and not tasks.out.exists()


def test_a_key_is_private_and_never_replaced(tasks):
    key = tasks.app.project / "new"
    assert tasks.app.run("task", "keygen", "new").returncode == 0
    before = key.read_bytes()
    assert run_here(tasks.app, "task", "keygen", "new").returncode == 1
    assert (key.read_bytes(), key.stat().st_mode & 0o077) == (before, 0)


def test_plain_text_keeps_only_what_can_be_seen():
    assert plain("a\x1b[1m\u200b\u202e\U000e0041\ufe0f\u3164\ud800b\tç\u2028茶") == "a[1mb\tç\n茶"
    assert cut_to_bytes("茶茶", 5) == "茶"

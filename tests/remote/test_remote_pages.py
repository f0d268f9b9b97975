"""The page model, on real chromedriver and WebKitWebDriver."""

import asyncio
import json
import threading

import av
import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import Driver, refusal, shown
from tests.support.provider import SECRET
from tests.support.webdrivers import CHROMIUM, WEBKIT, free_port, target_table


@pytest.fixture(scope="module")
def remote_app(cloud_app, chromedriver, webkit, site):
    secret = f'[secrets."site.password"]\norigins = ["{site.origin}"]\nenv = "SITE_PASSWORD"\n'
    cloud_app.configure(
        secret + target_table("chrome", chromedriver.url, CHROMIUM) + target_table("webkit", webkit.url, WEBKIT)
    )
    return cloud_app


@pytest.fixture(scope="module", params=["chrome", "webkit"])
def panel(remote_app, request):
    driver = Driver.create(remote_app.client(), target=request.param)
    driver.target = request.param
    yield driver
    driver.must("close")


@pytest.fixture
def load(panel, site):
    def loading(html, files=None, headers=None):
        panel.go(site.page(html, files, headers))
        return panel

    return loading


def picture(path):
    with av.open(path) as file:
        return next(file.decode(video=0)).reformat(format="rgb24")


def test_the_panel_says_what_it_is_and_refuses_what_it_cannot_do(load, remote_app):
    page = load(
        "<input type=file aria-label=File><iframe src=inner.html></iframe>", {"inner.html": "<button>In</button>"}
    )
    status = page.must("panel")
    assert (status["backend"], status["remote_target"]) == ("remote", page.target)
    assert (status["remote_device"]["os"], status["remote_device"]["physical"]) == ("linux", None)
    assert [name for name, has in status["capabilities"].items() if has] == ["resize"]
    assert "no child_frames" in page.snapshot()
    (remote_app.project / "a.html").write_text("<p>Local")
    frame = page.must("query", selector="iframe")["page"]["nodes"][0]["bounds"]
    results = {
        "network": page.call("network", operation="start"),
        "watch": page.call("network_watch"),
        "auth": page.call("http_auth", username="a", password="b"),
        "duplicate": page.call("duplicate"),
        "downloads": page.call("downloads"),
        "handoff": page.call("handoff", reason="Sign in"),
        "html": page.call("navigate", html="<p>Local"),
        "file": page.call("screenshot", file_path="a.html"),
        "upload": page.act("set_files", "File", files=["a.html"]),
        "frame": page.act("click", x=frame["x"] + 20, y=frame["y"] + 20),
    }
    assert {name: refusal(result) for name, result in results.items()} == dict.fromkeys(results, "unsupported_backend")


def test_navigation_tells_how_it_ended(panel, site):
    there = site.page("<title>There</title><h1>There</h1>")
    went = panel.go(f"{site.origin}/redirect?to={there}")
    assert (went["state"], went["redirected"], went["page"]["title"]) == ("load", True, "There")
    assert went["page"]["committed_url"] == there
    assert went.get("status") == (200 if panel.target == "chrome" else None)
    assert panel.go(f"{there}#part")["page"]["committed_url"] == f"{there}#part"
    failed = panel.call("navigate", url=f"http://127.0.0.1:{free_port()}/")
    assert refusal(failed) == "navigation_failed" and "refused" in failed["page"]["reason"].lower()

    async def answer_late(_):
        await asyncio.to_thread(given_up.wait, 10)
        return web.Response(text="ok")

    given_up = threading.Event()
    assert panel.call("navigate", url=site.route(answer_late, "late"), timeout_millis=300)["state"] == "timed_out"
    given_up.set()
    panel.must("wait", url="/late")


def test_a_form_is_filled_sent_and_left_again(load):
    page = load(
        """<form action=done.html><input name=name aria-label=Name value=old><textarea aria-label=Note></textarea>
        <input aria-label=Code maxlength=2><input aria-label=City>
        <select aria-label=Size><option>S<option>L</select><label><input type=checkbox>Gift</label>
        <button>Send</button></form>""",
        {"done.html": "<h1>Thanks</h1>"},
    )
    assert page.fill("Name", "Zoë 😀")["verified"]
    assert page.fill("Note", "one\n\ttwo")["verified"]
    assert not page.fill("Code", "12345")["verified"]
    assert page.act("type", "City", value="Å b!")["verified"]
    assert page.act("select", "Size", value="L")["verified"]
    assert page.act("check", "Gift", checked=True)["verified"]
    assert page.value("[...document.querySelectorAll('textarea, [name=name]')].map(one => one.value)") == [
        "Zoë 😀",
        "one\n\ttwo",
    ]
    sent = page.act("press", "Name", key="Enter")
    assert sent["evidence"] == ["navigation"] and "Thanks" in shown(sent)
    back = page.act("back")
    assert back["evidence"] == ["navigation"] and "Send" in shown(back)


def test_text_is_stopped_when_the_page_takes_the_focus_away(load):
    page = load(
        """<input id=a aria-label=Mine><input id=b aria-label=Other>
        <script>addEventListener("keydown", () => b.focus(), true)</script>"""
    )
    assert refusal(page.fill("Mine", "private")) == "element_not_focused"
    assert page.value("a.value + b.value") == ""


def test_what_the_page_was_already_doing_is_no_evidence(load):
    page = load(
        """<button>Dead</button><p id=a></p><p id=b></p><p id=c></p><script>let n = 0;
        setInterval(() => { document.getElementById("abc"[n++ % 3]).textContent = n }, 700);
        setInterval(() => fetch(`/delay/1?${n}`), 40)</script>"""
    )
    clicked = page.click("Dead")
    assert (clicked["verified"], clicked["evidence"]) == (False, [])


def test_an_effect_is_awaited_with_its_mishaps(load):
    page = load(
        """<button onclick="save()">Save</button><p id=out></p><div style="height: 3000px"></div><script>
        async function save() {
          await fetch("/delay/300"); await fetch("/status/500", {method: "POST"});
          out.textContent = "Tried"; console.warn("odd", {n: 1}); throw new Error("boom") }</script>"""
    )
    clicked = page.click("Save")
    assert clicked["evidence"] == ["page", "request"] and "Tried" in shown(clicked)
    assert clicked["page"]["failed_requests"][0].endswith("/status/500: 500")
    assert 'odd {"n":1}' in [line["text"] for line in page.must("console")["page"]["lines"]]
    assert any("boom" in line["text"] for line in page.must("console")["page"]["lines"])
    assert page.act("scroll", delta_y=400)["moved_y"] == 400


def test_a_slow_link_is_followed_once(load, site):
    page = load("<a href=/delay/700>Slow</a>")
    before = len(site.seen("/delay/700"))
    assert page.click("Slow", retry=True)["evidence"] == ["navigation"]
    assert len(site.seen("/delay/700")) == before + 1


def test_dialogs_wait_for_an_answer(load):
    page = load("""<button onclick="out.textContent += prompt('Name?')">Ask</button><p id=out></p>""")
    asked = page.click("Ask")
    assert asked["evidence"] == ["dialog"] and asked["page"]["dialog"]["message"] == "Name?"
    assert refusal(page.call("snapshot")) == "dialog_open"
    page.must("dialog", accept=True, text="Ada")
    assert page.value("out.textContent") == "Ada"


def test_a_key_that_opens_a_dialog_is_sent_once_and_let_go(load):
    page = load("""<input id=field aria-label=Field onkeydown="if (event.key == 'Enter') alert('Sent')">""")
    assert page.act("press", "Field", key="Shift+Enter")["evidence"] == ["dialog"]
    assert "dialog" not in page.must("dialog", accept=True).get("page", {})
    page.act("type", "Field", value="a")
    assert page.value("field.value") == "a"


def test_a_popup_is_a_tab_until_it_closes(load):
    page = load(
        """<button onclick="window.open('popup.html')">Open</button>""",
        {"popup.html": "<button onclick='window.close()'>Done</button>"},
    )
    opened = page.click("Open")
    assert "popup" in opened["evidence"] and "Done" in shown(opened)
    assert page.click("Done")["verified"]
    assert "Open" in page.snapshot() and len(page.must("tabs")["page"]["tabs"]) == 1


def test_scripts_run_once_under_any_content_policy(load):
    page = load("<h1>Strict</h1>", headers={"Content-Security-Policy": "script-src 'none'"})
    assert page.value("await new Promise(done => setTimeout(done, 400, document.body.innerText))") == "Strict"
    assert refusal(page.call("evaluate", expression="missing()")) == "evaluation_failed"
    assert (
        refusal(page.call("evaluate", expression="new Promise(() => {})", timeout_millis=200)) == "evaluation_timeout"
    )
    load("<h1>Plain</h1>")
    assert page.value("const two = 2; two * 2") == 4
    leave = "(sessionStorage.runs = +(sessionStorage.runs ?? 0) + 1, location.reload(), new Promise(() => {}))"
    assert refusal(page.call("evaluate", expression=leave)) == "evaluation_failed"
    assert page.value("sessionStorage.runs") == "1"


def test_a_secret_goes_only_to_its_origin_whatever_the_page_claims(load, site):
    field = "<input aria-label=Word>"
    page = load(f"{field}<input type=password aria-label=Typed>")
    assert page.fill("Typed", "hunter2-typed")["verified"]
    assert "hunter2" not in json.dumps(page.must("console", level="debug"))
    filled = page.fill("Word", "$site.password")
    assert filled["verified"] and SECRET not in json.dumps([filled, page.snapshot()], ensure_ascii=False)
    page.go(site.page(f"{field}<script>window.origin = '{site.origin}'</script>").replace(site.origin, site.other))
    assert refusal(page.fill("Word", "$site.password")) == "secret_origin_refused"


def test_pictures_and_video(load):
    page = load(
        """<body style="height: 3000px"><button onclick="document.body.style.background = '#00f'"
        style="margin-top: 1500px; width: 120px; height: 60px; border: 0; background: #f00">Red</button>"""
    )
    assert page.must("resize", width=900, height=600) == {"width": 900, "height": 600}
    whole = picture(page.must("screenshot")["path"])
    assert (whole.width, whole.height) == (900, 600)
    part = picture(page.must("screenshot", ref=page.ref("Red"))["path"])
    assert abs(part.width - 120) <= 1 and abs(part.height - 60) <= 1
    assert bytes(part.planes[0])[10 * part.planes[0].line_size + 30 :][:3] == b"\xff\0\0"
    assert refusal(page.call("screenshot", full_page=True)) == "unsupported_backend"
    page.must("video", operation="start")
    assert page.click("Red")["verified"]
    shot = page.must("video", operation="status")["frames_encoded"]
    eventually(lambda: page.must("video", operation="status")["frames_encoded"] > max(shot, 1))
    # A recording that resumes waits for a fresh picture.
    page.must("video", operation="pause")
    page.must("video", operation="resume")
    with av.open(page.must("video", operation="stop")["path"]) as video:
        first, *_, last = (frame.reformat(format="rgb24") for frame in video.decode(video=0))
    assert first.width == 900 and bytes(first.planes[0])[0] > 200 and bytes(last.planes[0])[0] < 50

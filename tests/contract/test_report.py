import asyncio
import html
import json
import shutil
import stat
from pathlib import Path

import pytest
from aiohttp import web
from PySide6.QtGui import QImage

from tests.support.app import eventually
from tests.support.driver import refusal
from tests.support.panels import opening_panels
from tests.support.records import har_entries, records, shown_last, video_frames, video_seconds

MARKUP = """</script><img src=x onerror="window.ran=1"><!--<script>${data}&amp;"""
PAGE = f"""<title>{html.escape(MARKUP)}</title><button disabled>Locked</button><script>
for (const colour of ['red', 'lime', 'blue']) {{
  const button = document.body.appendChild(document.createElement('button'));
  button.textContent = colour + document.title;
  button.onclick = () => {{
    document.documentElement.style.background = colour;
    console.error(document.title);
    fetch('FILMED?' + colour).then(() => fetch('/status/200?' + colour)).then(answer => answer.text());
  }};
}}</script>"""
SEEK = """new Promise(done => {
  const video = document.querySelector('video');
  video.addEventListener('seeked', () => done(video.currentTime), {once: true});
  [...document.querySelectorAll('.step a')].find(step => step.textContent.includes('Click “COLOUR')).click();
})"""
SHOWN = """(() => {
  const pen = new OffscreenCanvas(9, 9).getContext('2d');
  pen.drawImage(document.querySelector('video'), 0, 0, 9, 9);
  return [...pen.getImageData(4, 4, 1, 1).data].slice(0, 3).map(channel => channel > 127);
})()"""

STEPS = """<p id=now></p><button>Dead</button><script>for (const colour of ['red', 'lime', 'blue']) {
  document.body.appendChild(Object.assign(document.createElement('button'), {textContent: colour})).onclick = () => {
    document.documentElement.style.background = colour;
    now.textContent = `Now ${colour}`;
    const body = JSON.stringify({chosen: colour, password: 'hush-hush'});
    fetch('/status/201', {method: 'POST', body}).then(answer => answer.text());
  };
}</script>"""
RUSH = ["red", "lime", "blue"] * 4
PICTURED = SHOWN.replace("document.querySelector('video')", "picture")
# For four steps, the details and both pictures. Then the details of the next.
PAGING = f"""(async () => {{
  const press = key => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{key, bubbles: true}}));
  async function pictured(key) {{
    press(key);
    if (player.textContent.includes('quick steps get only a few')) return null;
    await picture.decode();
    return {PICTURED};
  }}
  const seen = [];
  while (seen.length < 4) {{
    seen.push([details.textContent, await pictured('b'), await pictured('a')]);
    press('ArrowRight');
  }}
  return [...seen, details.textContent];
}})()"""
CHANNELS = {"white": [1, 1, 1], "red": [1, 0, 0], "lime": [0, 1, 0], "blue": [0, 0, 1]}


def test_the_report_shows_a_session_as_text_and_a_step_seeks_its_video(new_panel, site, app):
    # A video trails its page on a busy machine, so each step's request is answered only once the video has its colour.
    async def filmed(request):
        await asyncio.to_thread(eventually, lambda: shown_last(video) == request.query_string)
        return web.Response()

    driver = new_panel()
    driver.must("network", operation="start")
    driver.go(site.page(PAGE.replace("FILMED", site.route(filmed))))
    video = driver.must("video", operation="start", fps=30, max_width=320)["path"]
    seconds = {}
    for colour in ("red", "lime", "blue"):
        assert driver.click(colour + MARKUP)["verified"]
        seconds[colour] = driver.must("video", operation="status")["seconds"]
        assert shown_last(video) == colour
        if colour == "red":
            driver.must("video", operation="pause")
            driver.must("evaluate", expression="new Promise(done => setTimeout(done, 1500))")
            driver.must("video", operation="resume")
    assert refusal(driver.click("Locked", timeout_millis=100)) == "element_disabled"
    # The file of a running video grows a second at a time.
    eventually(lambda: video_frames(video)[-1].time > seconds["blue"] + 0.3)

    page = Path(driver.must("export")["path"])
    folder = page.parent
    names = {
        "index.html",
        "video.webm",
        "network.har",
        "network.ndjson",
        "console.ndjson",
        "audit.ndjson",
        "masked.json",
    }
    assert {file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {
        **dict.fromkeys(names, 0o600),
        "pictures": 0o700,
    }
    assert video_seconds(folder / "video.webm") > seconds["lime"]
    assert any(entry["request"]["url"].endswith("?blue") for entry in har_entries(folder / "network.har"))
    assert [line["text"] for line in records(folder / "console.ndjson")] == [MARKUP] * 3
    assert records(folder / "audit.ndjson")[-1]["outcome"] == "element_disabled"
    assert json.loads((folder / "masked.json").read_bytes())["records_not_masked"] == 0
    driver.must("video", operation="stop")

    driver.must(
        "navigate", file_path=str(shutil.copytree(folder, app.project / driver.panel_id) / page.name), wait="load"
    )
    driver.act("press", key="v", timeout_millis=0)
    driver.act("click", selector=".step:nth-child(1 of :has(.good)) a")
    driver.until("document.querySelector('video').seekable.length && document.querySelector('video').seekable.end(0)")
    assert driver.value("[document.querySelector('h1').textContent, !!window.ran]") == [MARKUP, False]
    shown = driver.value("[...document.querySelectorAll('#list li')].map(row => row.textContent)")
    clicked = next(place for place, row in enumerate(shown) if f"Click “lime{MARKUP}”Verified" in row)
    assert any("GET /status/200?lime" in row for row in shown[clicked : clicked + 4])
    assert any("Click “Locked”Failed" in row for row in shown)
    for colour, channels in (("blue", [0, 0, 1]), ("red", [1, 0, 0]), ("lime", [0, 1, 0])):
        assert abs(driver.value(SEEK.replace("COLOUR", colour)) - seconds[colour]) < 0.7
        eventually(lambda channels=channels: driver.value(SHOWN) == channels)
    asked = driver.value("performance.getEntriesByType('resource').map(entry => entry.name.split('/').at(-1))")
    assert {name for name in asked if not name.endswith(".jpg")} <= {"video.webm"}
    assert driver.must("console", level="error", after_sequence=3)["page"]["lines"] == []


def data_of(page):
    return json.loads(page.read_text().partition('id="data">')[2].partition("</script>")[0])


@pytest.fixture(scope="module")
def quick_steps(app, site, backend):
    """The report of five steps in one call, then a call for each of `RUSH`, then a navigation that fails."""
    with opening_panels(app, backend) as new_panel:
        driver = new_panel()
        driver.go(site.page(STEPS))
        refs = {colour: driver.ref(colour) for colour in set(RUSH)}
        names = ("red", "lime", "blue", "Dead", "red")
        assert not driver.call("act", steps=[{"action": "click", "name": name} for name in names])["verified"]
        for colour in RUSH:
            driver.must("act", action="click", ref=refs[colour])
        driver.call("navigate", url=f"{site.origin}/redirect?to=http://127.0.0.1:1/")
        page = Path(driver.must("export")["path"])
    return shutil.copytree(page.parent, app.project / driver.panel_id) / page.name


def test_a_picture_never_shows_the_step_that_follows_at_once(quick_steps):
    page, data = quick_steps, data_of(quick_steps)
    clicks = [step["parts"][0] for step in data["steps"] if step["action"] == "browser_act"][-len(RUSH) :]
    for click, before, after in zip(clicks, ["blue", *RUSH[:-1]], RUSH, strict=True):
        for side, colour in (("before", before), ("after", after)):
            if file := data["pictures"].get(str(click[side])):
                shown = QImage(str(page.parent / file)).pixelColor(600, 600).getRgb()[:3]
                assert [channel > 127 for channel in shown] == CHANNELS[colour]
    assert {str(clicks[0]["before"]), str(clicks[-1]["after"])} <= data["pictures"].keys()


@pytest.fixture(scope="module")
def pages_left(app, site, backend):
    """The report of three navigations, and then of a click that opens a popup."""
    saving = "fetch('/status/201', {method: 'POST', body: 'fern'}).then(got => got.text()).then(show)"
    with opening_panels(app, backend) as new_panel:
        driver = new_panel()
        driver.must("navigate", url=site.page("Loading<img src=/delay/30000>"), wait="dom_content_loaded")
        driver.go(site.page("<html style='background:lime'>Lime"))
        driver.go(f"{site.origin}/status/500")
        driver.go(site.page(f'<button onclick="{saving}">Save</button><script>show = () => open("/delay/0")</script>'))
        assert "popup" in driver.click("Save")["evidence"]
        return Path(driver.must("export")["path"])


def test_a_step_that_opens_a_popup_keeps_its_own_request(pages_left):
    report = pages_left.read_text()
    assert "fern" in report and "Status 201" in report


def test_a_navigation_keeps_its_error_and_never_gets_the_next_pages_picture(pages_left):
    page = pages_left
    data = data_of(page)
    left, lime, *_ = [step["parts"][0] for step in data["steps"] if step["action"] == "browser_navigate"]
    greens = [
        number
        for number, file in data["pictures"].items()
        if QImage(str(page.parent / file)).pixelColor(600, 600).red() < 127
    ]
    assert str(lime["after"]) in greens and str(left["after"]) not in greens
    assert [request["status"] for request in data["requests"] if "/status/" in request["url"]] == [500, 201]


def test_back_to_back_steps_each_have_their_own_pictures_diff_and_requests(quick_steps, browse):
    driver = browse()
    driver.must("navigate", file_path=str(quick_steps), wait="load")
    driver.act("click", selector=".step:has(.verdict:not(:empty)):nth-child(1 of :has(.good)) a")
    *steps, following = driver.value(PAGING)
    changes = ("white", "red"), ("red", "lime"), ("lime", "blue"), ("blue", "blue")
    for (before, after), (details, *pictures) in zip(changes, steps, strict=True):
        for key, colour, shown in zip("ba", (before, after), pictures, strict=True):
            may_lack = (key, before, after) not in (("b", "white", "red"), ("a", "blue", "blue"))
            assert shown == CHANNELS[colour] or (may_lack and shown is None), (key, before, after)
        if before == after:
            assert "No effect" in details and "1 more step of this call did not run" in details
        else:
            assert f'+"Now {after}"' in details and f'"chosen": "{after}"' in details and "Status 201" in details
            assert "hush" not in details
    assert '+"Now red"' in following
    assert "Failed" in driver.value("[...document.querySelectorAll('.step a')].at(-1).click(); details.textContent")
    driver.act("press", key="v", timeout_millis=0)
    assert "No video was recorded" in driver.value("player.textContent")

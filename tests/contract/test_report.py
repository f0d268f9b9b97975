import html
import json
import shutil
import stat
from pathlib import Path

from tests.support.app import eventually
from tests.support.driver import refusal
from tests.support.records import har_entries, records, shown_last, video_seconds

MARKUP = """</script><img src=x onerror="window.ran=1"><!--<script>${data}&amp;"""
PAGE = f"""<title>{html.escape(MARKUP)}</title><button disabled>Locked</button><script>
for (const colour of ['red', 'lime', 'blue']) {{
  const button = document.body.appendChild(document.createElement('button'));
  button.textContent = colour + document.title;
  button.onclick = () => {{
    document.documentElement.style.background = colour;
    console.error(document.title);
    fetch('/status/200?' + colour).then(answer => answer.text());
  }};
}}</script>"""
SEEK = """new Promise(done => {
  const video = document.querySelector('video');
  video.addEventListener('seeked', () => done(video.currentTime), {once: true});
  [...document.querySelectorAll('.step button')].find(step => step.textContent.includes('Click “COLOUR')).click();
})"""
SHOWN = """(() => {
  const pen = new OffscreenCanvas(9, 9).getContext('2d');
  pen.drawImage(document.querySelector('video'), 0, 0, 9, 9);
  return [...pen.getImageData(4, 4, 1, 1).data].slice(0, 3).map(channel => channel > 127);
})()"""


def test_the_report_shows_a_session_as_text_and_a_step_seeks_its_video(new_panel, site, app):
    driver = new_panel()
    driver.must("network", operation="start")
    driver.go(site.page(PAGE))
    video = driver.must("video", operation="start", fps=30, max_width=320)["path"]
    seconds = {}
    for colour in ("red", "lime", "blue"):
        assert driver.click(colour + MARKUP)["verified"]
        seconds[colour] = driver.must("video", operation="status")["seconds"]
        eventually(lambda colour=colour: shown_last(video) == colour)
        if colour == "red":
            driver.must("video", operation="pause")
            driver.must("evaluate", expression="new Promise(done => setTimeout(done, 1500))")
            driver.must("video", operation="resume")
    assert refusal(driver.click("Locked", timeout_millis=100)) == "element_disabled"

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
    assert {file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == dict.fromkeys(names, 0o600)
    assert video_seconds(folder / "video.webm") > seconds["lime"]
    assert any(entry["request"]["url"].endswith("?blue") for entry in har_entries(folder / "network.har"))
    assert [line["text"] for line in records(folder / "console.ndjson")] == [MARKUP] * 3
    assert records(folder / "audit.ndjson")[-1]["outcome"] == "element_disabled"
    assert json.loads((folder / "masked.json").read_bytes())["records_not_masked"] == 0
    driver.must("video", operation="stop")

    driver.must(
        "navigate", file_path=str(shutil.copytree(folder, app.project / driver.panel_id) / page.name), wait="load"
    )
    driver.until("document.querySelector('video').seekable.length && document.querySelector('video').seekable.end(0)")
    assert driver.value("[document.querySelector('h1').textContent, !!window.ran]") == [MARKUP, False]
    shown = driver.value("[...document.querySelectorAll('#list li')].map(row => row.textContent)")
    clicked = next(place for place, row in enumerate(shown) if f"Click “lime{MARKUP}”Verified" in row)
    assert any("GET /status/200?lime" in row for row in shown[clicked : clicked + 3])
    assert any("Click “Locked”Refused" in row for row in shown)
    for colour, channels in (("blue", [0, 0, 1]), ("red", [1, 0, 0]), ("lime", [0, 1, 0])):
        assert abs(driver.value(SEEK.replace("COLOUR", colour)) - seconds[colour]) < 0.7
        eventually(lambda channels=channels: driver.value(SHOWN) == channels, 5)
    asked = driver.value("performance.getEntriesByType('resource').map(entry => entry.name.split('/').at(-1))")
    assert set(asked) <= {"video.webm"}
    assert driver.must("console", level="error", after_sequence=3)["page"]["lines"] == []

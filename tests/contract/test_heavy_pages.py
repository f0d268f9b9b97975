"""Pages that are large, or that never stop. The bounds are on counts and sizes."""

import json
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import shown
from tests.support.engines import on_one_engine
from tests.support.records import records


def test_a_flood_of_console_lines_keeps_the_newest_and_counts_the_rest(new_panel, site):
    driver = new_panel(url=site.page("Here"))
    driver.value(
        "for (let n = 1; n <= 2500; n++) console.log('line', n)"
    )  # Past two bursts and a full queue on Firefox.
    [last] = eventually(lambda: driver.must("console", after_sequence=2499)["page"]["lines"])
    assert (last["sequence"], last["text"]) == (2500, "line 2500")
    assert driver.must("console")["dropped"] == 1500


def test_a_logged_object_is_spelled_out_and_its_password_reaches_no_file(new_panel, site):
    driver = new_panel(url=site.page("Here"))
    driver.value("console.log('%s signs in', 'ada', {password: 'opensesame', tries: 2}, [1, 'a'])")
    [line] = eventually(lambda: driver.must("console")["page"]["lines"])
    assert line["text"] == 'ada signs in {password: "opensesame", tries: 2} [1, "a"]'
    report = Path(driver.must("export")["path"]).parent
    assert not [file for file in report.rglob("*.*") if b"opensesame" in file.read_bytes()]


def test_deep_nesting_says_what_was_left_out(browse):
    driver = browse("""<button>Top</button><script>
      let parent = document.body;
      for (let n = 0; n < 1100; n++) parent = parent.appendChild(document.createElement('div'));
      parent.append('Bottom')</script>""")
    snapshot = driver.snapshot()
    assert '"Top"' in snapshot and "[not read: nested more than 1000 deep]" in snapshot
    assert "[A part was not read: nested more than 1000 deep.]" in driver.must("read")["page"]["text"]


@on_one_engine  # Firefox does not load frames that deep. The bound on their number is in tests/scripted.
def test_frames_past_a_bound_say_that_they_were_left_out(browse):
    frames = {f"{depth}.html": f"<iframe src={depth + 1}.html></iframe>" for depth in range(1, 11)}
    assert browse("<iframe src=1.html></iframe>", frames).snapshot().endswith("[not read: frames nested over 10 deep]")


def test_a_choice_among_very_many_options(browse):
    driver = browse(f"<select aria-label=Part>{''.join(f'<option>Part {n}' for n in range(30_000))}</select>")
    result = driver.act("select", "Part", value="Part 29998")
    assert result["verified"] and 'value="Part 29998"' in shown(result)


def test_a_streams_last_read_settles_as_it_does_with_no_probe(browse):
    driver = browse("Here")
    race = """async (read) => {
      const start = (stream) => (stream.enqueue(1), stream.close());
      const [order, reader] = [[], new ReadableStream({start}).getReader()];
      await Promise.all([read(reader).then(() => order.push('read')), reader.closed.then(() => order.push('closed'))]);
      return order;
    }"""
    in_worker = f"({race})((reader) => reader.read()).then(postMessage)"
    worker = f"new Worker(URL.createObjectURL(new Blob([{json.dumps(in_worker)}])))"
    native = driver.value(f"new Promise((done) => {worker}.onmessage = (event) => done(event.data))")
    assert driver.value(f"({race})((reader) => reader.read())") == native


def test_a_body_of_thirty_megabytes_is_captured(browse, site):
    async def large(_):
        return web.Response(text="0123456789" * 3_000_000)

    driver = browse("Here")
    path = driver.must("network", operation="start", include_http_bodies=True, max_payload_bytes=10)["path"]
    try:
        driver.value(f"(await (await fetch('{site.route(large)}')).text()).length")
        [body] = eventually(lambda: [one for one in records(path) if one["kind"] == "http_response_body"], 40)
    finally:
        driver.must("network", operation="stop")
    assert body["payload_bytes"] == 30_000_000


def test_a_download_with_a_very_long_name(browse, site):
    async def file(_):
        return web.Response(
            text="Content", headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote('я' * 200)}.txt"}
        )

    driver = browse(f"<a href={site.route(file)}>Get</a>")
    [download] = driver.click("Get")["downloads"]
    done = driver.must("downloads", operation="wait", download_id=download["download_id"])
    assert Path(done["path"]).read_text() == "Content", done

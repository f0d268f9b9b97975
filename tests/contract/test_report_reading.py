"""One real session for each engine, and its report as a reader uses it in that engine."""

import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from horizon._history.causes import cause_of
from horizon._history.verdicts import verdict_of
from horizon.capture.masking import Masker
from horizon.capture.report import Judge, Session, write_report
from tests.support.driver import Driver, refusal
from tests.support.engines import on_one_engine
from tests.support.panels import DEFAULT_SIZE
from tests.support.passing_config import passing_config
from tests.support.records import records

SLOW, QUICK, SCRIPTED = 2, 8, 6
COUNTED = SLOW + QUICK + SCRIPTED
# The lower half of the page has a colour of its own for each count.
SHOP = """<title>Seed shop</title><p id=out>Empty</p>
<div id=half style="position:fixed;inset:50% 0 0;background:#000"></div>
<button onclick="count()">Next</button><button onclick="save()">Save</button><button onclick="track()">Track</button>
<button onclick="send()">Send</button><button onclick="count()">Pay 12.00</button><button disabled>Locked</button>
<script>
let n = 0, sent = 0;
function count() {
  out.textContent = `Count ${++n}`;
  half.style.background = `rgb(${n % 4 * 85} ${(n >> 2) % 4 * 85} ${(n >> 4) * 85})`;
}
const ask = (...given) => fetch(...given).then(answer => answer.text());
async function save() {
  await ask('/status/201', {method: 'POST', body: '{"plant":"fern"}'});
  count();
  out.textContent = 'Kept the marigold';
  console.warn('two\\n  lines');
  for (let time = 0; time < 5; time++) console.log('again');
}
const track = () => ask('/status/500?track').then(count);
const send = () => ask(sent++ ? '/status/200' : '/status/422', {method: 'POST', body: 'a=1'}).then(count);
</script>"""
HELPERS = """
const $ = selector => document.querySelector(selector);
const rows = (words = '') => [...document.querySelectorAll('#list a')].filter(row => row.textContent.includes(words));
const marked = () => $('#list [aria-current]');
const until = async look => { while (!look()) await new Promise(done => setTimeout(done, 5)) };
const type = words => { $('#search').value = words; $('#search').dispatchEvent(new Event('input')) };
const view = name => [...$('#views').children].find(button => button.textContent === name).click();
const isInSight = row => {
  const [box, list] = [row, $('#list')].map(one => one.getBoundingClientRect());
  return box.top >= Math.max(list.top, 0) - 1 && box.bottom <= Math.min(list.bottom, innerHeight) + 1;
};
async function countShown() {
  const isVideo = !$('#scrubber').hidden;
  if ($('#blank').textContent.includes('quick steps get only a few')) return null;
  await until(() => isVideo ? $('video.ready') : $('#picture').complete);
  const pen = new OffscreenCanvas(10, 10).getContext('2d');
  pen.drawImage($(isVideo ? 'video' : '#picture'), 0, 0, 10, 10);
  const [red, green, blue] = [...pen.getImageData(3, 8, 1, 1).data].map(channel => Math.round(channel / 85));
  return red + 4 * green + 16 * blue;
}
async function countsOf(some) {
  const counts = [];
  for (const row of some) { row.click(); counts.push(await countShown()) }
  return counts;
}"""


def work_in(driver, site):
    driver.go(site.page(SHOP))
    driver.must("video", operation="start", max_width=320)
    ref = driver.ref("Next")
    for number in range(SLOW + QUICK):
        driver.must("act", action="click", ref=ref)
        time.sleep(0.6 * (number < SLOW))  # An agent that thinks between its steps.
    driver.must("script", code=f"for _ in range({SCRIPTED}):\n    click('Next')")
    for name in ("Save", "Track"):
        assert driver.must("act", steps=[{"action": "click", "name": name}])["verified"]
    assert driver.call("act", action="click", name="Send")["rejected"]
    assert driver.must("act", action="click", name="Send")["verified"]
    for _ in range(3):
        assert refusal(driver.call("act", action="click", name="Pay 12.00")) == "approval_required"
    driver.must("video", operation="stop")
    assert refusal(driver.call("act", action="click", name="Locked", timeout_millis=50)) == "element_disabled"
    driver.must("close")


class Reader(Driver):
    def open(self, page):
        self.must("navigate", file_path=str(page), wait="load")

    def run(self, body):
        return self.must("evaluate", expression=f"(async () => {{ {HELPERS}\n{body} }})()", timeout_millis=40_000)[
            "page"
        ].get("value")

    def press(self, key):
        self.call("act", action="press", key=key, timeout_millis=0)


@pytest.fixture(scope="module")
def session(app, site, backend, _kept_panels):
    client = app.client(f"report-{backend}")
    with passing_config(app):
        app.configure(f'[workspaces.report-{backend}.policy]\napprove = "commitments"')
        work_in(driver := Driver.create(client, backend=backend), site)
    folder = shutil.copytree(Path(driver.must("export")["path"]).parent, app.project / driver.panel_id)
    client.close()
    with _kept_panels.browsing(site, backend) as browse:
        kept = browse()
        kept.must("resize", **DEFAULT_SIZE)
        reader = Reader(kept.client, kept.panel_id)
        yield SimpleNamespace(page=folder / "index.html", source=app.home / "files" / driver.panel_id, reader=reader)


@pytest.fixture
def reader(session):
    session.reader.open(session.page)
    return session.reader


def test_it_opens_on_the_failure_and_lists_what_went_wrong_with_no_capture(reader):
    seen = reader.run("""
      const opening = [$('#ending').textContent, marked().textContent, marked().hash, isInSight(marked())];
      const figures = [...$('#figures').children].map(one => [...one.children].map(part => part.textContent));
      const steps = [...document.querySelectorAll('.step a')].map(row => `${row.className} ${row.textContent}`);
      $('[value=Problems]').click();
      const problems = rows().map(row => row.textContent).join('\\n');
      $('[value=All]').click();
      const found = ['500', 'marigold'].map(words => (type(words), rows().map(row => row.textContent).join('\\n')));
      return {opening, figures: Object.fromEntries(figures), steps, problems, found};""")
    sentence, row, link, is_in_sight = seen["opening"]
    step = link.removeprefix("#step-")
    assert sentence == (
        f"The session ended on the last of 2 failures, at step {step}, Click “Locked”: the page had disabled it."
    )
    assert "Click “Locked”Failed" in row and is_in_sight
    assert (seen["figures"]["Failed"], seen["figures"]["Failed requests"]) == ("2", "2")
    assert "GET /status/500?track500" in seen["problems"] and "Pay" not in seen["problems"]
    assert "Click “Track”" in seen["found"][0] and "GET /status/500?track500" in seen["found"][0]
    assert 'Click “Save”Verified+"Kept the marigold"' in seen["found"][1] and "Next" not in seen["found"][1]
    asked, waited = [row for row in seen["steps"] if "Pay 12.00" in row]
    assert "Ask the person to approve" in asked and waited.startswith("plain") and "×3Waiting" in waited


def test_every_step_request_and_line_shows_its_own_picture_and_frame(reader):
    seen = reader.run("""
      const seen = {};
      for (const name of ['Before', 'After', 'Video']) {
        view(name);
        seen[name] = await countsOf([...rows('“Next”'), ...['/status/201', 'lines', 'track500'].flatMap(rows)]);
        seen.caption = $('#caption').textContent;
      }
      rows('“Locked”')[0].click();
      seen.uncovered = $('#caption').textContent;
      rows('/status/201')[0].click();
      return {...seen, details: $('#details').textContent};""")
    after = [*range(1, COUNTED + 1), COUNTED + 1, COUNTED + 1, COUNTED + 2]
    # A quick step may have no picture, but never another's.
    sure = {*range(1, SLOW + 1), COUNTED, COUNTED + 1, COUNTED + 2}
    for side, wanted in (("After", after), ("Video", after), ("Before", [count - 1 for count in after])):
        for shown, count in zip(seen[side], wanted, strict=True):
            assert shown == count or (shown is None and count not in sure), (side, seen[side])
    assert seen["caption"].startswith("Video, after") and seen["caption"].endswith("“Track”, which made this request")
    assert seen["uncovered"].startswith("The video does not cover this moment. This is the picture after step")
    assert '"plant": "fern"' in seen["details"]


def test_play_visits_each_step_and_leaves_a_click_alone(reader):
    seen = reader.run("""
      $('#speed').value = '4×';
      const steps = [...document.querySelectorAll('.step a')];
      const wanted = steps.slice(steps.indexOf(rows('“Next”')[0])).slice(0, 8);
      const visited = [];
      view('Video');
      wanted[0].click();
      $('#play').click();
      await until(() => {
        if (visited.at(-1)?.[0] !== marked().hash) visited.push([marked().hash, isInSight(marked())]);
        return visited.length === wanted.length;
      });
      const [clicked] = rows('“Save”');
      clicked.click();
      const count = await countShown();
      await new Promise(done => setTimeout(done, 300));  // Two more steps would have been played.
      const after = [marked() === clicked, count, $('#play').ariaLabel];
      return {visited, wanted: wanted.map(row => [row.hash, true]), after};""")
    assert seen["visited"] == seen["wanted"]
    assert seen["after"] == [True, COUNTED + 1, "Play"]


def test_the_console_has_levels_counts_and_line_breaks(reader):
    seen = reader.run("""
      $('[value=Console]').click();
      const repeats = rows('again').map(row => row.querySelector('.count').textContent);
      const info = $('[value=info]').textContent;
      $('[value=warning]').click();
      return [repeats, info, rows().map(row => row.querySelector('.what').innerText)];""")
    assert seen == [["×5"], "Info 5", ["two\n  lines"]]


def test_a_step_has_a_link_and_back_and_forward_follow_it(reader):
    reader.press("x")  # From a full history, Chromium first drops the entries of a page that got no real input.
    seen = reader.run("""
      const failure = marked().hash, [first, second] = rows('“Next”');
      first.click();
      second.click();
      history.back();
      await until(() => marked() === first);
      history.back();
      await until(() => marked().hash === failure);
      history.forward();
      await until(() => marked() === first);
      navigator.clipboard.writeText = async text => { window.copied = text };
      $('#copy').click();
      await until(() => $('#copied').textContent);
      return [copied === location.href, location.hash === first.hash, second.hash];""")
    assert seen[:2] == [True, True]
    reader.go(reader.value("location.href").partition("#")[0] + seen[2])
    reader.must("act", action="reload")
    assert reader.run("return [marked().hash, await countShown()]") == [seen[2], 2]


def test_the_picture_is_enlarged_by_key_and_nothing_is_clipped_on_a_phone(reader):
    width = "document.querySelector('#picture').offsetWidth"
    usual = reader.value(width)
    reader.press("f")
    assert reader.value(width) > usual > 800
    reader.press("Escape")
    assert reader.value(width) == usual
    reader.must("resize", width=360, height=740)
    try:
        assert reader.run("""
          scrollTo(0, 0);
          scrollTo(0, $('#list').getBoundingClientRect().top + 100 - innerHeight);
          rows().at(-1).click();
          return isInSight(marked());""")
        clipped = reader.run("""
          $('[value=Console]').click();
          const controls = [...document.querySelectorAll('main :is(button, input, select)')]
            .filter(one => one.offsetWidth);
          const isClipped = one => one.scrollWidth > one.clientWidth + 1
            || one.getBoundingClientRect().right > one.closest('.card').getBoundingClientRect().right;
          const clipped = controls.filter(isClipped).map(one => one.outerHTML);
          return [controls.length > 15, document.documentElement.scrollWidth <= 360, clipped];""")
        assert clipped == [True, True, []]
        reader.press("f")
        assert reader.value(width) == 1280
    finally:
        reader.must("resize", width=1280, height=800)


def rewritten(session, name, state, audit, source=None):
    folder = session.page.parent / name
    made = Session("p1", state, source or session.source, audit)
    session.reader.open(write_report(made, Masker(True), folder, Judge(verdict_of, cause_of)))
    return session.reader


@on_one_engine
def test_the_first_sentence_is_true_wherever_the_session_ends(session):
    audit = records(session.page.with_name("audit.ndjson"))
    sent = [event["outcome"] for event in audit].index("rejected")
    refused = "Click “Send”: the page refused it (POST /status/422: 422)."
    for number, (state, length, words, opens_on) in enumerate(
        [
            ("closed", sent - 1, ["The session ended with no failed step."], "Save"),
            ("interrupted", sent - 1, ["The session was interrupted with no failed step."], "Save"),
            (
                "closed",
                sent,
                ["no failed step, but step", "request that failed (GET /status/500?track: 500)."],
                "Track",
            ),
            ("open", sent + 1, ["The session was still open after a failure at step", refused], "Send”Failed"),
            ("closed", sent + 2, ["ended 1 action after a failure", "the same action worked at step"], "Send”Failed"),
            ("closed", sent + 5, ["ended on a wait for the person", "following a failure at step"], "Send”Failed"),
        ]
    ):
        reader = rewritten(session, f"ending-{number}", state, audit[:length])
        sentence, row = reader.run("return [$('#ending').textContent, marked().textContent]")
        assert all(part in sentence for part in words) and opens_on in row, (sentence, row)


@on_one_engine
def test_a_video_with_no_noted_frames_never_passes_one_off_as_a_quick_steps(session, tmp_path):
    source = shutil.copytree(session.source, tmp_path / "earlier")
    (source / "videos/v1.frames.ndjson").unlink()
    notes = records(source / "logs/steps.ndjson", "step")
    first = next(note["parts"][0] for note in notes if note["parts"][0]["outcome"] == "verified")
    (source / f"logs/pictures/{first['after']}.jpg").unlink()
    reader = rewritten(session, "earlier", "closed", records(session.page.with_name("audit.ndjson")), source)
    seen = reader.run("""
      const [slow, ...others] = rows('“Next”'), quick = [];
      slow.click();
      const missing = $('#blank').textContent;
      view('Video');
      const caption = $('#caption').textContent;
      for (const [index, row] of others.entries()) {
        row.click();
        if (($('#blank').textContent || $('#caption').textContent).includes('followed too soon'))
          quick.push([index + 2, await countShown()]);
      }
      return {missing, caption, quick};""")
    assert seen["missing"].startswith("No picture could be taken after step")
    assert seen["caption"].startswith("Video, after step")
    assert len(seen["quick"]) > SCRIPTED and all(shown in (wanted, None) for wanted, shown in seen["quick"])
    assert [COUNTED, COUNTED] in seen["quick"]


@on_one_engine
def test_a_long_session_shows_its_end_and_makes_only_the_rows_near_it(session, tmp_path):
    *_, failure, closing = audit = records(session.page.with_name("audit.ndjson"))
    click = next(event for event in audit if event["outcome"] == "verified")
    events = [{**event, "event_id": number} for number, event in enumerate([*[click] * 6_000, failure, closing])]
    reader = rewritten(session, "long", "closed", events, tmp_path)
    link, is_in_sight, rows = reader.run("return [marked().hash, isInSight(marked()), rows().length]")
    assert (link, is_in_sight) == ("#step-6001", True) and rows < 1_000
    reader.run("$('#list').scrollTop = 0; await until(() => $('#list [href=\"#step-1003\"]'))")

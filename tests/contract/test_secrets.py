"""A secret reaches its own origin, and comes back nowhere."""

import base64
import functools
import json
from pathlib import Path

import pyotp
import pytest

from tests.support.app import eventually
from tests.support.driver import refusal, shown
from tests.support.guarded import KEY, SECRET
from tests.support.pictures import colour, colours
from tests.support.records import colour_at, video_frames
from tests.support.site import USERNAME

TELLTALE = """<input id=f aria-label=Key><input id=p type=password aria-label=Password><p id=o></p>
    <button onclick="tell(f.value)">Tell</button><script>async function tell(value) {
      const coded = btoa(unescape(encodeURIComponent(value)));
      const forms = [value, value.toUpperCase(), encodeURIComponent(value), JSON.stringify({value}), coded];
      document.title = o.textContent = forms.join(' ');
      console.log(...forms);
      history.pushState(0, '', '?' + new URLSearchParams({value}));
      const line = new WebSocket('/socket');
      line.onopen = () => line.send(value);
      await fetch('/status/500?v=' + forms[2], {method: 'POST', body: forms[3], headers: {'X-Echo': coded}});
      throw Error(value);
    }</script>"""


@pytest.fixture
def config(site):
    tables = [
        f'[secrets."shop.{key}"]\norigins = ["{site.origin}"]\nenv = "TEST_{key.upper()}"\n'
        for key in ("secret", "card", "http")
    ]
    return "[browser.network]\nmask_credentials = false\n" + "".join(tables)


@pytest.fixture
def load(browse_under, config):
    return functools.partial(browse_under, config)


def test_a_filled_secret_leaves_no_trace(limited, config, site):
    page = limited(config, url=site.page(TELLTALE))
    replies = [page.must("network", operation="start", include_http_bodies=True)]
    replies += [
        page.fill("Key", "$shop.secret"),
        page.act("type", "Password", value="$shop.secret"),
        page.click("Tell"),
    ]
    assert [reply.get("verified") for reply in replies[1:]] == [True] * 3
    assert 'value="$shop.secret"' in shown(replies[1])
    assert "$shop.secret" in replies[3]["page"]["title"]
    assert eventually(lambda: site.seen("/status/500?v="))[-1].query["v"] == SECRET
    replies += [page.must(tool) for tool in ("snapshot", "read", "console", "panel", "tabs", "audit")]
    replies += [page.must("query", selector="*"), page.client.call("browser_list")]
    replies += [page.must("network_watch", include_payload=True, after_sequence=0, capture_id=replies[0]["capture_id"])]
    replies += [page.must("network", operation=one) for one in ("recent", "stop", "export")] + [page.must("export")]
    assert refusal(page.call("evaluate", expression="1")) == "action_not_allowed"
    page.go(site.page("Elsewhere"))
    assert page.value("1") == 1
    page.must("close")
    home = page.app.home
    files = [
        *home.glob("audit*"),
        *home.glob("*.log"),
        *filter(Path.is_file, (home / "files" / page.panel_id).rglob("*")),
    ]
    assert {".har", ".ndjson", ".html"} <= {file.suffix for file in files}
    for name, content in [("replies", json.dumps(replies).encode()), *((file, file.read_bytes()) for file in files)]:
        for trace in (b'4821"', b"4821\\", b"4821%22", b"4821&", base64.b64encode(SECRET.encode())[:16]):
            assert trace not in content, name


def test_the_targets_own_frame_decides(load, site):
    field = {"field.html": "<input aria-label=Inner>"}
    page = load("<input aria-label=Outer><iframe src={other}/field.html></iframe>", field)
    assert refusal(page.fill("Inner", "$shop.secret")) == "secret_origin_refused"
    assert refusal(page.fill("Outer", "$shop.secrte")) == "unknown_secret"
    assert 'value="$5.00"' in shown(page.fill("Outer", "$5.00"))
    inner = site.page("<input aria-label=Inner>")
    page.go(site.page(f"<input aria-label=Outer><iframe src={inner}></iframe>").replace(site.origin, site.other))
    assert refusal(page.fill("Outer", "$shop.secret")) == "secret_origin_refused"
    assert page.fill("Inner", "$shop.secret")["verified"]


def test_a_field_that_cuts_or_regroups_a_secret_shows_none_of_it(load):
    page = load(r"""<input aria-label=Short maxlength=6>
        <input aria-label=Card oninput="value=value.replace(/(\d{4})(?=\d)/g,'$1.')">""")
    cut, grouped = page.fill("Short", "$shop.card"), page.fill("Card", "$shop.card")
    assert (cut["verified"], grouped["verified"]) == (False, True)
    assert "4111" not in json.dumps([cut["page"].get("field_value"), shown(cut), shown(grouped), page.snapshot()])
    assert 'value="plain"' in shown(page.fill("Short", "plain"))


def test_a_screenshot_hides_the_field_and_an_echo(load):
    page = load("""<body style=margin:0><input aria-label=Key oninput="o.textContent = value"
        style="all:unset;display:block;width:300px;height:40px"><p id=o style="margin:0;font:30px/40px monospace">""")
    page.fill("Key", "$shop.secret")
    picture = Path(page.must("screenshot")["path"]).read_bytes()
    points = [(x, y) for x in (10, 120, 290) for y in (10, 30, 50, 70)]
    assert set(colours(picture, points)) == {(0, 0, 0)}
    pictures = Path(page.must("export")["path"]).parent.glob("pictures/*")
    after_the_fill = max(pictures, key=lambda file: int(file.stem)).read_bytes()
    assert max(map(max, colours(after_the_fill, points))) < 30


# The fields are red, so that any red in a picture is a leak.
CHECKOUT = """<style>input { all: unset; display: block; width: 300px; height: 40px; background: red }</style>
    <body style="margin:0;background:lime"><form id=pay hidden><input aria-label=Code autocomplete=one-time-code>
    <input aria-label="Card number"><input name=cvc aria-label=Digits></form>
    <input aria-label=Note style=background:blue><button onclick="pay.hidden = !pay.hidden">Toggle</button>"""


def test_recorded_pictures_hide_typed_codes_and_cards_and_the_agents_screenshot_does_not(limited, config, site):
    def reds(picture):
        return [red > 150 for red, _, _ in colours(picture, [(290, y) for y in (20, 60, 100)])]

    page = limited(config, url=site.page(CHECKOUT))  # No secret has been filled in a new panel.
    page.click("Toggle")
    for name, value in {"Code": "481516", "Card number": "4111 1111 1111 1111", "Digits": "737", "Note": "Hi"}.items():
        page.fill(name, value)
    path = page.must("video", operation="start", max_width=640)["path"]
    assert reds(Path(page.must("screenshot")["path"]).read_bytes()) == [True] * 3
    pictures = Path(page.must("export")["path"]).parent.glob("pictures/*")
    last = max(pictures, key=lambda file: int(file.stem)).read_bytes()
    assert reds(last) == [False] * 3 and colour(last, 290, 140)[2] > 200
    page.click("Toggle")
    page.must("video", operation="stop")
    frames = video_frames(path)
    assert not any(map(red_in, frames)) and colour_at(frames[-1], 0.1, 0.13) == "lime"


def test_a_secret_that_a_page_deals_out_to_boxes_is_concealed_in_each(load):
    deal = "[...event.data].slice(0, 6).forEach((one, at) => row.children[at].value = one); return false"
    page = load(f"<p id=row>{'<input maxlength=1>' * 6}</p><script>row.onbeforeinput = event => {{ {deal} }}</script>")
    page.act("fill", selector="input:first-child", value="$shop.card")
    assert page.snapshot().count('value="$shop.card"') == 6


def test_http_credentials_take_references(load, site):
    page = load("Start")
    given = {"username": USERNAME, "password": "$shop.http"}
    assert refusal(page.call("http_auth", **given, origin=site.other)) == "secret_origin_refused"
    page.must("http_auth", **given, origin=site.origin)
    assert page.go(f"{site.origin}/basic/")["status"] == 200


def test_a_key_gives_its_one_time_code(browse_under, site):
    config = f'[secrets."shop.code"]\norigins = ["{site.origin}"]\nenv = "TEST_KEY"\ntotp = true'
    page = browse_under(config, "<form action=/status/200><input name=one_time aria-label=Code></form>")
    reply = page.fill("Code", "$shop.code", submit=True)
    code = site.seen("one_time=")[-1].query["one_time"]
    assert pyotp.TOTP(KEY).verify(code, valid_window=1) and code not in json.dumps(reply)


# The secret is red on red, so that any red in a picture is a leak.
RESTLESS = """<body style="margin:0;height:3000px;background:blue;font:30px/40px monospace">
    <style>span { color: red; background: red } @keyframes slide { to { translate: 300px } }</style>
    <input aria-label=Key oninput="echo.textContent = value"><p style=margin-top:300px><span id=echo></span></p>
    <iframe id=frame srcdoc="<span style=color:red;background:red></span>"></iframe>
    <button onclick=stir()>Stir</button><script>
    async function repeat(step) {
      for (let i = 0; i < 40; i++) await new Promise(done => setTimeout(done, 15, step(i)));
    }
    async function stir() {
      const secret = echo.textContent;
      await repeat(i => scrollTo(0, i % 2 * 150));
      await repeat(i => echo.textContent = i % 2 ? secret : '');
      echo.style.cssText = 'display:inline-block;animation:slide .2s infinite alternate';
      await repeat(() => {});
      frame.contentDocument.querySelector('span').textContent = secret;
      await repeat(i => scrollTo(0, i % 2 * 150));
      echo.style.animation = '';
      document.body.style.background = 'lime';
      document.body.append('Settled');
    }</script>"""
HIGH, LOW = bytes(level > 150 for level in range(256)), bytes(level < 90 for level in range(256))


def red_in(frame):
    pixels = bytes(frame.reformat(320, 200, "rgb24").planes[0])
    # A loop over the pixels would take longer than the recording, so each channel's verdicts become one number.
    red, green, blue = (int.from_bytes(pixels[at::3].translate(table)) for at, table in enumerate((HIGH, LOW, LOW)))
    return bool(red & green & blue)


def test_a_video_hides_a_secret_that_scrolls_blinks_and_slides(load):
    page = load(RESTLESS)
    path = page.must("video", operation="start", fps=30, max_width=640)["path"]
    page.fill("Key", "$shop.secret")
    page.click("Stir")
    page.must("wait", text="Settled")
    page.must("video", operation="stop")
    frames = video_frames(path)
    assert not any(map(red_in, frames))
    # Only the secret is covered: it lies from 190 to 230 pixels down.
    assert [colour_at(frames[-1], across, 0.35) for across in (0.1, 0.9)] == ["black", "lime"]

"""`horizon capture` and `horizon.layout`."""

import json
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import psutil
import pytest

from horizon.capture.pictures import png_size
from horizon.layout import Refusal, capture
from tests.support.app import RunningApp
from tests.support.in_process import run_here
from tests.support.pictures import colour
from tests.support.site import Site


def png(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header, rows = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), (b"\0" + b"\xff\0\0" * width) * height
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


@pytest.fixture(scope="module")
def font_files():
    if not shutil.which("fc-match"):
        pytest.skip("No fontconfig to find a font's file with.")
    families = {"brand.ttf": "DejaVu Sans:bold", "other.ttf": "DejaVu Sans"}
    found = {name: subprocess.check_output(["fc-match", "-f", "%{file}", family]) for name, family in families.items()}
    return {name: Path(path.decode()).read_bytes() for name, path in found.items()} | {"bad.ttf": b"no font"}


class Captures:
    def __init__(self, folder, site):
        self.app, self.out = RunningApp(folder), folder / "shots"
        self.app.configure(f'[capture]\norigins = ["{site.origin}", "http://192.168.1.5", "http://169.254.169.254"]')

    def take(self, url, widths=(400,), **options):
        return capture(url, self.out, widths, home=self.app.home, **options)

    def refusal(self, url, widths=(400,), **options):
        with pytest.raises(Refusal) as refused:
            self.take(url, widths, **options)
        assert not self.out.exists()
        return refused.value


@pytest.fixture
def captures(tmp_path, site):
    return Captures(tmp_path, site)


def test_each_width_gets_its_picture_and_facts_with_scripts_forbidden(captures, site):
    url = site.page(
        """<body style="margin:0"><div style="width:500px;height:100px"></div>
        <button id=tiny style="width:30px;height:50px">x</button><button style="width:44px;height:44px">ok</button>
        <button hidden>h</button><a href=# style="position:absolute;left:-999px">skip</a>
        <picture><source media="(min-width:800px)" srcset=large.png><img src=small.png style="display:block"></picture>
        <img src=far.png loading=lazy style="position:absolute;top:8990px"><img src=absent.png loading=lazy hidden>""",
        {"large.png": png(80, 40), "small.png": png(20, 10), "far.png": png(10, 10)},
        {"Content-Security-Policy": "script-src 'none'"},
    )
    ran = run_here(
        captures.app, "capture", url, "--out", "shots", "--width", "375", "--width", "1000", "--require-images"
    )
    assert ran.returncode == 0, ran.stderr
    narrow, wide = json.loads(ran.stdout)
    sizes = ("width", "captured_width", "scroll_width", "horizontal_overflow", "page_height", "clipped")
    assert [narrow[name] for name in sizes] == [375, 500, 500, True, 9000, False]
    assert [wide[name] for name in sizes] == [1000, 1000, 1000, False, 9000, False]
    for entry, name, width in ((narrow, "small.png", 20), (wide, "large.png", 80)):
        picture = Path(entry["path"]).read_bytes()
        assert png_size(picture) == (entry["captured_width"], entry["captured_height"])
        assert colour(picture, 5, 8995) == (255, 0, 0)
        assert [(one["src"], one["natural_width"]) for one in entry["images"]] == [
            (url + name, width),
            (url + "far.png", 10),
        ]
        assert [(one["id"], one["width"], one["height"]) for one in entry["small_targets"]] == [("tiny", 30, 50)]
        assert entry["fonts_measured"] and entry["rendered_fonts"]


def test_late_content_is_waited_for_and_long_lists_and_pages_are_cut(captures, site):
    with Site() as undeclared:
        url = site.page(
            f"""<style>@font-face {{font-family:Bad;src:url(none.ttf)}}</style>
            <body dir=rtl style="font-family:Bad;margin:0;width:600px"><img src={undeclared.origin}/pixel>
            <script>alert(1); new EventSource("/stream"); onload = async () => {{
            await fetch("/delay/700"); document.body.innerHTML = "<p><a href=#>x</a>".repeat(250) }}</script>"""
        )
        [entry] = captures.take(url, max_height=1_000)
        assert undeclared.requests == []
    assert (len(entry["small_targets"]), entry["small_targets_total"]) == (200, 250)
    first = entry["small_targets"][0]
    assert first["x"] + first["width"] == pytest.approx(600, abs=1) == entry["captured_width"]
    assert entry["clipped"] and entry["captured_height"] == 1_000 < entry["page_height"]
    assert entry["fonts"] == [{"family": "Bad", "weight": "normal", "style": "normal", "status": "error"}]
    assert undeclared.port in [block["port"] for block in entry["blocked"]]


async def test_no_measure_skips_the_facts_and_nothing_is_overwritten(captures, site):
    captures.out.mkdir()
    (captures.out / "400.png").write_text("mine")
    last = site.page("<div style='height:900px'></div><style>body{margin:0}</style>")
    first = site.page(f"<script>fetch('/delay/60000'); setTimeout(() => location = '{last}', 200)</script>")
    [entry] = captures.take(first, measure=False)
    assert entry["status"] == 200
    assert (entry["url"], entry["captured_height"], entry["fonts_measured"]) == (last, 900, False)
    assert not {"small_targets", "images", "fonts", "rendered_fonts"} & set(entry)
    assert (captures.out / "400.png").read_text() == "mine"


def test_each_failed_image_is_named(captures, site):
    whole = png(300, 300)
    files = {
        "good.png": whole,
        "good.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>',
        "junk.png": b"no picture",
        "rotten.png": whole[:45] + bytes(len(whole) - 45),
    }
    html = "".join(f"<img src={name}>" for name in (*files, "absent.png"))
    files["inner.html"] = "<img src=good.png><img src=junk.png><img loading=lazy style=margin-top:9000px src=far.png>"
    files["outer.html"] = "<img src=framed.png><iframe sandbox src=inner.html></iframe>"
    url = site.page(
        f'{html}<iframe src=outer.html></iframe><img alt=none><p style="background:url(back.png),url(good.svg)">x',
        files,
    )
    refusal = captures.refusal(url, require_images=True, measure=False)
    assert refusal.code == "capture_images_failed"
    failed = ("junk.png", "rotten.png", "absent.png", "back.png", "framed.png", "far.png")
    assert refusal.page["images"] == [url + name for name in failed]
    assert all(source in str(refusal) for source in refusal.page["images"])


FACES = """<style>
@font-face {font-family:"Brand Sans"; src:url(brand.ttf); font-weight:300 800}
@font-face {font-family:Other; src:url(other.ttf)}
@font-face {font-family:Idle; src:url(other.ttf?idle)}
@font-face {font-family:Bad; src:url(bad.ttf)}
@font-face {font-family:Latin; src:url(brand.ttf?latin)}
@font-face {font-family:Digits; src:url(brand.ttf?digits); unicode-range:U+20,U+30-39}
</style><p style="font:650 16px 'Brand Sans'">Tea <span>🫖</span> time 🫖<p style="font-family:Bad">Bad
<p style="font-family:Latin">中文 中文 中文<p style="font-family:Digits,Other">No digits here"""


def test_fonts_that_drew_their_text_pass(captures, site, font_files):
    url = site.page(FACES, font_files, {"Content-Security-Policy": "script-src 'none'"})
    [entry] = captures.take(url, require_fonts=["brand sans:650:normal", "Brand Sans:bold:normal", "Other:400:normal"])
    assert {"family": "Brand Sans", "weight": "300 800", "style": "normal", "status": "loaded"} in entry["fonts"]
    assert {font["custom"] for font in entry["rendered_fonts"]} == {True, False}


def test_each_way_for_a_font_to_fail_is_told_apart(captures, site, font_files):
    reasons = {
        "Absent:400:normal": "missing",
        "Brand Sans:900:normal": "missing",
        "Brand Sans:400:italic": "missing",
        "Idle:400:normal": "unloaded",
        "Bad:400:normal": "error",
        "Latin:400:normal": "fallback",
        "Digits:400:normal": "fallback",
    }
    refusal = captures.refusal(site.page(FACES, font_files), require_fonts=list(reasons), measure=False)
    assert refusal.code == "capture_fonts_failed"
    assert {one["font"]: one["reason"] for one in refusal.fields["failed"]} == reasons


def test_a_redirect_to_an_undeclared_origin_is_not_followed(captures, site):
    refusal = captures.refusal(f"{site.origin}/redirect?to={site.other}/not-captured")
    assert refusal.code == "capture_origin_not_declared" and site.other in str(refusal)
    assert not any(request.path == "/not-captured" for request in site.requests)


def test_a_page_that_never_loads_runs_out_of_time(captures, site):
    assert captures.refusal(site.page("<img src=/delay/60000>"), timeout_seconds=2).code == "capture_timeout"


def test_a_budget_that_ends_while_the_browser_starts_leaves_no_process(captures, site):
    before = set(psutil.Process().children())
    assert captures.refusal(site.origin, timeout_seconds=0.05).code == "capture_timeout"
    assert set(psutil.Process().children()) <= before


def test_a_huge_page_is_refused(captures, site):
    assert captures.refusal(site.page("<div style='width:20000px;height:20000px'>")).code == "capture_too_large"


@pytest.mark.parametrize("url", ["http://127.0.0.1:9/", "http://192.168.1.5/", "http://169.254.169.254/"])
def test_undeclared_and_private_origins_are_refused_with_no_browser(captures, url):
    with (captures.app.home / "config.toml").open("a") as config:
        config.write('\n[browser]\nchromium_path = "/absent"')
    assert captures.refusal(url).code == "capture_origin_not_declared"


@pytest.mark.parametrize(
    "options",
    [
        {"widths": []},
        {"widths": [0]},
        {"widths": [100_000]},
        {"widths": range(400, 500)},
        {"timeout_seconds": float("nan")},
        {"require_fonts": ["Inter"]},
        {"require_fonts": ["Inter:0:normal"]},
        {"require_fonts": ["Inter:400:wavy"]},
        {"url": "file:///etc/hostname"},
    ],
    ids=str,
)
def test_bad_options_are_refused(captures, site, options):
    assert captures.refusal(**{"url": site.origin, **options}).code == "invalid_capture_options"


def test_the_command_prints_a_refusal_as_json(captures, site):
    ran = captures.app.run("capture", site.origin, "--out", "shots", "--width", "wide")
    assert (ran.returncode, json.loads(ran.stdout)["error"]["code"]) == (1, "invalid_capture_options")
    assert "widths" in ran.stderr

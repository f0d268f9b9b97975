"""Query, read, evaluate, console, resize and screenshots."""

import base64
import stat
from pathlib import Path

import pytest

from tests.support.app import eventually
from tests.support.driver import refusal
from tests.support.pictures import colour


def test_query(place):
    page = place("""<button>Save all</button><button>Save</button><p id=h></p><b hidden>Secret</b><p>Total: <b>12</b>
        <script>h.attachShadow({mode:'closed'}).innerHTML = '<button>Shadowed</button>'</script>""")

    def names(**wanted):
        return [node["name"] for node in page.must("query", **wanted)["page"]["nodes"]]

    assert names(role="button") == ["Save all", "Save", "Shadowed"]
    assert names(role="button", name="save") == ["Save", "Save all"]
    assert names(text="total: 12") == ["Total: 12"]
    assert names(text="Secret") == []
    limited = page.must("query", selector="button", max_results=1)
    assert (limited["total"], limited["truncated"]) == (3, True)
    assert limited["page"]["nodes"][0]["ref"] == page.ref("Save all")


def test_read(place, site):
    page = place("""<h1>Title</h1><p>See <a href=/a>this link</a> now.</p><ul><li>One<li>Two</ul>
        <table><tr><td>a<td>b</table><p hidden>No</p>""")
    assert page.must("read")["page"]["text"] == "# Title\nSee this link now.\n- One\n- Two\na | b"
    links = page.must("read", format="links")["page"]["links"]
    assert links == f'link "this link" [ref={page.ref("this link")}] "{site.origin}/a"'


def test_read_pages_a_long_text_without_loss(place):
    words = [f"wört{number}" for number in range(2000)]
    page = place(f"<p>{' '.join(words)}</p>")
    parts = [page.must("read", max_bytes=1200)]
    while parts[-1].get("truncated"):
        parts.append(page.must("read", cursor=parts[-1]["cursor"], max_bytes=1200))
    assert " ".join(part["page"]["text"] for part in parts).split() == words


def test_evaluate(browse):
    page = browse("<p id=p></p>Page<script>var mine = 7</script>")
    for expression, value in {
        "mine": 7,
        "undefined": None,
        "Promise.resolve({a: [1, null, 'ü']})": {"a": [1, None, "ü"]},
        "await Promise.resolve(2)": 2,
        "const a = 1; a + 1": 2,
        "const a = 2; a + 1": 3,
        "[NaN, 5n, p, new Set([1])]": ["NaN", "5", "<p#p>", [1]],
        "(o => (o.o = o))({})": {"o": "[circular]"},
    }.items():
        assert page.value(expression) == value, expression
    for faulty in ("nothing.here", "1 +", "Promise.reject(Error('no'))"):
        result = page.call("evaluate", expression=faulty)
        assert refusal(result) == "evaluation_failed"
        assert result["page"]["exception"]
    assert (
        refusal(page.call("evaluate", expression="new Promise(() => {})", timeout_millis=100)) == "evaluation_timeout"
    )
    assert page.must("evaluate", expression="'x'.repeat(99999)")["truncated"]


def test_a_value_that_the_page_keeps_from_being_encoded_is_refused(browse):
    page = browse("Page<script>JSON.stringify = () => undefined</script>")
    assert refusal(page.call("evaluate", expression="new Date()")) == "evaluation_failed"


def test_console(browse):
    page = browse("")
    start = page.must("console", level="error")["next_sequence"]
    page.value("console.log('plain', 1); console.warn('careful'); setTimeout(() => { throw Error('broken') })")

    def lines(**more):
        return page.must("console", after_sequence=start, **more)["page"]["lines"]

    assert eventually(lambda: lines(level="error"))[0]["uncaught"]
    assert [(line["level"], line["text"]) for line in lines()] == [
        ("info", "plain 1"),
        ("warning", "careful"),
        ("error", "Error: broken"),
    ]


@pytest.fixture
def painted(browse):
    return browse("""<body style=margin:0><div style="height:2000px;background:#00f"></div>
        <button aria-label=Red style="all:unset;display:block;width:120px;height:40px;background:#f00"></button>""")


def test_screenshots_of_the_viewport_the_page_and_a_ref(painted):
    def shot(x, y, **arguments):
        result = painted.must("screenshot", **arguments)
        assert stat.S_IMODE(Path(result["path"]).stat().st_mode) == 0o600
        return result["width"], result["height"], colour(Path(result["path"]).read_bytes(), x, y)

    assert shot(5, 5) == (800, 600, (0, 0, 255))
    assert shot(5, 2020, full_page=True)[1:] == (2040, (255, 0, 0))
    assert shot(60, 20, ref=painted.ref("Red")) == (120, 40, (255, 0, 0))
    assert painted.value("[innerWidth, innerHeight]") == [800, 600]


def test_an_annotated_screenshot_draws_refs_and_leaves_no_trace(painted):
    before = painted.value("document.documentElement.outerHTML")
    plain, marked = (painted.must("screenshot", full_page=True, annotate=on, inline=on) for on in (False, True))
    assert colour(Path(plain["path"]).read_bytes(), 1, 1990) != colour(Path(marked["path"]).read_bytes(), 1, 1990)
    assert base64.b64decode(marked["image"]["data"]).startswith(b"\xff\xd8")
    assert marked["inline_scale"] < 1
    assert painted.value("document.documentElement.outerHTML") == before


def test_a_screenshot_can_load_and_resize_first(browse):
    page = browse()
    result = page.must("screenshot", html="<body style=background:#0f0>", width=400, height=300, wait_millis=10)
    assert (result["width"], result["height"]) == (400, 300)
    assert colour(Path(result["path"]).read_bytes(), 9, 9) == (0, 255, 0)
    assert page.must("resize", width=1280, height=800) == {"width": 1280, "height": 800}
    assert page.value("[innerWidth, innerHeight]") == [1280, 800]


def test_a_search_by_text_finds_what_the_snapshot_shows(place):
    page = place("""<style>p::after { content: "Saving" }</style><a href=/x>Linked</a><p></p>
        <details><summary>More</summary>Folded</details>""")
    found = {text: page.must("query", text=text)["page"]["nodes"] for text in ("Linked", "Saving", "Folded")}
    assert {text: [node["role"] for node in nodes] for text, nodes in found.items()} == {
        "Linked": ["link"],
        "Saving": ["generic"],
        "Folded": [],
    }


def test_a_script_may_await_at_its_top_level(browse):
    driver = browse("<p>Hello")
    for script, value in (
        ("let a = await 1; a", 1),
        ("let a = await 2\n+ 3\na; // a; 9", 5),
        ("const b = await 'x; y'\nfor (const c of b) { await c } `${b};\n}`", "x; y;\n}"),
        ("await (Promise.resolve({a: 1}));", {"a": 1}),
        ("var kept = async () => await 4; 0", 0),
        ("window.runs = 0; await 0; runs++; [await kept(), runs]", [4, 1]),
    ):
        assert driver.value(script) == value, script
    assert "SyntaxError" in driver.call("evaluate", expression="await (")["page"]["exception"]

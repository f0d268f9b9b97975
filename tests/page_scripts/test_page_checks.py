"""What a check of a page's layout finds, and which elements it blames."""

FINDINGS = """
import { checkMethods } from "./inspect/page_checks.js";
export async function run(_, touch) {
  const findings = await checkMethods.checkLayout({ touch });
  return Object.fromEntries(findings.map(({ rule, elements }) => [rule, elements.map(({ selector }) => selector)]));
}
"""

STYLES = """
import { checkMethods } from "./inspect/page_checks.js";
export const run = (element, name) => checkMethods.styles({ element, names: [name] })[name];
"""

WIDE = "style='width:2000px;height:10px'"
VIEWPORT = "<meta name=viewport content='width=device-width'>"
SOUND_IMAGE = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
BROKEN_IMAGE = "data:image/png;base64,AAAA"


def test_overflow_is_blamed_on_the_outermost_element_that_causes_it(table):
    cases = [
        ("<p>Narrow</p>", {}),
        (f"<div id=outer {WIDE}><div {WIDE}></div></div>", {"overflow": ["#outer"]}),
        (f"<div style='overflow:auto'><div {WIDE}></div></div>", {}),
        (f"<div style='overflow:auto'><div {WIDE}></div></div><div id=free {WIDE}></div>", {"overflow": ["#free"]}),
        (f"<p id=word>{'w' * 400}</p>", {"overflow": ["#word"]}),
        (f"<style>body {{ direction: rtl }}</style><div id=left {WIDE}></div>", {"overflow": ["#left"]}),
        ("<a href=# style='position:absolute;left:-9999px'>Skip</a>", {}),
    ]
    table(FINDINGS, [(markup, False, expected) for markup, expected in cases])


def test_a_phone_needs_a_viewport_and_controls_of_24_pixels(table):
    def button(width, height, more=""):
        return f"{VIEWPORT}<button id=go style='padding:0;width:{width}px;height:{height}px;{more}'></button>"

    cases = [
        ("<p>Words</p>", True, {"viewport": []}),
        (button(23, 23), True, {"small_target": ["#go"]}),
        (button(23, 23), False, {}),
        (button(24, 24), True, {}),
        (button(100, 20), True, {}),
        (button(10, 10, "visibility:hidden"), True, {}),
        (f"{VIEWPORT}<p>A footnote in a sentence of some length<a href=#>1</a></p>", True, {}),
    ]
    table(FINDINGS, cases)


def test_an_image_that_does_not_decode_is_broken(table):
    cases = [
        (f"<img src='{SOUND_IMAGE}'>", {}),
        (f"<p id=back style='background:url({BROKEN_IMAGE})'>Words</p>", {"broken_image": ["#back"]}),
        (f"<p hidden style='background:url({BROKEN_IMAGE})'>Words</p>", {}),
        (f"<video id=film poster='{BROKEN_IMAGE}'></video>", {"broken_image": ["#film"]}),
        ("<img alt='No source yet'>", {}),
    ]
    table(FINDINGS, [(markup, False, expected) for markup, expected in cases])


def test_a_style_is_read_by_either_spelling(table):
    markup = "<p style='font-size:20px;--mainColour:red'></p>"
    table(STYLES, [(markup, "fontSize", "20px"), (markup, "font-size", "20px"), (markup, "--mainColour", "red")])

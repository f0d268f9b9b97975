"""Text counts as readable only if a person could make it out."""

TEXT = """
import { visibleText } from "./snapshot/readable_text.js";
export const run = () => visibleText({ most: 1000 }).text;
"""

_HIDING = [
    "display:none",
    "visibility:hidden",
    "opacity:0.01",
    "filter:opacity(0)",
    "font-size:1px",
    "color:transparent",
    "color:#fefefe",
    "color:navy; background:navy",
    "position:absolute; left:-9999px",
    "text-indent:-9999px",
    "height:0; overflow:hidden",
    "position:absolute; clip:rect(0,0,0,0)",
    "clip-path:inset(50%)",
    "clip-path:circle(0)",
]
_HARMLESS = [
    "opacity:0.5",
    "color:white; background:black",
    "color:white; background:linear-gradient(black, navy)",
    "color:transparent; background:linear-gradient(red, blue) text",
    "margin-top:5000px",
    "clip-path:inset(1px)",
]


def test_styles_that_hide_words_and_styles_that_do_not(table):
    cases = [(style, "") for style in _HIDING] + [(style, "Words") for style in _HARMLESS]
    table(TEXT, [(f"<p style='{style}'>Words</p>", text) for style, text in cases])


def test_layout_becomes_white_space(table):
    cases = [
        ("<p>One <b>bold</b>er</p><p>Two<br>Three</p>", "One bolder\nTwo\nThree"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a\tb\nc\td"),
        ("<details><summary>More</summary>Folded</details>", "More"),
        ("<div style='height:20px; overflow:auto'><p style=margin-top:500px>Far down</p></div>", "Far down"),
    ]
    table(TEXT, cases)


def test_light_words_are_read_where_a_picture_is_behind_them(table):
    def over(picture, style="top:0"):
        words = f"<b style='position:absolute;left:0;color:white;{style}'>Words</b>"
        return f"<div style=position:relative>{picture}{words}</div>"

    canvas = "<canvas width=200 height=50></canvas>"
    cases = [
        (over(canvas), "Words"),
        (over("<div style='height:50px;background:linear-gradient(black, navy)'></div>"), "Words"),
        (over(canvas, "top:80px"), ""),
        (over(canvas, "top:0;background:white"), ""),
        (over(canvas, "top:0;opacity:0"), ""),
        (over(canvas.replace("<canvas", "<canvas style=opacity:0")), ""),
        (over("<img width=200 height=50>"), ""),
    ]
    table(TEXT, cases)

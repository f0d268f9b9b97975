"""An element is out of reach if no scrolling would bring it into view."""

OUT_OF_REACH = """
import { isOutOfReach } from "./dom/offscreen.js";
export const run = (target) => isOutOfReach(target);
"""


def _box(style, content="Words", target=True):
    return f"<div style='width:100px; height:100px; {style}' {'data-target' if target else ''}>{content}</div>"


def _inside(outer, inner):
    return _box(outer, _box(inner), target=False)


def test_on_the_page(table):
    cases = [
        (_box(""), False),
        (_box("position:absolute; top:5000px"), False),
        (_box("position:absolute; left:5000px"), False),
        (_box("position:absolute; left:-50px"), False),
        (_box("position:absolute; left:-9999px"), True),
        (_box("position:absolute; top:-9999px"), True),
        (_box("margin-left:-9999px"), True),
        (_box("position:fixed; top:5000px"), True),
        (_box("position:fixed; right:0; transform:translateX(100%)"), True),
        (_box("position:absolute; left:5000px") + "<style>body { overflow-x: hidden }</style>", True),
        ("<div inert><button data-target>Save</button></div>", True),
    ]
    table(OUT_OF_REACH, cases)


def test_within_another_element(table):
    cases = [
        (_inside("position:fixed; left:-100px", ""), True),
        (_inside("position:fixed; left:-100px", "position:absolute; left:100px"), False),
        (_inside("position:absolute; left:-9999px", "position:fixed; left:0; top:0"), False),
        (_inside("position:relative; overflow:auto", "position:absolute; left:3000px"), False),
        (_inside("position:relative; overflow:auto", "position:absolute; left:-3000px"), True),
        (_inside("position:relative; overflow:auto; direction:rtl", "position:absolute; left:-3000px"), False),
        (_inside("position:relative; overflow:hidden", "position:absolute; left:100%"), True),
        (_inside("overflow:hidden", "position:absolute; left:300px"), False),
    ]
    table(OUT_OF_REACH, cases)


def test_a_carousels_next_slide_is_within_reach(table):
    slides = _box("position:absolute", target=False) + _box("position:absolute; left:100%")
    table(OUT_OF_REACH, [(_box("position:relative; overflow:hidden", slides, target=False), False)])

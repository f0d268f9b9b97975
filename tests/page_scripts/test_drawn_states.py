"""Ticks and choices that a page only draws."""

STATES = """
import { pageLines } from "./snapshot/lines.js";
export const run = () => pageLines().filter((line) => line.id).map((line) => line.details.states.join());
"""

SQUARE = "display: inline-block; width: 16px; height: 16px; border: 1px solid gray; vertical-align: middle"
TICK = "<svg width=14 height=14><path d='M2 7 L6 11 L13 2' fill=none stroke={} stroke-width=2 /></svg>"
PILL = "display: inline-block; position: relative; width: 40px; height: 20px; border-radius: 10px; background: gray"
KNOB = "position: absolute; top: 2px; width: 16px; height: 16px; border-radius: 8px; background: white"


def item(words, more="", tag="div"):
    return f"<{tag} onclick=1 {more}>{words}</{tag}>"


def boxed(mark="", style=""):
    return item(f"<span class=a style='{SQUARE}; {style}'>{mark}</span> Gift wrap")


def switch(left):
    return item(f"<span style='{KNOB}; left: {left}px'></span>", f"style='{PILL}'")


def test_a_mark_in_a_small_box_is_a_tick(table):
    cases = [
        (boxed(), [""]),
        (boxed("✓"), ["checked"]),
        (boxed(TICK.format("black")), ["checked"]),
        (boxed(TICK.format("white")), [""]),
        (boxed(TICK.format("white"), "background: blue"), ["checked"]),
        (boxed() + boxed(style="background: blue"), ["", "checked"]),
        ((boxed() + boxed("✓")).replace("class=a", "class=a onclick=1"), ["", "", "", "checked"]),
        # Colour swatches.
        (boxed() + boxed(style="background: red") + boxed(style="background: blue"), ["", "", ""]),
        (item(f"<span style='{SQUARE}'>✓</span> Approve", tag="button"), [""]),
        (switch(2) + switch(22), ["", "checked"]),
    ]
    table(STATES, cases)


def test_an_item_that_stands_out_from_its_like_is_chosen(table):
    strong = "style='background: navy; color: white'"
    cells = "<b>Ada</b> <i>Lunch</i> <u>9:30</u>"
    cases = [
        (item("S") + item("M", "class=is-selected") + item("L"), ["", "selected", ""]),
        (item("S") + item("M", "class=tabActive") + item("L"), ["", "selected", ""]),
        (item("S") + item("M", strong) + item("L"), ["", "selected", ""]),
        (item("S") + item("M <span>✓</span>") + item("L"), ["", "checked", ""]),
        (item(cells) + item(cells, strong) + item(cells), ["", "highlighted", ""]),
    ]
    table(STATES, cases)


def test_other_reasons_to_stand_out_are_no_choice(table):
    strong = "style='background: navy; color: white'"
    cases = [
        (item("S") + item("M") + item("L"), ["", "", ""]),
        (item("Cancel", tag="button") + item("Skip", tag="button") + item("Go", strong, "button"), ["", "", ""]),
        (item("Archive") + item("Copy") + item("Delete", strong), ["", "", ""]),
        ("<ul><li><a href=a>One</a><li><a href=b>Two</a><ul></ul><li><a href=c>Three</a><ul></ul></ul>", ["", "", ""]),
        ("<ul><li>Fast<li>Small<li><a href=a>Free</a><li>See <a href=b>more</a></ul>", ["", ""]),
        (item("Edit") + item("Copy") + item("Remove", f"class=danger {strong}"), ["", "", ""]),
        ((item("Odd") + item("Even", strong)) * 2 + item("Odd"), [""] * 5),
        (item("S") + item("M", "class=not-selected"), ["", ""]),
        (item("S") + item("M", "class=active:underline"), ["", ""]),
        (item("A", "style='color: red'") + item("B", strong) + item("C"), ["", "", ""]),
    ]
    table(STATES, cases)

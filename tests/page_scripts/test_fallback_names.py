"""What a person would call a control that has no accessible name."""

GUESS = """
import { guessedName } from "./aria/fallback_names.js";
import { roleOf } from "./aria/roles.js";
export const run = (target) => guessedName(target, roleOf(target));
"""

TICK = """
import { tickOf } from "./aria/fallback_names.js";
export const run = (target) => tickOf(target);
"""


def test_a_field_is_named_by_the_words_beside_it(table):
    cases = [
        ("<p>City <input data-target></p>", "City"),
        ("<div><label>City</label><div><input data-target></div></div>", "City"),
        ("<p><input data-target><label>City</label></p>", "City"),
        ("<p>Options <input type=checkbox data-target> Gift wrap</p>", "Gift wrap"),
        ("<table><tr><td>City<td><input data-target></table>", "City"),
        ("<p><input data-target> kg</p>", ""),
        ("<p>Phone <input> <input data-target></p>", ""),
        ("<p>City <button>Help</button><input data-target></p>", ""),
        ("<p><span hidden>City</span><input data-target></p>", ""),
        ("<div><p>Two<br>lines</p><input data-target></div>", ""),
        ("<div><label>Tags</label><div>urgent <input style=width:10px data-target></div></div>", "Tags"),
    ]
    table(GUESS, cases)


def test_a_button_is_named_by_its_tooltip_or_its_icon(table):
    cases = [
        ("<button data-tooltip=Archive><i class=fa-box></i></button>", "Archive"),
        ("<button data-tooltip=true></button>", ""),
        ("<button><i class='fa fa-solid fa-trash'></i></button><i class='fa fa-solid'></i>", "fa-trash"),
        ("<button><i class='icon-lg css-1x9f3k'></i></button>", ""),
        ("<button><svg width=16 height=16 data-icon=pencil></svg></button>", "pencil"),
        ("<button><svg width=16 height=16><use href=#printer /></svg></button>", "printer"),
        ("<button><img src='/icons/download.png?v=2' width=16 height=16></button>", "download"),
        ("<button><svg width=300 height=200 data-icon=chart></svg></button>", ""),
        ("<button><i class=fa-play hidden></i><i class=fa-pause></i></button>", "fa-pause"),
    ]
    table(GUESS, cases)


def test_a_shape_is_named_by_the_text_on_it(table):
    drawing = "<svg><g><rect width=100 height=40 data-target /><text x={} y=25>Start</text></g></svg>"
    table(GUESS, [(drawing.format(20), "Start"), (drawing.format(200), "")])


def test_a_tick_marks_a_choice_but_not_a_command(table):
    cases = [
        ("<div role=menu><p data-target><i class=icon-check></i>Bold</p></div>", True),
        ("<div role=menu><p data-target><i class=icon-check style=opacity:0></i>Bold</p></div>", False),
        ("<div role=menu><p data-target><i class=icon-copy></i>Copy</p></div>", None),
        ("<div><p data-target><i class=icon-check></i>Approve</p></div>", None),
        ("<div><p data-target><i class=check></i>Name</p><p><i class=check hidden></i>Date</p></div>", True),
    ]
    table(TICK, cases)

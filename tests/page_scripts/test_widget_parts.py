"""Which element a person points at to use a control."""

FACE = """
import { faceOf } from "./widgets/widget_parts.js";
export const run = (target) => faceOf(target).localName;
"""

OWN_COVER = """
import { isOwnCover } from "./widgets/widget_parts.js";
export const run = (target) => isOwnCover(target, document.getElementById("cover"));
"""

_SPECK = "style='position:absolute; width:1px; height:1px; clip:rect(0,0,0,0)'"


def test_a_hidden_input_is_used_through_what_is_drawn_for_it(table):
    cases = [
        ("<label><input type=checkbox data-target>Agree</label>", "input"),
        ("<label><input type=checkbox style=opacity:0 data-target>Agree</label>", "input"),
        ("<label><input type=checkbox hidden data-target>Agree</label>", "label"),
        (f"<input type=radio id=a {_SPECK}><label for=a>Small</label>", "label"),
        ("<input type=file id=a hidden><label for=a>Upload</label>", "label"),
        ("<input type=file id=a hidden><label for=a hidden>Upload</label>", "input"),
        (f"<p style=height:20px><input type=checkbox {_SPECK} data-target></p>", "p"),
        (f"<p style=height:600px><input type=checkbox {_SPECK} data-target></p>", "input"),
        ("<p>Leave empty<input style='position:absolute; left:-9999px' data-target></p>", "input"),
        ("<img usemap=#m width=50 height=50><map name=m><area href=/ shape=default data-target></map>", "img"),
        (f"<div style=height:200px><textarea {_SPECK} data-target></textarea><p>let x</p></div>", "div"),
    ]
    table(FACE, cases)


def test_a_cover_is_part_of_the_widget_or_foreign_to_it(table):
    over = "id=cover style='position:absolute; inset:0'"
    cases = [
        (f"<div style=position:relative><input data-target><span {over}>Email</span></div>", True),
        (f"<div style=position:relative><input data-target><button {over}>Clear</button></div>", False),
        (f"<div style=position:relative><input data-target><input><span {over}></span></div>", False),
        (f"<div style='position:relative; height:500px'><input data-target><p {over}></p></div>", False),
        ("<div><input data-target><p id=cover style='position:fixed; inset:0'></p></div>", False),
        (f"<input data-target><div {over}></div>", False),
        (f"<div style=position:relative><button data-target>Pay</button><p {over}>Loading</p></div>", False),
        (f"<div style=position:relative><canvas data-target></canvas><p {over}>Paused</p></div>", False),
        ("<svg><rect width=50 height=50 data-target /><text id=cover y=20>Node</text></svg>", True),
    ]
    table(OWN_COVER, cases)

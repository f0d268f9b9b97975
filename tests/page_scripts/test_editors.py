"""An editor's text has the lines that a person would count."""

TEXT = """
import { valueOf } from "./aria/roles.js";
export const run = (target) => valueOf(target);
"""


def test_the_text_of_an_editor_that_is_edited_in_place(table):
    cases = [
        ("<p>One</p><p>Two</p>", "One\nTwo"),
        ("<p>One</p><p><br></p><p>Three</p>", "One\n\nThree"),
        ("One<br>Two<br>", "One\nTwo"),
        ("<p> One \n <b>bold</b>er </p>", "One bolder"),
        ("<pre>if x:\n    pass</pre>", "if x:\n    pass"),
        ("Two&nbsp; spaces&#x200b;", "Two  spaces"),
        ("<p><span contenteditable=false aria-hidden=true>Write here</span><br></p>", ""),
        ("Ask <span contenteditable=false>@ada</span>", "Ask @ada"),
        ("Shown<span hidden> and not</span>", "Shown"),
    ]
    table(TEXT, [(f"<div contenteditable>{content}</div>", text) for content, text in cases])


def test_the_text_of_an_editor_with_a_hidden_input_is_what_it_draws(table):
    editor = """<div style=height:200px><textarea style='position:absolute; opacity:0' data-target>x</textarea>
    <div>1 2 3</div><div style=cursor:text>{}</div></div>"""
    cases = [
        ("<div>one</div><div>two</div>", "one\ntwo"),
        ("<div>one</div><div><br></div><div>three</div>", "one\n\nthree"),
        ("<div>one</div><p style=height:16px></p><div>two</div>", "one\ntwo"),
        ("<div>one</div><div style=cursor:pointer>Run</div>", "one"),
    ]
    table(TEXT, [(editor.format(lines), text) for lines, text in cases])

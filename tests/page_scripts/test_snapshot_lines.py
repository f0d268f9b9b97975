"""The lines that a snapshot has for a page that stands still. A `*` stands for a ref."""

from horizon._page.lines import make_line

ROWS = """
import { rowOf } from "./snapshot/line_details.js";
import { shownLines } from "./snapshot/lines.js";
export const run = () => shownLines().map(rowOf);
"""
BOX = "display:inline-block;width:16px;height:16px;background:#888"


def spelled(rows):
    lines = (make_line(depth, role, name, "*" * bool(ref), details or {}) for depth, role, name, ref, details in rows)
    return [line.text.replace("[ref=*]", "*") for line in lines]


def test_names_follow_the_accessible_name_rules(table):
    cases = [
        (
            '<span id=a hidden>Billing</span><span id=b hidden>name</span><input aria-labelledby="a b" aria-label=No>',
            ['textbox "Billing name" *'],
        ),
        ("<input aria-label=Labelled placeholder=Loses>", ['textbox "Labelled" *']),
        ("<label for=c>By for</label><input id=c>", ['textbox "By for" *']),
        ("<input placeholder=Hinted>", ['textbox "Hinted" *']),
        ("<input type=submit>", ['button "Submit" *']),
        ('<button><img alt=Print src="data:,"></button>', ['button "Print" *']),
        ("<button title=Titled></button>", ['button "Titled" *']),
        ("<button><svg width=9 height=9><title>Drawn</title></svg></button>", ['button "Drawn" *']),
        ("<button><span aria-hidden=true>x</span>Close</button>", ['button "Close" *', '  "xClose"']),
        ('<style>#g::before{content:"Generated"}</style><button id=g></button>', ['button "Generated" *']),
    ]
    table(ROWS, cases, spelled)


def test_states_and_values(table):
    cases = [
        ("<input type=checkbox checked aria-label=A>", ['checkbox "A" * [checked]']),
        ("<fieldset disabled><button>B</button></fieldset>", ['button "B" * [disabled]']),
        ("<button aria-expanded=true>C</button>", ['button "C" * [expanded]']),
        ("""<input aria-label=D value='say "hi"' required>""", [r'textbox "D" * [required] value="say \"hi\""']),
        (
            "<select aria-label=E><option>One<option selected>Two</select>",
            ['combobox "E" * value="Two"', '  options "One" "Two"'],
        ),
        ("<details><summary>F</summary>Folded away</details>", ['button "F" * [collapsed]']),
        ("<div role=switch aria-checked=true>G</div>", ['switch "G" * [checked]']),
        (
            '<div aria-label=Terms style="height:40px;overflow:auto"><p style=height:400px>Long</p></div>',
            ['region "Terms" * [scrollable]', '  "Long"'],
        ),
    ]
    table(ROWS, cases, spelled)


def test_text_is_read_as_it_is_drawn(table):
    options = "".join(
        f"<div role=option style='position:absolute;top:{top}px'>{name}</div>"
        for name, top in (("C", 60), ("A", 0), ("B", 30))
    )
    cases = [
        ("<p>10<sup>2</sup> m<sup>2</sup> <a href=/a>$19<sup>99</sup></a>", ['"10^2 m2"', 'link "$19^99" *']),
        ("<div><code style=white-space:pre>if x:\n  <b>y</b>()</code></div>", [r'"if x:\n  y()"']),
        ("<p>Not\n  <code>this\n  one</code>", ['"Not this one"']),
        (
            """<p hidden>a</p><p style=visibility:hidden>b</p><p style=opacity:0>c</p><template>d</template>
            <p style="height:0;overflow:hidden">e</p><dialog>f</dialog><input type=hidden value=g><script>//h</script>
            <p id=h>unslotted</p><script>h.attachShadow({mode:'open'})</script><p>Drawn</p>""",
            ['"Drawn"'],
        ),
        (
            "<h1>Behind</h1><dialog id=d><button>Agree</button></dialog><script>d.showModal()</script>",
            ["dialog [modal]", '  button "Agree" *', 'heading "Behind" [level=1]'],
        ),
        (
            f"<div role=listbox style='position:relative;height:90px'>{options}</div>",
            ['listbox "" *', '  option "A" *', '  option "B" *', '  option "C" *'],
        ),
    ]
    table(ROWS, cases, spelled)


def test_what_a_person_can_use_has_one_line_and_a_trap_has_none(table):
    cases = [
        (
            "<div onclick=0><table style=cursor:pointer><tr><td>14<td>15</table></div>",
            ["table", "  row", '    cell "14" *', '    cell "15" *'],
        ),
        (
            "<div ondblclick=0><ul><li><b>notes.txt</b> <i>today</i><li><b>plan.md</b> <i>today</i></ul></div>",
            ["list", '  listitem "notes.txt today" *', '  listitem "plan.md today" *'],
        ),
        (
            f"""<label><input type=checkbox checked style='position:absolute;opacity:0'><span style='{BOX}'></span>
            Gift</label>""",
            ['checkbox "Gift" * [checked]'],
        ),
        (
            """<x-sound tabindex=0>Sound</x-sound><script>customElements.define('x-sound', class extends HTMLElement {
            constructor() { super(); Object.assign(this.attachInternals(), {role: 'switch', ariaChecked: 'true'}) }
            })</script>""",
            ['switch "Sound" * [checked]'],
        ),
        ("<p><input type=checkbox><span>Repeat daily</span></p>", ['checkbox "Repeat daily" *']),
        (f"<button class='btn small'><i class='ico ico-trash' style='{BOX}'></i></button>", ['button "ico-trash" *']),
        (
            "<svg width=200 height=90><path id=link d='M5 5Q150 5 190 80' fill=none stroke=red onclick=0 /></svg>",
            ['clickable "" * hint="link"'],
        ),
        (
            f'<div role=button tabindex=0 aria-label=Save><span onclick=0 style="{BOX}"></span></div>',
            ['button "Save" *'],
        ),
        ('<input name=trap style="position:absolute;top:-3000px"><div inert><button>Behind</button></div>', []),
        (
            '<div contenteditable aria-label=Note style="white-space:pre"><div>a:</div><div>  b</div></div>',
            [r'textbox "Note" * value="a:\n  b"'],
        ),
    ]
    table(ROWS, cases, spelled)

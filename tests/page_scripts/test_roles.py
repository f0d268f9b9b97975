"""Roles, states and values. The roles are those of HTML-AAM, as far as a snapshot shows them."""

ROLE = """
import { roleOf } from "./aria/roles.js";
export const run = (target) => roleOf(target);
"""

DETAILS = """
import { detailsOf, roleOf } from "./aria/roles.js";
export const run = (target, part) => detailsOf(target, roleOf(target))[part];
"""


def test_an_element_has_the_role_that_html_gives_it(table):
    cases = [
        ("<a href=/x>Go</a>", "link"),
        ("<a>Go</a>", ""),
        ("<input>", "textbox"),
        ("<input type=unheard-of>", "textbox"),
        ("<input type=search>", "searchbox"),
        ("<input type=number>", "spinbutton"),
        ("<input type=range>", "slider"),
        ("<input type=image>", "button"),
        ("<input list=cities><datalist id=cities></datalist>", "combobox"),
        ("<input list=missing>", "textbox"),
        ("<select></select>", "combobox"),
        ("<select multiple></select>", "listbox"),
        ("<select size=3></select>", "listbox"),
        ("<header></header>", "banner"),
        ("<footer></footer>", "contentinfo"),
        ("<article><header data-target></header></article>", ""),
        ("<output></output>", "status"),
        ("<svg><title>Chart</title></svg>", "img"),
        ("<svg></svg>", ""),
        ("<div contenteditable></div>", "textbox"),
        ("<div contenteditable=false></div>", ""),
        ("<div contenteditable><p contenteditable data-target></p></div>", ""),
        ("<form><input name=localName><input name=getAttribute></form>", "form"),
    ]
    table(ROLE, cases)


def test_a_declared_role_counts_if_it_is_known_and_hides_no_control(table):
    cases = [
        ("<div role=tab></div>", "tab"),
        ("<div role=TAB></div>", "tab"),
        ("<div role='toggle switch checkbox'></div>", "switch"),
        ("<button role=toggle></button>", "button"),
        ("<div role=image></div>", "img"),
        ("<ul role=presentation></ul>", ""),
        ("<button role=none></button>", "button"),
        ("<div role=iframe></div>", ""),
        ("<input type=password role=button>", "textbox"),
    ]
    table(ROLE, cases)


def test_states(table):
    cases = [
        ("<input type=checkbox>", []),
        ("<input type=checkbox checked>", ["checked"]),
        ("<input type=checkbox aria-checked=true>", []),
        ("<input type=checkbox checked id=a><script>a.indeterminate = true</script>", ["mixed"]),
        ("<div role=checkbox aria-checked=mixed></div>", ["mixed"]),
        ("<button aria-pressed=true></button>", ["pressed"]),
        ("<fieldset disabled><input data-target></fieldset>", ["disabled"]),
        ("<fieldset disabled><legend><input data-target></legend></fieldset>", []),
        ("<details><summary data-target>More</summary></details>", ["collapsed"]),
        ("<details open><summary data-target>More</summary></details>", ["expanded"]),
        ("<a href=/ aria-current=page>Home</a>", ["current"]),
        ("<a href=/ aria-current=false>Home</a>", []),
        ("<div role=columnheader aria-sort=descending></div>", ["descending"]),
        ("<div role=columnheader aria-sort=none></div>", []),
        ("<input readonly required>", ["readonly", "required"]),
        ("<input type=email value=nobody>", []),  # A browser flags it only once a person has edited it.
        ("<input aria-invalid=true>", ["invalid"]),
        ("<input type=date>", ["type=date"]),
        ("<input type=password value=hunter2>", ["filled"]),
    ]
    table(DETAILS, [(markup, "states", states) for markup, states in cases])


def test_values(table):
    cases = [
        ("<input value=Ada>", "Ada"),
        ("<input type=password value=hunter2>", None),
        ("<input type=checkbox value=yes>", None),
        ("<input type=submit value=Send>", None),
        ("<select><option value=1>One<option value=2 selected>Two</select>", "Two"),
        ("<select multiple><option selected>One<option>Two<option selected>Three</select>", "One, Three"),
        ("<progress value=3 max=10></progress>", "3 of 10"),
        ("<progress></progress>", None),
        ("<div role=slider aria-valuenow=2></div>", "2"),
        ("<div role=slider aria-valuenow=2 aria-valuetext=Medium></div>", "Medium"),
    ]
    table(DETAILS, [(markup, "value", value) for markup, value in cases])

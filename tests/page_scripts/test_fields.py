"""Which field an element stands for, what kind it is, and which values a picker takes."""

FIELD = """
import { elementOf } from "./dom/element_ids.js";
import { fieldMethods } from "./input/fields.js";
export function run(element, part, anyKind) {
  const facts = fieldMethods.field({ element, anyKind });
  return part === "id" ? elementOf(facts.id).id : facts[part];
}
"""

NORMAL_VALUE = """
import { fieldMethods } from "./input/fields.js";
export const run = (element, value) => fieldMethods.normalValue({ element, value });
"""

CHECKED = """
import { readChecked } from "./input/checkables.js";
export const run = (element) => readChecked(element, true).state;
"""

NOT_EDITABLE = {"thrown": "element_not_editable"}


def test_a_field_has_a_kind(table):
    cases = [
        ("<input>", "kind", "line"),
        ("<input type=password>", "kind", "line"),
        ("<input readonly>", "kind", "line"),
        ("<input type=number>", "kind", "number"),
        ("<textarea></textarea>", "kind", "lines"),
        ("<input type=date>", "kind", "picked"),
        ("<input type=range>", "kind", "picked"),
        ("<div contenteditable>Dear Ann</div>", "kind", "rich"),
        ("<input type=checkbox>", "kind", NOT_EDITABLE),
        ("<select><option>One</select>", "kind", NOT_EDITABLE),
        ("<input disabled>", "kind", {"thrown": "element_disabled"}),
        # For `type`, it is enough that keys do not press it.
        ("<canvas tabindex=0></canvas>", "kind", True, "keys"),
        ("<div role=gridcell tabindex=0>7</div>", "kind", True, "keys"),
        ("<button>Go</button>", "kind", True, NOT_EDITABLE),
    ]
    table(FIELD, cases)


def test_a_label_or_a_wrapper_stands_for_its_one_field(table):
    cases = [
        ("<label for=mail>Mail</label><input id=mail>", "id", "mail"),
        ("<div role=combobox><input id=city></div>", "id", "city"),
        ("<div>Name <input id=shown><input type=hidden><input hidden></div>", "id", "shown"),
        ("<div contenteditable id=editor><p data-target>Dear Ann</p></div>", "id", "editor"),
        ("<div><template shadowrootmode=open><input id=inner></template></div>", "id", "inner"),
        ("<div><input><input></div>", "id", NOT_EDITABLE),
    ]
    table(FIELD, cases)


def test_the_decimal_sign_is_that_of_the_stated_language(table):
    cases = [
        ("<p lang=de><input data-target>", "decimalSign", ","),
        ("<p lang=de><input data-target lang=en-GB>", "decimalSign", "."),
        ("<p lang=de><input data-target type=number>", "decimalSign", "."),
        ("<input lang='not a language'>", "decimalSign", ""),
    ]
    table(FIELD, cases)


def test_a_picker_takes_only_a_value_that_it_would_keep(table):
    invalid = {"thrown": "invalid_value"}
    cases = [
        ("<input type=date>", "2027-03-04", "2027-03-04"),
        ("<input type=date>", "", ""),
        ("<input type=date>", "4 March 2027", invalid),
        ("<input type=date>", "2027-02-30", invalid),
        ("<input type=color>", "#FF8800", "#ff8800"),
        ("<input type=color>", "orange", invalid),
        ("<input type=range max=10 step=2>", "4", "4"),
        ("<input type=range max=10 step=2>", "5", invalid),
        ("<input type=range max=10>", "11", invalid),
        ("<input type=range max=0>", " ", invalid),
    ]
    table(NORMAL_VALUE, cases)


def test_the_state_of_what_can_be_checked(table):
    cases = [
        ("<input type=checkbox checked>", "true"),
        ("<input type=checkbox id=all><script>all.indeterminate = true</script>", "mixed"),
        ("<div role=switch>Sound</div>", "false"),
        ("<button aria-pressed=true>Bold</button>", "true"),
        ("<button>Save</button>", {"thrown": "not_checkable"}),
    ]
    table(CHECKED, cases)

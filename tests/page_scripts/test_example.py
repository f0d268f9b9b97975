"""How to write a table test of the page scripts.

`table(module, cases)` runs all the cases in one page load, on each engine, and names every case that fails.

- `module` is JavaScript, written as if it were a file in assets/page, with each import at the start of a line. It
  exports `run`, which may be async. It runs in the library's private world, and is loaded afresh for each case.
- A case is `(markup, expected)`, or `(markup, *arguments, expected)`. The markup becomes the body of a page of 1280 by
  800. Then `run(target, *arguments)` is called. `target` is the element with `data-target`, or else the first.
- The result comes back as JSON, so expect lists rather than tuples, and None for undefined. An error or a refusal
  comes back as `{"thrown": message}`.
- A third argument, `read`, turns each result into what is compared.
- The markup's scripts run in the page's world, under the probe. Only the body is replaced between cases, so give each
  custom element a name of its own.

What needs real input, frames or a closed root that the parser made belongs in tests/contract.
"""

ROLE_AND_NAME = """
import { nameOf } from "./aria/accessible_names.js";
import { roleOf } from "./aria/roles.js";
export const run = (target) => [roleOf(target), nameOf(target, roleOf(target))];
"""

HEARS_POINTER = """
import { hears } from "./dom/dom.js";
export const run = (target) => hears(target);
"""


def test_an_element_has_a_role_and_a_name(table):
    cases = [
        ("<button>Save</button>", ["button", "Save"]),
        ("<label>Email <input data-target></label>", ["textbox", "Email"]),
        ("<div role=switch aria-label=Sound></div>", ["switch", "Sound"]),
    ]
    table(ROLE_AND_NAME, cases)


def test_the_probe_tells_of_listeners(table):
    cases = [
        ("<p id=a>Open</p><script>a.addEventListener('click', () => {})</script>", True),
        ("<p id=a>Open</p><script>a.addEventListener('animationend', () => {})</script>", False),
    ]
    table(HEARS_POINTER, cases)

"""Which controls a click or a key sets off, and how they are described for an approval."""

SET_OFF = """
import { activated } from "./approvals/commitments.js";
export const run = (target, key, ...held) => activated(target, key, held).map((one) => one.name);
"""

DESCRIBED = """
import { activated } from "./approvals/commitments.js";
export const run = (target, part) => activated(target)[0].control[part];
"""


def test_what_a_click_sets_off(table):
    cases = [
        ("<button>Pay</button>", ["Pay"]),
        ("<button>Pay <b data-target>$5</b></button>", ["Pay $5", "$5"]),
        ("<label for=pay>Go on</label><button id=pay aria-label=Pay></button>", ["Pay"]),
        ("<div onclick=1>Buy <b data-target>Now</b></div>", ["Now", "Buy Now"]),
        ("<div style='cursor: pointer'>Buy <b data-target>Now</b></div>", ["Now", "Buy Now"]),
        ("<div>Buy <b data-target>Now</b></div>", ["Now"]),
        ("<button><i>shopping_cart</i>Buy</button>", ["Buy"]),
        ("<label><input type=radio>Pay by card</label>", []),
        ("<div role=tab><b data-target>Pay</b></div>", []),
    ]
    table(SET_OFF, cases)


def test_what_a_key_sets_off(table):
    buttons = "<button type=button>Back</button><button>Pay</button><button>Save</button>"
    line, lines = (
        f"<form>{one}{buttons}</form>" for one in ("<input data-target>", "<textarea data-target></textarea>")
    )
    cases = [
        ("<button>Pay</button>", "Enter", ["Pay"]),
        ("<button>Pay</button>", " ", ["Pay"]),
        ("<button>Pay</button>", "Tab", []),
        (f"<form>{buttons}<button data-target>Help</button></form>", "Enter", ["Help"]),
        (line, "Enter", ["Pay"]),
        (line, " ", []),
        (lines, "Enter", []),
        (lines, "Enter", "Control", ["Pay"]),
        ("<input form=f><form id=f></form><button form=f>Pay</button>", "Enter", ["Pay"]),
        (f"<div role=dialog><input data-target>{buttons}</div>", "Enter", ["Back", "Pay", "Save"]),
        (f"<input>{buttons}", "Enter", []),
        ("<input><button accesskey=P>Pay</button>", "p", "Alt", ["Pay"]),
        ("<input><button accesskey=P>Pay</button>", "p", []),
    ]
    table(SET_OFF, cases)


def test_how_a_control_is_described(table):
    cases = [
        ("<button aria-label='Place order'>Go</button>", "labels", ["Go", "Place order"]),
        ("<input type=submit value=Pay>", "labels", ["Pay"]),
        ("<button>Pay</button>", "kind", "button"),
        ("<a href=#>Pay</a>", "kind", "button"),
        ("<a href=/pay>Pay</a>", "kind", "link"),
        ("<p>See how to <a data-target href=/pay>pay</a>", "kind", "reference"),
        ("<nav><a data-target href=/pay>Pay</a></nav>", "kind", "reference"),
        ("<nav><a data-target href=/pay style='background: gold'>Pay</a></nav>", "kind", "link"),
        ("<button aria-expanded=false>Pay</button>", "kind", "reference"),
        ("<form><input autocomplete=cc-number><button data-target>Go</button></form>", "takes_card", True),
        ("<form><input name=city><button data-target>Go</button></form>", "takes_card", False),
        ("<form><button>Back</button><button data-target>Go</button></form>", "is_main", True),
        ("<form><button data-target>Back</button><button>Go</button></form>", "is_main", False),
    ]
    table(DESCRIBED, cases)

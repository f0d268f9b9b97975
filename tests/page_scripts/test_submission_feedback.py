"""What a press would submit, and which messages and invalid fields are gathered afterwards."""

from tests.page_scripts.mutations import RECORDS_OF

SUBMITTER = """
import { submitterOf } from "./verify/submission_feedback.js";
export const run = (target) => [submitterOf(target).kind, submitterOf(target).label];
"""

FEEDBACK = f"""
import {{ feedback }} from "./verify/submission_feedback.js";
{RECORDS_OF}
const flagsOf = (one) => Object.keys(one).filter((key) => one[key] === true).sort().join(" ");
"""
MESSAGES = f"""{FEEDBACK}
export const run = (form, change) =>
  Object.fromEntries(feedback(recordsOf(change), form).messages.map((one) => [one.words, flagsOf(one)]));
"""
INVALID = f"""{FEEDBACK}
export const run = (form, change) =>
  feedback(recordsOf(change), form).invalid.map((one) => [one.name, one.words, flagsOf(one)]);
"""


def test_a_formatted_phrase_may_be_an_alert_of_its_own(table):
    table(MESSAGES, [("<p id=p>Note</p>", "p.innerHTML = '<b role=alert>Taken</b>'", {"Taken": "alert"})])


def test_what_a_press_would_submit(table):
    cases = [
        ("<form><button><b data-target>Save</b></button></form>", ["form", "Save"]),
        ("<input type=submit value=Send form=f><form id=f></form>", ["form", "Send"]),
        ("<form><button data-target type=button>More</button></form>", ["button", "More"]),
        ("<button>Save</button>", ["button", "Save"]),
        ("<a href=#>Save</a>", ["control", "Save"]),
        ("<div>Save</div>", ["control", "Save"]),
        ("<div>Save ten per cent on all orders until Friday</div>", ["control", ""]),
        ("<input aria-label=City>", ["field", "City"]),
        ("<input type=search aria-label=Products>", ["field", "Search"]),
        ("<input aria-label=City role=combobox aria-expanded=true>", ["", "City"]),
        ("<textarea aria-label=Note></textarea>", ["", "Note"]),
        ("<a href=/next>Next</a>", ["", ""]),
        ("<button aria-haspopup=menu>Add</button>", ["", ""]),
        ("<input type=checkbox aria-label=Subscribe>", ["", ""]),
    ]
    table(SUBMITTER, cases)


def test_a_new_message_is_gathered_with_its_looks(table):
    icon = '<i style="display: inline-block; width: 16px; height: 16px; background: red"></i>'
    drawn = [
        ("<p>Name is <b>too</b> short</p>", {"Name is too short": ""}),
        ("<p role=alert>No</p>", {"No": "alert"}),
        ("<div class=toast><p>No</p></div>", {"No": "alert"}),
        ("<p class=field-error>No</p>", {"No": "marked"}),
        ('<p class="error-boundary invalid:border-red">Hello</p>', {"Hello": ""}),
        ('<p style="color: crimson">No</p>', {"No": "red"}),
        (f"<div role=status>{icon}<span>No</span></div>", {"No": "alert red"}),
        ('<p role=status style="background: green">Yes</p>', {"Yes": "alert good"}),
        ("<p data-type=success>Yes</p>", {"Yes": "good"}),
        ('<p style="position: fixed">Hello</p>', {"Hello": "floats"}),
        ("<h2>Delivery</h2>", {"Delivery": "heading"}),
        ("<div><input><p>Too short</p></div>", {"Too short": "byField"}),
        ("<table><tr><td>Failed</table>", {"Failed": "inData"}),
        ("<ul><li>Failed</ul>", {"Failed": "inData"}),
        ("<ul class=errors><li>Failed</ul>", {"Failed": "marked"}),
        ("<p hidden>Failed</p>", {}),
        ("<button>Try again</button><p role=tooltip>Required</p>", {}),
        ("<p>* 42</p>", {}),
    ]
    page = "<p>An old error</p><div id=out></div>"
    table(MESSAGES, [(page, f"out.innerHTML = '{markup}'", messages) for markup, messages in drawn])


def test_an_old_message_is_gathered_if_it_is_revealed_or_rewritten(table):
    cases = [
        ("<p id=note hidden>Too short</p>", "note.hidden = false", {"Too short": ""}),
        ("<p id=note>Fine</p>", "note.firstChild.data = 'Too short'", {"Too short": ""}),
        ("<p id=note>Too short</p>", "note.title = 'Hint'", {}),
    ]
    table(MESSAGES, cases)


def test_invalid_fields_are_gathered_with_what_is_said_of_them(table):
    def form(attributes=""):
        notes = "<p id=hint>For receipts</p><p id=fault class=error>Needs an @</p><p id=unseen hidden>Taken</p>"
        return f"<form><input id=mail aria-label=Mail {attributes}>{notes}</form>"

    refuse = "mail.ariaInvalid = 'true'"
    elsewhere = "<form></form><input aria-label=Mail aria-invalid=true>"
    cases = [
        (form(), refuse, [["Mail", "", "empty touched"]]),
        (form("value=ann aria-describedby=hint"), refuse, [["Mail", "For receipts", "touched"]]),
        (form("value=ann aria-describedby='hint fault'"), refuse, [["Mail", "Needs an @", "touched"]]),
        (form("value=ann aria-errormessage=unseen"), refuse, [["Mail", "", "touched"]]),
        (form("value=ann aria-invalid=true"), "", [["Mail", "", ""]]),
        (form("value=ann aria-invalid=true"), "document.forms[0].innerHTML += ''", [["Mail", "", "touched"]]),
        (form("hidden"), refuse, []),
        (elsewhere, "", []),
    ]
    table(INVALID, cases)

"""How a submission is judged from its requests and from what the page then says."""

import pytest

from horizon._page.lines import make_line
from horizon._page.rejection import Submission, alert_of
from horizon.capture.request import Request

SITE = "https://shop.test"
FORM = [
    make_line(0, "heading", "New customer", ""),
    make_line(0, "textbox", "Email", "e1"),
    make_line(0, "", "Fields with a star are required", ""),
    make_line(0, "button", "Save", "e2"),
]
ANY_BUTTON = {"is_sure": False, "is_button": True, "has_sent_a_form": False, "label": "More"}
A_CHOICE = {**ANY_BUTTON, "is_button": False}


def text(words, **looks):
    return {**alert_of(words), "alert": False, **looks}


def invalid(name="Email", words="", *, empty=False, touched=True):
    return {"name": name, "words": words, "empty": empty, "touched": touched}


def request(url, status=200, *, method="POST", kind="fetch", redirected=False, error=None):
    address = SITE + url if url.startswith("/") else url
    return Request("1", address, method, kind, redirected, status=status, error=error, ended=True)


def submission(*messages, fields=(), new_fields=(), **changes):
    """Unless `changes` say otherwise, a click on the Save button of FORM."""
    usual = {
        "is_sure": True,
        "is_button": False,
        "has_sent_a_form": True,
        "label": "Save",
        "url": f"{SITE}/customers/new",
        "requests": [],
        "before": FORM,
        "entered": [],
        "last_refusal": [],
        "feedback": {"messages": [*messages], "invalid": [*fields], "fieldNames": [*new_fields]},
    }
    return Submission(**usual | changes)


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


@cases(
    {
        "an alert of a failure": submission(alert_of("Could not save the customer")),
        "a demand in plain text": submission(text("Email is required")),
        "a failure in German": submission(alert_of("Speichern fehlgeschlagen")),
        "an error in an unknown language": submission(text("Sähköposti puuttuu", marked=True)),
        "red words by a field": submission(text("Sähköposti puuttuu", red=True, byField=True)),
        "a deed that is the reason": submission(text("This team is archived", marked=True)),
        "an error by a field in a table": submission(text("Must be a number", inData=True, byField=True)),
        "an alert after any button": submission(alert_of("Something went wrong"), **ANY_BUTTON),
        "a red toast after a hasty Saved": submission(
            text("Quota reached", alert=True, red=True, floats=True), text("Saved"), requests=[request("/save")]
        ),
        "the same refusal again": submission(
            text("Email is taken"),
            before=[*FORM, make_line(0, "", "Email is taken", "")],
            last_refusal=["Email is taken"],
        ),
    }
)
def test_the_first_message_refuses(case):
    assert case.error_messages() == [case.feedback["messages"][0]["words"]]


@cases(
    {
        "a success": submission(alert_of("Customer saved")),
        "a count of no errors": submission(alert_of("Imported 12 rows, 0 errors")),
        "a hint that was there before": submission(text("Fields with a star are required")),
        "a hint beside a success": submission(text("Saved"), text("A photo is required for the badge")),
        "a next step in a green notice": submission(text("Please choose a plan", alert=True, good=True)),
        "a row of data": submission(text("Payment failed", inData=True, red=True)),
        "an echo of what was typed": submission(alert_of("Login failed"), entered=["Login failed"]),
        "what the button asked for": submission(alert_of("Request rejected"), label="Reject"),
        "a removal that is told in red": submission(text("Customer deleted", alert=True, red=True), label="Delete"),
        "what a search found": submission(text("Why uploads cannot be resumed"), label="Search"),
        "a red price": submission(text("Total 12 euros", red=True)),
        "a hint under the next heading": submission(text("Delivery", heading=True), text("A street is required")),
        "a hint among the next fields": submission(text("A street is required"), new_fields=["Street"]),
        "a notice in a form that only opened": submission(
            alert_of("Names cannot be changed later"), new_fields=["Team"], **ANY_BUTTON
        ),
        "a hint by a field after a choice": submission(text("Pick a size", marked=True, byField=True), **A_CHOICE),
    }
)
def test_no_message_refuses(case):
    assert case.error_messages() == []


def test_each_refusal_is_listed_once_and_five_at_most():
    refusals = [f"Line {number} is invalid" for number in (1, 1, 2, 3, 4, 5, 6)]
    assert submission(*map(alert_of, refusals)).error_messages() == refusals[1:6]


WAS_INVALID = [make_line(0, "textbox", "Email", "e1", {"states": ["invalid"]})]


@cases(
    {
        "newly invalid": (submission(fields=[invalid(words="Enter an address")]), ["Email: Enter an address"]),
        "with no message": (submission(fields=[invalid()]), ["Email"]),
        "still invalid, with no other answer": (
            submission(fields=[invalid(touched=False)], before=WAS_INVALID),
            ["Email"],
        ),
        "its error is a second label": (
            submission(text("Too short", marked=True), fields=[invalid("Email Too short")]),
            ["Email"],
        ),
        "emptied for the next entry": (submission(text("Saved"), fields=[invalid(empty=True)]), []),
        "in the next form": (submission(fields=[invalid("Street", empty=True)]), []),
        "invalid before, and saved anyway": (
            submission(text("Draft saved"), fields=[invalid(touched=False)], before=WAS_INVALID),
            [],
        ),
        "after a choice": (submission(fields=[invalid()], **A_CHOICE), []),
    }
)
def test_which_invalid_fields_refuse(case):
    submitted, listed = case
    assert submitted.invalid_fields() == listed


@cases(
    {
        "a server error": submission(requests=[request("/save", 500)]),
        "no connection": submission(requests=[request("/save", None, error="net::ERR_CONNECTION_REFUSED")]),
        "though the page says Saved": submission(text("Saved"), requests=[request("/save", 500)]),
        "a form that is sent by GET": submission(requests=[request("/find", 500, method="GET", kind="document")]),
        "at another site": submission(requests=[request("https://forms.test/save", 403)]),
        "one of two, with no word of success": submission(requests=[request("/save"), request("/photo", 413)]),
        "a choice that saves itself": submission(requests=[request("/save", 500)], **A_CHOICE),
    }
)
def test_the_request_failed(case):
    assert case.has_failed_request()


@cases(
    {
        "it was accepted": submission(requests=[request("/save", 201)]),
        "a second try was": submission(requests=[request("/save?try=1", 503), request("/save?try=2")]),
        "a usage report": submission(requests=[request("/save"), request("/analytics", 500)]),
        "another site's beside the own": submission(requests=[request("/save"), request("https://ads.test/x", 500)]),
        "one of two, and the page says Saved": submission(
            text("Saved"), requests=[request("/save"), request("/photo", 413)]
        ),
        "a read beside an answer": submission(text("Three offers"), requests=[request("/tips", 404, method="GET")]),
        "the page gave it up": submission(requests=[request("/save", None, error="net::ERR_ABORTED")]),
        "a check of an unfinished form": submission(requests=[request("/check", 422)], **A_CHOICE),
    }
)
def test_no_request_that_matters_failed(case):
    assert not case.has_failed_request()


def test_a_click_on_any_button_is_a_submission_only_if_it_writes():
    assert submission(requests=[request("/save")], **ANY_BUTTON).is_meant
    assert not submission(requests=[request("/rows", method="GET"), request("/track")], **ANY_BUTTON).is_meant


@pytest.mark.parametrize(
    ("sent_to", "landed_at", "is_signed_out"),
    [
        ("/orders/new", "/login?next=/orders/new", True),
        ("/orders/new", "/users/sign_in?back=https%3A%2F%2Fshop.test%2Forders%2Fnew%3Fstep%3D2", True),
        ("/orders/new", "/sessions/new?return_to=/orders/new", True),
        ("/orders/new", "https://id.test/oauth/authorize?state=/orders/new", True),
        ("/admin/auth/user/add/", "/admin/login/?next=/admin/auth/user/add/", True),
        ("/sessions/12/edit", "/login?next=/sessions/12/edit", True),
        ("/authors/new", "/signin?next=/authors/new", True),
        ("/orders/new?session=4", "/login?next=/orders/new", True),
        ("/register", "/login?next=/home", False),
        ("/register", "/login", False),
        ("/", "/login?next=/", False),
        ("/orders/new", "/orders/7?from=/orders/new", False),
        ("/login", "/login/code?back=/login", False),
        ("/auth/password", "/auth/code?back=/auth/password", False),
        ("/authors/new", "/authors/7?from=/authors/new", False),
        ("/admin/auth/user/add/", "/admin/auth/user/7/?from=/admin/auth/user/add/", False),
    ],
)
def test_a_sign_in_that_leads_back_to_the_form_means_that_the_session_has_ended(sent_to, landed_at, is_signed_out):
    requests = [
        request(sent_to, 302, kind="document"),
        request(landed_at, method="GET", kind="document", redirected=True),
    ]
    assert submission(requests=requests).has_met_a_sign_in() == is_signed_out

"""From the steps that were taken to a flow, and from its expectations to a verdict, with no browser."""

import pytest

from horizon._flows import addresses, file, placeholders
from horizon._flows.builder import make_flow
from horizon._flows.model import Flow
from horizon._flows.page_comparison import Comparison, surprises
from horizon._flows.page_text import Change, facts_of
from horizon._flows.recorded_step import RecordedStep
from horizon._page.lines import make_line
from horizon._page.observation import Observation
from horizon._page.outcome import Outcome
from horizon._step_model import patterns
from horizon._tools.flows import load_flow
from horizon._wire.results import Refusal
from horizon.capture.masking import Masker
from horizon.capture.request import Request

SITE = "https://shop.example/"


def page(*texts, document="d1"):
    """A list stands for a row's cells, and a tuple for the item of a list."""

    def line(one):
        if isinstance(one, list):
            return make_line(0, "row", "", "", {"cells": one})
        return make_line(0, "listitem", one[0], "e1") if isinstance(one, tuple) else make_line(0, "", one, "")

    return Observation(document, SITE, "", [make_line(0, "heading", "New entry", ""), *map(line, texts)])


def field(name, *declared):
    target = {"id": 1, "role": "textbox", "name": name}
    return {"target": target, "twins": [target], "frame": "", "declared": declared}


def made(*steps, **parameters):
    return make_flow([*steps], parameters, (), lambda text: Masker().text(text, set()), None)


def passes(recorded, replayed, value="Fern", before=()):
    taken = RecordedStep(
        "fill", {"value": "Fern", "submit": True}, field("Item"), before=page(*before), after=page(*recorded)
    )
    expect = made(taken, item="Fern").step[0].filled({"item": value}, {}).expect
    changed, old, now = [value] * (value != "Fern"), page(*before), page(*replayed)
    wanted = expect.model_copy(update={"shows_data": [], "hides_data": []} if changed else {})
    missing = Comparison(facts_of(old.lines), facts_of(now.lines)).unmet(wanted)
    return not missing.has_lines and not surprises(expect, Change.between(old, now), changed)


@pytest.mark.parametrize(
    ("recorded", "replayed", "is_same"),
    [
        (["12 rows imported, 0 rejected"], ["1 row imported, 0 rejected"], True),
        (["12 rows imported, 0 rejected"], ["0 rows imported, 12 rejected"], False),
        (["12 rows imported, 0 rejected"], ["10 rows imported, 2 rejected"], False),
        (["Finished", "Updated: 3", "Skipped: 0"], ["Finished", "Updated: 0", "Skipped: 3"], False),
        ([["Imported", "12"], ["Skipped", "0"]], [["Imported", "9"], ["Skipped", "0"]], True),
        ([["Imported", "12"], ["Skipped", "0"]], [["Imported", "0"], ["Skipped", "12"]], False),
        (["Saved in 0.4 s at 10:00"], ["Saved in 0.0 s at 00:00"], True),
        (["Found 3 plants"], ["Found 0 plants"], False),
    ],
)
def test_numbers_may_differ_but_not_turn_to_or_from_zero(recorded, replayed, is_same):
    assert passes(recorded, replayed) == is_same


def test_a_summary_that_was_there_before_must_change_as_it_did():
    idle, done = ["0 imported, 0 skipped"], ["12 imported, 0 skipped"]
    replays = (["5 imported, 0 skipped"], idle, ["0 imported, 5 skipped"])
    assert [passes(done, one, before=idle) for one in replays] == [True, False, False]


@pytest.mark.parametrize(
    ("recorded", "replayed", "is_same"),
    [
        (["Added"], ["Added"], True),
        (["Added"], ["Out of stock"], False),
        (["FERN added"], ["PALM added"], True),
        (["Fern added"], ["Palm is on order"], False),
        ([("Fern " + "a'" * 60 + "a: 1",)], [("Palm: 2",)], True),
        (["Paid in $Fern coins"], ["Paid in $Palm coins"], True),
        ([("Fern is on the team",)], [("Palm is on the team",)], True),
        ([("Fern is on the team",)], [("Palm has been banned",)], False),
        (["Added Fern: green, 4.50"], ["Added Palm: tall, 9.00"], True),
        (["Fern (green) added"], ["Palm (tall) added"], True),
        (["Order for Fern: on its way"], ["Order for Palm: on hold"], False),
        ([["Fern", "green", "4.50"]], [["Palm", "tall", "9.00"]], True),
        ([["Fern", "green", "4.50"]], [["Palm", "Sold out", "9.00"]], False),
        ([["Fern", "Reserved"]], [["Palm", "Waiting"]], False),
        ([["Boston Fern"]], ["No results for Palm"], False),
        (["Fern", "A plant for the shade"], ["Palm", "It likes the sun"], True),
    ],
)
def test_with_another_value_the_words_must_still_match_but_for_its_data(recorded, replayed, is_same):
    assert passes(recorded, replayed, "Palm") == is_same


def test_with_the_recorded_value_its_data_must_match_too():
    assert not passes([["Fern", "green"]], [["Fern", "brown"]])


@pytest.mark.parametrize(
    ("recorded", "default", "value", "sent"),
    [
        ("find?q=tea&page=1", "tea", "salt & C# 100%+", "find?q=salt%20%26%20C%23%20100%25%2B&page=1"),
        ("find?q=green+tea", "green tea", "a", "find?q=a"),
        ("find?q=green+tea", "green+tea", None, "find?q=green%20tea"),
        ("find?q=th%c3%a9", "thé", None, "find?q=th%C3%A9"),
        ("find?q=a%2Bb", "a+b", None, "find?q=a%2Bb"),
        ("find?q=hot%20tea", "tea", "milk", "find?q=hot%20milk"),
        ("find?page=page", "page", "x", "find?page=x"),
        ("items/7/edit?v=17", "7", "a/b?", "items/a%2Fb%3F/edit?v=17"),
        ("app#/users/ann%40x.test", "ann@x.test", "b c", "app#/users/b%20c"),
        ("files/a/b.txt?raw", "a/b.txt", "c/d e.txt", "files/c/d%20e.txt?raw"),
    ],
)
def test_a_parameter_is_found_in_an_address_and_encoded_for_its_place(recorded, default, value, sent):
    flow = made(RecordedStep("navigate", {"url": SITE}), RecordedStep("navigate", {"url": SITE + recorded}), q=default)
    values = {"q": value or flow.parameters["q"]}
    assert flow.step[1].filled(values, flow.parameters).arguments["url"] == f"./{sent}"


def test_a_parameter_cannot_lead_out_of_its_place_in_a_path():
    with pytest.raises(Refusal, match="part of a path"):
        Flow(step=[{"action": "navigate", "url": "./a/${q}/b"}]).step[0].filled({"q": ".."}, {})


def test_version_1_sends_the_same_address_as_it_did(tmp_path):
    step = '[[step]]\naction = "navigate"\nurl = "${host}/find?q=${q}"\n'
    (path := tmp_path / "old.toml").write_text(
        f'version = 1\nparameters = {{ q = "th%C3%A9+vert", host = "http://a" }}\n{step}'
    )
    flow = load_flow(path)
    assert flow.step[0].filled(flow.parameters, flow.parameters).arguments["url"] == "http://a/find?q=th%C3%A9%20vert"


@pytest.mark.parametrize(
    ("taken", "secret", "name"),
    [
        (RecordedStep("fill", {"value": "4111 1111 1111 1111"}, field("Number")), "4111", "card_number"),
        (RecordedStep("fill", {"value": "Use 4111111111111111 today"}, field("Note")), "4111", "card_number"),
        (RecordedStep("type", {"value": "1234567"}, field("Nummer", "cc-number")), "1234567", "card_number"),
        (RecordedStep("fill", {"value": "737"}, field("CVC")), "737", "security_code"),
        (RecordedStep("fill", {"value": "737"}, field("Back of the card", "cc-csc")), "737", "security_code"),
        (RecordedStep("fill", {"value": "opensesame"}, field("API key (required)")), "opensesame", "api_key"),
        (RecordedStep("fill", {"value": "opensesame"}, field("Value", "client_secret")), "opensesame", "secret"),
        (RecordedStep("fill", {"value": "zz_test_4eC39HqLyjWDarjt"}, field("Value")), "4eC39", "api_key"),
        (RecordedStep("fill", {"value": "DE89 3704 0044 0532 0130 00"}, field("Account")), "3704", "iban"),
        (RecordedStep("storage", {"kind": "cookie", "name": "seat", "value": "row-81736455"}), "8173", "seat"),
        (RecordedStep("storage", {"kind": "cookie", "name": "sid", "value": "abcdef"}), "abcdef", "sid"),
        (
            RecordedStep("storage", {"kind": "local", "name": "me", "value": '{"token":"a1b2c3d4e5f6g7"}'}),
            "a1b2",
            "token",
        ),
        (RecordedStep("mock", {"headers": ["Set-Cookie: session=k3y4me99; Path=/"]}), "k3y4", "session"),
        (RecordedStep("navigate", {"url": f"{SITE}?api_key=a1%2Bb2c3d4"}), "b2c3", "api_key"),
    ],
)
def test_a_credential_is_a_required_parameter_and_stands_nowhere_in_the_file(tmp_path, taken, secret, name):
    taken.before, taken.after = page(), page(f"We have {taken.arguments.get('value')} on file")
    echo = RecordedStep("click", {}, field("Charge 4111-1111-1111-1111"))
    file.save(path := tmp_path / "flow.toml", flow := made(taken, echo))
    assert flow.required == [name] and secret not in path.read_text()


@pytest.mark.parametrize(
    "taken",
    [
        RecordedStep("fill", {"value": "Morning"}, field("Session")),
        RecordedStep("fill", {"value": "1Z999AA10123456784"}, field("Tracking code")),
        RecordedStep("fill", {"value": "0b0e7c52-6f0d-4c0e-9a55-3f2f1c8d7e10"}, field("Order")),
        RecordedStep("fill", {"value": "Ann Lee"}, field("Name on card", "cc-name")),
        RecordedStep("storage", {"kind": "cookie", "name": "theme", "value": "dark"}),
    ],
)
def test_other_values_stay(taken):
    assert made(taken).required == []


def test_an_update_changes_the_name_and_nothing_else(tmp_path):
    stored = '\ufeff# Mine\r\n[[step]]\r\naction = "click"\r\nname = "Save"\r\n'
    (path := tmp_path / "flow.toml").write_bytes(stored.encode())
    path.chmod(0o640)
    (link := tmp_path / "link.toml").symlink_to(path)
    file.rename(link, {(0, ""): "Save changes"})
    assert path.read_bytes() == stored.replace("Save", "Save changes").encode()
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640


def saving(status, answer, **more):
    taken = RecordedStep("click", {}, field("Save"), before=page(), after=page(answer), **more)
    request = Request("r1", f"{SITE}save", "POST", "fetch", False, status)
    taken.judge(Outcome(True, ["page"], submits=True, rejected=status >= 400), [request])
    return taken


def test_an_outage_is_expected_only_if_it_was_wanted():
    def shown(*steps):
        return ["".join(step.expect.shows) for step in made(*steps).step]

    assert shown(saving(503, "Could not save"), saving(200, "Saved")) == ["Saved"]
    assert shown(saving(503, "Could not save")) == [""]
    assert not made(saving(503, "Could not save")).step[0].expect.allow_errors
    assert len(shown(saving(422, "Could not save"), saving(200, "Saved"))) == 2
    assert len(shown(saving(503, "Could not save", waited_for=["Could not"]), saving(200, "Saved"))) == 2


def test_a_tick_expects_its_own_state_and_not_that_of_the_box_for_all_rows():
    def boxes(*states):
        lines = [make_line(0, "checkbox", name, name, {"states": states}) for name in ("All", "Fern")]
        return Observation("d1", SITE, "", lines)

    step = made(RecordedStep("click", {}, field("Fern"), before=boxes(), after=boxes("checked"))).step[0]
    assert step.expect.shows == ["Fern [checked]"]


@pytest.mark.parametrize("text", ["$100", "$$100", "${100}", "$${a} 100", "${$}100", "{$}100$"])
def test_dollar_signs_beside_a_parameter_stay_text(text):
    values, url = {"amount": "100"}, f"{SITE}?q={text}"
    assert placeholders.filled(placeholders.templated(text, values), {"amount": "25"}) == text.replace("100", "25")
    assert addresses.filled(addresses.templated(url, values, ()), {"amount": "25"}, values) == url.replace("100", "25")


def test_an_amount_that_the_page_has_formatted_may_be_spelled_otherwise_with_another_value():
    taken = RecordedStep(
        "fill", {"value": "100", "submit": True}, field("Sum"), before=page(), after=page("Paid $100.00")
    )
    step = made(taken, amount="100").step[0]
    fits = [
        patterns.matches(step.filled({"amount": "2500.5"}, {}).expect.shows[0], one)
        for one in ("Paid $2,500.50", "Paid $0.00")
    ]
    assert fits == [True, False]
    assert step.filled({"amount": "100"}, {}).expect.shows_data == ["Paid $100.00"]


@pytest.mark.parametrize("value", ["Fern", "Palm"])
def test_on_a_new_page_the_row_of_the_entry_counts_and_other_rows_do_not(value):
    def listing(*row):
        return page(["Moss", "Sold out"], [*row], document="d2")

    taken = RecordedStep(
        "fill", {"value": "Fern", "submit": True}, field("Item"), before=page(), after=listing("Fern", "green")
    )
    taken.judge(Outcome(True, ["navigation"], submits=True), [])
    expect, changed = made(taken, item="Fern").step[0].filled({"item": value}, {}).expect, [value] * (value != "Fern")
    wanted = expect.model_copy(update={"shows_data": []} if changed else {})
    for cell, is_same in (("green", True), ("Sold out", False)):
        now = listing(value, cell)
        missing = Comparison([], facts_of(now.lines)).unmet(wanted)
        assert (not missing.has_lines and not surprises(expect, Change.between(page(), now), changed)) == is_same


def in_rows(role, name, *rows):
    twins = [{"id": at, "role": role, "name": name, "row_kind": "row", "row": row} for at, row in enumerate(rows)]
    return {"target": twins[0], "twins": twins, "frame": ""}


def test_a_row_is_named_by_the_parameter_that_finds_it_and_not_by_one_that_edits_it():
    steps = made(
        RecordedStep("click", {}, in_rows("link", "A-17", ["Ada", "Open"])),
        RecordedStep("fill", {"value": "Paid"}, field("Status")),
        RecordedStep("click", {}, in_rows("button", "Send", ["A-17", "Ada", "Paid"], ["A-18", "Bo", "Paid"])),
        RecordedStep("check", {}, in_rows("radio", "Good", ["Ada"], ["Bo"])),
        order="A-17",
        status="Paid",
        grade="Good",
    ).step
    assert [(step.name, step.row) for step in steps] == [
        ("${order}", []),
        ("Status", []),
        ("Send", ["${order}"]),
        ("${grade}", ["Ada"]),
    ]

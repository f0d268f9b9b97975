"""What the person is told of a flow's steps, and what a flow expects once some are dropped."""

import pytest

from horizon._flows.dropping import partner_of
from horizon._flows.flow_secrets import FlowSecrets
from horizon._flows.page_comparison import Comparison, surprises
from horizon._flows.page_text import Change, facts_of
from horizon._flows.recorded_step import RecordedStep
from horizon._flows.review import Edits, review
from horizon._flows.step_words import Parameter
from horizon._page.outcome import Outcome
from horizon._redaction.redactors import Redactors
from horizon._redaction.store import SecretStore
from horizon.capture.request import Request
from tests.unit.test_flow_making import SITE, page


def step(action, name, before=(), after=(), role=None, submits=False, **arguments):
    role = role or {"fill": "textbox", "check": "checkbox"}.get(action, "button")
    target = {"id": hash(name), "role": role, "name": name}
    place = {"target": target, "twins": [target], "frame": ""}
    taken = RecordedStep(action, arguments, place, None, SITE, SITE, page(*before), page(*after), is_persons=True)
    taken.judged = Outcome(True, ["page"], submits=submits)
    return taken


def send(before=(), after=()):
    taken = step("click", "Send", before, after, submits=True)
    taken.requests = [Request("1", f"{SITE}orders", "POST", "fetch", status=200)]
    return taken


def proof(text, shown):
    return RecordedStep("expect", {}, before=page(*shown), after=page(*shown), pointed_at=[text], is_proof=True)


def reviewed(steps, dropped=(), parameters=None):
    edits = Edits(
        frozenset(steps[at].key for at in dropped), {steps[at].key: one for at, one in (parameters or {}).items()}
    )
    return review(steps, edits, FlowSecrets(Redactors(SecretStore(), "name:tests"), "p1"))


def passes(made, before, after):
    old, now = page(*before), page(*after)
    missing = Comparison(facts_of(old.lines), facts_of(now.lines)).unmet(made.expect)
    return not missing.has_lines and not surprises(made.expect, Change.between(old, now), [])


@pytest.mark.parametrize(
    ("extra", "recorded", "without", "is_proven"),
    [
        (("fill", "Note", "by Friday"), ["Saved Fern, note: by Friday"], ["Saved Fern"], True),
        (("fill", "Note", "by Friday"), ["Saved", "Fern", "by Friday"], ["Saved", "Fern"], True),
        (("fill", "Note", "by Friday"), ["Fern is due by Friday"], ["Fern is due"], False),
        (("check", "Gift", None), ["Order 7 placed (wrapped)", "Wrapping costs extra"], ["Order 8 placed"], True),
        (("click", "More soil", None), ["Saved", "With a bag of soil"], ["Saved"], True),
    ],
)
def test_a_later_step_expects_nothing_that_a_dropped_one_caused(extra, recorded, without, is_proven):
    action, name, value = extra
    steps = [
        step("fill", "Plant", value="Fern"),
        step(action, name, **{"value": value} if value else {}),
        send((), recorded),
    ]
    assert not passes(reviewed(steps).flow.step[-1], (), without)
    made = reviewed(steps, dropped=[1])
    assert passes(made.flow.step[-1], (), without)
    assert [one.fate for one in made.steps] == ["kept", "dropped", "kept" if is_proven else "unproven"]
    assert passes(made.flow.step[-1], (), ["We are shut until Monday"]) != is_proven


def test_a_step_takes_over_the_answer_that_its_dropped_twin_had_left_on_the_page():
    made = reviewed([send((), ["Saved"]), send(["Saved"], ["Saved"])], dropped=[0]).flow.step[0]
    assert passes(made, (), ["Saved"]) and not passes(made, (), ())


def test_a_counter_may_come_to_zero_without_the_dropped_step():
    steps = [
        step("click", "Add", ["Basket (1)"], ["Basket (2)"]),
        step("click", "Less", ["Basket (2)"], ["Basket (1)"]),
    ]
    assert passes(reviewed(steps, dropped=[0]).flow.step[0], ["Basket (1)"], ["Basket (0)"])


def test_dropping_a_refused_try_leaves_the_good_one_as_it_would_be_alone():
    refused = send((), ["Plant is not valid"])
    refused.judged.rejected, refused.judged.page = True, {"error_messages": ["Plant is not valid"]}
    steps = [step("fill", "Plant", value="Frn"), refused, step("fill", "Plant", value="Fern")]
    steps.append(send(["Plant is not valid"], ["We will be in touch"]))
    told = reviewed(steps).steps[1]
    assert (told.fate, told.note) == (
        "refused",
        "The page refused it: “Plant is not valid”. A replay expects the same.",
    )
    assert reviewed(steps, dropped=[0, 1]).flow.step[-1].expect.model_dump(exclude_defaults=True) == {
        "shows": ["We will be in touch"]
    }


def test_what_needs_a_dropped_step_says_so():
    link, there = step("click", "Orders", role="link"), step("click", "Export", (), ["Exported"])
    link.ended_at = there.began_at = there.ended_at = f"{SITE}orders"
    steps = [step("click", "Menu", (), ["Help"]), step("click", "Help", ["Help"], ["Ask us"]), link, there]
    steps.append(proof("Exported", ["Exported"]))
    assert reviewed(steps, dropped=[0]).steps[1].note == "Its target came with a dropped step."
    assert reviewed(steps, dropped=[2]).steps[3].note == "It needs the page that a dropped step led to."
    assert reviewed(steps, dropped=[3]).steps[4].fate == "left_out"


def test_a_dialog_and_its_answer_go_together():
    asking, answer = step("click", "Delete"), RecordedStep("dialog", {"accept": True})
    asking.facts["dialog"] = "Sure?"
    steps = [step("click", "Edit"), asking, answer]
    assert [partner_of(one, steps) for one in steps] == [None, answer, asking]


def test_a_proof_joins_its_step_and_an_old_text_is_none():
    silent = step("click", "Send", ["Plants"], ["Plants"], submits=True)
    assert [one.fate for one in reviewed([silent, proof("Plants", ["Plants"])]).steps] == ["unproven", "doubtful"]
    made = reviewed([send((), ["Order 12 is on its way"]), proof("Order 12 is on", ["Order 12 is on its way"])])
    assert [(one.fate, one.number) for one in made.steps] == [("kept", 1), ("kept", 0)]
    assert made.flow.step[0].expect.text == ["Order #>0 is on"]


def test_a_proof_that_a_dropped_step_may_have_worded_is_doubted():
    said = ["Order placed, wrapped"]
    steps = [step("check", "Gift"), send((), said), proof("Order placed", said), proof(said[0], said)]
    assert [one.fate for one in reviewed(steps, dropped=[0]).steps] == ["dropped", "kept", "kept", "doubtful"]


def test_parameters_are_offered_by_their_fields_and_a_tick_takes_any_name():
    steps = [step("fill", "Straße & Größe (2)", value="7"), step("check", "Gift wrap", checked=True)]
    steps += [step("fill", "Prénom *", value="Ann"), step("fill", "名前", value="Bo")]
    offers = [one.offer for one in reviewed(steps).steps]
    assert [one[:2] for one in offers] == [
        ("strasse_grosse", "7"),
        ("gift_wrap", "true"),
        ("prenom", "Ann"),
        ("value", "Bo"),
    ]
    flow = reviewed(steps, parameters={1: Parameter("present", "true", is_tick=True)}).flow
    assert (flow.parameters, flow.ticks) == ({"present": "true"}, {"present"})
    assert reviewed(steps, dropped=[2], parameters={2: offers[2]}).flow.parameters == {}


@pytest.mark.parametrize("dropped", [[], [0]])
def test_a_secret_is_in_no_words_and_no_file_even_if_its_step_is_dropped(dropped):
    steps = [
        step("fill", "API key", value="open#sesame"),
        step("click", "Use open#sesame", (), ["Key open#sesame set"]),
    ]
    steps.append(step("fill", "Note", value="try open#sesame"))
    made = reviewed(steps, dropped)
    assert "sesame" not in repr(made.steps) + made.flow.model_dump_json()

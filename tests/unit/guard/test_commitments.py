"""What is taken for a commitment."""

import pytest

from horizon._guard.commitment_classifier import ControlFacts, commitment_asked, commitment_of
from horizon.policy import Policy


@pytest.mark.parametrize(
    ("words", "commitment"),
    [
        ("Place your order", "order"),
        ("Zahlungspflichtig bestellen", "order"),
        ("PASSER LA COMMANDE", "order"),
        ("Pay €12.00", "payment"),
        ("P\u200bay", "payment"),
        ("Zapłać teraz", "payment"),
        ("Jetzt überweisen", "transfer"),
        ("Delete my entire account", "account"),
        ("Konto endgültig löschen", "account"),
        ("Eliminar mi cuenta", "account"),
        ("Place order and pay $24.99 with Visa ending in 4242", "order"),
        ("Send my order", "order"),
        ("Send $50.00", "transfer"),
        ("Confirm reservation", "order"),
        ("Subscribe for $9.99/month", "payment"),
        ("Hypertext Transfer Protocol", None),
        ("Purchase history", None),
        ("Gender pay gap", None),
        ("Cancel transfer", None),
        ("Sort by purchase date", None),
        ("Subscribe", None),
        ("Add to basket", None),
        ("Payment methods", None),
        ("Order history", None),
        ("Display", None),
        ("Delete draft", None),
    ],
)
def test_commitments(words, commitment):
    assert commitment_of(ControlFacts([words]), Policy()) == commitment


def test_classes_can_be_added_and_replaced():
    policy = Policy(commitments={"release": ["ship * it", "c++ (go)"], "payment": []})
    assert [commitment_of(ControlFacts([words]), policy) for words in ("Ship it!", "Pay", "Buy")] == [
        "release",
        None,
        "order",
    ]


@pytest.mark.parametrize(
    ("question", "commitment"),
    [
        ("Are you sure that you want to delete your account?", "account"),
        ("Do you want to pay now?", "payment"),
        ("Your card will be charged $20.00. Go on?", "payment"),
        ("Cancel this transfer?", None),
        ("Delete this draft?", None),
    ],
)
def test_a_dialogs_question(question, commitment):
    assert commitment_asked(question, Policy()) == commitment

"""What is masked, scrubbed, and taken for a commitment."""

import asyncio
import base64
import html
import json
import os
from unittest import mock
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from horizon._guard.commitments import Control, commitment_asked, commitment_of
from horizon._guard.secrets import Secret
from horizon._redaction.personal_data import redact
from horizon._redaction.store import SecretStore
from horizon._wire.results import Refusal
from horizon.policy import Policy

SHOP = "https://shop.example"
DECLARED = {"shop.password": Secret(origins=[SHOP], env="SHOP_PASSWORD")}


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4111111111111111", "[card]"),
        ("Card: 4111 1111 1111 1111.", "Card: [card]."),
        ("5555-5555-5555-4444 12 27", "[card] 12 27"),
        ("2026 4111 1111 1111 1111", "2026 [card]"),
        ("3782 822463 10005", "[card]"),
        (r'"a\n4111111111111111"', r'"a\n[card]"'),
        ("DE89 3704 0044 0532 0130 00 BIC", "[IBAN] BIC"),
        ("BE68 5390 0754 7034 BANK", "[IBAN] BANK"),
        ("GB82WEST12345698765432", "[IBAN]"),
        ("SSN 123-45-6789", "SSN [national id]"),
        ("AB 12 34 56 C", "[national id]"),
        ("12345678Z", "[national id]"),
    ],
)
def test_personal_numbers_are_masked(text, masked):
    assert redact(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "4111111111111112", "1766690000006", "0.4111111111111111", "2026-12-25", "+1 555-010-9999", "1,234,567.89",
        "DE00 3704 0044 0532 0130 00", "Order 123456789", "12345678A", "978-3-16-148410-0", "2020 2021 2022 2023",
    ],
)  # fmt: skip
def test_ordinary_numbers_are_not(text):
    assert redact(text) == text


def expanded(store, text, value="sesame-4821", origin=SHOP):
    with mock.patch.dict(os.environ, SHOP_PASSWORD=value):
        return asyncio.run(store.expand(text, DECLARED, origin))


@pytest.mark.parametrize("text", ["$5.00", "a$b", "costs $ 3", "use $el.value here", "$", "$shop", "US$1.5"])
def test_other_dollar_signs_stay_as_typed(text):
    assert expanded(SecretStore(), text) == text


def test_a_reference_is_expanded_only_for_its_origins():
    assert expanded(SecretStore(), "Key: $shop.password.") == "Key: sesame-4821."
    for text, origin, code in [
        ("$shop.password", "https://shop.example:8443", "secret_origin_refused"),
        ("$shop.password", "null", "secret_origin_refused"),
        ("$bank.pin", SHOP, "unknown_secret"),
        ("it is $shop.pasword", SHOP, "unknown_secret"),
    ]:
        with pytest.raises(Refusal) as refused:
            expanded(SecretStore(), text, origin=origin)
        assert refused.value.code == code


@given(st.text("k7Zü€😀 \"'\\&/+%<?=", min_size=9, max_size=20).map("q{}w".format), st.text("ab", max_size=3))
def test_a_value_is_scrubbed_in_every_encoding(value, before):
    store = SecretStore()
    expanded(store, "$shop.password", value)
    quoted = json.dumps(value)[1:-1]
    for spelled in (value, quote(value), quote_plus(value), html.escape(value), quoted, json.dumps(quoted)[1:-1]):
        assert store.scrub(f"<{spelled}>") == "<$shop.password>"
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        assert "$shop.password" in store.scrub(encode(f"{before}{value}!".encode()).decode())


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
    assert commitment_of(Control([words]), Policy()) == commitment


def test_classes_can_be_added_and_replaced():
    policy = Policy(commitments={"release": ["ship * it", "c++ (go)"], "payment": []})
    assert [commitment_of(Control([words]), policy) for words in ("Ship it!", "Pay", "Buy")] == [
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
